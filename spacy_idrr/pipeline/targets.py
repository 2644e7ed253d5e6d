"""What a model should answer, given gold relations."""

from collections.abc import Iterator, Mapping, Sequence

import numpy
from spacy.tokens import Doc
from spacy.training import Example

from ..alignment import MIN_OVERLAP, find_unknown_pairs, overlap, site_of
from ..errors import IdrrError
from ..hierarchy import MISSING, Hierarchy
from ..kinds import Kinds
from ..models.encoder import Query
from ..models.losses import Targets, Teaching
from ..models.torch.interfaces import IGNORED
from ..relations import CONNECTIVE_LEVEL, DiscoursePair, DiscourseRelation, LabelPath
from ..storage import SOME_RELATIONS_ONLY, UNLABELLED
from .readings import group_readings
from .trained import Trained


def make_lesson(
    examples: Sequence[Example],
    golds: Sequence[Sequence[DiscourseRelation]],
    candidates: Sequence[Sequence[DiscoursePair]],
    trained: Trained,
) -> tuple[list[Query], Targets]:
    """Gold pairs teach the senses. Their spans would give the kind away, so the candidates teach that."""
    hierarchy, kinds = trained.model.shim.hierarchy, trained.model.shim.kinds
    assert hierarchy is not None
    no_senses, no_kind = (IGNORED,) * len(hierarchy.levels), (IGNORED, IGNORED)
    queries, rows = [], []
    for eg, relations, proposed in zip(examples, golds, candidates, strict=True):
        lessons: list[tuple[DiscoursePair, tuple[int, ...]]] = [
            (gold.moved_to(eg.predicted), senses + no_kind)
            for gold in relations
            if gold.kind in trained.kinds
            for senses in sense_targets(gold, hierarchy)
        ]
        if UNLABELLED in eg.reference.user_data:
            if trained.teacher is None:
                raise IdrrError(
                    "The batcher's `variations` have no labels. Set them to 0, or name a `teacher` in the "
                    "component's [initialize] block."
                )
            lessons += [(pair, no_senses + no_kind) for pair in proposed]
        elif kinds is not None and trained.learns_kinds:
            if SOME_RELATIONS_ONLY in eg.reference.user_data:
                raise IdrrError(
                    "This model learns which pairs are relations, so it must see all of a passage's "
                    "relations at once. Use the batcher spacy_idrr.batch_by_passages.v1."
                )
            found = kind_targets(proposed, eg.reference, relations, kinds)
            lessons += [(pair, no_senses + kind) for pair, kind in zip(proposed, found, strict=True)]
        queries.append(Query(eg.predicted, [pair for pair, _ in lessons], proposed))
        rows += [row for _, row in lessons]
    table = numpy.array(rows, dtype="int64").reshape(-1, len(no_senses) + 2)
    targets = Targets(table[:, :-2], table[:, -2:])
    if trained.teacher is not None:
        shares = numpy.array([each for query in queries for each in _shares(query.pairs)], "float32")
        targets.teaching = Teaching(trained.teacher.infer(queries, as_teacher=True), shares)
    return queries, targets


def _shares(pairs: Sequence[DiscoursePair]) -> list[float]:
    """An extractor's readings of one site count as one pair, or they would drown out adjacent sentences."""
    shares = {row: 1 / len(rows) for rows in group_readings(pairs) for row in rows}
    return [shares[row] for row in range(len(pairs))]


def paths_to_learn(gold: DiscourseRelation) -> list[LabelPath]:
    """A connective that stands in the text is no label to predict."""
    if not gold.is_marked:
        return gold.label_paths
    return [{k: label for k, label in path.items() if k != CONNECTIVE_LEVEL} for path in gold.label_paths]


def sense_targets(gold: DiscourseRelation, hierarchy: Hierarchy) -> list[tuple[int, ...]]:
    """One for each distinct label path."""
    targets = dict.fromkeys(_encode(hierarchy, path) for path in paths_to_learn(gold))
    return [target for target in targets if any(index != MISSING for index in target)]


def _encode(hierarchy: Hierarchy, path: Mapping[str, str]) -> tuple[int, ...]:
    """A sense that the model lacks is a fault. Connectives are an open class, so a new one is not."""
    indices = hierarchy.encode(path)
    for level, index in zip(hierarchy.levels, indices, strict=True):
        if index == MISSING and level in path and level in hierarchy.sense_levels:
            raise IdrrError(
                f"The gold label '{path[level]}' is not among the labels of level '{level}'. Add it to "
                "`labels` in [initialize.components], or initialize with all the data."
            )
    return tuple(indices)


def kind_targets(
    candidates: Sequence[DiscoursePair], reference: Doc, relations: Sequence[DiscourseRelation], kinds: Kinds
) -> Iterator[tuple[int, int]]:
    """For each candidate, the kind at its site and whether its arguments fit. An unknown pair has neither."""
    unknown = find_unknown_pairs(reference, relations)
    known = [
        gold
        for gold in relations
        if gold.kind in kinds.names and bool(gold.connective_parts) == (gold.kind in kinds.marked)
    ]
    for pair in candidates:
        matches = [
            (fit, kinds.names.index(gold.kind))
            for gold in known
            for fit in [overlap(pair, gold) >= MIN_OVERLAP]
            if site_of(gold) == site_of(pair) or (fit and not gold.connective_parts + pair.connective_parts)
        ]
        if matches:
            fit, kind = max(matches)
            yield kind, int(fit)
        elif pair.connective_parts or all(overlap(pair, other) < MIN_OVERLAP for other in unknown):
            yield len(kinds.names), IGNORED
        else:
            yield IGNORED, IGNORED
