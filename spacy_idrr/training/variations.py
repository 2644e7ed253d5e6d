"""Unlabelled variations on training text, which give a teacher new pairs to judge."""

import random
from collections.abc import Sequence

from spacy.tokens import Doc, Span
from spacy.training import Example

from ..relations import EXPLICIT, DiscourseRelation
from ..storage import UNLABELLED

# How often each connective, sentence or word is changed.
_HIDE, _DROP, _SWAP, _REPLACE = 0.6, 0.15, 0.15, 0.15
# Shorter words mostly carry the grammar.
_LEAST_REPLACED = 5

# A word, and whether a space follows.
Word = tuple[str, bool]


class Variations:
    """Hides connectives, drops and swaps sentences, and replaces words by others of the same Doc."""

    def __init__(self, doc: Doc, relations: Sequence[DiscourseRelation]) -> None:
        self.vocab = doc.vocab
        self.connectives = {
            part.start: part.end
            for gold in relations
            if gold.kind == EXPLICIT
            for part in gold.moved_to(doc).connective_parts
        }
        self.alike: dict[str, list[str]] = {}
        for token in doc:
            if ending := _ending(token.text):
                self.alike.setdefault(ending, []).append(token.text)

    def make(self, sentences: Sequence[Span]) -> Example:
        """One paragraph, so that sentences meet which never did."""
        kept = [sentence for sentence in sentences if random.random() >= _DROP]
        kept = kept if len(kept) > 1 else list(sentences)
        for number in range(1, len(kept)):
            if random.random() < _SWAP:
                kept[number - 1], kept[number] = kept[number], kept[number - 1]
        varied = [self._vary(sentence) for sentence in kept]
        words, spaces = zip(*(word for sentence in varied for word in sentence), strict=True)
        starts = [not place for sentence in varied for place in range(len(sentence))]
        predicted, reference = (
            Doc(self.vocab, words=list(words), spaces=list(spaces), sent_starts=list(starts))
            for _ in range(2)
        )
        reference.user_data[UNLABELLED] = True
        return Example(predicted, reference)

    def _vary(self, sentence: Span) -> list[Word]:
        hidden: set[int] = set()
        for token in sentence:
            if token.i in self.connectives and random.random() < _HIDE:
                end = self.connectives[token.i]
                has_comma = end < sentence.end and sentence.doc[end].text == ","
                hidden.update(range(token.i, end + has_comma))
        tokens = [token for token in sentence if token.i not in hidden] or list(sentence)
        words = [
            (self._replace(token.text), bool(token.whitespace_) or token is tokens[-1]) for token in tokens
        ]
        if sentence.start in hidden:
            first, space = words[0]
            words[0] = (first[0].upper() + first[1:], space)
        return words

    def _replace(self, word: str) -> str:
        ending = _ending(word)
        return random.choice(self.alike[ending]) if ending and random.random() < _REPLACE else word


def _ending(word: str) -> str | None:
    """Words that end alike tend to fit the same places."""
    return word[-2:] if len(word) >= _LEAST_REPLACED and word.isalpha() and word.islower() else None
