"""Proposing the pairs that may be related: by a generator's rules, and by a trained extractor."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc, Span

from ..models.extractor_model import ExtractorModel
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
    return [DiscoursePair(*pair) for paragraph in _worded_sentences(doc) for pair in pairwise(paragraph)]


def propose_pairs(
    docs: Sequence[Doc],
    generator: CandidateGenerator,
    extractor: ExtractorModel | None,
    *,
    noisy: bool = False,
) -> list[list[DiscoursePair]]:
    """For each Doc, the generator's pairs and any extractor's, in text order by Arg2."""
    extracted = [[] for _ in docs] if extractor is None else extractor.infer(docs, noisy=noisy)
    proposals = []
    for doc, found in zip(docs, extracted, strict=True):
        pairs = [as_pair(doc, pair) for pair in generator(doc)]
        if extractor is not None:
            pairs += _answered_questions(doc)
        for pair in pairs:
            pair.confidence = 1.0 if pair.confidence is None else pair.confidence
        # The order in which a Doc gives them back.
        proposals.append(sorted(pairs + found, key=lambda pair: (pair.arg2.start, pair.arg2.end)))
    return proposals


def _answered_questions(doc: Doc) -> list[DiscoursePair]:
    """An answer often begins a new paragraph, as in dialogue."""
    paragraphs = [paragraph for paragraph in _worded_sentences(doc) if paragraph]
    return [
        DiscoursePair(first[-1], second[0])
        for first, second in pairwise(paragraphs)
        if any("?" in token.text for token in first[-1][-2:])
    ]


def _worded_sentences(doc: Doc) -> list[list[Span]]:
    return [
        [sentence for sentence in paragraph if any(any(map(str.isalnum, word.text)) for word in sentence)]
        for paragraph in find_sentences(doc)
    ]
