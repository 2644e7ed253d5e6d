"""How many gold relations an extractor's proposals reach."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.training import Example

from ..alignment import MIN_OVERLAP, overlap, site_of
from ..relations import DiscoursePair, DiscourseRelation
from ..storage import get_pairs, get_relations
from .label_scores import precision_recall_f


def build_pair_scorer_v1() -> Callable[..., dict[str, Any]]:
    return score_extractor


def score_extractor(examples: Sequence[Example]) -> dict[str, Any]:
    documents = [(get_relations(eg.reference), get_pairs(eg.predicted) or []) for eg in examples]
    return {f"discourse_pairs_{name}": value for name, value in score_pairs(documents).items()}


def score_pairs(
    documents: Iterable[tuple[Sequence[DiscourseRelation], Sequence[DiscoursePair]]],
) -> dict[str, Any]:
    """Each document is its gold relations and its proposed pairs."""
    total, reached, count = Counter[str](), Counter[str](), Counter[str]()
    for relations, pairs in documents:
        sites = {site_of(pair) for pair in pairs}
        top = [pair for pair in pairs if pair.confidence is None or pair.confidence >= 0.5]
        count.update(pairs=len(pairs), top=len(top))
        for gold in relations:
            total[gold.kind] += 1
            reached[gold.kind] += _reaches(pairs, gold)
            count["top reached"] += _reaches(top, gold)
            if gold.connective_parts:
                count.update(connectives=1, found=site_of(gold) in sites)
    if not total:
        return {"recall": None, "top_f": None}
    return {
        "recall": reached.total() / total.total(),
        "recall_per_kind": {kind: reached[kind] / total[kind] for kind in sorted(total)},
        "connective_recall": count["found"] / count["connectives"] if count["connectives"] else None,
        "per_relation": count["pairs"] / total.total(),
        "top_f": precision_recall_f(count["top reached"], count["top"], total.total())["f"],
    }


def _reaches(pairs: Iterable[DiscoursePair], gold: DiscourseRelation) -> bool:
    marked = bool(gold.connective_parts)
    return any(bool(pair.connective_parts) == marked and overlap(pair, gold) >= MIN_OVERLAP for pair in pairs)
