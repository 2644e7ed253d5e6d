"""The `.rels` files of the DISRPT shared tasks."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from spacy.tokens import Doc, Span

from ...errors import IdrrError
from ...files import atomic_path
from ...relations import DiscourseRelation, Parts
from ...storage import RELATIONS_KEY, get_relations
from ..readers.disrpt import COLUMNS, GAP
from ..senses import CLASSES, UNKNOWN_KIND
from .numbering import document_name, token_numbers, token_starts

_EMPTY = "_"
_LATEST_GENERATION = 2025
# The labels that the 2025 task shares between frameworks, and the PDTB types that it puts under each.
_SHARED_LABELS = {
    "alternation": ("Alternative", "Disjunction"),
    "causal": ("Cause",),
    "concession": ("Comparison", "Concession", "Concession+SpeechAct"),
    "condition": (
        *("Contingency", "Condition", "Condition+SpeechAct"),
        *("Negative-condition", "Negative-condition+SpeechAct"),
    ),
    "conjunction": ("Conjunction", "List"),
    "contrast": ("Contrast", "Exception", "Substitution"),
    "elaboration": ("Expansion", "Instantiation", "Level-of-detail"),
    "explanation": ("Cause+Belief", "Cause+SpeechAct", "Pragmatic cause"),
    "mode": ("Manner", "Similarity"),
    "organization": ("Progression",),
    "purpose": ("Purpose",),
    "query": ("Hypophora",),
    "reformulation": ("Equivalence", "Restatement"),
    "temporal": ("Temporal", "Asynchronous", "Synchronous", "Synchrony"),
}
_SHARED_LABEL_OF = {name: label for label, names in _SHARED_LABELS.items() for name in names}


def write_disrpt(docs: Iterable[Doc], path: Path, *, key: str = RELATIONS_KEY) -> int:
    """Write the relations under `key`, and return how many.

    Relations that came from a `.rels` file go back into its rows, with its generation's labels. The scorer
    compares row by row, so a row without a prediction is filled with `_`, and counts as wrong.
    """
    new_rows = []
    gold_rows: dict[int, dict[str, str]] = {}
    gold_files: dict[str, int] = {}
    for position, doc in enumerate(docs, 1):
        starts = token_starts(doc)
        for relation in get_relations(doc, key):
            if origin := relation.meta.get("disrpt"):
                gold_files[origin["file"]] = origin["rows"]
                gold_rows[origin["index"]] = origin["row"] | _label_cells(relation, origin["generation"])
            elif _sense(relation) != _EMPTY:
                new_rows.append(_new_row(relation, document_name(relation, position), starts))
    if len(gold_files) + bool(new_rows) > 1:
        sources = ", ".join([*gold_files, *(["other text"] if new_rows else [])])
        raise IdrrError(
            f"{path}: the scorer needs one .rels file for each source, and these are from {sources}."
        )
    columns = list(next(iter(gold_rows.values()), COLUMNS))
    rows = new_rows or [gold_rows.get(index, {}) for index in range(sum(gold_files.values()))]
    lines = [columns, *([row.get(column, _EMPTY) for column in columns] for row in rows)]
    with atomic_path(path) as temporary:
        temporary.write_text("".join("\t".join(cells) + "\n" for cells in lines), "utf-8", newline="\n")
    return len(new_rows) + len(gold_rows)


def _sense(relation: DiscourseRelation) -> str:
    return "Hypophora" if relation.kind == "Hypophora" else relation.sense or _EMPTY


def _label_cells(relation: DiscourseRelation, generation: int) -> dict[str, str]:
    sense = _sense(relation)
    parts = sense.split(".")[:2]
    if parts[0] not in (*CLASSES, "Hypophora"):
        return {"orig_label": sense, "label": sense}
    if generation < 2024:
        return {"orig_label": sense, "label": ".".join(parts)}
    label = ".".join(parts).lower()
    if generation >= 2025:
        label = _SHARED_LABEL_OF.get(parts[-1], label)
    return {"orig_label": sense.lower(), "label": label}


def _new_row(relation: DiscourseRelation, name: str, starts: list[int]) -> dict[str, str]:
    is_reversed = relation.arg2.start < relation.arg1.start
    units = (relation.arg1_parts, relation.arg2_parts)
    row = {
        "doc": " ".join(name.split()),
        "dir": "1>2" if is_reversed else "1<2",
        "rel_type": _EMPTY if relation.kind == UNKNOWN_KIND else relation.kind.lower(),
        **_label_cells(relation, _LATEST_GENERATION),
    }
    for number, parts in enumerate(reversed(units) if is_reversed else units, 1):
        sentences = [_sentences(parts)]
        row[f"unit{number}_toks"] = _numbers(parts, starts)
        row[f"unit{number}_txt"] = _tokens(parts)
        row[f"u{number}_raw"] = f" {GAP} ".join(" ".join(part.text.split()) for part in parts)
        row[f"s{number}_toks"] = _numbers(sentences, starts)
        row[f"unit{number}_sent"] = _tokens(sentences)
    return row


def _sentences(parts: Parts) -> Span:
    first, last = parts[0][0], parts[-1][-1]
    if not first.doc.has_annotation("SENT_START"):
        return first.doc[first.i : last.i + 1]
    return first.doc[first.sent.start : last.sent.end]


def _numbers(parts: Sequence[Span], starts: list[int]) -> str:
    """DISRPT counts from 1, and includes both ends."""
    ranges = filter(None, token_numbers(parts, starts))
    return ",".join(f"{r.start + 1}-{r.stop}" if len(r) > 1 else str(r.stop) for r in ranges)


def _tokens(parts: Sequence[Span]) -> str:
    return f" {GAP} ".join(" ".join(token.text for token in part if not token.is_space) for part in parts)
