"""Reading CSV, TSV and JSON Lines files as people and spreadsheets save them."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from ..errors import IdrrError
from .decoding import read_text
from .records import locate

_SEPARATORS = ",\t;|"
_MAX_TITLE_LINES = 50
_MAX_CELL_CHARS = 2**31 - 1
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")

# A record's first line, and its cells.
_Record = tuple[int, list[str]]


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """What two spellings of a column's name have in common: `Arg 1`, `arg_1` and `ARG1` are all `arg1`."""
    return re.sub(r"[\W_]", "", name).casefold()


@dataclass(frozen=True)
class Row:
    """The values of a row, under the file's own column names. `where` is its file and line."""

    values: dict[str, Any]
    line: int
    where: str

    @cached_property
    def _by_key(self) -> dict[str, Any]:
        return {column_key(name): value for name, value in self.values.items()}

    def has(self, column: str) -> bool:
        return column_key(column) in self._by_key

    def get(self, column: str) -> Any:
        return self._by_key.get(column_key(column))

    def text(self, column: str) -> str:
        """A value as text without spaces at its edges. It is empty where the row has none."""
        value = self.get(column)
        if isinstance(value, list | dict):
            raise IdrrError(f"{self.where}: {column} must be text, not {json.dumps(value)[:60]}.")
        return "" if value is None else str(value).strip()


def read_table(path: Path, *layouts: Sequence[str], encoding: str | None = None) -> list[Row]:
    """The rows of a file that has all the columns of one of the `layouts`, such as `("arg1", "arg2")`."""
    return parse_table(read_text(path, encoding), path, *layouts)


def parse_table(text: str, path: Path, *layouts: Sequence[str]) -> list[Row]:
    """Like `read_table`, for text from elsewhere. `path` stands for it in messages."""
    text = text.removesuffix("\x1a")  # DOS's end of file.
    if not text.strip():
        raise IdrrError(f"{path}: the file is empty.")
    if not re.match(r"\s*(\[\s*)?\{", text) and path.suffix.lower() not in (".json", ".jsonl", ".ndjson"):
        return list(_separated_rows(text, path, layouts))
    rows = list(json_rows(text, path))
    for row in rows:
        if not any(all(map(row.has, layout)) for layout in layouts):
            found = ", ".join(row.values) or "none"
            raise IdrrError(f"{row.where}: the record needs the keys {_describe(layouts)}. It has {found}.")
    return rows


def json_rows(text: str, path: Path) -> Iterator[Row]:
    """The objects of a JSON Lines file, be they indented or inside one array."""
    decoder, filler = json.JSONDecoder(), re.compile(r"[\s,\[\]\ufeff]*")
    in_array = text.lstrip().startswith("[")
    position, line = 0, 1
    while (start := filler.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", position, start)
        try:
            values, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise IdrrError(f"{locate(path, line)}: this is not valid JSON: {error.msg}.") from None
        except RecursionError:
            raise IdrrError(f"{locate(path, line)}: the JSON is nested too deeply.") from None
        if not isinstance(values, dict):
            raise IdrrError(f"{locate(path, line)}: a record must be a JSON object, in braces.")
        if _SURROGATE.search(text, start, position) and not _is_unicode(values):
            raise IdrrError(f"{locate(path, line)}: a text holds half of a character, such as a cut emoji.")
        yield Row(values, line, locate(path, line))
        line += text.count("\n", start, position)
    if in_array and not text.rstrip().endswith("]"):
        raise IdrrError(f"{locate(path, line)}: the array is not closed. Was the file cut short?")


def _is_unicode(values: dict[str, Any]) -> bool:
    return not re.search("[\ud800-\udfff]", json.dumps(values, ensure_ascii=False))


def _describe(layouts: Sequence[Sequence[str]]) -> str:
    return "; or ".join(", ".join(layout) for layout in layouts)


def _separated_rows(text: str, path: Path, layouts: Sequence[Sequence[str]]) -> Iterator[Row]:
    csv.field_size_limit(_MAX_CELL_CHARS)
    lines = re.findall(r".*\n|.+", text)
    skipped, separator = _find_header(lines, path, layouts)
    (header_line, header), *records = _parse(lines[skipped:], skipped, separator, path)
    header = [name.strip() for name in header]
    keys = [column_key(name) for name in header]
    if repeated := [name for name, key in zip(header, keys, strict=True) if key and keys.count(key) > 1]:
        raise IdrrError(f"{locate(path, header_line)}: the column {repeated[0]!r} occurs twice.")
    # A cell under no name at the right edge means a stray separator. Further left it is a row number.
    width = max(i for i, name in enumerate(header) if name) + 1
    for line, cells in records:
        is_header = all(column_key(cell) == key for cell, key in zip(cells, keys, strict=False))
        if not "".join(cells).strip() or (is_header and len(cells) >= width):
            continue
        if "".join(cells[width:]).strip():
            raise IdrrError(
                f"{locate(path, line)}: the row has more cells than the header's {width}. "
                f"Put quotation marks around a cell that holds {separator!r}, and name every column."
            )
        cells += [""] * (width - len(cells))
        yield Row(
            {name: cell for name, cell in zip(header, cells, strict=False) if name}, line, locate(path, line)
        )


def _find_header(lines: list[str], path: Path, layouts: Sequence[Sequence[str]]) -> tuple[int, str]:
    """How many lines lie above the header, and the separator in it."""
    for skipped, line in enumerate(lines[:_MAX_TITLE_LINES]):
        found = []
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            keys = {column_key(cell) for cell in cells}
            if any(keys.issuperset(map(column_key, layout)) for layout in layouts):
                found.append((len(cells), separator))
        if found:
            return skipped, max(found, key=lambda match: match[0])[1]
    number, first = next((number, line) for number, line in enumerate(lines, 1) if line.strip())
    raise IdrrError(
        f"{locate(path, number)}: found no header with the columns {_describe(layouts)}. "
        f"The file begins with {first.strip()[:80]!r}."
    )


def _parse(lines: list[str], skipped: int, separator: str, path: Path) -> list[_Record]:
    if separator != "\t":
        return _parse_quoted(lines, skipped, separator, path)
    # Spreadsheets quote the cells of a TSV file. Programs do not, so a cell may just begin with a quotation.
    plain = [(skipped + i, line.rstrip("\n").split("\t")) for i, line in enumerate(lines, 1) if line.strip()]
    is_rectangle = len({len(cells) for _, cells in plain}) == 1
    try:
        quoted = _parse_quoted(lines, skipped, separator, path)
    except IdrrError:
        if is_rectangle:
            return plain
        raise
    joins_lines = any("\n" in cell for _, cells in quoted for cell in cells)
    return plain if is_rectangle and joins_lines else quoted


def _parse_quoted(lines: list[str], skipped: int, separator: str, path: Path) -> list[_Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    records, line = [], skipped + 1
    try:
        for cells in reader:
            records.append((line, cells))
            line = skipped + reader.line_num + 1
    except csv.Error:
        raise IdrrError(
            f"{locate(path, line)}: a cell that opens with a quotation mark does not end with one. "
            'Put quotation marks around the whole cell, and write "" for each one inside it.'
        ) from None
    return records
