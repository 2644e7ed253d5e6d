"""Reading `.spacy` files."""

import zlib
from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.training.corpus import walk_corpus
from spacy.vocab import Vocab

from .errors import IdrrError


def read_docs(path: Path, vocab: Vocab) -> Iterator[Doc]:
    """The Docs of a `.spacy` file, or of all those in a folder."""
    if not path.exists():
        raise IdrrError(f"{path}: there is no such corpus. Make one with `spacy-idrr convert`.")
    for file in walk_corpus(path, ".spacy") if path.is_dir() else [path]:
        try:
            docs = DocBin().from_disk(file).get_docs(vocab)
        except (KeyError, ValueError, zlib.error):
            raise IdrrError(
                f"{file}: this is not a .spacy file, or it is damaged. Make one with `spacy-idrr convert`."
            ) from None
        yield from docs
