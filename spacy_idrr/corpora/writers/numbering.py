"""The names of documents and the numbers of tokens, by which the scorers tell arguments apart."""

from bisect import bisect_left
from collections.abc import Iterable

from spacy.tokens import Doc, Span

from ...relations import DiscourseRelation
from ..records import SCORER_TOKENS_KEY


def document_name(relation: DiscourseRelation, position: int) -> str:
    """The corpus's name for the text, or else the Doc's id, or else its position from 1."""
    return str(relation.meta.get("doc", relation.doc.user_data.get("id", f"doc{position}")))


def token_starts(doc: Doc) -> list[int]:
    """Where the task's own tokens start if the Doc knows, or else its tokens that are not whitespace."""
    return doc.user_data.get(SCORER_TOKENS_KEY) or [token.idx for token in doc if not token.is_space]


def token_numbers(parts: Iterable[Span], starts: list[int]) -> list[range]:
    """For each part, the numbers from 0 of the tokens that start inside it."""
    return [range(bisect_left(starts, part.start_char), bisect_left(starts, part.end_char)) for part in parts]
