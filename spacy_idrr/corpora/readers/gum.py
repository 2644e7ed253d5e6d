"""GDTB, the discourse relations of the GUM corpus, in the layout of GUM's repository."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import IdrrError
from ..conllu import read_conllu
from ..decoding import read_text
from ..offsets import respace, same_but_for_spacing
from ..records import Document, Report
from .annotator import read_relations

SPLITS_FILE = "splits.md"
GOLD_FOLDER = "rst/gdtb/pdtb/gold/00"
RAW_FOLDER = "rst/gdtb/pdtb/raw/00"
CONLLU_FOLDER = "dep"
# The genres whose texts GUM's LICENSE.txt puts under a non-commercial licence.
NONCOMMERCIAL_GENRES = ("essay", "fiction", "letter", "podcast", "reddit", "whow")


def is_gum(source: Path) -> bool:
    return (source / GOLD_FOLDER).is_dir()


def is_usable(name: str) -> bool:
    return name.startswith("GUM_") and _genre(name) != "reddit"


def document_files(name: str) -> tuple[str, str, str]:
    """A document's relations, raw text and CoNLL-U file, relative to GUM's root."""
    return f"{GOLD_FOLDER}/{name}", f"{RAW_FOLDER}/{name}", f"{CONLLU_FOLDER}/{name}.conllu"


def read_gum(source: Path, report: Report) -> Iterator[Document]:
    for name, split in sorted(read_splits(source).items()):
        if is_usable(name):
            yield _read_document(source, name, split, report)
        elif _genre(name) == "reddit":
            report.skip(name, "GUM masks the text of its Reddit documents with underscores")
        elif (source / GOLD_FOLDER / name).exists():
            report.skip(name, "GENTLE documents belong to none of train, dev and test")


def drop_noncommercial(documents: list[Document], report: Report) -> list[Document]:
    kept = []
    for document in documents:
        if _genre(document.id) in NONCOMMERCIAL_GENRES:
            report.skip(document.id, "the genre is licensed for non-commercial use only")
        else:
            kept.append(document)
    return kept


def _genre(name: str) -> str:
    return name.split("_")[1]


def _read_document(source: Path, name: str, split: str, report: Report) -> Document:
    gold_path, raw_path, conllu_path = (require_file(source / path) for path in document_files(name))
    raw, natural = read_text(raw_path), read_conllu(conllu_path)
    if not same_but_for_spacing(raw, natural.text):
        raise IdrrError(f"{conllu_path}: its words are not those of {raw_path}. Use one release of GUM.")
    relations = read_relations(gold_path, raw, report)
    for relation in relations:
        relation.meta["genre"] = _genre(name)
    document = respace(Document(name, raw, relations, source=name, split=split), natural.text)
    document.tokens, document.sentence_starts = natural.tokens, natural.sentence_starts
    return document


def read_splits(source: Path) -> dict[str, str]:
    """The split of each document, by name."""
    path = require_file(source / SPLITS_FILE)
    splits, split = {}, None
    for line in read_text(path).split("\n"):
        if heading := re.fullmatch(r"##\s*(\w+)\s*", line):
            split = heading[1]
        elif split and (item := re.fullmatch(r"\s*\*\s*([A-Z]+_[a-z]+_\w+)\s*", line)):
            splits[item[1]] = split
    if not splits:
        raise IdrrError(f"{path}: this does not list GUM's documents by split.")
    return splits


def require_file(path: Path) -> Path:
    if not path.is_file():
        raise IdrrError(f"{path}: this file of GUM is missing. Use a whole copy of its repository.")
    return path
