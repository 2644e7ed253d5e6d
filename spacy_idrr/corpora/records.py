"""The plain records that every reader yields, and the report of what was mended or skipped."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Range = tuple[int, int]
Ranges = tuple[Range, ...]

SCORER_TOKENS_KEY = "scorer_token_starts"


@dataclass(frozen=True)
class Sense:
    """A sense as its parts, such as ("Contingency", "Cause"), and the connective that goes with it."""

    parts: tuple[str, ...]
    connective: str | None = None
    # PDTB allows one connective two senses. The LDSGM paper reads only the first.
    is_extra: bool = False

    @property
    def name(self) -> str:
        return ".".join(self.parts)


@dataclass
class Relation:
    """A gold relation. Ranges count characters of its document's text; `where` is its file and line."""

    kind: str
    arg1: Ranges
    arg2: Ranges
    where: str
    connective: Ranges = ()
    senses: list[Sense] = field(default_factory=list)
    id: str | int | None = None
    meta: dict[str, Any] = field(default_factory=dict)

    @property
    def ranges(self) -> Ranges:
        return self.arg1 + self.arg2 + self.connective


@dataclass
class Document:
    """What becomes one Doc: a whole text, or one pair of arguments."""

    id: str
    text: str
    relations: list[Relation]
    # Documents that are cut from one text share its name, and stay together in a split.
    source: str
    split: str | None = None
    section: int | None = None
    tokens: list[Range] | None = None
    sentence_starts: list[int] | None = None
    # Where each token of a shared task's own tokenization starts. Its scorer goes by their numbers.
    scorer_token_starts: list[int] | None = None


def locate(path: Path, line: int) -> str:
    return f"{path}, line {line}"


class Report:
    """The places where something was mended or skipped, by reason."""

    def __init__(self) -> None:
        self.mended: dict[str, list[str]] = defaultdict(list)
        self.skipped: dict[str, list[str]] = defaultdict(list)

    def mend(self, where: str, reason: str) -> None:
        self.mended[reason].append(where)

    def skip(self, where: str, reason: str) -> None:
        self.skipped[reason].append(where)
