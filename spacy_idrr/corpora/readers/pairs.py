"""Documents for corpora that hold only the arguments, not the text around them."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from ...errors import IdrrError
from ...relations import IMPLICIT
from ..records import Document, Ranges, Relation, Sense

_INVISIBLE = re.compile("[\x00\u200b\ufeff]")


def pair_document(
    arg1: Sequence[str],
    arg2: Sequence[str],
    senses: list[Sense],
    *,
    id: str | int,
    source: str,
    where: str,
    kind: str = IMPLICIT,
    own_connective: str = "",
    meta: dict[str, Any] | None = None,
) -> Document:
    """The pieces of Arg1 and then of Arg2, with a space between. Only a text's own connective joins them."""
    text = ""
    ranges: list[Ranges] = []
    for pieces in (arg1, [own_connective], arg2):
        ranges.append(())
        for piece in filter(None, map(tidy, pieces)):
            text += f" {piece}" if text else piece
            ranges[-1] += ((len(text) - len(piece), len(text)),)
    for name, found in (("Arg1", ranges[0]), ("Arg2", ranges[2])):
        if not found:
            raise IdrrError(f"{where}: {name} is empty.")
    relation = Relation(kind, ranges[0], ranges[2], where, ranges[1], senses, id, meta or {})
    return Document(str(id), text, [relation], source)


def tidy(cell: str) -> str:
    """A cell on one line, with single spaces and without invisible characters."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", cell)).split())
