"""The saved form of a component: named files, and a manifest with a version and their checksums."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import srsly

from .errors import IdrrError
from .files import atomic_path

FORMAT_VERSION = 1
_MANIFEST = "manifest.json"


def pack(settings: Mapping[str, Any], files: Mapping[str, bytes]) -> dict[str, bytes]:
    checksums = {name: zlib.crc32(data) for name, data in files.items()}
    manifest = {"version": FORMAT_VERSION, "settings": dict(settings), "files": checksums}
    return {**files, _MANIFEST: srsly.json_dumps(manifest, indent=1).encode("utf-8")}


def unpack(saved: Mapping[str, bytes], source: str) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The settings and the verified files. `source` says in errors where they came from."""
    try:
        manifest = srsly.json_loads(saved[_MANIFEST])
        if manifest["version"] > FORMAT_VERSION:
            raise IdrrError(f"{source} was saved by a newer spacy-idrr. Upgrade to load it.")
        settings, checksums = dict(manifest["settings"]), dict(manifest["files"])
    except IdrrError:
        raise
    except (KeyError, TypeError, ValueError):
        raise damaged(source, f"{_MANIFEST} is missing or unreadable") from None
    for name, checksum in checksums.items():
        if name not in saved:
            raise damaged(source, f"{name} is missing")
        if zlib.crc32(saved[name]) != checksum:
            raise damaged(source, f"{name} is cut short or changed")
    return settings, {name: saved[name] for name in checksums}


def write_folder(folder: Path, saved: Mapping[str, bytes]) -> None:
    for name, data in saved.items():
        with atomic_path(folder / name) as temporary:
            temporary.write_bytes(data)


def is_saved(folder: Path) -> bool:
    return (folder / _MANIFEST).is_file()


def read_folder(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*") if path.is_file()}


def damaged(source: str, reason: str) -> IdrrError:
    return IdrrError(f"{source} is damaged: {reason}. Copy or download the pipeline again, or retrain it.")
