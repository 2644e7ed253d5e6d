"""The page that shows why a model read one pair as it did."""

from typing import TYPE_CHECKING

from ..relations import DiscourseRelation
from .pages import fill

if TYPE_CHECKING:
    from ..models.relation_model import Inspection


def render_explanation(relation: DiscourseRelation, inspection: "Inspection") -> str:
    words = inspection.arg1_words + inspection.arg2_words
    attention = {
        level: list(zip(words, weights.tolist(), (weights / weights.max()).tolist(), strict=True))
        for level, weights in inspection.attention.items()
    }
    matrices = {name: matrix.tolist() for name, matrix in inspection.interactions.items()}
    return fill(
        "explanation.html", relation=relation, seen=inspection, attention=attention, matrices=matrices
    )
