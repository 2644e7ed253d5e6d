"""From a model's scores to relation records."""

from collections.abc import Sequence
from typing import Literal

from ..hierarchy import MISSING
from ..models.encoder import Query
from ..models.relation_model import Predictions
from ..relations import CONNECTIVE_LEVEL, DiscoursePair, DiscourseRelation, parts_text
from .selection import Choice, select_relations
from .trained import Trained

Decoding = Literal["path", "independent"]

# About all that float32 holds. More digits would only swell what is stored.
_DIGITS = 7


class Decoder:
    """Labels the rows of one batch of predictions."""

    def __init__(self, predictions: Predictions, trained: Trained, decoding: Decoding) -> None:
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
            hierarchy.best_paths(log_probs, connective) if decoding == "path" else predictions.choice
            for connective in (inserts, False)
        ]
        self.probabilities = [
            [self.calibration.soften(level, marked).round(_DIGITS) for level in log_probs]
            for marked in (False, True)
        ]

    def answer(self, queries: Sequence[Query], decide_kinds: bool) -> list[list[DiscourseRelation]]:
        """A relation for each pair of each query, or with `decide_kinds` for those that seem to be one."""
        answers, first = [], 0
        for query in queries:
            if decide_kinds and self.kinds and self.kind_logits is not None and query.pairs:
                logits = self.kind_logits[first : first + len(query.pairs)]
                choices = select_relations(query.pairs, logits, self.kinds)
            else:
                choices = [Choice(row, self.plain_kind) for row in range(len(query.pairs))]
            answers.append([self._relation(query.pairs[each.row], each, first) for each in choices])
            first += len(query.pairs)
        return answers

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
