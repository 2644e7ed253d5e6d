"""How pairs are laid out in a transformer's input: alone, or many in one window of a paragraph."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice, pairwise
from typing import Literal

import numpy

from ..relations import DiscoursePair, Parts
from .encoder import Query, arg1_comes_first, fit_arguments
from .wordpieces import Wordpieces

# "separated": <s> Arg1 </s></s> Arg2 </s>. "masked": <s> Arg1 <mask> Arg2 </s>.
# The "text" layouts keep the order of the text, with or without a mask token before Arg2.
Layout = Literal["separated", "masked", "text", "masked text"]

# Bounds the memory of a window's readouts, however many pairs a user gives.
_MAX_READOUTS = 64


@dataclass
class Readout:
    """Where one pair lies in a pass."""

    index: int
    anchor: int
    arg1: numpy.ndarray
    arg2: numpy.ndarray


@dataclass
class Pass:
    ids: list[int]
    readouts: list[Readout] = field(default_factory=list)
    second_text: int | None = None  # where the second token type begins


def pair_passes(
    pairs: Sequence[tuple[int, DiscoursePair]], wordpieces: Wordpieces, max_length: int, layout: Layout
) -> Iterator[Pass]:
    """A pass of its own for each numbered pair, holding nothing but its arguments."""
    special = wordpieces.special
    mask = [special.mask] if special.mask is not None and layout.startswith("masked") else []
    separator = special.separator if layout == "separated" else []
    room = max_length - len(special.prefix + separator + mask + special.suffix)
    spans = [part for _, pair in pairs for part in pair.arg1_parts + pair.arg2_parts]
    after_mask = [
        bool(mask) and position == len(pair.arg1_parts)
        for _, pair in pairs
        for position in range(len(pair.arg1_parts + pair.arg2_parts))
    ]
    encoded = iter(wordpieces.encode(spans, after_mask))

    def next_argument(parts: Parts) -> list[int]:
        return [piece for part in islice(encoded, len(parts)) for piece in part.ids] or [special.unknown]

    for index, pair in pairs:
        arg1, arg2 = next_argument(pair.arg1_parts), next_argument(pair.arg2_parts)
        arg1_kept, arg2_kept = fit_arguments(pair, len(arg1), len(arg2), room)
        arg1, arg2 = arg1[arg1_kept], arg2[arg2_kept]
        if layout.endswith("text") and not arg1_comes_first(pair):
            ids = special.prefix + mask + arg2 + arg1
            arg1_start, arg2_start = len(ids) - len(arg1), len(special.prefix + mask)
        else:
            ids = special.prefix + arg1 + separator + mask + arg2
            arg1_start, arg2_start = len(special.prefix), len(ids) - len(arg2)
        anchor = 0 if separator else arg2_start - len(mask)
        positions = arg1_start + numpy.arange(len(arg1)), arg2_start + numpy.arange(len(arg2))
        yield Pass(
            ids + special.suffix, [Readout(index, anchor, *positions)], arg2_start if separator else None
        )


def paragraph_passes(
    query: Query, first_index: int, wordpieces: Wordpieces, max_length: int, use_mask: bool
) -> Iterator[Pass]:
    """Windows that the candidates alone decide. A pair that lies off them gets a pass of its own."""
    special = wordpieces.special
    stream = _Stream(query, wordpieces, use_mask)
    windows = stream.windows(max_length - len(special.prefix + special.suffix))
    window_starts = [start for start, _ in windows]
    readouts: dict[tuple[int, int], list[Readout]] = {}
    alone = []
    for index, pair in enumerate(query.pairs, first_index):
        start, end = pair.extent
        number = bisect_right(window_starts, start) - 1
        # Windows overlap, and a pair in the overlap is read where it has more context before it.
        while number > 0 and end <= windows[number - 1][1]:
            number -= 1
        arg1, arg2 = stream.positions(pair.arg1_parts), stream.positions(pair.arg2_parts)
        anchor = pair.arg2_parts[0].start
        if number >= 0 and end <= windows[number][1] and anchor in stream.anchors and len(arg1) and len(arg2):
            shift = len(special.prefix) - stream.position(windows[number][0])
            readout = Readout(index, stream.position(anchor) + shift, arg1 + shift, arg2 + shift)
            readouts.setdefault(windows[number], []).append(readout)
        else:
            alone.append((index, pair))
    for (start, end), found in readouts.items():
        ids = special.prefix + stream.ids[stream.position(start) : stream.position(end)] + special.suffix
        for first in range(0, len(found), _MAX_READOUTS):
            yield Pass(ids, found[first : first + _MAX_READOUTS])
    yield from pair_passes(alone, wordpieces, max_length, "masked text" if use_mask else "text")


class _Stream:
    """The pieces of all text that a candidate covers, with a mask token before each candidate's Arg2."""

    def __init__(self, query: Query, wordpieces: Wordpieces, use_mask: bool) -> None:
        self.extents = sorted({pair.extent for pair in query.candidates})
        self.anchors = {pair.arg2_parts[0].start for pair in query.candidates}
        cuts = sorted(self.anchors.union(*self.extents))
        opened = dict.fromkeys(cuts, 0)
        for start, end in self.extents:
            opened[start] += 1
            opened[end] -= 1
        depths = accumulate(opened.values())
        spans = [query.doc[start:end] for (start, end), n in zip(pairwise(cuts), depths, strict=False) if n]
        mask = wordpieces.special.mask if use_mask else None
        masked = [mask is not None and span.start in self.anchors for span in spans]
        self.ids: list[int] = []
        # Sorted keys: 2 * token for the mask before a token, and 2 * token + 1 for the token's own pieces.
        keys = []
        for span, has_mask, pieces in zip(spans, masked, wordpieces.encode(spans, masked), strict=True):
            if has_mask and mask is not None:
                self.ids.append(mask)
                keys.append(2 * span.start)
            self.ids += pieces.ids
            keys += [2 * token + 1 for token in pieces.tokens]
        self.keys = numpy.array(keys, dtype="int64")

    def position(self, token: int) -> int:
        """Where a token begins: at its mask, if it has one."""
        return int(self.keys.searchsorted(2 * token))

    def positions(self, parts: Parts) -> numpy.ndarray:
        """Where an argument's own pieces lie."""
        ranges = [numpy.arange(self.position(part.start), self.position(part.end)) for part in parts]
        positions = numpy.concatenate(ranges)
        return positions[self.keys[positions] % 2 == 1]

    def windows(self, room: int) -> list[tuple[int, int]]:
        """Token ranges, each a run of overlapping candidates that fits `room` pieces."""
        windows: list[tuple[int, int]] = []
        for start, end in self.extents:
            last_start, last_end = windows[-1] if windows else (0, 0)
            if start < last_end and self.position(end) - self.position(last_start) <= room:
                windows[-1] = (last_start, max(end, last_end))
            elif self.position(end) - self.position(start) <= room:
                windows.append((start, end))
        return windows
