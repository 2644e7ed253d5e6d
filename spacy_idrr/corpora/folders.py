"""Finding a corpus's files."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from ..errors import IdrrError

_SNIFFED_BYTES = 65536


def walk(source: Path) -> Iterator[Path]:
    """Each file and folder under `source`, or `source` itself if it is a file, without hidden ones."""
    if source.is_file():
        yield source
    for root, folders, files in os.walk(source, followlinks=True):
        folders[:] = sorted(filter(_is_visible, folders))
        yield from (Path(root, name) for name in (*sorted(filter(_is_visible, files)), *folders))


def find_files(source: Path, *patterns: str) -> list[Path]:
    """The files under `source` whose lower-cased names match a pattern. A file matches whatever its name."""
    if source.is_file():
        return [source]
    paths = (path for path in walk(source) if any(Path(path.name.lower()).match(p) for p in patterns))
    return [path for path in paths if path.is_file()]


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name not in ("__MACOSX", "Thumbs.db", "desktop.ini")


def file_start(path: Path) -> str:
    """The start of a file, decoded roughly: enough to tell a format by."""
    with path.open("rb") as file:
        return file.read(_SNIFFED_BYTES).replace(b"\0", b"").decode("ascii", "ignore").strip()


def first_line(path: Path) -> str:
    return next(iter(file_start(path).splitlines()), "")


def check_one_corpus(source: Path, corpora: Collection[object]) -> None:
    if len(corpora) > 1:
        choices = ", ".join(sorted(map(str, corpora)))
        raise IdrrError(f"{source}: this holds several corpora. Convert one at a time: {choices}.")
