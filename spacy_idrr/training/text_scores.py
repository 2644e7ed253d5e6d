"""Scores from raw text, where the arguments must be found too and a missed pair costs recall."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc

from ..hierarchy import Hierarchy
from ..relations import EXPLICIT, DiscoursePair, DiscourseRelation, Parts
from ..segmentation import find_sentences
from .label_scores import precision_recall_f

MIN_OVERLAP = 0.7

# A reference Doc, all its gold relations, and the predicted ones.
Annotated = tuple[Doc, Sequence[DiscourseRelation], Sequence[DiscourseRelation]]


def score_text(documents: Iterable[Annotated], hierarchy: Hierarchy, kinds: Sequence[str]) -> dict[str, Any]:
    """Precision, recall and F1 over all `kinds`, and `per_kind`."""
    counts = {kind: Counter[str]() for kind in kinds}
    for reference, all_gold, all_predicted in documents:
        unknown_pairs = find_unknown_pairs(reference, all_gold)
        for kind in kinds:
            gold = [relation for relation in all_gold if relation.kind == kind]
            predicted = [relation for relation in all_predicted if relation.kind == kind]
            matched = _match(predicted, gold, hierarchy, MIN_OVERLAP)
            wrong = [
                each for index, each in enumerate(predicted) if index not in matched and kind != EXPLICIT
            ]
            counts[kind].update(
                gold=len(gold),
                predicted=len(predicted),
                right=len(matched),
                exact=len(_match(predicted, gold, hierarchy, 1.0)),
                unknown=sum(
                    any(overlap(each, pair) >= MIN_OVERLAP for pair in unknown_pairs) for each in wrong
                ),
            )
    per_kind = {kind: _summarise(count) for kind, count in counts.items()}
    return {**_summarise(sum(counts.values(), Counter())), "per_kind": per_kind}


def find_unknown_pairs(reference: Doc, gold: Sequence[DiscourseRelation]) -> list[DiscoursePair]:
    """Adjacent sentences of a paragraph with no gold relation across their boundary."""
    crossed = {token for start, end in (each.extent for each in gold) for token in range(start + 1, end)}
    return [
        DiscoursePair(first, second)
        for paragraph in find_sentences(reference)
        for first, second in pairwise(paragraph)
        if second.start not in crossed
    ]


def overlap(first: DiscoursePair, second: DiscoursePair) -> float:
    """The character F1 of whichever argument agrees less."""
    arg2 = _character_f(first.arg2_parts, second.arg2_parts)
    return arg2 and min(arg2, _character_f(first.arg1_parts, second.arg1_parts))


def _character_f(first: Parts, second: Parts) -> float:
    shared = sum(
        max(0, min(one.end_char, other.end_char) - max(one.start_char, other.start_char))
        for one in first
        for other in second
    )
    return shared and 2 * shared / sum(part.end_char - part.start_char for part in first + second)


def _same_sense(predicted: DiscourseRelation, gold: DiscourseRelation, hierarchy: Hierarchy) -> bool:
    """Compare at the second level, or at the first where the gold sense stops there."""
    paths = [hierarchy.restrict(path) for path in gold.label_paths]
    for level in reversed(hierarchy.sense_levels[:2]):
        if labels := [path[level] for path in paths if level in path]:
            return predicted.labels.get(level) in labels
    return True


def _match(
    predicted: Sequence[DiscourseRelation],
    gold: Sequence[DiscourseRelation],
    hierarchy: Hierarchy,
    least: float,
) -> set[int]:
    """The predictions in a largest one-to-one matching with gold relations."""
    options = [
        [
            i
            for i, other in enumerate(gold)
            if overlap(one, other) >= least and _same_sense(one, other, hierarchy)
        ]
        for one in predicted
    ]
    taken_by: dict[int, int] = {}

    def assign(prediction: int, tried: set[int]) -> bool:
        for option in options[prediction]:
            if option not in tried:
                tried.add(option)
                if option not in taken_by or assign(taken_by[option], tried):
                    taken_by[option] = prediction
                    return True
        return False

    return {prediction for prediction in range(len(predicted)) if assign(prediction, set())}


def _summarise(count: Counter[str]) -> dict[str, float]:
    judged = count["predicted"] - count["unknown"]
    return {
        **precision_recall_f(count["right"], judged, count["gold"]),
        "exact_f": precision_recall_f(count["exact"], judged, count["gold"])["f"],
        "strict_f": precision_recall_f(count["right"], count["predicted"], count["gold"])["f"],
        "unknown": count["unknown"],
    }
