"""How pairs are laid out in a transformer's input: alone, or many in one window of a paragraph."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Literal

import numpy

from ..relations import DiscoursePair, Parts
from .encoder import Query, arg1_comes_first, fit_arguments, second_parts
from .wordpieces import Pieces, Wordpieces

# "separated": <s> Arg1 </s></s> Arg2 </s>. "masked": <s> Arg1 <mask> Arg2 </s>.
# The "text" layouts keep the order of the text, with or without a mask token before Arg2.
Layout = Literal["separated", "masked", "text", "masked text"]

# Bounds the memory of a window's readouts, however many pairs a user gives.
_MAX_READOUTS = 256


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
    """A pass of its own for each numbered pair, holding nothing but its arguments and connective."""
    special = wordpieces.special
    separator = special.separator if layout == "separated" else []
    for index, pair in pairs:
        has_mask = layout.startswith("masked") and not pair.connective_parts
        mask = [special.mask] if has_mask and special.mask is not None else []
        room = max_length - len(special.prefix + separator + mask + special.suffix)
        arg1, second = (
            _join(pair.arg1_parts, wordpieces, False),
            _join(second_parts(pair), wordpieces, bool(mask)),
        )
        arg1_kept, arg2_kept = fit_arguments(pair, len(arg1.ids), len(second.ids), room)
        first_ids, second_ids = arg1.ids[arg1_kept], second.ids[arg2_kept]
        if layout.endswith("text") and not arg1_comes_first(pair):
            ids = special.prefix + mask + second_ids + first_ids
            arg1_start, arg2_start = len(ids) - len(first_ids), len(special.prefix + mask)
        else:
            ids = special.prefix + first_ids + separator + mask + second_ids
            arg1_start, arg2_start = len(special.prefix), len(ids) - len(second_ids)
        anchor = 0 if separator else arg2_start - len(mask)
        if pair.connective_parts and not separator:
            before = bisect_left(second.tokens[arg2_kept], pair.connective_parts[0].start)
            anchor += min(before, len(second_ids) - 1)
        positions = arg1_start + numpy.arange(len(first_ids)), arg2_start + numpy.arange(len(second_ids))
        yield Pass(
            ids + special.suffix, [Readout(index, anchor, *positions)], arg2_start if separator else None
        )


def _join(parts: Parts, wordpieces: Wordpieces, after_mask: bool) -> Pieces:
    encoded = wordpieces.encode(parts, [after_mask and not number for number in range(len(parts))])
    joined = Pieces([i for each in encoded for i in each.ids], [i for each in encoded for i in each.tokens])
    return joined if joined.ids else Pieces([wordpieces.special.unknown], [parts[0].start])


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
        arg1, arg2 = stream.positions(pair.arg1_parts), stream.positions(second_parts(pair))
        anchor = stream.anchor(pair)
        if number >= 0 and end <= windows[number][1] and anchor is not None and len(arg1) and len(arg2):
            shift = len(special.prefix) - stream.position(windows[number][0])
            readout = Readout(index, anchor + shift, arg1 + shift, arg2 + shift)
            readouts.setdefault(windows[number], []).append(readout)
        else:
            alone.append((index, pair))
    for (start, end), found in readouts.items():
        ids = special.prefix + stream.ids[stream.position(start) : stream.position(end)] + special.suffix
        for first in range(0, len(found), _MAX_READOUTS):
            yield Pass(ids, found[first : first + _MAX_READOUTS])
    yield from pair_passes(alone, wordpieces, max_length, "masked text" if use_mask else "text")


class _Stream:
    """The pieces of all text that a candidate covers, with a mask token before each unmarked Arg2."""

    def __init__(self, query: Query, wordpieces: Wordpieces, use_mask: bool) -> None:
        self.extents = sorted({pair.extent for pair in query.candidates})
        self.anchors = {pair.arg2_parts[0].start for pair in query.candidates if not pair.connective_parts}
        opened = dict.fromkeys(sorted(self.anchors.union(*self.extents)), 0)
        for start, end in self.extents:
            opened[start] += 1
            opened[end] -= 1
        # Each span is tokenized alone, so the text is cut only where a mask token or a gap cuts it anyway.
        spans, first = [], None
        for cut, depth in zip(opened, accumulate(opened.values()), strict=True):
            if first is not None and (not depth or cut in self.anchors):
                spans.append(query.doc[first:cut])
                first = None
            if first is None and depth:
                first = cut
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

    def anchor(self, pair: DiscoursePair) -> int | None:
        """Where the global vector is read: at the connective, or else at Arg2's mask token if it has one."""
        if pair.connective_parts:
            return next(iter(self.positions(pair.connective_parts).tolist()), None)
        start = pair.arg2_parts[0].start
        return self.position(start) if start in self.anchors else None

    def positions(self, parts: Parts) -> numpy.ndarray:
        """Where an argument's own pieces lie."""
        ranges = [numpy.arange(self.position(part.start), self.position(part.end)) for part in parts]
        positions = numpy.concatenate(ranges)
        return positions[self.keys[positions] % 2 == 1]

    def windows(self, room: int) -> list[tuple[int, int]]:
        """Token ranges, each a run of overlapping candidates that fits `room` pieces."""
        extents = [extent for extent in self.extents if self._length(*extent) <= room]
        windows, first = [], 0
        while first < len(extents):
            start, end = extents[first]
            # Where a run is too long, it is cut where the least is read twice, once it is half full.
            cuts = []
            for following in range(first + 1, len(extents) + 1):
                if following == len(extents) or extents[following][0] >= end:
                    cuts = [(0, following, end)]
                    break
                next_start, next_end = extents[following]
                is_full = self._length(start, next_end) > room
                if is_full or self._length(start, next_start) > room // 2:
                    cuts.append((self._length(next_start, end), following, end))
                if is_full:
                    break
                end = max(end, next_end)
            _, first, end = min(cuts)
            windows.append((start, end))
        return windows

    def _length(self, start: int, end: int) -> int:
        return self.position(end) - self.position(start)
