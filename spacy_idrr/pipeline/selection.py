"""Which of a Doc's pairs are relations, and of which kind."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy

from ..alignment import MIN_OVERLAP, overlap
from ..kinds import Kinds
from ..relations import DiscoursePair
from .readings import best_readings

# How many pairs to either side, in text order, can be other readings of the same relation.
_REACH = 12
# How likely any relation must be, and one with a connective. The rest are then cut by their confidence.
LEAST_EXISTENCE, _LEAST_MARKED = 0.1, 0.5


@dataclass
class Choice:
    row: int
    kind: str
    probability: float | None = None  # that the relation exists with this kind; None if that is given


def select_relations(pairs: Sequence[DiscoursePair], logits: numpy.ndarray, kinds: Kinds) -> list[Choice]:
    """At most one reading of each site, if that is likely enough. A user's own pair is always kept."""
    marked = numpy.array([bool(pair.connective_parts) for pair in pairs], dtype=bool)
    allowed = marked[:, None] == numpy.array([name in kinds.marked for name in kinds.names])
    # A user may give a connective to a model that knows no such kind, or the other way round.
    allowed[~allowed.any(axis=1)] = True
    odds = numpy.exp((logits[:, :-2] - logits[:, -2:-1]).astype("float64").clip(-50, 50)) * allowed
    probabilities = odds / (1 + odds.sum(axis=1, keepdims=True))
    fits = 1 / (1 + numpy.exp(-logits[:, -1].astype("float64").clip(-50, 50)))
    # A connective, or two sentences, are worth reporting even where the arguments may reach further.
    must_fit = ~marked & numpy.array([pair.confidence != 1 for pair in pairs], dtype=bool)
    existence = probabilities.sum(axis=1)
    strengths = (existence * numpy.where(must_fit, fits, 1)).tolist()

    best = best_readings(pairs, existence.tolist(), logits[:, -1].tolist())
    kept = {row for row in best if pairs[row].confidence is None}
    for row in sorted(best, key=lambda row: -strengths[row]):
        nearby = (pairs[other] for other in range(row - _REACH, row + _REACH + 1) if other in kept)
        least = _LEAST_MARKED if marked[row] else LEAST_EXISTENCE
        if strengths[row] >= least and not any(_compete(pairs[row], other) for other in nearby):
            kept.add(row)
    tops, top_probabilities = probabilities.argmax(axis=1), probabilities.max(axis=1) * fits
    return [Choice(row, kinds.names[tops[row]], float(top_probabilities[row])) for row in sorted(kept)]


def _compete(first: DiscoursePair, second: DiscoursePair) -> bool:
    """Two clauses may carry an explicit and an implicit relation at once, or two connectives."""
    if not first.connective_parts and not second.connective_parts:
        return overlap(first, second) >= MIN_OVERLAP
    return any(
        one.start < other.end and other.start < one.end
        for one in first.connective_parts
        for other in second.connective_parts
    )
