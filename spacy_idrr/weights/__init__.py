"""Weights that are small enough to ship, since they leave out the pretrained encoder."""

from pathlib import Path
from typing import Any

from .. import saving
from ..errors import IdrrError

DEFAULT_WEIGHTS = "en_gdtb"
DEFAULT_LANG = "en"
EXTRACTOR_FILE = "extractor.msgpack"

_FOLDER = Path(__file__).parent


def shipped_weights() -> list[str]:
    return sorted(folder.name for folder in _FOLDER.iterdir() if saving.is_saved(folder))


def is_weights(name: str) -> bool:
    return name in shipped_weights() or saving.is_saved(Path(name))


def find_weights(name: str) -> Path:
    return _FOLDER / name if name in shipped_weights() else Path(name)


def read_weights(name: str, lang: str | None = None) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The settings and files of shipped or exported weights, which must suit `lang` if that is given."""
    if not is_weights(name):
        choices = " or ".join([*shipped_weights(), "a folder that `spacy-idrr export` wrote"])
        raise IdrrError(
            f"There are no weights '{name}'. Give {choices}. A whole pipeline is loaded with `spacy.load`."
        )
    folder = find_weights(name)
    settings, files = saving.unpack(saving.read_folder(folder), f"The folder of weights {folder}")
    if "lang" not in settings:
        raise IdrrError(f"{folder} is a part of a pipeline. Make weights of it with `spacy-idrr export`.")
    if lang not in (None, settings["lang"]):
        raise IdrrError(
            f"The weights '{name}' are for the language '{settings['lang']}', not this pipeline's '{lang}'. "
            "Train a model for it with `spacy train`, or name other `weights` in the component's config."
        )
    return settings, files
