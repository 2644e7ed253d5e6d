"""Choosing among the rival arguments that an extractor proposes for one connective or place."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence
from itertools import accumulate

from ..alignment import site_of
from ..relations import DiscoursePair

# Beside the extractor's log probability. They are rounded from a logistic regression on GDTB dev.
_FIT, _LENGTH, _DISTANCE, _NESTED = 4.0, -4.0, -1.5, -1.0
# Stored confidences are rounded, and may be 0.
_ROUNDING = 1e-4


def group_readings(pairs: Sequence[DiscoursePair]) -> list[list[int]]:
    """The rows of each site's rival readings. A user's or a generator's pair has no rivals."""
    rivals: dict[Hashable, list[int]] = {}
    for row, pair in enumerate(pairs):
        rivals.setdefault(site_of(pair) if _is_extracted(pair) else row, []).append(row)
    return list(rivals.values())


def best_readings(
    pairs: Sequence[DiscoursePair], existence: Sequence[float], fit_logits: Sequence[float]
) -> list[int]:
    """The row of each site's best reading.

    The classifier likes long arguments too well, whereas PDTB asks for the least text that will do. So a long
    Arg2, a distant Arg1 and other relations inside either count against a reading.
    """
    places: dict[int, float] = {}
    for pair, probability in zip(pairs, existence, strict=True):
        if _is_extracted(pair):
            start, _ = site_of(pair)
            places[start] = max(places.get(start, 0.0), probability)
    starts = sorted(places)
    totals = list(accumulate((places[start] for start in starts), initial=0.0))

    def merit(row: int) -> float:
        pair = pairs[row]
        arg1, arg2 = pair.arg1_parts, pair.arg2_parts
        nested = sum(
            totals[bisect_left(starts, part.end_char)] - totals[bisect_right(starts, part.start_char)]
            for part in arg1 + arg2
        )
        length = sum(part.end_char - part.start_char for part in arg2)
        distance = min(
            abs(arg2[0].start_char - arg1[-1].end_char), abs(arg1[0].start_char - arg2[-1].end_char)
        )
        return (
            math.log((pair.confidence or 0.0) + _ROUNDING)
            + _FIT * fit_logits[row]
            + _LENGTH * math.log(length)
            + _DISTANCE * math.log1p(distance)
            + _NESTED * nested
        )

    return [rows[0] if len(rows) == 1 else max(rows, key=merit) for rows in group_readings(pairs)]


def _is_extracted(pair: DiscoursePair) -> bool:
    return pair.confidence not in (None, 1)
