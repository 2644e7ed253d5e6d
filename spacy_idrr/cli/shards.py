"""Finished batches, kept on disk so that an interrupted `annotate` carries on where it stopped."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import srsly
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..corpora.inputs import Input
from ..errors import IdrrError
from ..files import atomic_path


class Shards:
    """Each is named after the pipeline and its inputs, so a change to either is never answered from disk."""

    def __init__(self, output: Path, pipeline: str) -> None:
        self.folder = output.resolve().with_name(f".{output.name}.partial")
        self.pipeline = pipeline
        self.paths: list[Path] = []
        self.reused = 0

    def unfinished(self, batches: Iterable[list[Input]]) -> Iterator[tuple[list[Input], Path]]:
        """The batches that have no shard yet, each with the file to write."""
        for batch in batches:
            items = [(item.id, item.portable().content, item.meta) for item in batch]
            self.paths.append(self.folder / hashlib.sha256(repr((self.pipeline, items)).encode()).hexdigest())
            if self.paths[-1].exists():
                self.reused += len(batch)
            else:
                yield batch, self.paths[-1]

    def docs(self, vocab: Vocab) -> Iterator[Doc]:
        for path in self.paths:
            try:
                docs = [Doc(vocab).from_bytes(data) for data in srsly.msgpack_loads(path.read_bytes())]
            except FileNotFoundError:
                raise IdrrError(
                    f"{path}: this shard is missing. Every worker must see this folder."
                ) from None
            except (KeyError, TypeError, ValueError):
                path.unlink()
                raise IdrrError(f"{path}: this shard was damaged. Repeat the command to redo it.") from None
            yield from docs

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def write_shard(docs: Sequence[Doc], path: Path) -> None:
    with atomic_path(path) as temporary:
        temporary.write_bytes(srsly.msgpack_dumps([doc.to_bytes(exclude=["tensor"]) for doc in docs]))
