"""The `.rels` files of the DISRPT shared tasks, 2021 to 2025."""

from collections.abc import Iterator
from pathlib import Path

from ...errors import IdrrError
from ..decoding import read_text
from ..folders import check_one_corpus, find_files, first_line
from ..records import Document, Report, Sense, locate
from ..senses import CLASSES, UNKNOWN_KIND, read_kind, read_senses
from ..splits import split_in_name, wsj_section
from .pairs import pair_document

GAP = "<*>"
COLUMNS = (
    *("doc", "unit1_toks", "unit2_toks", "unit1_txt", "unit2_txt", "u1_raw", "u2_raw", "s1_toks", "s2_toks"),
    *("unit1_sent", "unit2_sent", "dir", "rel_type", "orig_label", "label"),
)
_NEEDED_COLUMNS = ("doc", "unit1_txt", "unit2_txt", "orig_label", "label")
_PDTB_PREFIXES = tuple(f"{name.lower()}." for name in CLASSES)


def is_disrpt(source: Path) -> bool:
    return any(
        path.suffix == ".rels" or "unit1_txt" in first_line(path) for path in find_files(source, "*.rels")
    )


def read_disrpt(source: Path, report: Report) -> Iterator[Document]:
    paths = find_files(source, "*.rels")
    # The task names its files as in `eng.pdtb.gum_dev.rels`. GUM has a file a document instead.
    corpora = {(path.parent, path.stem.split("_")[0]): path for path in paths}
    check_one_corpus(source, corpora.values())
    for path in paths:
        yield from _read_file(path, report)


def _read_file(path: Path, report: Report) -> Iterator[Document]:
    rows = _read_rows(path)
    has_pdtb_senses = _mostly_pdtb([row["orig_label"] for row in rows.values()])
    generation = _generation(list(rows.values()), has_pdtb_senses)
    for index, (line, row) in enumerate(rows.items()):
        where = locate(path, line)
        kind = row.get("rel_type", "_")
        kind = UNKNOWN_KIND if kind in ("_", "") else read_kind(kind, where)
        if has_pdtb_senses:
            senses = read_senses(
                kind, [("", name, "") for name in row["orig_label"].split(";")], where, report
            )
        elif row["label"]:
            senses = [Sense((row["label"],))]
        else:
            raise IdrrError(f"{where}: the label is empty.")
        # The units stay in text order: `dir` depends on the sense in some corpora, so a swap would leak it.
        unit1, unit2 = (_unit_text(row, number).split(GAP) for number in (1, 2))
        origin = {"file": path.name, "generation": generation, "index": index, "rows": len(rows), "row": row}
        document = pair_document(
            unit1,
            unit2,
            senses,
            id=f"{path.stem}:{line}",
            source=row["doc"],
            where=where,
            kind=kind,
            meta={"disrpt": origin},
        )
        document.split, document.section = split_in_name(path.stem), wsj_section(row["doc"])
        yield document


def _read_rows(path: Path) -> dict[int, dict[str, str]]:
    # Cells are never quoted, and may begin with a quotation mark.
    lines = [(number, line) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
    header = lines[0][1].lower().split() if lines else []
    if missing := [name for name in _NEEDED_COLUMNS if name not in header]:
        raise IdrrError(f"{locate(path, 1)}: the header lacks DISRPT's columns {', '.join(missing)}.")
    rows = {}
    for number, line in lines[1:]:
        cells = [cell.strip() for cell in line.split("\t")]
        # GUM's Reddit files have all the columns, under a header that lacks two.
        names = COLUMNS if len(cells) == len(COLUMNS) > len(header) and cells[-1] else header
        if len(cells) < len(names) or any(cells[len(names) :]):
            raise IdrrError(f"{locate(path, number)}: the row has {len(cells)} cells, not {len(header)}.")
        rows[number] = dict(zip(names, cells, strict=False))
    return rows


def _mostly_pdtb(labels: list[str]) -> bool:
    return 2 * sum(label.lower().startswith(_PDTB_PREFIXES) for label in labels) > len(labels)


def _generation(rows: list[dict[str, str]], has_pdtb_senses: bool) -> int:
    """The last year whose task wrote the `label` column in this file's way."""
    if rows and "rel_type" not in rows[0]:
        return 2023
    return 2025 if has_pdtb_senses and not _mostly_pdtb([row["label"] for row in rows]) else 2024


def _unit_text(row: dict[str, str], number: int) -> str:
    natural = row.get(f"u{number}_raw", "")
    return natural if natural not in ("", "_") else row[f"unit{number}_txt"]
