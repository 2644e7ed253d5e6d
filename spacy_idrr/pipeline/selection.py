"""Which of a Doc's pairs are relations, and of which kind."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy

from ..alignment import MIN_OVERLAP, overlap
from ..kinds import Kinds
from ..relations import DiscoursePair
from .readings import best_readings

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
    kept: list[int] = []
    # For each token, the kept pairs that hold it in their connective, or else in their Arg2.
    holders: dict[int, list[int]] = defaultdict(list)
    for row in sorted(best, key=lambda row: (pairs[row].confidence is not None, -strengths[row])):
        pair = pairs[row]
        least = _LEAST_MARKED if marked[row] else LEAST_EXISTENCE
        if pair.confidence is not None and strengths[row] < least:
            continue
        parts = pair.connective_parts or pair.arg2_parts
        tokens = [token for part in parts for token in range(part.start, part.end)]
        rivals = (pairs[other] for other in {other for token in tokens for other in holders[token]})
        if pair.confidence is None or not any(_compete(pair, rival) for rival in rivals):
            kept.append(row)
            for token in tokens:
                holders[token].append(row)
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
