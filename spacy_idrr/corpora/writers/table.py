"""Relations as rows, for pandas or a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc

from ...relations import DiscourseRelation, parts_text
from ...storage import RELATIONS_KEY, get_relations

_COLUMNS = ("id", "kind", "sense", "connective", "confidence", "arg1", "arg2")
_OFFSETS = ("arg1_start", "arg1_end", "arg2_start", "arg2_end")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")


def to_rows(docs: Doc | Iterable[Doc], relations_key: str = RELATIONS_KEY) -> list[dict[str, Any]]:
    """One flat dict a relation, as `pandas.DataFrame` takes them. `id` is the Doc's id or position."""
    docs = [docs] if isinstance(docs, Doc) else docs
    return [
        _row(doc, position, relation)
        for position, doc in enumerate(docs)
        for relation in get_relations(doc, relations_key)
    ]


def format_csv(docs: Iterable[Doc], key: str) -> str:
    """A document without relations gets a row too, so that none of the user's rows is lost."""
    rows = []
    for position, doc in enumerate(docs):
        rows += [_row(doc, position, each) for each in get_relations(doc, key)] or [_row(doc, position, None)]
    columns = list(dict.fromkeys([*_COLUMNS, *_OFFSETS, *(column for row in rows for column in row)]))
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\r\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    return output.getvalue()


def _row(doc: Doc, position: int, relation: DiscourseRelation | None) -> dict[str, Any]:
    row: dict[str, Any] = dict.fromkeys(_COLUMNS + _OFFSETS) | {"id": doc.user_data.get("id", position)}
    if relation is not None:
        row.update({name: getattr(relation, name) for name in ("kind", "sense", "connective", "confidence")})
        row.update(arg1=parts_text(relation.arg1_parts), arg2=parts_text(relation.arg2_parts))
        row.update(
            zip(
                _OFFSETS,
                [edge for span in relation for edge in (span.start_char, span.end_char)],
                strict=True,
            )
        )
        row.update({f"label_{level}": label for level, label in relation.labels.items()})
    for column, value in doc.user_data.get("meta", {}).items():
        while column in row or column.startswith("label_"):
            column = f"input_{column}"
        row[column] = value
    return row


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False)
    # An apostrophe stops a spreadsheet from running the cell as a formula.
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value
