"""Ranges of characters: reading them, and carrying them over when the spacing of a text changes."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace

from ..errors import IdrrError
from .records import Document, Range, Ranges, Report

_RANGE = re.compile(r"\s*([0-9]{1,9})\.\.([0-9]{1,9})\s*")


def parse_ranges(cell: str, where: str) -> Ranges:
    """Read PDTB's `3..10;15..22`, whose ends are exclusive."""
    ranges = []
    for piece in filter(str.strip, cell.split(";")):
        match = _RANGE.fullmatch(piece)
        if not match or int(match[1]) > int(match[2]):
            raise IdrrError(f"{where}: {cell!r} is not a list of spans such as 3..10;15..22.")
        ranges.append((int(match[1]), int(match[2])))
    return tuple(ranges)


def trim_ranges(ranges: Ranges, text: str) -> Ranges:
    """Sort the ranges, join those that overlap, and take the whitespace off their edges."""
    trimmed: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        piece = text[start:end]
        if not piece.strip():
            continue
        start, end = start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
        if trimmed and start < trimmed[-1][1]:
            trimmed[-1] = (trimmed[-1][0], max(end, trimmed[-1][1]))
        else:
            trimmed.append((start, end))
    return tuple(trimmed)


def fit_ranges(ranges: Ranges, text: str, where: str, report: Report) -> Ranges:
    """Trim ranges that a corpus gives, after checking that they lie in its text."""
    end = max((end for _, end in ranges), default=0)
    if end > len(text) + 1:
        raise IdrrError(
            f"{where}: a span ends at character {end}, but the raw text has only {len(text)}. "
            "Check that the raw file is the one that was annotated."
        )
    if end > len(text):
        report.mend(where, "a span ended one character past the text, and was shortened")
    return trim_ranges(ranges, text)


def same_but_for_spacing(first: str, second: str) -> bool:
    return "".join(first.split()) == "".join(second.split())


def respace(document: Document, text: str) -> Document:
    """Move a document onto a text that differs from its own only in whitespace."""
    if text == document.text:
        return document
    old, new = ([i for i, char in enumerate(t) if not char.isspace()] for t in (document.text, text))
    new.append(len(text))

    def move_start(start: int) -> int:
        return new[bisect_left(old, start)]

    def move(ranges: Iterable[Range]) -> Ranges:
        return tuple((move_start(start), new[bisect_left(old, end) - 1] + 1) for start, end in ranges)

    def move_starts(starts: list[int] | None) -> list[int] | None:
        return starts and [move_start(start) for start in starts]

    relations = [
        replace(r, arg1=move(r.arg1), arg2=move(r.arg2), connective=move(r.connective))
        for r in document.relations
    ]
    return replace(
        document,
        text=text,
        relations=relations,
        tokens=document.tokens and list(move(document.tokens)),
        sentence_starts=move_starts(document.sentence_starts),
        scorer_token_starts=move_starts(document.scorer_token_starts),
    )
