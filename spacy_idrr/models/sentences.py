"""Sentences as the extractor reads them, and relations as sites among their words."""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from spacy.lang.lex_attrs import word_shape
from spacy.tokens import Doc, Span

from ..relations import EXPLICIT, DiscoursePair, DiscourseRelation, Parts
from ..segmentation import find_sentences, plain_word
from .torch.clauses import MAX_BACK, MAX_CONNECTIVE
from .torch.interfaces import IGNORED

# A longer sentence is read in pieces, so that time and candidates stay linear in its length.
_MAX_WORDS = 120
_JOINERS = frozenset(",;:-–—")


class Site(NamedTuple):
    """One row of `torch.clauses.Sites`, less the sentence."""

    start: int
    length: int
    arg2_start: int
    arg2_end: int
    arg1_start: int
    arg1_end: int
    back: int


@dataclass
class Sentence:
    doc: Doc
    tokens: list[int]  # the Doc's tokens that are not whitespace
    words: list[str]
    earlier: list[Span]  # the sentences before it, the nearest first

    def find(self, parts: Parts) -> tuple[int, int]:
        """The boundaries of what this sentence holds of some Spans."""
        return bisect_left(self.tokens, parts[0].start), bisect_left(self.tokens, parts[-1].end)

    def make_pair(self, site: Site, confidence: float) -> DiscoursePair | None:
        """Arg2 has a gap for the connective, and Arg1 for both. None if any is left with no word."""
        connective = (site.start, site.start + site.length)
        if connective[1] > len(self.words) or site.back > (len(self.earlier) if site.length else 0):
            return None
        arg2 = self._parts((site.arg2_start, site.arg2_end), [connective])
        if site.back:
            arg1 = [self.earlier[site.back - 1]]
        else:
            arg1 = self._parts((site.arg1_start, site.arg1_end), [connective, site[2:4]])
        marker = self._parts(connective, [])
        if not arg1 or not arg2 or (site.length and not marker):
            return None
        return DiscoursePair(arg1, arg2, marker, confidence=confidence)

    def _parts(self, bounds: tuple[int, int], gaps: Sequence[tuple[int, ...]]) -> list[Span]:
        ranges, (start, end) = [], bounds
        for gap_start, gap_end in sorted(gap for gap in gaps if gap[0] < gap[1]):
            ranges.append((start, min(end, gap_start)))
            start = max(start, gap_end)
        parts = []
        for first, last in [*ranges, (start, end)]:
            while first < last and self.words[first] in _JOINERS:
                first += 1
            # A bare number is a list's marker or a citation.
            if any(map(str.isalpha, "".join(self.words[first:last]))):
                parts.append(self.doc[self.tokens[first] : self.tokens[last - 1] + 1])
        return parts


def read_sentences(doc: Doc) -> list[Sentence]:
    sentences = []
    earlier: list[Span] = []
    for span in (span for paragraph in find_sentences(doc) for span in paragraph):
        found = [(token.i, token.text) for token in span if not token.is_space]
        if not any(map(str.isalnum, "".join(word for _, word in found))):
            continue
        pieces = -(-len(found) // _MAX_WORDS)
        for piece in range(pieces):
            own = found[piece * len(found) // pieces : (piece + 1) * len(found) // pieces]
            sentences.append(Sentence(doc, [i for i, _ in own], [word for _, word in own], earlier))
            earlier = [doc[own[0][0] : own[-1][0] + 1], *earlier[: MAX_BACK - 1]]
    return sentences


@lru_cache(maxsize=50_000)
def hash_word(word: str) -> tuple[int, ...]:
    """Its lower case, two endings and shape. Not spaCy's attributes, which differ between pipelines."""
    word = plain_word(word)
    lower = word.lower()
    features = (lower, lower[-3:], lower[-2:], word_shape(word))
    return tuple(zlib.crc32(feature.encode("utf-8", "replace")) for feature in features)


def find_gold_sites(
    sentences: Sequence[Sentence], relations: Sequence[DiscourseRelation]
) -> Iterator[tuple[int, Site]]:
    """The relations that have a site, each with the number of its sentence. Arguments are cut to fit."""
    starts = [sentence.tokens[0] for sentence in sentences]
    for gold in relations:
        if gold.kind == EXPLICIT and not gold.connective_parts:
            continue
        anchor = (gold.connective_parts or gold.arg2_parts)[0]
        number = bisect_right(starts, anchor.start) - 1
        if number < 0:
            continue
        start, end = sentences[number].find((anchor,))
        length = end - start if gold.connective_parts else 0
        arg1, arg2 = sentences[number].find(gold.arg1_parts), sentences[number].find(gold.arg2_parts)
        if start == end or length > MAX_CONNECTIVE or arg2[0] == arg2[1]:
            continue
        if arg1[0] < arg1[1]:
            yield number, Site(start, length, *arg2, *arg1, 0)
        elif length:
            back = number - (bisect_right(starts, gold.arg1.end - 1) - 1)
            yield (
                number,
                Site(start, length, *arg2, IGNORED, IGNORED, back if 0 < back <= MAX_BACK else IGNORED),
            )
