"""Docs for pairs that users give as plain strings."""

from collections.abc import Iterable

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import IdrrError
from ..relations import DiscoursePair


def make_pairs(nlp: Language, component: str, texts: Iterable[tuple[str, str]]) -> list[DiscoursePair]:
    """Each pair on a Doc of its own, annotated by any tok2vec or transformer that `component` listens to."""
    pairs = [make_pair(nlp, *_checked(number, pair)) for number, pair in enumerate(texts, 1)]
    for _, upstream in nlp.components:
        if component in getattr(upstream, "listening_components", ()):
            list(upstream.pipe(pair.doc for pair in pairs))  # type: ignore[attr-defined]
    return pairs


def _checked(number: int, pair: tuple[str, str]) -> tuple[str, str]:
    if isinstance(pair, str) or len(pair) != 2 or not all(isinstance(text, str) for text in pair):
        raise IdrrError(f'Pair {number} is {pair!r}. Give a list of two strings each: [("Arg1", "Arg2")].')
    if not all(text.strip() for text in pair):
        raise IdrrError(f"Pair {number} has an empty argument: {pair!r}.")
    return pair


def make_pair(nlp: Language, first: str, second: str) -> DiscoursePair:
    """A pair on a new Doc, with a space between the arguments if the language has spaces."""
    arg1, arg2 = nlp.make_doc(first.strip()), nlp.make_doc(second.strip())
    tokens = [*arg1, *arg2]
    spaces = [bool(token.whitespace_) for token in tokens]
    spaces[len(arg1) - 1] = nlp.vocab.writing_system.get("has_letters", True)
    doc = Doc(nlp.vocab, words=[token.text for token in tokens], spaces=spaces)
    return DiscoursePair(doc[: len(arg1)], doc[len(arg1) :])
