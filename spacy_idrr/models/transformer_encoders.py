"""The pair and paragraph encoders."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

import torch
from spacy.tokens import Doc

from ..errors import IdrrError
from .collation import collate, end_to_end, pack_rows
from .encoder import Batch, Encoder, Query, group_by_length
from .passes import Pass, pair_passes, paragraph_passes
from .pretrained import build_empty, load_pretrained, position_range
from .torch.adapters import add_adapters
from .torch.bare_bert import is_plain_bert
from .torch.encoders import PairReader, TransformerEncoder, TransformerInput
from .wordpieces import Wordpieces

_CONFIG_FILE = "transformer.json"
_TOKENIZER_FILE = "wordpieces.json"
_ADAPTER_SCALE = 2.0
_MIN_LENGTH = 8
_PROBE_LENGTH = 128


@dataclass
class PretrainedEncoder(Encoder):
    name: str
    mask_token: bool
    max_length: int
    adapter_rank: int
    batch_tokens: int
    light_top: bool = False
    wordpieces: Wordpieces = field(init=False, repr=False, compare=False)
    config_json: bytes = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.max_length < _MIN_LENGTH:
            raise IdrrError(f"The encoder's `max_length` is {self.max_length}; the least is {_MIN_LENGTH}.")

    @abstractmethod
    def passes(self, queries: Sequence[Query]) -> Iterator[Pass]: ...

    def initialize(self, docs: Sequence[Doc]) -> PairReader:
        advice = (
            f"Check the name and the connection, or run `hf download {self.name} --local-dir FOLDER` on a "
            "machine that has one and give that folder as the encoder's `name`."
        )
        return self.load(self.name, advice, may_be_bare=False)

    def load(self, source: str, advice: str, *, may_be_bare: bool = True) -> PairReader:
        """From the Hub or a folder. `advice` ends the error if that fails."""
        transformer, self.wordpieces = load_pretrained(source, advice, may_be_bare=may_be_bare)
        if self.mask_token and self.wordpieces.special.mask is None:
            raise IdrrError(f"The encoder '{self.name}' has no mask token. Set `mask_token = false`.")
        self.config_json = transformer.config.to_json_string().encode("utf-8")
        return self._wrap(transformer)

    def to_files(self) -> dict[str, bytes]:
        return {_CONFIG_FILE: self.config_json, _TOKENIZER_FILE: self.wordpieces.to_bytes()}

    def from_files(self, files: Mapping[str, bytes]) -> PairReader:
        self.wordpieces = Wordpieces.from_bytes(files[_TOKENIZER_FILE])
        self.config_json = files[_CONFIG_FILE]
        return self._wrap(build_empty(self.config_json))

    def _wrap(self, transformer: Any) -> PairReader:
        positions = position_range(transformer)
        self.max_length, self.first_position = min(self.max_length, len(positions)), positions.start
        self.can_pack = is_plain_bert(transformer.config)
        if self.adapter_rank:
            add_adapters(transformer, self.adapter_rank, _ADAPTER_SCALE)
        probe = torch.tensor(self.wordpieces.sample(min(self.max_length, _PROBE_LENGTH)))
        return TransformerEncoder(
            transformer,
            transformer.config.hidden_size,
            probe,
            add_means=self.uses_candidates,
            light_top=self.light_top,
        )

    def batches(self, queries: Sequence[Query], device: torch.device, is_train: bool) -> Iterator[Batch]:
        passes = list(self.passes(queries))
        if is_train and self.can_pack:
            batches = pack_rows(passes, self.batch_tokens)
        elif self.can_pack and device.type == "cpu":
            batches = end_to_end(passes, self.batch_tokens)
        else:
            groups = group_by_length([len(one.ids) for one in passes], self.batch_tokens)
            batches = ([[passes[index]] for index in group] for group in groups)
        for rows in batches:
            yield collate(rows, self.wordpieces.special, self.first_position, device)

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
