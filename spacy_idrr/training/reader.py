"""The corpus reader for `spacy train`."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..docbins import read_docs
from ..errors import IdrrError
from ..relations import DiscourseRelation
from ..segmentation import find_paragraphs
from ..storage import GOLD_PAIRS_ONLY, get_relations, set_relations


def build_corpus_v1(
    path: Path | None,
    split_paragraphs: bool = True,
    split_relations: bool = False,
    gold_pairs_only: bool = False,
) -> Callable[[Language], Iterator[Example]]:
    """Read `.spacy` files with gold relations.

    `split_paragraphs` cuts Docs at each paragraph break that no relation crosses, which keeps steps small.
    `split_relations` cuts them after each relation too, for text without paragraphs. Gold annotation decides
    those cuts, so it is only for encoders that read nothing but the arguments.
    `gold_pairs_only` spares an evaluation the scores from raw text.
    """
    return partial(
        read_examples,
        path=path,
        split_paragraphs=split_paragraphs,
        split_relations=split_relations,
        gold_pairs_only=gold_pairs_only,
    )


def read_examples(
    nlp: Language,
    path: Path | str | None,
    *,
    split_paragraphs: bool = False,
    split_relations: bool = False,
    gold_pairs_only: bool = False,
) -> Iterator[Example]:
    if path is None:
        raise IdrrError("No corpus is given. Pass --paths.train train.spacy --paths.dev dev.spacy.")
    found = 0
    for document in read_docs(Path(path), nlp.vocab):
        relations = get_relations(document)
        found += len(relations)
        breaks = (
            {paragraph.start for paragraph in find_paragraphs(document)[1:]} if split_paragraphs else set()
        )
        if split_relations:
            breaks |= {relation.extent[1] for relation in relations} - {len(document)}
        for reference in _split(document, relations, sorted(breaks)):
            predicted = nlp.make_doc(reference.text)
            if gold_pairs_only:
                predicted.user_data[GOLD_PAIRS_ONLY] = True
            yield Example(predicted, reference)
    if not found:
        raise IdrrError(
            f"{path}: this corpus holds no discourse relations. Make it with `spacy-idrr convert`, or set "
            "doc._.discourse_relations and save with `DocBin(store_user_data=True)`."
        )


def _split(doc: Doc, relations: list[DiscourseRelation], breaks: list[int]) -> Iterator[Doc]:
    extents = [relation.extent for relation in relations]
    starts = [0, *(cut for cut in breaks if not any(start < cut < end for start, end in extents))]
    if len(starts) == 1:
        yield doc
        return
    inside: list[list[DiscourseRelation]] = [[] for _ in starts]
    for relation, (start, _) in zip(relations, extents, strict=True):
        inside[bisect_right(starts, start) - 1].append(relation)
    # Without the array, `as_doc` would export the whole Doc once for each piece.
    array_head: Any = doc._get_array_attrs()
    array = doc.to_array(array_head)
    for start, end, found in zip(starts, [*starts[1:], len(doc)], inside, strict=True):
        piece = doc[start:end].as_doc(array_head=array_head, array=array)  # type: ignore[call-arg]
        set_relations(piece, [relation.moved_to(piece, -doc[start].idx) for relation in found])
        yield piece
