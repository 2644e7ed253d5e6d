"""From a model's scores to relation records."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Literal

from ..hierarchy import MISSING
from ..models.encoder import Query
from ..relations import CONNECTIVE_LEVEL, DiscoursePair, DiscourseRelation, parts_text
from .selection import LEAST_EXISTENCE, Choice, select_relations
from .trained import Trained

Decoding = Literal["path", "independent"]

# About all that float32 holds. More digits would only swell what is stored.
_DIGITS = 7
# Where no threshold is set, for what is found without a connective. Less sure guesses lower the F1.
_LEAST_CONFIDENCE = 0.2


class Decoder:
    """Runs the model on some queries, and reads its predictions. `label` needs senses for `every_pair`."""

    def __init__(
        self, queries: Sequence[Query], trained: Trained, decoding: Decoding, *, every_pair: bool
    ) -> None:
        predictions = trained.model.infer(queries, least_existence=0.0 if every_pair else LEAST_EXISTENCE)
        firsts = accumulate((len(query.pairs) for query in queries), initial=0)
        #: Each query's pairs, after the row at which they begin.
        self.pairs = list(zip(firsts, (query.pairs for query in queries), strict=False))
        hierarchy, kinds = trained.model.shim.hierarchy, trained.model.shim.kinds
        assert hierarchy is not None
        self.hierarchy, self.calibration = hierarchy, trained.calibration
        self.kinds, self.kind_logits, self.plain_kind = kinds, predictions.kind_logits, trained.kinds[0]
        self.senseless = kinds.senseless if kinds else []
        log_probs = predictions.log_probs
        # A path with no connective may be known from explicit relations alone.
        inserts = True if kinds and kinds.marked else None
        # Both lists are indexed by whether the pair has a connective in the text.
        self.chosen = [
            hierarchy.best_paths(log_probs, connective, self.calibration.lead)
            if decoding == "path"
            else predictions.choice
            for connective in (inserts, False)
        ]
        self.probabilities = [
            [self.calibration.soften(level, marked).round(_DIGITS) for level in log_probs]
            for marked in (False, True)
        ]

    def label(self) -> list[list[DiscourseRelation]]:
        """For each query, a relation for each of its pairs."""
        return [
            [self._relation(pair, Choice(row, self.plain_kind), first) for row, pair in enumerate(pairs)]
            for first, pairs in self.pairs
        ]

    def find(self, threshold: float | None) -> list[list[DiscourseRelation]]:
        """For each query, the relations among its pairs whose confidence reaches the `threshold`."""
        if self.kinds is None or self.kind_logits is None:
            return [[each for each in own if _reaches(each, threshold or 0.0)] for own in self.label()]
        found: list[list[DiscourseRelation]] = []
        for first, pairs in self.pairs:
            found.append([])
            logits = self.kind_logits[first : first + len(pairs)]
            for choice in select_relations(pairs, logits, self.kinds) if pairs else ():
                pair = pairs[choice.row]
                relation = self._relation(pair, choice, first)
                is_guess = pair.confidence is not None and not pair.connective_parts
                usual = _LEAST_CONFIDENCE if is_guess else 0.0
                if _reaches(relation, usual if threshold is None else threshold):
                    found[-1].append(relation)
        return found

    def _relation(self, pair: DiscoursePair, choice: Choice, first_row: int) -> DiscourseRelation:
        """`choice` counts its row from `first_row`."""
        row, marked = first_row + choice.row, bool(pair.connective_parts)
        labels: dict[str, str] = {}
        scores: dict[str, dict[str, float]] = {}
        sense, confidence = None, 1.0
        if choice.kind not in self.senseless:
            indices = self.chosen[marked][row].tolist()
            levels = zip(self.hierarchy.labels.items(), indices, self.probabilities[marked], strict=True)
            for (level, names), index, probabilities in levels:
                scores[level] = dict(zip(names, probabilities[row].tolist(), strict=True))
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
