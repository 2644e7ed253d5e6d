"""PDTB 3 and the PDTB Annotator's files: pipe-separated rows that point into a raw text."""

from pathlib import Path

from ...errors import IdrrError
from ...relations import EXPLICIT, IMPLICIT
from ..decoding import read_text
from ..offsets import fit_ranges, parse_ranges
from ..records import Ranges, Relation, Report, locate
from ..senses import read_kind, read_senses

KIND, CONNECTIVE, CONN1, CONN2, ARG1, ARG2, ADJUDICATION = 0, 1, 7, 10, 14, 20, 27
# PDTB 3 has 34 columns, and BioDRB only the first 27.
MIN_COLUMNS = 27
_MAX_CUT_SHARE = 0.25


def read_relations(path: Path, text: str, report: Report) -> list[Relation]:
    """The relations of one annotation file, whose offsets count the characters of `text`."""
    relations: dict[tuple[str, Ranges, Ranges, Ranges], Relation] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        relation = (
            _read_row(line.split("|"), text, locate(path, number), report) if line.strip("| \t") else None
        )
        if relation is None:
            continue
        relation.id = f"{path.name.strip()}:{number}"
        first = relations.setdefault(
            (relation.kind, relation.arg1, relation.arg2, relation.connective), relation
        )
        if first is not relation:
            # GDTB writes the two senses of a relation as two rows.
            new = [sense for sense in relation.senses if sense not in first.senses]
            first.senses += new
            if new:
                report.mend(relation.where, "the row gives another sense to an earlier one, and joined it")
            else:
                report.skip(relation.where, "the row repeats an earlier one")
    _check_alignment(list(relations.values()), text, path)
    return list(relations.values())


def _check_alignment(relations: list[Relation], text: str, path: Path) -> None:
    """The rows hold no text to compare with, but in an edited raw file their spans cut through words."""
    edges = [edge for relation in relations for bounds in relation.arg1 + relation.arg2 for edge in bounds]
    around = [text[edge - 1 : edge + 1] for edge in edges if 0 < edge < len(text)]
    # Only scripts with case are sure to put spaces between words.
    cuts = sum(all(char.islower() or char.isupper() for char in pair) for pair in around)
    if cuts > max(2, _MAX_CUT_SHARE * len(edges)):
        raise IdrrError(
            f"{path}: {cuts} of its {len(edges)} argument edges lie inside words of the raw text. "
            "Check that the raw file is the one that was annotated, and that no editor has changed it."
        )


def _read_row(cells: list[str], text: str, where: str, report: Report) -> Relation | None:
    if len(cells) < MIN_COLUMNS:
        raise IdrrError(f"{where}: the row has {len(cells)} columns, but a PDTB 3 row has 34.")
    if len(cells) > ADJUDICATION and cells[ADJUDICATION].strip() == "Rejected":
        report.skip(where, "the annotators rejected the relation")
        return None
    kind = read_kind(cells[KIND], where)
    if kind != "NoRel" and cells[CONN1 + 1].strip() == "NoRel":
        report.mend(where, f"the kind is {kind} but the sense is NoRel, so it was read as NoRel")
        kind = "NoRel"
    arg1, arg2, connective = (
        fit_ranges(parse_ranges(cells[i], where), text, where, report) for i in (ARG1, ARG2, CONNECTIVE)
    )
    if not arg1 or not arg2:
        report.skip(where, "an argument is empty")
        return None
    if kind == IMPLICIT:
        connective = ()
    if kind == EXPLICIT and not cells[CONN1].strip():
        cells[CONN1] = " ".join(text[start:end] for start, end in connective)
    slots = [(cells[i], cells[i + 1], cells[i + 2]) for i in (CONN1, CONN2)]
    return Relation(kind, arg1, arg2, where, connective, read_senses(kind, slots, where, report))
