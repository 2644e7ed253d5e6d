"""Finished Docs, kept on disk so that an interrupted `annotate` carries on where it stopped."""

import hashlib
import struct
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from spacy.language import Language
from spacy.tokens import Doc

from ..corpora.inputs import Input

# The digest of the pipeline and the input, and the length of the Doc's bytes.
_HEADER = struct.Struct("<32sQ")


class Journal:
    def __init__(self, output: Path, nlp: Language) -> None:
        self.path = output.with_name(f".{output.name}.partial")
        self.vocab = nlp.vocab
        self.reused = 0
        files = sorted(nlp.path.rglob("*")) if nlp.path else []
        self._pipeline = repr([(file.resolve(), file.stat().st_mtime_ns) for file in files])

    def skip_finished(self, inputs: Iterable[Input]) -> Iterator[Input]:
        """The inputs from the first that the journal lacks. Whatever it holds from there on is dropped."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.touch()
        inputs, end = iter(inputs), 0
        with self.path.open("r+b") as file:
            entries = _entries(file)
            for item in inputs:
                if next(entries, (None,))[0] != self._digest(item):
                    inputs = chain([item], inputs)
                    break
                self.reused, end = self.reused + 1, file.tell()
            file.truncate(end)
        return inputs

    def append(self, item: Input, doc: Doc) -> None:
        data = doc.to_bytes(exclude=["tensor"])
        with self.path.open("ab") as file:
            file.write(_HEADER.pack(self._digest(item), len(data)) + data)

    def docs(self) -> Iterator[Doc]:
        with self.path.open("rb") as file:
            for _, data in _entries(file):
                yield Doc(self.vocab).from_bytes(data)

    def _digest(self, item: Input) -> bytes:
        content = item.content.to_bytes() if isinstance(item.content, Doc) else item.content
        return hashlib.sha256(repr((self._pipeline, item.id, content, item.meta)).encode()).digest()


def _entries(file: BinaryIO) -> Iterator[tuple[bytes, bytes]]:
    """An entry that a kill cut short ends the journal."""
    while len(header := file.read(_HEADER.size)) == _HEADER.size:
        digest, length = _HEADER.unpack(header)
        if len(data := file.read(length)) < length:
            return
        yield digest, data
