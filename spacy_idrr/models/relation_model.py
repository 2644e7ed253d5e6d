"""The Thinc model of `discourse_relation`: predicting and learning with its network."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import numpy
import torch
from spacy.tokens import Doc
from torch import Tensor, nn

from ..hierarchy import Hierarchy
from ..kinds import Kinds
from ..relations import DiscourseRelation
from .base import NetworkModel
from .encoder import Batch, Encoder, Query
from .network import KindHeadFactory, Network, NetworkShim
from .priming import prime
from .torch import distillation
from .torch.frozen import Precision
from .torch.interfaces import IGNORED, Encoded, HeadFactory


@dataclass
class Predictions:
    log_probs: list[numpy.ndarray]  # per level, (pairs, labels)
    choice: numpy.ndarray  # (pairs, levels): the head's free choice
    kind_logits: numpy.ndarray | None = None  # as `KindHead` gives them


@dataclass
class Targets:
    """One row a pair. A pair may teach its senses, its kind, or both."""

    senses: numpy.ndarray  # (pairs, levels)
    kinds: numpy.ndarray  # (pairs, 2): the kind or one past the last, and whether the arguments fit
    teacher: Predictions | None = None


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

    def build(
        self, docs: Sequence[Doc], hierarchy: Hierarchy, kinds: Kinds, gold: Sequence[DiscourseRelation]
    ) -> None:
        """Start afresh, for these labels. A tok2vec layer infers its shapes from the `docs`."""
        self.shim.build(self.encoder.initialize(docs), hierarchy, kinds)
        self.optimizer_state = {}
        if (cloze := getattr(self.network.head, "cloze", None)) is not None:
            prime(cloze, self.encoder, hierarchy, gold)
            # A random projection would drown the mask token's vector, which the primed head reads.
            if (means := getattr(self.network.encoder, "means", None)) is not None:
                nn.init.zeros_(means.weight)
                nn.init.zeros_(means.bias)

    def copy_heads(self, other: "RelationModel") -> None:
        """Take whatever fits of another model's weights, but for its transformer."""
        ours = self.network.state_dict()
        fitting = {
            name: tensor
            for name, tensor in other.network.state_dict().items()
            if name in ours and ours[name].shape == tensor.shape and ".pretrained." not in name
        }
        self.network.load_state_dict(fitting, strict=False)

    def relabel(self, hierarchy: Hierarchy, kinds: Kinds) -> None:
        """Keep the trained encoder, and each head whose labels stay the same."""
        old, same_senses, same_kinds = (
            self.network,
            hierarchy == self.shim.hierarchy,
            kinds == self.shim.kinds,
        )
        self.shim.build(old.encoder, hierarchy, kinds)
        if same_senses:
            self.network.head = old.head
        if same_kinds:
            self.network.kind_head = old.kind_head
        self.optimizer_state = {}

    def accumulate_gradients(self, queries: Sequence[Query], targets: Targets) -> float:
        """Add the gradients of the loss, divided by the number of pairs with senses, and return that loss."""
        network, device = self.network.train(), self.shim.device
        network.encoder.thaw(self.precision)
        has_senses = (targets.senses != IGNORED).any(axis=1)
        senses, kinds = (
            torch.from_numpy(targets.senses).to(device),
            torch.from_numpy(targets.kinds).to(device),
        )
        marked = _marked(queries, device)
        total = torch.zeros((), device=device)
        for batch in self.encoder.batches(queries, device, is_train=True):
            encoded, losses = self._encode(batch), []
            rows = numpy.flatnonzero(has_senses[batch.indices]).tolist()
            if rows:
                losses.append(network.head.loss(encoded.select(rows), senses[batch.indices][rows]))
            if network.kind_head is not None and (targets.kinds != IGNORED).any():
                losses.append(network.kind_head.loss(encoded, marked[batch.indices], *kinds[batch.indices].T))
            if targets.teacher is not None:
                losses.append(self._imitate(encoded, marked, targets.teacher, batch.indices, has_senses))
            if not losses:
                continue
            loss = torch.stack(losses).sum() / max(1, int(has_senses.sum()))
            loss.backward()
            total += loss.detach()
        return float(total)

    def _imitate(
        self,
        encoded: Encoded,
        marked: Tensor,
        teacher: Predictions,
        rows: list[int],
        has_senses: numpy.ndarray,
    ) -> Tensor:
        """A candidate teaches its senses as far as the teacher takes it for a relation."""
        device, kind_head = self.shim.device, self.network.kind_head
        weights, loss = torch.ones(len(rows), device=device), torch.zeros((), device=device)
        if kind_head is not None and teacher.kind_logits is not None:
            kinds = torch.from_numpy(teacher.kind_logits[rows]).to(device)
            is_gold = torch.from_numpy(has_senses[rows]).to(device)
            weights = torch.where(is_gold, 1.0, distillation.existence(kinds))
            loss = distillation.kind_loss(kind_head(encoded, marked[rows])[~is_gold], kinds[~is_gold])
        senses = [torch.from_numpy(level[rows]).to(device) for level in teacher.log_probs]
        return loss + distillation.sense_loss(self.network.head(encoded).logits, senses, weights)

    def weights_changed(self) -> None:
        if self.network is not None and not self.network.training:
            self.network.encoder.thaw(self.precision)

    @torch.no_grad()
    def infer(self, inputs: Sequence[Query]) -> Predictions:
        assert self.shim.hierarchy is not None
        sizes, device, kind_head = self.shim.hierarchy.sizes, self.shim.device, self.network.kind_head
        marked = _marked(inputs, device)
        log_probs = torch.zeros(len(marked), sum(sizes), device=device)
        choice = torch.zeros(len(marked), len(sizes), dtype=torch.int64, device=device)
        kinds = torch.zeros(len(marked), kind_head.output.out_features if kind_head else 0, device=device)
        for batch, encoded in self._read(inputs):
            output = self.network.head(encoded)
            log_probs[batch.indices] = torch.cat([each.log_softmax(dim=-1) for each in output.logits], dim=-1)
            tops = torch.stack([logits.argmax(dim=-1) for logits in output.logits], dim=-1)
            choice[batch.indices] = tops if output.choice is None else output.choice
            if kind_head is not None:
                kinds[batch.indices] = kind_head(encoded, marked[batch.indices])
        levels = numpy.split(_to_host(log_probs), numpy.cumsum(sizes)[:-1], axis=1)
        return Predictions(levels, _to_host(choice), _to_host(kinds) if kind_head else None)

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
            self.network.encoder.freeze(self.precision)
            yield batch, self._encode(batch)

    def _encode(self, batch: Batch) -> Encoded:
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
