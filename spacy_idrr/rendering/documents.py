"""The page that shows texts with their relations."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from spacy.tokens import Doc

from ..relations import DiscourseRelation
from ..segmentation import find_paragraphs
from ..storage import get_relations
from .pages import fill

_HUES = {"Temporal": 280, "Contingency": 24, "Comparison": 345, "Expansion": 205}


@dataclass
class Shown:
    """A relation, numbered through the page."""

    number: int
    relation: DiscourseRelation

    @property
    def group(self) -> str:
        """What decides its colour: the top label, or the kind where it has none."""
        return (self.relation.sense or self.relation.kind).split(".")[0]


@dataclass
class Segment:
    """A stretch of text inside which no argument or connective begins or ends."""

    text: str
    markers: list[Shown]  # the relations whose marker stands before it
    roles: list[str]  # such as "a3": it is in Arg1 ("a"), Arg2 ("b") or the connective ("c") of relation 3
    group: str | None  # of the last relation that began around it


def render_documents(docs: Iterable[Doc], key: str) -> str:
    shown: list[Shown] = []
    documents = []
    for doc in docs:
        own = [Shown(number, relation) for number, relation in enumerate(get_relations(doc, key), len(shown))]
        shown += own
        paragraphs = list(_paragraphs(doc, own))
        documents.append({"name": doc.user_data.get("id"), "lang": doc.lang_, "paragraphs": paragraphs})
    groups = sorted({each.group for each in shown})
    others = [group for group in groups if group not in _HUES]
    # Steps of the golden angle keep any number of hues apart.
    hues = _HUES | {group: (140 + 137 * number) % 360 for number, group in enumerate(others)}
    kinds = sorted({each.relation.kind for each in shown})
    return fill("documents.html", documents=documents, shown=shown, groups=groups, hues=hues, kinds=kinds)


def _paragraphs(doc: Doc, shown: Sequence[Shown]) -> Iterator[list[Segment]]:
    markers: dict[int, list[Shown]] = defaultdict(list)
    opening: dict[int, list[tuple[str, str]]] = defaultdict(list)
    closing: dict[int, list[str]] = defaultdict(list)
    for each in shown:
        relation = each.relation
        markers[(relation.connective_parts or relation.arg2_parts)[0].start_char].append(each)
        for role, parts in zip(
            "abc", (relation.arg1_parts, relation.arg2_parts, relation.connective_parts), strict=True
        ):
            for part in parts:
                opening[part.start_char].append((f"{role}{each.number}", each.group))
                closing[part.end_char].append(f"{role}{each.number}")
    text = doc.text
    starts = {paragraph.start_char for paragraph in find_paragraphs(doc)[1:]}
    active: dict[str, str] = {}
    segments: list[Segment] = []
    for start, end in pairwise(sorted({0, len(text), *starts, *opening, *closing})):
        if start in starts:
            yield segments
            segments = []
        for role in closing.get(start, ()):
            active.pop(role, None)
        active.update(opening.get(start, ()))
        # A sentence that ends one relation and begins the next takes the colour of the marker before it.
        groups = [group for role, group in active.items() if role[0] != "a"] or list(active.values())
        segments.append(
            Segment(text[start:end], markers.get(start, []), list(active), groups[-1] if groups else None)
        )
    yield segments
