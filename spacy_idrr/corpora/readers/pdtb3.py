"""A corpus of PDTB Annotator files beside their raw texts: PDTB 3, TED-MDB, TED-CDB."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import IdrrError
from ..folders import check_one_corpus, find_files, walk
from ..records import Document, Report
from ..splits import wsj_section
from .annotator import read_relations
from .raw_text import read_raw_text

_ANNOTATION_FOLDERS = ("gold", "ann")
# TED-MDB annotates one talk in two files: between sentences, and inside them.
_HALF = re.compile(r"_(inter|intra)$")


def is_pdtb3(source: Path) -> bool:
    return bool(_annotation_folders(source))


def read_pdtb3(source: Path, report: Report) -> Iterator[Document]:
    folders = _annotation_folders(source)
    if not folders:
        raise IdrrError(f"{source}: found no folder gold/ or ann/ with a folder raw/ beside it.")
    check_one_corpus(source, [folder.parent for folder in folders])
    [(folder, raw_folder)] = folders.items()
    raw_paths = {_key(path, raw_folder): path for path in find_files(raw_folder, "*")}
    paths = find_files(source if source.resolve().is_relative_to(folder.resolve()) else folder, "*")
    halved = {_HALF.sub("", _stem(path)) for path in paths if _HALF.search(_stem(path))}
    documents: dict[tuple[str, str], Document] = {}
    for path in paths:
        if _stem(path) in halved:
            report.skip(str(path), "the file repeats the _inter and _intra files of its text")
            continue
        raw_path = raw_paths.get(_key(path, folder))
        if raw_path is None:
            raise IdrrError(f"{path}: its raw text {raw_folder / _key(path, folder)} is missing.")
        name, text = _HALF.sub("", _stem(path)), read_raw_text(raw_path)
        document = Document(name, text, [], source=name, section=wsj_section(name))
        documents.setdefault((name, text), document).relations += read_relations(path, text, report)
    yield from documents.values()


def _annotation_folders(source: Path) -> dict[Path, Path]:
    """Each folder of annotations at, above or else below `source`, with its folder of raw texts."""
    for candidates in ([source, *source.resolve().parents[:3]], walk(source)):
        found = {
            folder: sibling
            for folder in candidates
            if folder.name.lower() in _ANNOTATION_FOLDERS and folder.is_dir()
            for sibling in folder.parent.iterdir()
            if sibling.name.lower() == "raw"
        }
        if found:
            return found
    return {}


def _stem(path: Path) -> str:
    return Path(path.name.strip()).stem


def _key(path: Path, folder: Path) -> Path:
    return path.parent.resolve().relative_to(folder.resolve()) / _stem(path)
