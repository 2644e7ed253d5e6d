"""spaCy components that tell how two pieces of text relate."""

from .corpora.writers.table import to_rows
from .errors import IdrrError
from .glosses import explain
from .relations import DiscoursePair, DiscourseRelation
from .rendering import render
from .storage import get_relations, register_extensions, set_relations

__all__ = [
    "DiscoursePair",
    "DiscourseRelation",
    "IdrrError",
    "explain",
    "get_relations",
    "register_extensions",
    "render",
    "set_relations",
    "to_rows",
]
