"""The records that users see: a pair of arguments, and a relation between them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from spacy.tokens import Doc, Span

from .errors import IdrrError

IMPLICIT = "Implicit"
EXPLICIT = "Explicit"
CONNECTIVE_LEVEL = "connective"

Parts = tuple[Span, ...]
LabelPath = dict[str, str]


def find_characters(doc: Doc, start: int, end: int) -> tuple[Span | None, str]:
    """The tokens that cover a range of characters, whatever the tokenization, and the range's own text.

    `Doc.text` would do for the text, but it is rebuilt from every token on each use.
    """
    if not len(doc) or not 0 <= start < end <= doc[-1].idx + len(doc[-1]):
        return None, ""
    span = doc.char_span(start, end) or doc.char_span(start, end, alignment_mode="expand")
    if not span:
        return None, ""
    return span, span.text[max(0, start - span.start_char) : end - span.start_char]


def char_span(doc: Doc, start: int, end: int, expected: str | None = None) -> Span:
    """The tokens that cover a range of characters, which must hold the `expected` text if that is given."""
    span, text = find_characters(doc, start, end)
    if span is None:
        raise IdrrError(f"Characters {start}..{end} hold no token of this Doc.")
    if expected is not None and text.strip() != expected.strip():
        raise IdrrError(
            f"Characters {start}..{end} of this Doc are {text!r}, not {expected!r}. Relations are aligned by "
            "characters, so both Docs must be made from the same text."
        )
    return span


def _as_parts(spans: Span | Iterable[Span] | None, role: str) -> Parts:
    if spans is None:
        return ()
    parts = (spans,) if isinstance(spans, Span) or not isinstance(spans, Iterable) else tuple(spans)
    if not all(isinstance(part, Span) for part in parts):
        raise IdrrError(f"{role} must be a Span or several Spans, such as doc[0:4], not {spans!r}.")
    if any(len(part) == 0 for part in parts):
        raise IdrrError(f"{role} holds an empty Span.")
    return parts if len(parts) < 2 else tuple(sorted(parts, key=lambda part: part.start))


def _cover(parts: Parts) -> Span:
    if len(parts) == 1:
        return parts[0]
    return parts[0].doc[parts[0].start : max(part.end for part in parts)]


def parts_text(parts: Parts) -> str:
    """The words of an argument or connective, without those in its gaps."""
    return " ".join(part.text for part in parts)


def _parts_to_dict(parts: Parts) -> dict[str, Any] | None:
    if not parts:
        return None
    cover = _cover(parts)
    return {
        "text": cover.text,
        "start": cover.start_char,
        "end": cover.end_char,
        "parts": [[part.start_char, part.end_char] for part in parts],
    }


def _parts_from_dict(doc: Doc, data: Mapping[str, Any] | None) -> Parts:
    if not data:
        return ()
    ranges = data.get("parts") or [(data["start"], data["end"])]
    return tuple(char_span(doc, start, end) for start, end in ranges)


class DiscoursePair:
    """Two arguments that may be related, and perhaps a connective. Unpacks as `(arg1, arg2)`.

    A pair with a `confidence` is an extractor's proposal, which the classifier may reject.
    """

    __slots__ = ("arg1_parts", "arg2_parts", "confidence", "connective_parts")

    def __init__(
        self,
        arg1: Span | Iterable[Span],
        arg2: Span | Iterable[Span],
        connective_span: Span | Iterable[Span] | None = None,
        *,
        confidence: float | None = None,
    ) -> None:
        self.confidence = None if confidence is None else float(confidence)
        self.arg1_parts = _as_parts(arg1, "Arg1")
        self.arg2_parts = _as_parts(arg2, "Arg2")
        self.connective_parts = _as_parts(connective_span, "The connective")
        if not self.arg1_parts or not self.arg2_parts:
            raise IdrrError("Both arguments need at least one Span.")
        doc = self.doc
        if any(part.doc is not doc for part in self.parts):
            raise IdrrError("The arguments and the connective must be Spans of one Doc.")

    @property
    def doc(self) -> Doc:
        return self.arg2_parts[0].doc

    @property
    def arg1(self) -> Span:
        return _cover(self.arg1_parts)

    @property
    def arg2(self) -> Span:
        return _cover(self.arg2_parts)

    @property
    def connective_span(self) -> Span | None:
        return _cover(self.connective_parts) if self.connective_parts else None

    @property
    def parts(self) -> Parts:
        """Every piece of both arguments and the connective."""
        return self.arg1_parts + self.arg2_parts + self.connective_parts

    @property
    def extent(self) -> tuple[int, int]:
        """The range of tokens from the first piece to the last."""
        parts = self.parts
        return min(part.start for part in parts), max(part.end for part in parts)

    def moved_to(self, doc: Doc, shift: int = 0) -> Self:
        """The same record on another Doc, where its text lies `shift` characters further on."""
        arg1, arg2, connective = (
            [char_span(doc, part.start_char + shift, part.end_char + shift, part.text) for part in parts]
            for parts in (self.arg1_parts, self.arg2_parts, self.connective_parts)
        )
        return type(self)(arg1, arg2, connective, **self.fields())

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON, with offsets in characters."""
        return {
            "arg1": _parts_to_dict(self.arg1_parts),
            "arg2": _parts_to_dict(self.arg2_parts),
            "connective_span": _parts_to_dict(self.connective_parts),
            **self.fields(),
        }

    def fields(self) -> dict[str, Any]:
        """Whatever the record holds beside its spans, as arguments for its constructor."""
        return {} if self.confidence is None else {"confidence": self.confidence}

    @classmethod
    def from_dict(cls, doc: Doc, data: Mapping[str, Any]) -> "DiscoursePair":
        """Read what `to_dict` wrote."""
        parts = (_parts_from_dict(doc, data.get(key)) for key in ("arg1", "arg2", "connective_span"))
        return cls(*parts, confidence=data.get("confidence"))

    def __iter__(self) -> Iterator[Span]:
        return iter((self.arg1, self.arg2))

    def __len__(self) -> int:
        return 2

    def __getitem__(self, index: int) -> Span:
        return (self.arg1, self.arg2)[index]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, tuple):
            return tuple(self) == other
        return isinstance(other, DiscoursePair) and self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return f"DiscoursePair({parts_text(self.arg1_parts)!r}, {parts_text(self.arg2_parts)!r})"


class DiscourseRelation(DiscoursePair):
    """A gold or predicted relation.

    `labels` is one label a level; give `label_paths` instead where there are several. `sense` defaults
    to the last label that is not a connective.
    """

    __slots__ = ("id", "kind", "label_paths", "meta", "scores", "sense")

    def __init__(
        self,
        arg1: Span | Iterable[Span],
        arg2: Span | Iterable[Span],
        connective_span: Span | Iterable[Span] | None = None,
        *,
        kind: str = IMPLICIT,
        labels: Mapping[str, str] | None = None,
        label_paths: Sequence[Mapping[str, str]] = (),
        sense: str | None = None,
        scores: Mapping[str, dict[str, float]] | None = None,
        confidence: float | None = None,
        id: str | int | None = None,
        meta: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(arg1, arg2, connective_span, confidence=confidence)
        paths = label_paths or ([labels] if labels else [])
        self.label_paths: list[LabelPath] = [
            {level: label for level, label in path.items() if label is not None} for path in paths
        ]
        senses = [label for level, label in self.labels.items() if level != CONNECTIVE_LEVEL]
        self.sense = sense or (senses[-1] if senses else None)
        self.kind = kind
        self.scores = dict(scores or {})
        self.id = id
        self.meta = dict(meta or {})

    @property
    def labels(self) -> LabelPath:
        return self.label_paths[0] if self.label_paths else {}

    @property
    def is_marked(self) -> bool:
        """Whether words of the text signal it."""
        return bool(self.connective_parts) or self.kind == EXPLICIT

    @property
    def connective(self) -> str | None:
        """The text's own connective, or else the inserted one."""
        if self.connective_parts:
            return parts_text(self.connective_parts)
        return self.labels.get(CONNECTIVE_LEVEL)

    def fields(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "sense": self.sense,
            "label_paths": self.label_paths,
            "scores": self.scores,
            "confidence": self.confidence,
            "id": self.id,
            "meta": self.meta,
        }

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "labels": self.labels, "connective": self.connective}

    @classmethod
    def from_dict(cls, doc: Doc, data: Mapping[str, Any]) -> "DiscourseRelation":
        pair = DiscoursePair.from_dict(doc, data)
        names = ("kind", "labels", "label_paths", "sense", "scores", "confidence", "id", "meta")
        fields = {name: data[name] for name in names if data.get(name) is not None}
        return cls(pair.arg1_parts, pair.arg2_parts, pair.connective_parts, **fields)

    def __repr__(self) -> str:
        arguments = f"{parts_text(self.arg1_parts)!r}, {parts_text(self.arg2_parts)!r}"
        return f"DiscourseRelation({arguments}, kind={self.kind!r}, sense={self.sense!r})"
