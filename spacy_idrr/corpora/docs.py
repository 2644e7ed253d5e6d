"""Turning the readers' records into Docs with gold relations."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import get_words_and_spaces

from ..relations import DiscourseRelation, char_span
from ..storage import set_relations
from .records import SCORER_TOKENS_KEY, Document, Range, Relation
from .senses import label_path


def make_doc(nlp: Language, document: Document, depth: int) -> Doc:
    """A Doc whose tokens break at the edges of every argument, with `depth` levels of senses."""
    text = document.text
    tokens = document.tokens or [(t.idx, t.idx + len(t)) for t in nlp.make_doc(text) if not t.is_space]
    edges = {edge for relation in document.relations for bounds in relation.ranges for edge in bounds}
    edges.update(document.sentence_starts or ())
    pieces = [text[start:end].strip() for start, end in _cut(tokens, sorted(edges))]
    words, spaces = get_words_and_spaces([piece for piece in pieces if piece], text)
    doc = Doc(nlp.vocab, words=words, spaces=spaces)
    if document.sentence_starts is not None:
        starts = {0, *document.sentence_starts[1:]}
        # `Token.is_sent_start` checks the whole Doc for a parse each time that it is set.
        doc = Doc(nlp.vocab, words=words, spaces=spaces, sent_starts=[token.idx in starts for token in doc])
    doc.user_data["id"] = document.id
    if document.scorer_token_starts is not None:
        doc.user_data[SCORER_TOKENS_KEY] = document.scorer_token_starts
    set_relations(doc, [_make_relation(doc, document, relation, depth) for relation in document.relations])
    return doc


def _cut(tokens: list[Range], edges: list[int]) -> list[Range]:
    pieces: list[Range] = []
    for start, end in tokens:
        pieces += pairwise([start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end])
    return pieces


def _make_relation(doc: Doc, document: Document, relation: Relation, depth: int) -> DiscourseRelation:
    arg1, arg2, connective = (
        [char_span(doc, start, end) for start, end in ranges]
        for ranges in (relation.arg1, relation.arg2, relation.connective)
    )
    paths = [label_path(sense, depth) for sense in relation.senses]
    return DiscourseRelation(
        arg1,
        arg2,
        connective,
        kind=relation.kind,
        label_paths=[path for i, path in enumerate(paths) if path not in paths[:i]],
        id=relation.id,
        meta={"doc": document.source, **relation.meta},
    )
