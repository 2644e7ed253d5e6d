"""Scores from raw text, where the arguments must be found too and a missed pair costs recall."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc

from ..alignment import MIN_OVERLAP, find_unknown_pairs, overlap
from ..calibration import Outcome, calibration_error
from ..hierarchy import Hierarchy
from ..relations import EXPLICIT, DiscourseRelation
from .label_scores import precision_recall_f

# A reference Doc, all its gold relations, and the predicted ones.
Annotated = tuple[Doc, Sequence[DiscourseRelation], Sequence[DiscourseRelation]]


@dataclass
class Verdict:
    relation: DiscourseRelation
    right: bool  # to the second level, with overlapping arguments
    exact: bool  # and with the very same ones
    wholly_right: bool  # to the deepest sense, which `confidence` speaks of
    unknown: bool


def score_text(documents: Sequence[Annotated], hierarchy: Hierarchy, kinds: Sequence[str]) -> dict[str, Any]:
    """Precision, recall and F1 over all `kinds`, and `per_kind`."""
    verdicts = list(judge(documents, hierarchy, kinds))
    gold = Counter(each.kind for _, relations, _ in documents for each in relations if each.kind in kinds)
    per_kind = {
        kind: _summarise([each for each in verdicts if each.relation.kind == kind], gold[kind])
        for kind in kinds
    }
    scores = {**_summarise(verdicts, gold.total()), "per_kind": per_kind}
    scores.update({f"{kind.lower()}_f": each["f"] for kind, each in per_kind.items()})
    if EXPLICIT in kinds:
        scores.update({f"connective_{name}": value for name, value in _score_connectives(documents).items()})
    return scores


def judge(documents: Iterable[Annotated], hierarchy: Hierarchy, kinds: Sequence[str]) -> Iterator[Verdict]:
    for reference, all_gold, all_predicted in documents:
        unknown_pairs = find_unknown_pairs(reference, all_gold)
        for kind in kinds:
            gold = [relation for relation in all_gold if relation.kind == kind]
            predicted = [relation for relation in all_predicted if relation.kind == kind]
            overlaps = [[overlap(one, other) for other in gold] for one in predicted]
            right, exact, wholly_right = (
                _match(
                    [
                        [
                            i
                            for i, f in enumerate(row)
                            if f >= least and _same_sense(one, gold[i], hierarchy, depth)
                        ]
                        for one, row in zip(predicted, overlaps, strict=True)
                    ]
                )
                for least, depth in ((MIN_OVERLAP, 2), (1.0, 2), (MIN_OVERLAP, None))
            )
            for index, each in enumerate(predicted):
                may_be_unknown = index not in right and kind != EXPLICIT
                unknown = may_be_unknown and any(overlap(each, pair) >= MIN_OVERLAP for pair in unknown_pairs)
                yield Verdict(each, index in right, index in exact, index in wholly_right, unknown)


def confidence_outcomes(verdicts: Iterable[Verdict]) -> list[Outcome]:
    return [(each.relation.confidence or 0.0, each.wholly_right) for each in verdicts if not each.unknown]


def _same_sense(
    predicted: DiscourseRelation, gold: DiscourseRelation, hierarchy: Hierarchy, depth: int | None
) -> bool:
    """Compare at that depth, or higher up where the gold sense stops there."""
    paths = [hierarchy.restrict(path) for path in gold.label_paths]
    for level in reversed(hierarchy.sense_levels[:depth]):
        if labels := [path[level] for path in paths if level in path]:
            return predicted.labels.get(level) in labels
    return True


def _match(options: Sequence[Sequence[int]]) -> set[int]:
    """The predictions in a largest one-to-one matching, given the gold relations that each could take."""
    taken_by: dict[int, int] = {}

    def assign(prediction: int, tried: set[int]) -> bool:
        for option in options[prediction]:
            if option not in tried:
                tried.add(option)
                if option not in taken_by or assign(taken_by[option], tried):
                    taken_by[option] = prediction
                    return True
        return False

    return {prediction for prediction in range(len(options)) if assign(prediction, set())}


def _summarise(verdicts: Sequence[Verdict], gold: int) -> dict[str, Any]:
    right, unknown = sum(each.right for each in verdicts), sum(each.unknown for each in verdicts)
    judged = len(verdicts) - unknown
    return {
        **precision_recall_f(right, judged, gold),
        "exact_f": precision_recall_f(sum(each.exact for each in verdicts), judged, gold)["f"],
        "strict_f": precision_recall_f(right, len(verdicts), gold)["f"],
        "unknown": unknown,
        "ece": calibration_error(confidence_outcomes(verdicts)),
    }


def _score_connectives(documents: Sequence[Annotated]) -> dict[str, float]:
    """An explicit connective is found where its characters are exactly the gold ones, in all its parts."""
    gold, predicted = (
        {
            (number, *((part.start_char, part.end_char) for part in relation.connective_parts))
            for number, relations in enumerate(side)
            for relation in relations
            if relation.kind == EXPLICIT and relation.connective_parts
        }
        for side in ([each[1] for each in documents], [each[2] for each in documents])
    )
    return precision_recall_f(len(gold & predicted), len(predicted), len(gold))
