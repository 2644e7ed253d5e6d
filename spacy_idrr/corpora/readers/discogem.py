"""DiscoGeM's CSV files with one majority label a pair."""

from collections.abc import Iterator
from pathlib import Path

from ...errors import IdrrError
from ..folders import find_files, first_line
from ..records import Document, Report, Sense
from ..senses import sense_from_last_part
from ..splits import split_in_name
from ..tables import column_key, read_table
from .pairs import pair_document

_COLUMNS = ("Itemid", "SemClass", "Arg1_RawText", "Arg2_RawText")


def is_discogem(source: Path) -> bool:
    headers = [column_key(first_line(path)) for path in find_files(source, "*.csv")]
    return bool(headers) and all(column_key(name) in header for header in headers for name in _COLUMNS)


def read_discogem(source: Path, report: Report) -> Iterator[Document]:
    for path in find_files(source, "*.csv"):
        for row in read_table(path, _COLUMNS):
            label, name = row.text("SemClass"), row.text("Itemid")
            if label.lower() in ("", "norel", "differentcon"):
                report.skip(row.where, "the crowd chose no sense")
                continue
            parts = sense_from_last_part(label)
            if parts is None:
                raise IdrrError(f"{row.where}: {label!r} is not the last part of a PDTB 3 sense.")
            document = pair_document(
                [row.text("Arg1_RawText")],
                [row.text("Arg2_RawText")],
                [Sense(parts)],
                id=name,
                source=row.text("Datasource") or name,
                where=row.where,
                meta={"genre": row.text("Genre")},
            )
            document.split = split_in_name(path.stem)
            yield document
