"""What both components share: streaming, updating, saving, and weights that load on first use."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Optimizer

from .. import saving
from ..batching import batch_in_order

# The one text that spaCy initializes with when it has no data, as under `spacy assemble`.
PLACEHOLDER = "x y z"

# Enough to batch passes well by length. More would only take memory.
_BATCH_TOKENS = 8000


class DiscoursePipe(TrainablePipe):
    #: The weights to load when the model is first needed. Training or loading from disk comes first.
    _pending: str | None = None

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Batches end at `batch_size` Docs, or sooner where the Docs are long."""
        for docs in batch_in_order(stream, len, _BATCH_TOKENS, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        loss = self._accumulate_gradients(examples, drop)
        if sgd:
            self.finish_update(sgd)
        losses = {} if losses is None else losses
        losses[self.name] = losses.get(self.name, 0.0) + loss
        return losses

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._pack())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        source = f"The saved component '{self.name}'"
        try:
            saved = dict(srsly.msgpack_loads(bytes_data))
        except (TypeError, ValueError):
            raise saving.damaged(source, "its bytes are cut short or changed") from None
        return self._unpack(saved, source)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        saving.write_folder(Path(path), self._pack())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self._unpack(saving.read_folder(Path(path)), f"The saved component in {path}")

    def __reduce__(self) -> Any:
        self.load()
        return super().__reduce__()

    def load(self) -> None:
        """Load the ready weights now, if they are still to be loaded."""
        if self._pending is not None:
            self._load_weights(self._pending)
            self._pending = None

    def _pack(self) -> dict[str, bytes]:
        self.load()
        return saving.pack(*self._to_files())

    def _unpack(self, saved: Mapping[str, bytes], source: str) -> Self:
        self._from_files(*saving.unpack(saved, source), source)
        self._pending = None
        return self

    def _accumulate_gradients(self, examples: list[Example], drop: float) -> float:
        raise NotImplementedError

    def _load_weights(self, name: str) -> None:
        raise NotImplementedError

    def _to_files(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        """Settings as plain JSON, and files by name."""
        raise NotImplementedError

    def _from_files(self, settings: dict[str, Any], files: Mapping[str, bytes], source: str) -> None:
        raise NotImplementedError
