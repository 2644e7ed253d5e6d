"""Batches that hold a set number of relations, whatever the size of the Docs."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from spacy.training import Example
from spacy.util import minibatch

from ..errors import IdrrError
from ..relations import IMPLICIT, DiscourseRelation
from ..storage import SOME_RELATIONS_ONLY, get_relations, set_relations


def build_batch_by_relations_v1(
    size: int, run_length: int = 1, kinds: list[str] | None = None
) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """`size` shuffled, labelled relations of the given `kinds` a step. An epoch's last batch may hold fewer.

    Up to `run_length` neighbours are shuffled as one, so that the paragraph encoder reads them in one pass.
    """
    if size < 1 or run_length < 1:
        raise IdrrError("The batcher's `size` and `run_length` must be at least 1.")
    return partial(batch_by_relations, size=size, run_length=run_length, kinds=kinds or [IMPLICIT])


def batch_by_relations(
    examples: Iterable[Example], size: int, run_length: int, kinds: Sequence[str]
) -> Iterator[list[Example]]:
    runs = []
    for eg in examples:
        relations = [each for each in get_relations(eg.reference) if each.kind in kinds and each.label_paths]
        if relations:
            bare = Example(eg.predicted, eg.reference.copy())
            set_relations(bare.reference, None)
            bare.reference.user_data[SOME_RELATIONS_ONLY] = True
            runs += [[(bare, relation) for relation in run] for run in minibatch(relations, run_length)]
    if not runs:
        raise IdrrError(
            f"The training data holds no labelled relation of kind {' or '.join(kinds)}. "
            "Set `kinds` in [training.batcher] to the kinds that the component learns."
        )
    random.shuffle(runs)
    for batch in minibatch((item for run in runs for item in run), size):
        by_doc: dict[int, tuple[Example, list[DiscourseRelation]]] = {}
        for bare, relation in batch:
            by_doc.setdefault(id(bare), (bare, []))[1].append(relation)
        yield [_with_relations(bare, relations) for bare, relations in by_doc.values()]


def _with_relations(bare: Example, relations: list[DiscourseRelation]) -> Example:
    reference = bare.reference.copy()
    set_relations(reference, relations)
    return Example(bare.predicted, reference)
