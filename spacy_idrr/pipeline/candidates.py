"""Candidate generators: functions from a Doc to the pairs that may be related."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc

from ..relations import DiscoursePair
from ..segmentation import find_sentences
from ..storage import as_pair

# It may give `DiscoursePair` records or plain tuples of Spans.
CandidateGenerator = Callable[[Doc], Iterable[Any]]

DEFAULT_CANDIDATES = {"@misc": "spacy_idrr.adjacent_sentences.v1"}


def build_adjacent_sentences_v1() -> CandidateGenerator:
    return adjacent_sentences


def adjacent_sentences(doc: Doc) -> list[DiscoursePair]:
    """Each two adjacent sentences of a paragraph. One without a letter or a digit is passed over."""
    pairs = []
    for paragraph in find_sentences(doc):
        sentences = [sentence for sentence in paragraph if any(map(str.isalnum, sentence.text))]
        pairs += [DiscoursePair(arg1, arg2) for arg1, arg2 in pairwise(sentences)]
    return pairs


def generate_pairs(generator: CandidateGenerator, doc: Doc) -> list[DiscoursePair]:
    return [as_pair(doc, pair) for pair in generator(doc)]
