"""spaCy components that tell how two pieces of text relate."""

from .errors import IdrrError
from .relations import DiscoursePair, DiscourseRelation
from .storage import get_relations, register_extensions, set_relations

__all__ = [
    "DiscoursePair",
    "DiscourseRelation",
    "IdrrError",
    "get_relations",
    "register_extensions",
    "set_relations",
]
