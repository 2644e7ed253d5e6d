"""Comparing proposed pairs with gold relations, by characters, since tokens may differ."""

from collections.abc import Sequence
from itertools import pairwise

from spacy.tokens import Doc

from .relations import DiscoursePair, DiscourseRelation, Parts
from .segmentation import find_sentences

MIN_OVERLAP = 0.7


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


def site_of(pair: DiscoursePair) -> tuple[int, int]:
    """What the readings of one relation share: the connective, or else where Arg2 starts, on which side."""
    if pair.connective_parts:
        return pair.connective_parts[0].start_char, pair.connective_parts[0].end_char
    start = pair.arg2_parts[0].start_char
    return start, -1 if pair.arg1_parts[0].start_char <= start else -2


def find_unknown_pairs(reference: Doc, gold: Sequence[DiscourseRelation]) -> list[DiscoursePair]:
    """Adjacent sentences of a paragraph with no gold relation across their boundary."""
    crossed = {token for start, end in (each.extent for each in gold) for token in range(start + 1, end)}
    return [
        DiscoursePair(first, second)
        for paragraph in find_sentences(reference)
        for first, second in pairwise(paragraph)
        if second.start not in crossed
    ]
