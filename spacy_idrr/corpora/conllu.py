"""Rebuilding natural text, with its tokens, sentences and paragraphs, from a CoNLL-U file."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import IdrrError
from .decoding import read_text
from .records import Range, locate

_COLUMNS = 10


@dataclass
class NaturalText:
    text: str = ""
    tokens: list[Range] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)


def read_conllu(path: Path) -> NaturalText:
    """The text of a one-document file. A blank line separates its paragraphs."""
    natural = NaturalText()
    gap = ""
    for form, space_after, starts_sentence, starts_paragraph in _words(path):
        if natural.text:
            natural.text += "\n\n" if starts_paragraph else gap
        start = len(natural.text)
        natural.text += form
        natural.tokens.append((start, len(natural.text)))
        if starts_sentence:
            natural.sentence_starts.append(start)
        gap = " " if space_after else ""
    return natural


def _words(path: Path) -> Iterator[tuple[str, bool, bool, bool]]:
    starts_paragraph = False
    multiword: range = range(0)
    space_after_multiword = True
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            multiword = range(0)
            continue
        if line.startswith("#"):
            starts_paragraph |= line.split()[:2] == ["#", "newpar"]
            continue
        cells = line.split("\t")
        first, _, last = cells[0].partition("-")
        if "." in first:  # An empty node is not in the text.
            continue
        if len(cells) != _COLUMNS or not (first + last).isdecimal() or not first or not cells[1].strip():
            raise IdrrError(f"{locate(path, number)}: this is not a CoNLL-U word with {_COLUMNS} columns.")
        space_after = "SpaceAfter=No" not in cells[9].split("|")
        index = int(first)
        if last:
            multiword, space_after_multiword = range(index, int(last) + 1), space_after
            continue
        if index in multiword:
            space_after = index == multiword[-1] and space_after_multiword
        yield cells[1], space_after, index == 1, starts_paragraph
        starts_paragraph = False
