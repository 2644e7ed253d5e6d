"""How sure the scores on gold pairs are, and where a model goes wrong."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy

from ..calibration import Bin, Outcome, calibration_error, make_bins
from ..errors import IdrrError
from ..hierarchy import Hierarchy
from ..relations import DiscourseRelation
from .label_scores import resolve_gold

_RESAMPLES = 2000
_PERMUTATIONS = 10000
_CHUNK = 250
_MISTAKES = 25

# A gold relation, and the prediction for its arguments.
GoldPair = tuple[DiscourseRelation, DiscourseRelation]


@dataclass
class Estimate:
    score: float
    low: float
    high: float


@dataclass
class LevelAnalysis:
    name: str
    accuracy: Estimate
    macro_f: Estimate
    f: dict[str, Estimate]
    support: dict[str, int]
    labels: list[str]  # gold or predicted
    confusion: Counter[tuple[str, str]]


@dataclass
class Analysis:
    levels: list[LevelAnalysis]
    bins: list[Bin]
    calibration_error: float
    mistakes: list[GoldPair]


@dataclass
class Difference:
    name: str
    first: float
    second: float
    p: float


def analyse(pairs: Sequence[GoldPair], hierarchy: Hierarchy) -> Analysis:
    by_level = {level: _outcomes(pairs, hierarchy, level) for level in hierarchy.levels}
    judged = sense_outcomes(pairs, hierarchy)
    confidences = [outcome for _, outcome in judged]
    mistakes = [pair for pair, (_, right) in sorted(judged, key=lambda each: -each[1][0]) if not right]
    return Analysis(
        [_analyse_level(level, outcomes) for level, outcomes in by_level.items() if outcomes],
        make_bins(confidences),
        calibration_error(confidences) or 0.0,
        mistakes[:_MISTAKES],
    )


def sense_outcomes(pairs: Sequence[GoldPair], hierarchy: Hierarchy) -> list[tuple[GoldPair, Outcome]]:
    """The pairs whose sense can be judged, each with its confidence and whether it is right."""
    verdicts = ((pair, _sense_is_right(pair, hierarchy)) for pair in pairs)
    return [(pair, (pair[1].confidence or 0.0, right)) for pair, right in verdicts if right is not None]


def compare(
    first: Sequence[GoldPair], first_labels: Hierarchy, second: Sequence[GoldPair], second_labels: Hierarchy
) -> list[Difference]:
    """A two-sided paired permutation test of accuracy and macro-F1, at each level that both models have."""
    levels = [level for level in first_labels.levels if level in second_labels.levels]
    same_pairs = [gold for gold, _ in first] == [gold for gold, _ in second]
    if not levels or not same_pairs or first_labels.positive_label != second_labels.positive_label:
        raise IdrrError(
            "The two models cannot be compared: they differ in their kinds or task, or share no level."
        )
    random, differences = numpy.random.default_rng(0), []
    for level in levels:
        both = _outcomes(first, first_labels, level), _outcomes(second, second_labels, level)
        if not both[0]:
            continue
        one, other = (_count(outcomes, _labels(both[0] + both[1])) for outcomes in both)
        totals = one.sum(axis=0), other.sum(axis=0)
        scores = _scores(numpy.stack(totals))[:, :2]
        as_large = numpy.zeros(2)
        for _ in range(_PERMUTATIONS // _CHUNK):
            swapped = random.integers(2, size=(_CHUNK, len(one))) @ (other - one)
            by_chance = _scores(totals[0] + swapped) - _scores(totals[1] - swapped)
            as_large += (abs(by_chance[:, :2]) >= abs(scores[0] - scores[1]) - 1e-12).sum(axis=0)
        for column, name in enumerate(("accuracy", "macro-F1")):
            p = (as_large[column] + 1) / (_PERMUTATIONS + 1)
            ours, theirs = scores[:, column].tolist()
            differences.append(Difference(f"{level} {name}", ours, theirs, float(p)))
    return differences


def _outcomes(pairs: Sequence[GoldPair], hierarchy: Hierarchy, level: str) -> list[tuple[str, str]]:
    """The gold and predicted label of each pair that has a gold one at this level."""
    outcomes = []
    for gold, predicted in pairs:
        label = resolve_gold(
            ([hierarchy.restrict(path) for path in gold.label_paths], predicted.labels), level
        )
        if label is not None:
            outcomes.append((label, predicted.labels.get(level, "(none)")))
    return outcomes


def _sense_is_right(pair: GoldPair, hierarchy: Hierarchy) -> bool | None:
    """At the level that `confidence` speaks of. None where the gold relation has no label there."""
    senses = [level for level in pair[1].labels if level in hierarchy.sense_levels]
    outcomes = _outcomes([pair], hierarchy, senses[-1]) if senses else []
    return outcomes[0][0] == outcomes[0][1] if outcomes else None


def _labels(outcomes: Sequence[tuple[str, str]]) -> list[str]:
    return sorted({label for outcome in outcomes for label in outcome})


def _count(outcomes: Sequence[tuple[str, str]], labels: Sequence[str]) -> numpy.ndarray:
    """A row a pair, with three blocks of columns over the labels: right, gold and predicted."""
    gold, predicted = (
        numpy.array(side)[:, None] == numpy.array(labels) for side in zip(*outcomes, strict=True)
    )
    return numpy.hstack([gold & predicted, gold, predicted]).astype("float64")


def _scores(totals: numpy.ndarray) -> numpy.ndarray:
    """For rows of summed counts: accuracy, macro-F1, and each label's F1 (NaN if it is never gold)."""
    right, gold, predicted = numpy.split(totals, 3, axis=1)
    f = numpy.where(gold > 0, 2 * right / numpy.maximum(gold + predicted, 1), numpy.nan)
    return numpy.column_stack([right.sum(axis=1) / gold.sum(axis=1), numpy.nanmean(f, axis=1), f])


def _analyse_level(level: str, outcomes: Sequence[tuple[str, str]]) -> LevelAnalysis:
    labels, size = _labels(outcomes), len(outcomes)
    counts, random = _count(outcomes, labels), numpy.random.default_rng(0)
    draws = (random.multinomial(size, [1 / size] * size, _CHUNK) for _ in range(_RESAMPLES // _CHUNK))
    resampled = numpy.vstack([_scores(weights @ counts) for weights in draws])
    [observed] = _scores(counts.sum(axis=0, keepdims=True))

    def estimate(column: int) -> Estimate:
        return Estimate(
            float(observed[column]), *numpy.nanpercentile(resampled[:, column], [2.5, 97.5]).tolist()
        )

    support = dict(sorted(Counter(gold for gold, _ in outcomes).items()))
    f = {label: estimate(2 + labels.index(label)) for label in support}
    return LevelAnalysis(level, estimate(0), estimate(1), f, support, labels, Counter(outcomes))
