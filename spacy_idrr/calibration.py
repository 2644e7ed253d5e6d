"""Making probabilities mean what they say, and measuring how far they do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy

_BINS = 10
_EDGE = 1e-6

# A confidence, and whether the prediction was right.
Outcome = tuple[float, bool]


@dataclass
class Calibration:
    """What is set on held-out data, once a model is trained. Only `lead` changes any label."""

    #: For the senses of pairs without a connective in the text, and of those with one.
    temperatures: list[float] = field(default_factory=lambda: [1.0, 1.0])
    #: Per kind, the slope and offset of Platt scaling, for relations that the model finds itself.
    curves: dict[str, list[float]] = field(default_factory=dict)
    #: The level whose likeliest label decides the path, if not the top one.
    lead: str | None = None

    def soften(self, log_probs: numpy.ndarray, marked: bool) -> numpy.ndarray:
        """(pairs, labels) probabilities."""
        weights = numpy.exp(log_probs.astype("float64") / self.temperatures[marked])
        return weights / weights.sum(axis=1, keepdims=True)

    def adjust(self, kind: str, probability: float) -> float:
        if kind not in self.curves:
            return probability
        slope, offset = self.curves[kind]
        return 1 / (1 + math.exp(-slope * _logit(probability) - offset))


def fit_temperature(probabilities: numpy.ndarray, is_gold: numpy.ndarray) -> float:
    """The one under which the gold labels are likeliest. Both arguments are (pairs, labels)."""

    def loss(temperature: float) -> float:
        weights = probabilities.clip(_EDGE / 10) ** (1 / temperature)
        return -numpy.log((weights * is_gold).sum(axis=1) / weights.sum(axis=1)).sum()

    return min((round(float(each), 3) for each in numpy.geomspace(0.5, 5, 200)), key=loss)


def fit_curve(outcomes: Sequence[Outcome]) -> list[float]:
    """Logistic regression, drawn towards changing nothing so that a few outcomes cannot swing it."""
    inputs = numpy.array([(_logit(confidence), 1.0) for confidence, _ in outcomes])
    right = numpy.array([right for _, right in outcomes])
    unchanged = curve = numpy.array([1.0, 0.0])
    # A bound on the curvature, with which no step can overshoot.
    inverse = numpy.linalg.inv(inputs.T @ inputs / 4 + numpy.eye(2))
    for _ in range(500):
        curve = curve - inverse @ (
            inputs.T @ (1 / (1 + numpy.exp(-inputs @ curve)) - right) + curve - unchanged
        )
    return [max(0.05, round(float(curve[0]), 4)), round(float(curve[1]), 4)]


@dataclass
class Bin:
    size: int
    confidence: float
    accuracy: float


def make_bins(outcomes: Sequence[Outcome]) -> list[Bin]:
    """Those of ten equal ranges of confidence that hold any outcome."""
    groups: dict[int, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(min(int(outcome[0] * _BINS), _BINS - 1), []).append(outcome)
    return [Bin(len(group), *map(fmean, zip(*group, strict=True))) for _, group in sorted(groups.items())]


def calibration_error(outcomes: Sequence[Outcome]) -> float | None:
    gaps = [each.size * abs(each.accuracy - each.confidence) for each in make_bins(outcomes)]
    return sum(gaps) / len(outcomes) if outcomes else None


def _logit(probability: float) -> float:
    probability = min(max(probability, _EDGE), 1 - _EDGE)
    return math.log(probability / (1 - probability))
