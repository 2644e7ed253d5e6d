"""From a model's scores to relation records."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Literal

import numpy
from spacy.util import minibatch

from ..hierarchy import MISSING
from ..models.encoder import Query
from ..models.losses import Predictions
from ..relations import CONNECTIVE_LEVEL, DiscoursePair, DiscourseRelation, parts_text
from .selection import LEAST_EXISTENCE, Choice, select_relations
from .trained import Trained

Decoding = Literal["path", "independent"]

# About all that float32 holds. More digits would only swell what is stored.
_DIGITS = 7
# Where no threshold is set, for what is found without a connective. Less sure guesses lower the F1.
_LEAST_CONFIDENCE = 0.2
# How many relations are decoded at once, each of which scores every path.
_CHUNK = 256


class Decoder:
    """Runs the model on some queries, and reads its predictions. `label` needs senses for `every_pair`."""

    def __init__(
        self, queries: Sequence[Query], trained: Trained, decoding: Decoding, *, every_pair: bool
    ) -> None:
        self.queries, self.decoding = queries, decoding
        self.predictions = trained.model.infer(
            queries, least_existence=0.0 if every_pair else LEAST_EXISTENCE
        )
        #: The row of the predictions at which each query's pairs begin.
        self.firsts = list(accumulate((len(query.pairs) for query in queries), initial=0))
        hierarchy, self.kinds = trained.model.shim.hierarchy, trained.model.shim.kinds
        assert hierarchy is not None
        self.hierarchy, self.calibration, self.plain_kind = hierarchy, trained.calibration, trained.kinds[0]

    def label(self) -> list[list[DiscourseRelation]]:
        """For each query, a relation for each of its pairs."""
        choices = [[Choice(row, self.plain_kind) for row in range(len(each.pairs))] for each in self.queries]
        relations = self._relations(choices)
        return [[next(relations) for _ in own] for own in choices]

    def find(self, threshold: float | None) -> list[list[DiscourseRelation]]:
        """For each query, the relations among its pairs whose confidence reaches the `threshold`."""
        logits = self.predictions.kind_logits
        if self.kinds is None or logits is None:
            return [[each for each in own if _reaches(each, threshold or 0.0)] for own in self.label()]
        choices = [
            select_relations(query.pairs, logits[first:end], self.kinds) if query.pairs else []
            for query, (first, end) in zip(self.queries, pairwise(self.firsts), strict=True)
        ]
        relations = self._relations(choices)
        found: list[list[DiscourseRelation]] = []
        for query, own in zip(self.queries, choices, strict=True):
            found.append([])
            for choice in own:
                pair, relation = query.pairs[choice.row], next(relations)
                is_guess = pair.confidence is not None and not pair.connective_parts
                usual = _LEAST_CONFIDENCE if is_guess else 0.0
                if _reaches(relation, usual if threshold is None else threshold):
                    found[-1].append(relation)
        return found

    def _relations(self, choices: Sequence[Sequence[Choice]]) -> Iterator[DiscourseRelation]:
        """One for each choice of each query, in order. The senses of other pairs are never decoded."""
        chosen = (
            (first + choice.row, query.pairs[choice.row], choice)
            for first, query, own in zip(self.firsts, self.queries, choices, strict=False)
            for choice in own
        )
        for chunk in minibatch(chosen, _CHUNK):
            predictions = self.predictions.take([row for row, _, _ in chunk])
            senses = [self._senses(predictions, marked) for marked in (False, True)]
            for place, (_, pair, choice) in enumerate(chunk):
                paths, levels = senses[bool(pair.connective_parts)]
                yield self._relation(pair, choice, paths[place], [level[place] for level in levels])

    def _senses(self, predictions: Predictions, marked: bool) -> tuple[numpy.ndarray, list[numpy.ndarray]]:
        """Each pair's path and each level's probabilities, if the pairs have a connective or if not."""
        paths = predictions.choice
        if self.decoding == "path":
            # A path with no connective may be known from explicit relations alone.
            inserts = True if self.kinds and self.kinds.marked else None
            connective = False if marked else inserts
            paths = self.hierarchy.best_paths(predictions.log_probs, connective, self.calibration.lead)
        return paths, [self.calibration.soften(each, marked).round(_DIGITS) for each in predictions.log_probs]

    def _relation(
        self, pair: DiscoursePair, choice: Choice, path: numpy.ndarray, by_level: Sequence[numpy.ndarray]
    ) -> DiscourseRelation:
        marked = bool(pair.connective_parts)
        labels: dict[str, str] = {}
        scores: dict[str, dict[str, float]] = {}
        sense, confidence = None, 1.0
        if self.kinds is None or choice.kind not in self.kinds.senseless:
            levels = zip(self.hierarchy.labels.items(), path.tolist(), by_level, strict=True)
            for (level, names), index, probabilities in levels:
                scores[level] = dict(zip(names, probabilities.tolist(), strict=True))
                if marked and level == CONNECTIVE_LEVEL:
                    labels[level] = " ".join(parts_text(pair.connective_parts).lower().split())
                    scores[level] = {labels[level]: 1.0}
                elif index != MISSING:
                    labels[level] = names[index]
            senses = [level for level in labels if level in self.hierarchy.sense_levels]
            deepest = (senses or list(labels))[-1]
            sense, confidence = labels[deepest] if senses else None, scores[deepest][labels[deepest]]
        if choice.probability is not None:
            confidence = round(self.calibration.adjust(choice.kind, confidence * choice.probability), _DIGITS)
        return DiscourseRelation(
            pair.arg1_parts,
            pair.arg2_parts,
            pair.connective_parts,
            kind=choice.kind,
            labels=labels,
            sense=sense,
            scores=scores,
            confidence=confidence,
        )


def _reaches(relation: DiscourseRelation, threshold: float) -> bool:
    return (relation.confidence or 0.0) >= threshold
