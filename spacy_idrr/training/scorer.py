from collections.abc import Callable, Sequence
from typing import Any

from spacy.training import Example

from ..calibration import calibration_error
from ..hierarchy import Hierarchy
from ..relations import EXPLICIT
from ..storage import GOLD_PAIRS_ONLY, RELATIONS_KEY, get_gold_relations, get_relations
from .analysis import GoldPair, sense_outcomes
from .label_scores import score_labels
from .text_scores import Annotated, score_text


def build_relation_scorer_v1() -> Callable[..., dict[str, Any]]:
    return score_relations


def score_prefix(relations_key: str) -> str:
    """Two components with different keys keep their scores apart."""
    return "discourse" if relations_key == RELATIONS_KEY else relations_key


def score_relations(
    examples: Sequence[Example],
    *,
    gold_pairs: Sequence[GoldPair],
    hierarchy: Hierarchy,
    kinds: Sequence[str],
    relations_key: str = RELATIONS_KEY,
) -> dict[str, Any]:
    """Scores on `gold_pairs` (each gold relation with its prediction), and `raw_` scores from the Docs."""
    scores = _score_pairs(main_pairs(gold_pairs), hierarchy)
    explicit = [pair for pair in gold_pairs if pair[0].kind == EXPLICIT]
    if explicit:
        senses = Hierarchy.from_dict(hierarchy.to_dict(), levels=hierarchy.sense_levels)
        scores.update({f"explicit_{name}": value for name, value in _score_pairs(explicit, senses).items()})
    documents = annotated_documents(examples, relations_key)
    if any(gold for _, gold, _ in documents):
        scores.update(
            {f"raw_{name}": value for name, value in score_text(documents, hierarchy, kinds).items()}
        )
    return {f"{score_prefix(relations_key)}_{name}": value for name, value in scores.items()}


def annotated_documents(examples: Sequence[Example], key: str) -> list[Annotated]:
    return [
        (eg.reference, get_gold_relations(eg.reference, key), get_relations(eg.predicted, key))
        for eg in examples
        if GOLD_PAIRS_ONLY not in eg.predicted.user_data
    ]


def main_pairs(gold_pairs: Sequence[GoldPair]) -> list[GoldPair]:
    """Those without a connective in the text, if there are any. The others are far easier."""
    return [pair for pair in gold_pairs if not pair[0].is_marked] or list(gold_pairs)


def _score_pairs(pairs: Sequence[GoldPair], hierarchy: Hierarchy) -> dict[str, Any]:
    scores = score_labels([(gold.label_paths, predicted.labels) for gold, predicted in pairs], hierarchy)
    outcomes = [outcome for _, outcome in sense_outcomes(pairs, hierarchy)]
    return {**scores, "ece": calibration_error(outcomes)}
