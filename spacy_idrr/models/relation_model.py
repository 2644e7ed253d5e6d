"""The Thinc model of `discourse_relation`: predicting and learning with its network."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy
import torch
from spacy.tokens import Doc
from torch import Tensor

from ..hierarchy import Hierarchy
from ..kinds import Kinds
from .base import NetworkModel
from .encoder import Batch, Encoder, Query
from .losses import Predictions, Targets, find_losses
from .network import KindHeadFactory, Network, NetworkShim
from .torch.dropout import remove_dropout
from .torch.frozen import Precision
from .torch.interfaces import IGNORED, Encoded, HeadFactory
from .torch.kinds import existence


@dataclass
class Inspection:
    """Why a model read one pair as it did. Words are a transformer's pieces, or else tokens."""

    arg1_words: list[str]
    arg2_words: list[str]
    attention: dict[str, numpy.ndarray]  # LDSGM: per level, a weight for each word of Arg1 and then Arg2
    interactions: dict[str, numpy.ndarray]  # SGCN: Arg1-by-Arg2 cosines, "before" and "after" the convolution


class RelationModel(NetworkModel[Sequence[Query], Predictions]):
    """Each internal batch runs its backward pass at once, so memory does not grow with the size of a Doc."""

    def __init__(
        self,
        encoder: Encoder,
        make_head: HeadFactory,
        make_kind_head: KindHeadFactory | None,
        mixed_precision: bool,
    ) -> None:
        self.shim = NetworkShim(encoder, make_head, make_kind_head)
        super().__init__("relation_model", self.shim, encoder.layers)
        self.mixed_precision = mixed_precision
        self.precision: Precision = "float32"

    @property
    def encoder(self) -> Encoder:
        return self.shim.encoder

    @property
    def network(self) -> Network:
        return self.shim._model

    def is_built_like(self, other: "RelationModel") -> bool:
        """Whether the configs of both describe one architecture."""
        ours, theirs = ((model.shim.make_head, model.shim.make_kind_head) for model in (self, other))
        return self.encoder == other.encoder and list(map(repr, ours)) == list(map(repr, theirs))

    def build(self, docs: Sequence[Doc], hierarchy: Hierarchy, kinds: Kinds) -> None:
        """Start afresh, for these labels. A tok2vec layer infers its shapes from the `docs`."""
        self.shim.build(self.encoder.initialize(docs), hierarchy, kinds)
        self.optimizer_state = {}

    def copy_heads(self, other: "RelationModel") -> bool:
        """Take all of another model's weights but for its transformer's, if they all fit."""
        ours, theirs = (
            {name: each for name, each in model.network.state_dict().items() if ".pretrained." not in name}
            for model in (self, other)
        )
        if any(name not in theirs or theirs[name].shape != each.shape for name, each in ours.items()):
            return False
        self.network.load_state_dict(theirs, strict=False)
        return True

    def relabel(self, hierarchy: Hierarchy, kinds: Kinds) -> None:
        """Keep the trained encoder, and each head whose labels stay the same."""
        old, same_senses = self.network, hierarchy == self.shim.hierarchy
        same_kinds = kinds == self.shim.kinds
        self.shim.build(old.encoder, hierarchy, kinds)
        if same_senses:
            self.network.head = old.head
        if same_kinds:
            self.network.kind_head = old.kind_head
        self.optimizer_state = {}

    def accumulate_gradients(self, queries: Sequence[Query], targets: Targets) -> float:
        """Add the gradients of the loss, divided by the pairs that teach senses, and return that loss."""
        network, device = self.network.train(), self.shim.device
        if targets.teaching is not None:
            # The teacher's answers are free of noise, and a student has no capacity to spare for any.
            remove_dropout(network)
        has_senses = (targets.senses != IGNORED).any(axis=1) | (targets.teaching is not None)
        marked = _marked(queries, device)
        total = torch.zeros((), device=device)
        for batch in self.encoder.batches(queries, device, is_train=True):
            encoded = self._encode(batch)
            if losses := list(
                find_losses(network, encoded, marked[batch.indices], targets.take(batch.indices))
            ):
                loss = torch.stack(losses).sum() / max(1, int(has_senses.sum()))
                loss.backward()
                total += loss.detach()
        return float(total)

    def weights_changed(self) -> None:
        if self.network is not None:
            self.network.encoder.weights_changed()

    @torch.no_grad()
    def infer(
        self, inputs: Sequence[Query], *, least_existence: float = 0.0, as_teacher: bool = False
    ) -> Predictions:
        """A proposed pair gets no senses if it is less likely than `least_existence` to be a relation."""
        assert self.shim.hierarchy is not None
        sizes, device, kind_head = self.shim.hierarchy.sizes, self.shim.device, self.network.kind_head
        marked = _marked(inputs, device)
        is_given = [pair.confidence is None for query in inputs for pair in query.pairs]
        log_probs = torch.zeros(len(marked), sum(sizes), device=device)
        choice = torch.zeros(len(marked), len(sizes), dtype=torch.int64, device=device)
        kinds = torch.zeros(len(marked), kind_head.output.out_features if kind_head else 0, device=device)
        summaries = torch.zeros(len(marked), self.network.encoder.width if as_teacher else 0, device=device)
        for batch, encoded in self._read(inputs):
            rows = batch.indices
            if as_teacher:
                summaries[rows] = encoded.summary
            if kind_head is not None:
                kinds[rows] = logits = kind_head(encoded, marked[rows])
                if least_existence:
                    is_likely = (existence(logits) >= least_existence).tolist()
                    wanted = [place for place, row in enumerate(rows) if is_likely[place] or is_given[row]]
                    if not wanted:
                        continue
                    rows, encoded = [rows[place] for place in wanted], encoded.select(wanted)
            output = self.network.head(encoded)
            log_probs[rows] = torch.cat([each.log_softmax(dim=-1) for each in output.logits], dim=-1)
            tops = torch.stack([each.argmax(dim=-1) for each in output.logits], dim=-1)
            choice[rows] = tops if output.choice is None else output.choice
        return Predictions(
            numpy.split(_to_host(log_probs), numpy.cumsum(sizes)[:-1], axis=1),
            _to_host(choice),
            _to_host(kinds) if kind_head else None,
            _to_host(summaries) if as_teacher else None,
        )

    @torch.no_grad()
    def inspect(self, query: Query, levels: Sequence[str]) -> Inspection:
        """Look inside the model, for a query of one pair."""
        [(batch, encoded)] = self._read([query])
        output = self.network.head(encoded)
        words, split = self.encoder.words(query, batch), int(batch.inputs.arg1_mask.sum())
        return Inspection(
            words[:split],
            words[split:],
            {level: _to_host(row[0]) for level, row in zip(levels, output.attention, strict=False)},
            {name: _to_host(matrix[0]) for name, matrix in output.interactions.items()},
        )

    def _read(self, queries: Sequence[Query]) -> Iterator[tuple[Batch, Encoded]]:
        self.limit_threads()
        if self.network.training:
            self.network.eval()
        for batch in self.encoder.batches(queries, self.shim.device, is_train=False):
            yield batch, self._encode(batch)

    def _encode(self, batch: Batch) -> Encoded:
        self.network.encoder.prepare(self.precision)
        with self._autocast():
            encoded = self.network.encoder(batch.inputs)
        encoded.summary, encoded.vectors = encoded.summary.float(), encoded.vectors.float()
        return encoded

    def _autocast(self) -> AbstractContextManager[Any]:
        """bfloat16 has float32's range, so it needs no loss scaling. Older GPUs use float16 to predict."""
        enabled = self.mixed_precision and self.shim.device.type == "cuda"
        if enabled and torch.cuda.is_bf16_supported(including_emulation=False):
            return torch.autocast("cuda", torch.bfloat16)
        return torch.autocast("cuda", torch.float16, enabled=enabled and not self.network.training)


def _marked(queries: Sequence[Query], device: torch.device) -> Tensor:
    flags = [bool(pair.connective_parts) for query in queries for pair in query.pairs]
    return torch.tensor(flags, dtype=torch.float32, device=device)


def _to_host(tensor: Tensor) -> numpy.ndarray:
    return tensor.cpu().numpy()
