"""Batches of short passages with all their relations, for a model that learns the kinds too."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from spacy.tokens import Doc, Span
from spacy.training import Example

from ..errors import IdrrError
from ..relations import EXPLICIT, DiscourseRelation, Parts, char_span
from ..segmentation import find_sentences
from ..storage import get_relations, set_pairs, set_relations
from .variations import Variations

_CLAUSE_PUNCTUATION = frozenset(".,;:!?-–—")


def build_batch_by_passages_v1(
    size: int = 600,
    length: int = 110,
    lone_pairs: float = 0.0,
    hidden_connectives: float = 0.0,
    variations: int = 0,
) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """About `size` words a step, in shuffled passages of about `length` words, cut anew in each epoch.

    `lone_pairs` is the share of implicit relations that also come without context, as `classify` gets them.
    `hidden_connectives` is the share of explicit ones that come so, without their connective.
    `variations` is how many altered copies of each passage come too, for a teacher to label.
    """
    if min(size, length) < 1 or variations < 0 or not (0 <= lone_pairs <= 1 and 0 <= hidden_connectives <= 1):
        raise IdrrError(
            "The batcher's `size` and `length` must be at least 1, its `variations` at least 0, and its "
            "shares from 0 to 1."
        )
    return partial(
        batch_by_passages,
        size=size,
        length=length,
        lone_pairs=lone_pairs,
        hidden_connectives=hidden_connectives,
        variations=variations,
    )


def batch_by_passages(
    examples: Iterable[Example],
    size: int,
    length: int,
    lone_pairs: float,
    hidden_connectives: float,
    variations: int = 0,
) -> Iterator[list[Example]]:
    items: list[Example] = []
    for eg in examples:
        doc, relations = eg.predicted, get_relations(eg.reference)
        passages = list(_passages(doc, length))
        items += [_passage(doc[each[0].start : each[-1].end], relations) for each in passages]
        if variations:
            items += map(Variations(doc, relations).make, passages * variations)
        for gold in relations:
            share = hidden_connectives if gold.kind == EXPLICIT else 0 if gold.is_marked else lone_pairs
            if gold.label_paths and random.random() < share:
                items.append(_lone_pair(gold))
    random.shuffle(items)
    batch: list[Example] = []
    words = 0
    for item in items:
        if batch and words + len(item.predicted) / 2 > size:
            yield batch
            batch, words = [], 0
        batch.append(item)
        words += len(item.predicted)
    if batch:
        yield batch


def _passages(doc: Doc, length: int) -> Iterator[list[Span]]:
    """The text alone decides the cuts, or they would give the annotation away. Passages share a sentence."""
    sentences = [sentence for paragraph in find_sentences(doc) for sentence in paragraph]
    first, wanted = 0, length * random.uniform(0.2, 1.5)
    for last, sentence in enumerate(sentences):
        if last == len(sentences) - 1 or (last > first and sentence.end - sentences[first].start >= wanted):
            yield sentences[first : last + 1]
            first, wanted = last, length * random.uniform(0.5, 1.5)


def _passage(span: Span, relations: Sequence[DiscourseRelation]) -> Example:
    words, spaces = [token.text for token in span], [bool(token.whitespace_) for token in span]
    predicted, reference = (Doc(span.doc.vocab, words=words, spaces=spaces) for _ in range(2))
    inside = (_cut_to(span, gold) for gold in relations)
    set_relations(
        reference, [gold.moved_to(reference, -span.start_char) for gold in inside if gold is not None]
    )
    return Example(predicted, reference)


def _cut_to(span: Span, gold: DiscourseRelation) -> DiscourseRelation | None:
    """A relation that reaches out of a passage teaches no sense there. Its place is still no negative."""
    start, end = span.start_char, span.end_char
    if not start <= (gold.connective_parts or gold.arg2_parts)[0].start_char < end:
        return None
    if all(start <= part.start_char and part.end_char <= end for part in gold.parts):
        return gold
    arg1, arg2, connective = (
        [
            char_span(gold.doc, max(start, part.start_char), min(end, part.end_char))
            for part in parts
            if part.start_char < end and start < part.end_char
        ]
        for parts in (gold.arg1_parts, gold.arg2_parts, gold.connective_parts)
    )
    # The connective stands in for an argument that is gone, so that no candidate's arguments fit.
    arg1, arg2 = arg1 or connective, arg2 or connective
    return DiscourseRelation(arg1, arg2, connective, kind=gold.kind) if arg1 else None


def _lone_pair(gold: DiscourseRelation) -> Example:
    """The two arguments alone: as they stand, as two sentences, or with no capital and no full stop."""
    style = random.choice(("same", "sentences", "bare"))
    arg1, arg2 = _restyle(gold.arg1_parts, style), _restyle(gold.arg2_parts, style)
    words, spaces = zip(*arg1, *arg2, strict=True)
    predicted, reference = (Doc(gold.doc.vocab, words=list(words), spaces=list(spaces)) for _ in range(2))
    # With no candidates it teaches no kind, and is read in a pass of its own.
    set_pairs(predicted, [])
    arguments = reference[: len(arg1)], reference[len(arg1) :]
    set_relations(reference, [DiscourseRelation(*arguments, kind=gold.kind, label_paths=gold.label_paths)])
    return Example(predicted, reference)


def _restyle(parts: Parts, style: str) -> list[tuple[str, bool]]:
    """Words, each with whether a space follows."""
    words = [
        (token.text, bool(token.whitespace_) or token.i == part.end - 1) for part in parts for token in part
    ]
    # A comma at the start would show that a connective is hidden.
    while len(words) > 1 and words[0][0] in _CLAUSE_PUNCTUATION:
        del words[0]
    if style == "same":
        return words
    is_question = words[-1][0] == "?"
    while len(words) > 1 and words[-1][0] in _CLAUSE_PUNCTUATION:
        del words[-1]
    first, space = words[0]
    if style == "bare":
        words[0] = (first.lower() if first.istitle() and first != "I" else first, space)
        return [*words[:-1], (words[-1][0], True)]
    words[0] = (first[0].upper() + first[1:], space)
    return [*words[:-1], (words[-1][0], False), ("?" if is_question else ".", True)]
