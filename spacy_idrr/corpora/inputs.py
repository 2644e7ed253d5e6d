"""The texts that users bring to be annotated: files, folders, tables and Docs."""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..docbins import read_docs
from ..errors import IdrrError
from .decoding import decode
from .folders import walk
from .json_lines import RECORD_KEYS, doc_from_record
from .tables import Row, column_key, parse_table

MAX_CHARACTERS = 5_000_000
MAX_TABLE_BYTES = 500_000_000
STANDARD_INPUT = Path("-")

_TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json")
_PAIR_COLUMNS = ("arg1", "arg2")


@dataclass
class Input:
    """One document or pair. `meta` holds a table's other columns."""

    id: Any
    where: str
    content: str | tuple[str, str] | Doc | bytes
    meta: dict[str, Any] = field(default_factory=dict)

    @property
    def characters(self) -> int:
        content = self.content
        return sum(map(len, content)) if isinstance(content, tuple) else len(str(content))

    def portable(self) -> "Input":
        """With a Doc as its bytes, which bring no whole vocabulary along."""
        return replace(self, content=self.content.to_bytes()) if isinstance(self.content, Doc) else self


@dataclass
class InputReader:
    """What cannot be read goes to `report`, and reading goes on."""

    vocab: Vocab
    report: Callable[[str], None]
    text_column: str = "text"
    encoding: str | None = None
    #: The command's own output, which a folder may hold from an earlier run.
    output: Path | None = None
    #: Whether a record of `annotate`'s JSON Lines becomes a Doc with its relations.
    keep_relations: bool = False

    def read(self, paths: Iterable[Path]) -> Iterator[Input]:
        for path in paths:
            files = list(filter(self._is_input, walk(path))) if path.is_dir() else [path]
            if not files:
                self.report(f"{path}: this folder holds no files.")
            for file in files:
                try:
                    yield from self._read_file(file)
                except IdrrError as error:
                    self.report(str(error))
                except OSError as error:
                    self.report(f"{file}: {error.strerror}.")

    def _is_input(self, path: Path) -> bool:
        return not path.is_dir() and (self.output is None or path.resolve() != self.output.resolve())

    def _read_file(self, path: Path) -> Iterator[Input]:
        suffix = path.suffix.lower()
        if suffix == ".spacy":
            for number, doc in enumerate(read_docs(path, self.vocab), 1):
                name = doc.user_data.get("id", f"{path}:{number}")
                yield Input(name, f"{path}, Doc {number}", doc, doc.user_data.get("meta", {}))
        elif suffix in _TABLE_SUFFIXES:
            text = self._decode(path, str(path), MAX_TABLE_BYTES)
            for row in parse_table(text, path, (self.text_column,), _PAIR_COLUMNS):
                try:
                    yield _check_length(self._read_row(row, path))
                except IdrrError as error:
                    self.report(str(error))
        else:
            name = "stdin" if path == STANDARD_INPUT else str(path)
            # No encoding takes more than four bytes for a character.
            yield _check_length(Input(name, name, self._decode(path, name, 4 * MAX_CHARACTERS)))

    def _decode(self, path: Path, name: str, limit: int) -> str:
        too_large = IdrrError(
            f"{name}: this is over the limit of {limit // 10**6} MB. Split it into smaller files."
        )
        if path == STANDARD_INPUT:
            data = sys.stdin.buffer.read(limit + 1)
        elif path.stat().st_size > limit:
            raise too_large
        else:
            with path.open("rb") as file:
                data = file.read(limit + 1)
        if len(data) > limit:
            raise too_large
        return decode(data, name, self.encoding)

    def _read_row(self, row: Row, path: Path) -> Input:
        name = f"{path}:{row.line}" if row.get("id") in (None, "") else row.get("id")
        if row.has("version") and row.has("relations") and row.has("text"):
            doc = doc_from_record(self.vocab, row.values, row.where)
            added = {key: value for key, value in row.values.items() if key not in RECORD_KEYS}
            return Input(
                name, row.where, doc if self.keep_relations else doc.text, doc.user_data["meta"] | added
            )
        is_pair = all(map(row.has, _PAIR_COLUMNS))
        used = {column_key(column) for column in ("id", *(_PAIR_COLUMNS if is_pair else [self.text_column]))}
        meta = {column: value for column, value in row.values.items() if column_key(column) not in used}
        if not is_pair:
            # A text keeps its edges, so that offsets index the user's own string.
            value = row.get(self.text_column)
            return Input(
                name, row.where, value if isinstance(value, str) else row.text(self.text_column), meta
            )
        if not row.text("arg1") or not row.text("arg2"):
            raise IdrrError(f"{row.where}: an argument is empty.")
        return Input(name, row.where, (row.text("arg1"), row.text("arg2")), meta)


def _check_length(document: Input) -> Input:
    if document.characters > MAX_CHARACTERS:
        raise IdrrError(
            f"{document.where}: {document.characters:,} characters is over the limit of {MAX_CHARACTERS:,}. "
            "Split it into shorter texts."
        )
    return document
