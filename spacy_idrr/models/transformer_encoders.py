"""The pair and paragraph encoders."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import torch
from spacy.tokens import Doc
from torch import nn

from ..errors import IdrrError
from .encoder import Batch, Encoder, Query, group_by_length, pad, pad_arguments
from .passes import Pass, pair_passes, paragraph_passes
from .pretrained import build_empty, load_pretrained, position_limit
from .torch.adapters import add_adapters
from .torch.encoders import TransformerEncoder, TransformerInput
from .wordpieces import Wordpieces

_CONFIG_FILE = "transformer.json"
_TOKENIZER_FILE = "wordpieces.json"
_ADAPTER_SCALE = 2.0
_MIN_LENGTH = 8


@dataclass
class PretrainedEncoder(Encoder):
    name: str
    mask_token: bool
    max_length: int
    adapter_rank: int
    batch_tokens: int
    wordpieces: Wordpieces = field(init=False, repr=False)
    config_json: bytes = field(init=False, repr=False)

    def __post_init__(self) -> None:
        if self.max_length < _MIN_LENGTH:
            raise IdrrError(f"The encoder's `max_length` is {self.max_length}; the least is {_MIN_LENGTH}.")

    @abstractmethod
    def passes(self, queries: Sequence[Query]) -> Iterator[Pass]: ...

    def initialize(self, docs: Sequence[Doc]) -> nn.Module:
        transformer, self.wordpieces = load_pretrained(self.name)
        if self.mask_token and self.wordpieces.special.mask is None:
            raise IdrrError(f"The encoder '{self.name}' has no mask token. Set `mask_token = false`.")
        self.config_json = transformer.config.to_json_string().encode("utf-8")
        return self._wrap(transformer)

    def to_files(self) -> dict[str, bytes]:
        return {_CONFIG_FILE: self.config_json, _TOKENIZER_FILE: self.wordpieces.to_bytes()}

    def from_files(self, files: Mapping[str, bytes]) -> nn.Module:
        self.wordpieces = Wordpieces.from_bytes(files[_TOKENIZER_FILE])
        self.config_json = files[_CONFIG_FILE]
        return self._wrap(build_empty(self.config_json))

    def _wrap(self, transformer: Any) -> nn.Module:
        self.max_length = min(self.max_length, position_limit(transformer))
        if self.adapter_rank:
            add_adapters(transformer, self.adapter_rank, _ADAPTER_SCALE)
        return TransformerEncoder(transformer, transformer.config.hidden_size, add_means=self.uses_candidates)

    def batches(self, queries: Sequence[Query], device: torch.device, is_train: bool) -> Iterator[Batch]:
        passes = list(self.passes(queries))
        for group in group_by_length([len(one.ids) for one in passes], self.batch_tokens):
            yield self._collate([passes[index] for index in group], device)

    def _collate(self, passes: Sequence[Pass], device: torch.device) -> Batch:
        special = self.wordpieces.special
        ids = pad([one.ids for one in passes], special.pad, device)
        length = ids.shape[1]
        features = {
            "input_ids": ids,
            "attention_mask": pad([[1] * len(one.ids) for one in passes], 0, device),
        }
        if special.second_type:
            starts = torch.tensor([[one.second_text or length] for one in passes], device=device)
            features["token_type_ids"] = special.second_type * (torch.arange(length, device=device) >= starts)
        readouts = [(row * length, readout) for row, one in enumerate(passes) for readout in one.readouts]
        arguments = pad_arguments(((at + each.arg1, at + each.arg2) for at, each in readouts), device)
        anchors = torch.tensor([at + each.anchor for at, each in readouts], device=device)
        return Batch([each.index for _, each in readouts], TransformerInput(*arguments, features, anchors))

    def words(self, query: Query, batch: Batch) -> list[str]:
        inputs = cast(TransformerInput, batch.inputs)
        pieces = inputs.features["input_ids"].flatten()[inputs.positions[0]]
        return [self.wordpieces.decode(piece) for piece in pieces.tolist()]


class PairEncoder(PretrainedEncoder):
    def passes(self, queries: Sequence[Query]) -> Iterator[Pass]:
        pairs = list(enumerate(pair for query in queries for pair in query.pairs))
        return pair_passes(
            pairs, self.wordpieces, self.max_length, "masked" if self.mask_token else "separated"
        )


class ParagraphEncoder(PretrainedEncoder):
    uses_candidates = True

    def passes(self, queries: Sequence[Query]) -> Iterator[Pass]:
        first_index = 0
        for query in queries:
            if query.pairs:
                yield from paragraph_passes(
                    query, first_index, self.wordpieces, self.max_length, self.mask_token
                )
            first_index += len(query.pairs)
