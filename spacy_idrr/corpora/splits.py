"""Dividing a corpus into train, dev and test."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import replace

from ..errors import IdrrError
from .records import Document, Report

NO_SPLIT = "all"
HELD_OUT_SHARE = 0.1
_SECTIONS = 25
_FOLDS = 12
_SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    **dict.fromkeys(("test", "testing"), "test"),
}


def _by_section(train: Iterable[int], dev: Iterable[int], test: Iterable[int]) -> dict[int, str]:
    return dict.fromkeys(train, "train") | dict.fromkeys(dev, "dev") | dict.fromkeys(test, "test")


def _fold(number: int) -> dict[int, str]:
    first = 2 * (number - 1)
    return _by_section(
        range(_SECTIONS), (first, first + 1), ((first - 2) % _SECTIONS, (first - 1) % _SECTIONS)
    )


SECTION_SPLITS = {
    "ji": _by_section(range(2, 21), (0, 1), (21, 22)),
    "lin": _by_section(range(2, 22), (22,), (23,)),
    "patterson-kehler": _by_section(range(2, 23), (0, 1), (23, 24)),
    **{f"fold-{number}": _fold(number) for number in range(1, _FOLDS + 1)},
}
SPLITS = (*SECTION_SPLITS, "random", "none")


def standard_split_name(name: str) -> str:
    return _SPLIT_WORDS.get(name.lower(), name.lower())


def split_in_name(name: str) -> str | None:
    """The split that the name of a file or folder tells, as in `eng.pdtb.gum_dev` or `en-blind-test`."""
    words = re.findall("[a-z]+", name.lower())
    if "blind" in words:
        return "blind-test"
    return next((_SPLIT_WORDS[word] for word in reversed(words) if word in _SPLIT_WORDS), None)


def wsj_section(name: str) -> int | None:
    match = re.match(r"wsj_([0-9]{2})[0-9]{2}", name)
    return int(match[1]) if match else None


def apply_split(documents: list[Document], name: str, seed: int, report: Report) -> list[Document]:
    """Replace the corpus's own split, if it has one, with a named one."""
    if name == "none":
        return [replace(document, split=None) for document in documents]
    if name == "random":
        splits = _random_split({document.source for document in documents}, seed)
        return [replace(document, split=splits[document.source]) for document in documents]
    sections = SECTION_SPLITS[name]
    unused = set()
    for document in documents:
        if document.section is None:
            raise IdrrError(
                f"The split {name!r} goes by Wall Street Journal section, and {document.source} has none. "
                "Use --split random."
            )
        if document.section not in sections:
            unused.add(document.source)
    for source in sorted(unused):
        report.skip(source, f"the split {name!r} does not use the document's section")
    return [replace(d, split=sections[d.section]) for d in documents if d.section in sections]


def _random_split(sources: set[str], seed: int) -> dict[str, str]:
    if len(sources) < 3:
        raise IdrrError(f"A random split needs at least 3 documents, and this corpus has {len(sources)}.")
    # Unlike `random.shuffle`, a hash gives the same order in every version of Python.
    order = sorted(sources, key=lambda source: hashlib.sha256(f"{seed}:{source}".encode()).digest())
    held_out = max(1, round(HELD_OUT_SHARE * len(order)))
    names = ["dev"] * held_out + ["test"] * held_out + ["train"] * (len(order) - 2 * held_out)
    return dict(zip(order, names, strict=True))
