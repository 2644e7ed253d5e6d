"""The kinds of relation that a model tells apart."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .relations import IMPLICIT, DiscourseRelation


@dataclass
class Kinds:
    """A model that does not decide the kind gives every pair the first of `names`."""

    names: list[str]
    marked: list[str]  # those with a connective in the text
    senseless: list[str]

    @classmethod
    def from_relations(cls, relations: Iterable[DiscourseRelation], names: Sequence[str] | None) -> "Kinds":
        """What the gold relations show of the named kinds, or else of all theirs."""
        total, marked, labelled = Counter[str](), Counter[str](), Counter[str]()
        for gold in relations:
            total[gold.kind] += 1
            marked[gold.kind] += bool(gold.connective_parts)
            labelled[gold.kind] += bool(gold.label_paths)
        names = names or sorted(total, key=lambda name: (name != IMPLICIT, name)) or [IMPLICIT]
        return cls(
            list(names),
            [name for name in names if 2 * marked[name] > total[name]],
            [name for name in names if total[name] and not labelled[name]],
        )
