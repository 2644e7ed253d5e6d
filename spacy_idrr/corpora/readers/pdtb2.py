"""PDTB 2, as `.pipe` files or as Potts' `pdtb2.csv`. Both hold the arguments' text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...errors import IdrrError
from ...relations import EXPLICIT
from ..decoding import read_text
from ..folders import find_files, first_line
from ..records import Document, Report, locate
from ..senses import read_kind, read_senses
from ..tables import read_table
from .pairs import pair_document

PIPE_COLUMNS = 48
# The cells that are read: their names in pdtb2.csv, and their places in a .pipe row.
_CELLS = {
    "Relation": 0,
    "Section": 1,
    "FileNumber": 2,
    "Connective_RawText": 5,
    "ConnHead": 8,
    "Conn1": 9,
    "Conn2": 10,
    "ConnHeadSemClass1": 11,
    "ConnHeadSemClass2": 12,
    "Conn2SemClass1": 13,
    "Conn2SemClass2": 14,
    "Arg1_RawText": 24,
    "Arg2_RawText": 34,
}


def is_pdtb2_pipe(source: Path) -> bool:
    paths = find_files(source, "*.pipe")
    return bool(paths) and (paths[0].suffix == ".pipe" or first_line(paths[0]).count("|") == PIPE_COLUMNS - 1)


def is_pdtb2_csv(source: Path) -> bool:
    return any("connheadsemclass1" in first_line(path).lower() for path in find_files(source, "pdtb2.csv"))


def read_pdtb2_pipe(source: Path, report: Report) -> Iterator[Document]:
    for path in find_files(source, "*.pipe"):
        for number, line in enumerate(read_text(path).split("\n"), 1):
            if not line.strip():
                continue
            cells, where = line.split("|"), locate(path, number)
            if len(cells) != PIPE_COLUMNS:
                raise IdrrError(f"{where}: the row has {len(cells)} columns, but PDTB 2 has {PIPE_COLUMNS}.")
            yield _read_row([cells[place] for place in _CELLS.values()], number, where, report)


def read_pdtb2_csv(source: Path, report: Report) -> Iterator[Document]:
    for path in find_files(source, "pdtb2.csv"):
        for row in read_table(path, list(_CELLS)):
            yield _read_row([row.text(name) for name in _CELLS], row.line, row.where, report)


def _read_row(cells: Sequence[str], line: int, where: str, report: Report) -> Document:
    kind, section, file_number, own_connective, head, conn1, conn2, *senses, arg1, arg2 = cells
    kind = read_kind(kind, where)
    if not (section.strip().isdecimal() and file_number.strip().isdecimal()):
        raise IdrrError(f"{where}: the section {section!r} and file {file_number!r} must be numbers.")
    name = f"wsj_{int(section):02}{int(file_number):02}"
    slots = [(head if kind == EXPLICIT else conn1, senses[0], senses[1]), (conn2, senses[2], senses[3])]
    document = pair_document(
        [arg1],
        [arg2],
        read_senses(kind, slots, where, report),
        id=f"{name}:{line}",
        source=name,
        where=where,
        kind=kind,
        # The words of an AltLex are already in its arguments.
        own_connective=own_connective if kind == EXPLICIT else "",
    )
    document.section = int(section)
    return document
