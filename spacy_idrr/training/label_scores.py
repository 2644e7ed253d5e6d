"""Scores of labels on gold pairs."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from ..hierarchy import Hierarchy
from ..relations import CONNECTIVE_LEVEL, LabelPath

# All the gold label paths of one pair, and the predicted one.
Item = tuple[Sequence[LabelPath], LabelPath]


def precision_recall_f(right: int, predicted: int, gold: int) -> dict[str, float]:
    return {
        "p": right / predicted if predicted else 0.0,
        "r": right / gold if gold else 0.0,
        "f": 2 * right / (predicted + gold) if right else 0.0,
    }


def resolve_gold(item: Item, level: str) -> str | None:
    """The gold label to score against: the prediction if that is any of the gold ones, else the first."""
    paths, predicted = item
    labels = [path[level] for path in paths if level in path]
    if not labels:
        return None
    return predicted[level] if predicted.get(level) in labels else labels[0]


def score_labels(items: Sequence[Item], hierarchy: Hierarchy) -> dict[str, Any]:
    """A pair counts at the levels where it has a gold label. A score that no pair counts for is None."""
    items = [([hierarchy.restrict(path) for path in paths], predicted) for paths, predicted in items]
    scores: dict[str, Any] = {}
    for level in hierarchy.levels:
        scores.update({f"{level}_{name}": value for name, value in _score_level(items, level).items()})
    for name in ("acc", "macro_f"):
        values = [scores[f"{level}_{name}"] for level in hierarchy.levels]
        scores[name] = _mean([value for value in values if value is not None])
    top_two = hierarchy.sense_levels[:2]
    if len(top_two) == 2:
        scores["top_sec"] = _joint_accuracy(items, top_two)
        if CONNECTIVE_LEVEL in hierarchy.levels:
            scores["top_sec_con"] = _joint_accuracy(items, (*top_two, CONNECTIVE_LEVEL))
    if hierarchy.positive_label is not None:
        per_label = scores[f"{hierarchy.levels[0]}_per_label"]
        scores["positive_f"] = per_label.get(hierarchy.positive_label, {}).get("f")
    return scores


def _score_level(items: Sequence[Item], level: str) -> dict[str, Any]:
    both = [(gold, item[1].get(level)) for item in items if (gold := resolve_gold(item, level)) is not None]
    support, predictions = Counter(gold for gold, _ in both), Counter(label for _, label in both)
    right = Counter(gold for gold, label in both if gold == label)
    per_label = {
        label: {**precision_recall_f(right[label], predictions[label], count), "support": count}
        for label, count in sorted(support.items())
    }
    return {
        "acc": _mean([gold == label for gold, label in both]),
        "macro_f": _mean([each["f"] for each in per_label.values()]),
        "per_label": per_label,
    }


def _joint_accuracy(items: Sequence[Item], levels: Sequence[str]) -> float | None:
    outcomes = []
    for item in items:
        gold = [resolve_gold(item, level) for level in levels]
        if None not in gold:
            outcomes.append(gold == [item[1].get(level) for level in levels])
    return _mean(outcomes)


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
