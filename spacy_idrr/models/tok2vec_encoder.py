from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy
import srsly
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import nn

from ..relations import DiscoursePair, Parts
from .encoder import Batch, Encoder, Query, fit_arguments, group_by_length, pad_arguments
from .torch.encoders import VectorEncoder, VectorInput

_LAYER_FILE = "tok2vec.msgpack"


@dataclass
class Tok2VecEncoder(Encoder):
    """Reads pairs out of any spaCy tok2vec layer, which runs once over the whole Docs."""

    tok2vec: Model[list[Doc], list[Floats2d]]
    max_length: int
    batch_tokens: int

    def __post_init__(self) -> None:
        self.layers = [self.tok2vec]

    def initialize(self, docs: Sequence[Doc]) -> nn.Module:
        self.tok2vec.initialize(X=list(docs))
        # Not every layer reports its width, and a listener learns it only from its upstream component.
        self.width = self.tok2vec.maybe_get_dim("nO") or self.tok2vec.predict(list(docs))[0].shape[1]
        return VectorEncoder(self.width)

    def to_files(self) -> dict[str, bytes]:
        return {_LAYER_FILE: srsly.msgpack_dumps({"width": self.width, "layer": self.tok2vec.to_bytes()})}

    def from_files(self, files: Mapping[str, bytes]) -> nn.Module:
        saved = srsly.msgpack_loads(files[_LAYER_FILE])
        self.tok2vec.from_bytes(saved["layer"])
        self.width = saved["width"]
        return VectorEncoder(self.width)

    def batches(self, queries: Sequence[Query], device: torch.device, is_train: bool) -> Iterator[Batch]:
        # In training a listener expects the very Docs that its upstream component saw, pairs or no pairs.
        queries = [query for query in queries if query.pairs or is_train]
        if not queries:
            return
        docs = [query.doc for query in queries]
        arrays, backprop = self.tok2vec(docs, is_train)
        ops = self.tok2vec.ops
        vectors = xp2torch(ops.flatten(arrays), requires_grad=is_train, device=device)
        lengths = [len(doc) for doc in docs]
        arguments = [
            (offset + arg1, offset + arg2)
            for query, offset in zip(queries, accumulate(lengths, initial=0), strict=False)
            for arg1, arg2 in map(self._token_numbers, query.pairs)
        ]
        for group in group_by_length([len(arg1) + len(arg2) for arg1, arg2 in arguments], self.batch_tokens):
            yield Batch(group, VectorInput(*pad_arguments((arguments[i] for i in group), device), vectors))
        if is_train:
            gradient = torch.zeros_like(vectors) if vectors.grad is None else vectors.grad
            backprop([torch2xp(rows, ops=ops) for rows in gradient.split(lengths)])

    def _token_numbers(self, pair: DiscoursePair) -> tuple[numpy.ndarray, numpy.ndarray]:
        arg1, arg2 = _words(pair.arg1_parts), _words(pair.arg2_parts)
        arg1_kept, arg2_kept = fit_arguments(pair, len(arg1), len(arg2), self.max_length)
        return arg1[arg1_kept], arg2[arg2_kept]

    def words(self, query: Query, batch: Batch) -> list[str]:
        return [query.doc[position].text for position in batch.inputs.positions[0].tolist()]


def _words(parts: Parts) -> numpy.ndarray:
    return numpy.array([token.i for part in parts for token in part if not token.is_space] or [parts[0].start])
