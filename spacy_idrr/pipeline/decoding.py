"""From a model's scores to relation records."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy

from ..hierarchy import Hierarchy
from ..models.relation_model import Predictions
from ..relations import DiscoursePair, DiscourseRelation

Decoding = Literal["path", "independent"]

# About all that float32 holds. More digits would only swell what is stored.
_DIGITS = 7


def decode_relations(
    pairs: Sequence[DiscoursePair],
    predictions: Predictions,
    hierarchy: Hierarchy,
    decoding: Decoding,
    kind: str,
) -> Iterator[DiscourseRelation]:
    chosen = hierarchy.best_paths(predictions.log_probs) if decoding == "path" else predictions.choice
    probabilities = [numpy.exp(level.astype("float64")).round(_DIGITS) for level in predictions.log_probs]
    for row, pair in enumerate(pairs):
        labels = hierarchy.decode(chosen[row].tolist())
        scores = {
            level: dict(zip(names, level_probabilities[row].tolist(), strict=True))
            for (level, names), level_probabilities in zip(
                hierarchy.labels.items(), probabilities, strict=True
            )
        }
        senses = [level for level in labels if level in hierarchy.sense_levels]
        deepest = (senses or list(labels))[-1]
        yield DiscourseRelation(
            pair.arg1_parts,
            pair.arg2_parts,
            pair.connective_parts,
            kind=kind,
            labels=labels,
            sense=labels[deepest] if senses else None,
            scores=scores,
            confidence=scores[deepest][labels[deepest]],
        )
