from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy
import srsly
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d

from ..relations import DiscoursePair, Parts
from .encoder import Batch, Encoder, Query, fit_arguments, group_by_length, pad_arguments, second_parts
from .torch.encoders import PairReader, VectorEncoder, VectorInput

_LAYER_FILE = "tok2vec.msgpack"

Arguments = tuple[numpy.ndarray, numpy.ndarray]


@dataclass
class Tok2VecEncoder(Encoder):
    """Reads pairs out of any spaCy tok2vec layer."""

    tok2vec: Model[list[Doc], list[Floats2d]]
    max_length: int
    batch_tokens: int

    def __post_init__(self) -> None:
        self.layers = [self.tok2vec]

    def initialize(self, docs: Sequence[Doc]) -> PairReader:
        self.tok2vec.initialize(X=list(docs))
        # Not every layer reports its width, and a listener learns it only from its upstream component.
        self.width = self.tok2vec.maybe_get_dim("nO") or self.tok2vec.predict(list(docs))[0].shape[1]
        return VectorEncoder(self.width)

    def to_files(self) -> dict[str, bytes]:
        return {_LAYER_FILE: srsly.msgpack_dumps({"width": self.width, "layer": self.tok2vec.to_bytes()})}

    def from_files(self, files: Mapping[str, bytes]) -> PairReader:
        saved = srsly.msgpack_loads(files[_LAYER_FILE])
        self.tok2vec.from_bytes(saved["layer"])
        self.width = saved["width"]
        return VectorEncoder(self.width)

    def batches(self, queries: Sequence[Query], device: torch.device, is_train: bool) -> Iterator[Batch]:
        if self.tok2vec.attrs.get("context_free"):
            # Such a layer needs only the arguments' own tokens, and only a batch of them at a time.
            pairs = [(query.doc, self._token_numbers(pair)) for query in queries for pair in query.pairs]
            for group in self._groups([arguments for _, arguments in pairs]):
                texts, arguments = [], []
                for doc, (arg1, arg2) in (pairs[index] for index in group):
                    texts.append([doc[number] for number in (*arg1.tolist(), *arg2.tolist())])
                    arguments.append([(numpy.arange(len(arg1)), len(arg1) + numpy.arange(len(arg2)))])
                for batch in self._run(texts, arguments, device, is_train):
                    yield Batch([group[index] for index in batch.indices], batch.inputs)
        # In training a listener expects the very Docs that its upstream component saw, pairs or no pairs.
        elif queries := [query for query in queries if query.pairs or is_train]:
            arguments = [[self._token_numbers(pair) for pair in query.pairs] for query in queries]
            yield from self._run([query.doc for query in queries], arguments, device, is_train)

    def _run(
        self,
        texts: Sequence[Any],
        arguments: Sequence[Sequence[Arguments]],
        device: torch.device,
        is_train: bool,
    ) -> Iterator[Batch]:
        """Run the layer once over `texts`, and batch the `arguments` of each."""
        learns = is_train and not self.tok2vec.attrs.get("frozen")
        arrays, backprop = self.tok2vec(list(texts), is_train)
        ops = self.tok2vec.ops
        vectors = xp2torch(ops.flatten(arrays), requires_grad=learns, device=device)
        lengths = [len(text) for text in texts]
        rows = [
            (offset + arg1, offset + arg2)
            for pairs, offset in zip(arguments, accumulate(lengths, initial=0), strict=False)
            for arg1, arg2 in pairs
        ]
        for group in self._groups(rows):
            yield Batch(group, VectorInput(*pad_arguments((rows[index] for index in group), device), vectors))
        if learns:
            gradient = torch.zeros_like(vectors) if vectors.grad is None else vectors.grad
            backprop([torch2xp(part, ops=ops) for part in gradient.split(lengths)])

    def _groups(self, arguments: Sequence[Arguments]) -> Iterator[list[int]]:
        return group_by_length([len(arg1) + len(arg2) for arg1, arg2 in arguments], self.batch_tokens)

    def _token_numbers(self, pair: DiscoursePair) -> Arguments:
        arg1, arg2 = _words(pair.arg1_parts), _words(second_parts(pair))
        arg1_kept, arg2_kept = fit_arguments(pair, len(arg1), len(arg2), self.max_length)
        return arg1[arg1_kept], arg2[arg2_kept]

    def words(self, query: Query, batch: Batch) -> list[str]:
        return [query.doc[number].text for number in numpy.concatenate(self._token_numbers(query.pairs[0]))]


def _words(parts: Parts) -> numpy.ndarray:
    return numpy.array(
        [token.i for part in parts for token in part if not token.is_space] or [parts[0].start]
    )
