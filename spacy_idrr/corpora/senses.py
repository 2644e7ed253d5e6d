"""The spelling of PDTB's kinds, senses and connectives, and the label paths that senses become."""

import re
from collections.abc import Iterable

from ..errors import IdrrError
from ..relations import CONNECTIVE_LEVEL, EXPLICIT, IMPLICIT, LabelPath
from .records import Report, Sense

SENSELESS_KINDS = ("EntRel", "NoRel", "Hypophora")
KINDS = (IMPLICIT, EXPLICIT, "AltLex", "AltLexC", *SENSELESS_KINDS)
# The kind of a relation whose corpus does not tell it.
UNKNOWN_KIND = "Unknown"
SENSE_LEVELS = ("class", "type", "subtype")


def _either_argument(role: str) -> tuple[str, str]:
    return f"Arg1-as-{role}", f"Arg2-as-{role}"


PDTB3 = {
    "Temporal.Synchronous": (),
    "Temporal.Asynchronous": ("Precedence", "Succession"),
    "Contingency.Cause": ("Reason", "Result", "NegResult"),
    "Contingency.Cause+Belief": ("Reason+Belief", "Result+Belief"),
    "Contingency.Cause+SpeechAct": ("Reason+SpeechAct", "Result+SpeechAct"),
    "Contingency.Condition": _either_argument("cond"),
    "Contingency.Condition+SpeechAct": (),
    "Contingency.Negative-condition": _either_argument("negCond"),
    "Contingency.Negative-condition+SpeechAct": (),
    "Contingency.Purpose": _either_argument("goal"),
    "Comparison.Concession": _either_argument("denier"),
    "Comparison.Concession+SpeechAct": ("Arg2-as-denier+SpeechAct",),
    "Comparison.Contrast": (),
    "Comparison.Similarity": (),
    "Expansion.Conjunction": (),
    "Expansion.Disjunction": (),
    "Expansion.Equivalence": (),
    "Expansion.Exception": _either_argument("excpt"),
    "Expansion.Instantiation": _either_argument("instance"),
    "Expansion.Level-of-detail": _either_argument("detail"),
    "Expansion.Manner": _either_argument("manner"),
    "Expansion.Substitution": _either_argument("subst"),
}
PDTB2 = {
    "Temporal.Synchrony": (),
    "Temporal.Asynchronous": ("Precedence", "Succession"),
    "Contingency.Cause": ("Reason", "Result"),
    "Contingency.Pragmatic cause": ("Justification",),
    "Contingency.Condition": (
        "Hypothetical",
        "General",
        "Unreal present",
        "Unreal past",
        "Factual present",
        "Factual past",
    ),
    "Contingency.Pragmatic condition": ("Relevance", "Implicit assertion"),
    "Comparison.Contrast": ("Juxtaposition", "Opposition"),
    "Comparison.Pragmatic contrast": (),
    "Comparison.Concession": ("Expectation", "Contra-expectation"),
    "Comparison.Pragmatic concession": (),
    "Expansion.Conjunction": (),
    "Expansion.Instantiation": (),
    "Expansion.Restatement": ("Specification", "Equivalence", "Generalization"),
    "Expansion.Alternative": ("Conjunctive", "Disjunctive", "Chosen alternative"),
    "Expansion.Exception": (),
    "Expansion.List": (),
}
CLASSES = ("Temporal", "Contingency", "Comparison", "Expansion")

_PARTS = {
    part.lower(): part
    for hierarchy in (PDTB2, PDTB3)
    for type_, subtypes in hierarchy.items()
    for part in (*type_.split("."), *subtypes)
} | {"negative-cause": "Cause", "arg1-as-except": "Arg1-as-excpt", "arg2-as-except": "Arg2-as-excpt"}
_MISSPELT_PARTS = {
    "cmparison": "Comparison",
    "arg2 as condition": "Arg2-as-cond",
    "q/a": "Hypophora",
    "q\\a": "Hypophora",
    "pytanie retoryczne": "Hypophora",
}
_KINDS = {kind.lower(): kind for kind in KINDS}
_SPELLINGS = _MISSPELT_PARTS | _PARTS | _KINDS
_SHORT_FORMS = {"cause": "because", "cuz": "because", "&": "and", "til": "until", "altho": "although"}
_MISSPELT_CONNECTIVES = {"insteadof": "instead of", "before hand": "beforehand", "whil": "while"}
_COMMENT = re.compile(r"\s*\([^()]*\)\s*$")


def read_kind(cell: str, where: str) -> str:
    """PDTB's spelling of a kind of relation."""
    if cell.strip().lower() not in _KINDS:
        raise IdrrError(f"{where}: the kind {cell[:40]!r} is none of {', '.join(KINDS)}.")
    return _KINDS[cell.strip().lower()]


def pdtb_sense_parts(cell: str, where: str, report: Report) -> tuple[str, ...]:
    """A PDTB sense in its standard spelling. It is empty where the annotators gave none."""
    name = _COMMENT.sub("", cell).strip()
    written = [part.replace("_", " ").strip() for part in name.split(".")]
    parts = tuple(
        _SPELLINGS.get(part.lower(), part[0].upper() + part[1:])
        for part in written
        if part and part.lower() not in ("none", "undecided")
    )
    if parts and (name != cell or any(part.lower() in _MISSPELT_PARTS for part in written)):
        report.mend(where, f"the sense {cell!r} was read as {'.'.join(parts)!r}")
    return parts


def sense_from_last_part(name: str) -> tuple[str, ...] | None:
    """The whole PDTB 3 sense that ends in `name`, such as `result` or `conjunction`."""
    for type_, subtypes in PDTB3.items():
        for sense in (type_, *(f"{type_}.{subtype}" for subtype in subtypes)):
            if sense.lower().endswith(f".{name.strip().lower()}"):
                return tuple(sense.split("."))
    return None


def clean_connective(cell: str, where: str, report: Report) -> str | None:
    """A connective as a label, or None where the cell holds a placeholder."""
    connective = " ".join(_COMMENT.sub("", cell).lower().split()).lstrip("'‘’")
    connective = _SHORT_FORMS.get(connective, connective)
    if connective in _MISSPELT_CONNECTIVES:
        connective = _MISSPELT_CONNECTIVES[connective]
        report.mend(where, f"the connective {cell!r} was read as {connective!r}")
    if connective != "none" and any(char.isalpha() for char in connective):
        return connective
    if connective:
        report.mend(where, f"{cell.strip()!r} is no connective, so the relation was kept without one")
    return None


def read_senses(kind: str, slots: Iterable[tuple[str, str, str]], where: str, report: Report) -> list[Sense]:
    """The senses in PDTB's slots, each a connective with its first and second sense."""
    senses = []
    for connective_cell, *cells in () if kind in SENSELESS_KINDS else slots:
        found = [parts for cell in cells if (parts := pdtb_sense_parts(cell, where, report))]
        has_connective = found and kind in (IMPLICIT, EXPLICIT)
        connective = clean_connective(connective_cell, where, report) if has_connective else None
        senses += [Sense(parts, connective, is_extra=i > 0) for i, parts in enumerate(found)]
    if not senses and kind not in SENSELESS_KINDS:
        report.mend(where, "the annotators gave no sense, so the relation was kept without one")
    return senses


def label_path(sense: Sense, depth: int) -> LabelPath:
    """One label a level, down to `depth`. A type without subtypes stands for itself below."""
    known = depth if len(sense.parts) > 1 else len(sense.parts)
    levels = (*SENSE_LEVELS, *(f"level{n}" for n in range(len(SENSE_LEVELS) + 1, depth + 1)))
    path = {level: ".".join(sense.parts[: i + 1]) for i, level in enumerate(levels[:known])}
    if sense.connective:
        path[CONNECTIVE_LEVEL] = sense.connective
    return path
