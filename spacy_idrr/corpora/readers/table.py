"""A user's own pairs, in CSV, TSV or JSON Lines, with any labels."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...errors import IdrrError
from ..decoding import detect_encoding
from ..folders import find_files
from ..records import Document, Report, Sense
from ..senses import clean_connective
from ..splits import split_in_name, standard_split_name
from ..tables import Row, column_key, read_table
from .pairs import pair_document, tidy

_PATTERNS = ("*.csv", "*.tsv", "*.jsonl", "*.ndjson")
_LAYOUTS = (("arg1", "arg2", "sense"), ("arg1", "arg2", "label"))
_COLUMNS = ("arg1", "arg2", "sense", "label", "connective", "sense2", "connective2", "split", "id", "doc")


def is_table(source: Path) -> bool:
    return bool(find_files(source, *_PATTERNS))


def read_user_table(source: Path, report: Report, encoding: str | None = None) -> Iterator[Document]:
    documents = []
    for path in find_files(source, *_PATTERNS):
        guess = None if encoding else detect_encoding(path.read_bytes())
        if guess and not guess.startswith("utf"):
            report.mend(
                str(path), f"the file is not UTF-8, and was read as {guess}; --encoding names another"
            )
        for row in read_table(path, *_LAYOUTS, encoding=encoding):
            document = _read_row(row, path, report)
            if not document.relations[0].senses:
                report.skip(row.where, "the row has no sense")
                continue
            document.split = _read_split(row) or (split_in_name(path.stem) if source.is_dir() else None)
            documents.append(document)
    _unify_case(documents, report)
    yield from documents


def _read_row(row: Row, path: Path, report: Report) -> Document:
    arg1, arg2 = tidy(row.text("arg1")), tidy(row.text("arg2"))
    # Without a `doc` column, copies of a pair still stay together in a random split.
    digest = hashlib.sha256(f"{arg1}\n{arg2}".encode()).hexdigest()[:12]
    return pair_document(
        [arg1],
        [arg2],
        list(_read_senses(row, report)),
        id=row.text("id") or f"{path.stem}:{row.line}",
        source=row.text("doc") or f"pair-{digest}",
        where=row.where,
        meta={name: value for name, value in row.values.items() if column_key(name) not in _COLUMNS},
    )


def _read_senses(row: Row, report: Report) -> Iterator[Sense]:
    first = "sense" if row.has("sense") else "label"
    for sense_column, connective_column in ((first, "connective"), ("sense2", "connective2")):
        value = row.get(sense_column)
        is_list = isinstance(value, list) and all(isinstance(name, str) for name in value)
        for name in value if is_list else [row.text(sense_column)]:
            if parts := tuple(filter(None, map(str.strip, _plain(name).split(".")))):
                yield Sense(parts, clean_connective(_plain(row.text(connective_column)), row.where, report))


def _plain(label: str) -> str:
    """A label without the full-width letters that East Asian keyboards type."""
    return tidy(unicodedata.normalize("NFKC", label))


def _read_split(row: Row) -> str | None:
    name = _plain(row.text("split")).replace(" ", "-")
    if name and not re.fullmatch(r"\w[\w-]{0,49}", name):
        raise IdrrError(f"{row.where}: the split {name!r} cannot name a file. Use train, dev or test.")
    return standard_split_name(name) or None


def _unify_case(documents: list[Document], report: Report) -> None:
    """Give labels that differ only in case their commonest spelling."""
    relations = [relation for document in documents for relation in document.relations]
    counts = Counter(s.parts[: i + 1] for r in relations for s in r.senses for i in range(len(s.parts)))
    spellings: dict[str, str] = {}
    for parts, _ in counts.most_common():
        spellings.setdefault(".".join(parts).casefold(), parts[-1])
    for relation in relations:
        for place, sense in enumerate(relation.senses):
            parts = tuple(
                spellings[".".join(sense.parts[: i + 1]).casefold()] for i in range(len(sense.parts))
            )
            if parts != sense.parts:
                relation.senses[place] = replace(sense, parts=parts)
                report.mend(relation.where, f"the sense {sense.name!r} was read as {'.'.join(parts)!r}")
