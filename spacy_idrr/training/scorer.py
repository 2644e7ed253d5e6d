from collections.abc import Callable, Sequence
from typing import Any

from spacy.training import Example

from ..hierarchy import Hierarchy
from ..relations import DiscourseRelation
from ..storage import GOLD_PAIRS_ONLY, RELATIONS_KEY, get_gold_relations, get_relations
from .label_scores import score_labels
from .text_scores import score_text


def build_relation_scorer_v1() -> Callable[..., dict[str, Any]]:
    return score_relations


def score_prefix(relations_key: str) -> str:
    """Two components with different keys keep their scores apart."""
    return "discourse" if relations_key == RELATIONS_KEY else relations_key


def score_relations(
    examples: Sequence[Example],
    *,
    gold_pairs: Sequence[tuple[DiscourseRelation, DiscourseRelation]],
    hierarchy: Hierarchy,
    kinds: Sequence[str],
    relations_key: str = RELATIONS_KEY,
) -> dict[str, Any]:
    """Scores on `gold_pairs` (each gold relation with its prediction), and `raw_` scores from the Docs."""
    scores = score_labels([(gold.label_paths, predicted.labels) for gold, predicted in gold_pairs], hierarchy)
    documents = [
        (
            eg.reference,
            get_gold_relations(eg.reference, relations_key),
            get_relations(eg.predicted, relations_key),
        )
        for eg in examples
        if GOLD_PAIRS_ONLY not in eg.predicted.user_data
    ]
    if any(gold for _, gold, _ in documents):
        scores.update(
            {f"raw_{name}": value for name, value in score_text(documents, hierarchy, kinds).items()}
        )
    return {f"{score_prefix(relations_key)}_{name}": value for name, value in scores.items()}
