"""The label sets of the literature: which relations each keeps, and under which labels."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..relations import IMPLICIT
from .records import Document, Relation, Report, Sense
from .senses import CLASSES

PDTB2_TYPES = (
    *("Temporal.Asynchronous", "Temporal.Synchrony", "Contingency.Cause", "Contingency.Pragmatic cause"),
    *("Comparison.Contrast", "Comparison.Concession", "Expansion.Conjunction", "Expansion.Instantiation"),
    *("Expansion.Restatement", "Expansion.Alternative", "Expansion.List"),
)
PDTB3_TYPES = (
    *("Temporal.Asynchronous", "Temporal.Synchronous", "Contingency.Cause", "Contingency.Cause+Belief"),
    *("Contingency.Condition", "Contingency.Purpose", "Comparison.Contrast", "Comparison.Concession"),
    *("Expansion.Conjunction", "Expansion.Equivalence", "Expansion.Instantiation"),
    *("Expansion.Level-of-detail", "Expansion.Manner", "Expansion.Substitution"),
)
CONLL_SENSES = (
    *("Temporal.Asynchronous.Precedence", "Temporal.Asynchronous.Succession", "Temporal.Synchrony"),
    *("Contingency.Cause.Reason", "Contingency.Cause.Result", "Contingency.Condition"),
    *("Comparison.Contrast", "Comparison.Concession", "Expansion.Conjunction", "Expansion.Instantiation"),
    *("Expansion.Restatement", "Expansion.Alternative.Chosen alternative", "Expansion.Alternative"),
    *("Expansion.Exception", "EntRel"),
)
# CoNLL's ten Chinese senses. The SGCN paper finds nine among the implicit relations and EntRel.
CDTB_SENSES = (
    *("Alternative", "Causation", "Conditional", "Conjunction", "Contrast", "EntRel", "Expansion"),
    *("Progression", "Purpose", "Temporal"),
)
_CONLL_EQUIVALENTS = {
    # What the shared task merged when it reduced PDTB 2's senses.
    "Contingency.Pragmatic cause": "Contingency.Cause.Reason",
    "Contingency.Pragmatic condition": "Contingency.Condition",
    "Comparison.Pragmatic contrast": "Comparison.Contrast",
    "Comparison.Pragmatic concession": "Comparison.Concession",
    "Expansion.List": "Expansion.Conjunction",
    # The nearest to each sense that PDTB 3 renamed or added.
    "Temporal.Synchronous": "Temporal.Synchrony",
    "Contingency.Cause.NegResult": "Contingency.Cause.Result",
    "Contingency.Negative-condition": "Expansion.Alternative",
    "Contingency.Purpose.Arg1-as-goal": "Contingency.Cause.Reason",
    "Contingency.Purpose": "Contingency.Cause.Result",
    "Comparison.Similarity": "Expansion.Conjunction",
    "Expansion.Disjunction": "Expansion.Alternative",
    "Expansion.Equivalence": "Expansion.Restatement",
    "Expansion.Level-of-detail": "Expansion.Restatement",
    "Expansion.Manner": "Expansion.Restatement",
    "Expansion.Substitution": "Expansion.Alternative.Chosen alternative",
}
_TO_CONLL = {sense: sense for sense in CONLL_SENSES} | _CONLL_EQUIVALENTS


@dataclass(frozen=True)
class LabelSet:
    """`relabel` gives a sense's form in the set, or None. Relations of all the `kinds` become implicit."""

    relabel: Callable[[Sense], Sense | None]
    depth: int
    kinds: tuple[str, ...] = (IMPLICIT,)
    reads_extra_senses: bool = False


def conll_sense(name: str) -> str | None:
    """The one of CoNLL's 15 English senses that a PDTB sense falls under."""
    parts = [part.partition("+")[0] for part in name.split(".")]
    prefixes = (".".join(parts[:length]) for length in range(len(parts), 0, -1))
    return next((_TO_CONLL[prefix] for prefix in prefixes if prefix in _TO_CONLL), None)


def _to_class(sense: Sense) -> Sense | None:
    return Sense(sense.parts[:1]) if sense.parts[0] in CLASSES else None


def _to_types(types: tuple[str, ...]) -> Callable[[Sense], Sense | None]:
    def relabel(sense: Sense) -> Sense | None:
        # As in the LDSGM paper, a sense outside the types still counts at the other levels.
        known = 2 if ".".join(sense.parts[:2]) in types else 1
        return Sense(sense.parts[:known], sense.connective) if sense.parts[0] in CLASSES else None

    return relabel


def _to_conll(sense: Sense) -> Sense | None:
    name = conll_sense(sense.name)
    return Sense((name,)) if name else None


def _to_cdtb(sense: Sense) -> Sense | None:
    return Sense(sense.parts) if sense.name in CDTB_SENSES else None


LABEL_SETS = {
    "4-way": LabelSet(_to_class, depth=1),
    "pdtb2": LabelSet(_to_types(PDTB2_TYPES), depth=2),
    "pdtb3": LabelSet(_to_types(PDTB3_TYPES), depth=2),
    "conll": LabelSet(_to_conll, depth=1, kinds=(IMPLICIT, "EntRel", "AltLex"), reads_extra_senses=True),
    "cdtb": LabelSet(_to_cdtb, depth=1, kinds=(IMPLICIT, "EntRel"), reads_extra_senses=True),
}


def apply_label_set(documents: list[Document], name: str, report: Report) -> list[Document]:
    """Keep the relations of the set's task, with its labels, and the documents that have any."""
    kept = []
    for document in documents:
        relations = [new for relation in document.relations if (new := _relabel(relation, name, report))]
        if relations:
            kept.append(replace(document, relations=relations))
    return kept


def _relabel(relation: Relation, name: str, report: Report) -> Relation | None:
    label_set = LABEL_SETS[name]
    if relation.kind not in label_set.kinds:
        report.skip(relation.where, f"the label set {name!r} has no {relation.kind} relations")
        return None
    given = [Sense(("EntRel",))] if relation.kind == "EntRel" else relation.senses
    relabelled = [label_set.relabel(s) for s in given if label_set.reads_extra_senses or not s.is_extra]
    if not relabelled or relabelled[0] is None:
        sense = repr(given[0].name) if given else "missing"
        report.skip(relation.where, f"the first sense is {sense}, which is outside the label set {name!r}")
        return None
    if len(relabelled[0].parts) < label_set.depth:
        reason = f"{given[0].name!r} is none of the types of {name!r}, so the relation was kept without one"
        report.mend(relation.where, reason)
    senses = [sense for sense in relabelled if sense]
    meta = relation.meta if relation.kind == IMPLICIT else {**relation.meta, "corpus_kind": relation.kind}
    return replace(relation, kind=IMPLICIT, connective=(), senses=senses, meta=meta)
