"""The Thinc model of `discourse_relation`: an encoder and a head around one torch network."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy
import safetensors.torch
import srsly
import torch
from spacy.tokens import Doc
from thinc.api import Model, PyTorchShim, get_torch_default_device
from torch import Tensor, nn

from ..errors import IdrrError
from ..hierarchy import Hierarchy
from .encoder import Batch, Encoder, Query
from .torch.interfaces import Encoded, Head, HeadFactory, HeadOutput, LabelGraph

_WEIGHTS_FILE = "weights.safetensors"
_LABELS_FILE = "labels.json"


@dataclass
class Predictions:
    log_probs: list[numpy.ndarray]  # per level, (pairs, labels)
    choice: numpy.ndarray  # (pairs, levels): the head's free choice


@dataclass
class Inspection:
    """Why a model read one pair as it did. Words are a transformer's pieces, or else tokens."""

    arg1_words: list[str]
    arg2_words: list[str]
    attention: dict[str, numpy.ndarray]  # LDSGM: per level, a weight for each word of Arg1 and then Arg2
    interactions: dict[str, numpy.ndarray]  # SGCN: Arg1-by-Arg2 cosines, "before" and "after" the convolution


class Network(nn.Module):
    def __init__(self, encoder: nn.Module, head: Head) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = head


class NetworkShim(PyTorchShim):
    """Builds the network late, once the labels are known, and saves it as safetensors."""

    def __init__(self, encoder: Encoder, make_head: HeadFactory) -> None:
        super().__init__(None)
        self.encoder = encoder
        self.make_head = make_head
        self.hierarchy: Hierarchy | None = None

    def build(self, encoder_module: Any, hierarchy: Hierarchy, weights: bytes | None = None) -> None:
        graph = LabelGraph(hierarchy.sizes, torch.from_numpy(hierarchy.adjacency()))
        network = Network(encoder_module, self.make_head(encoder_module.width, graph))
        if weights is not None:
            network.load_state_dict(safetensors.torch.load(weights), assign=True)
        self._model = network.to(get_torch_default_device())
        self.hierarchy = hierarchy

    def to_files(self) -> dict[str, bytes]:
        if self.hierarchy is None:
            return {}
        weights = {name: tensor.cpu().contiguous() for name, tensor in self._model.state_dict().items()}
        return {
            _LABELS_FILE: srsly.json_dumps(self.hierarchy.to_dict(), indent=1).encode("utf-8"),
            _WEIGHTS_FILE: safetensors.torch.save(weights),
            **self.encoder.to_files(),
        }

    def from_files(self, files: Mapping[str, bytes]) -> None:
        if files:
            hierarchy = Hierarchy.from_dict(srsly.json_loads(files[_LABELS_FILE]))
            self.build(self.encoder.from_files(files), hierarchy, files[_WEIGHTS_FILE])

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps(self.to_files())

    def from_bytes(self, bytes_data: bytes) -> "NetworkShim":
        self.from_files(srsly.msgpack_loads(bytes_data))
        return self

    def finish_update(self, optimizer: Any) -> None:
        if self._model is not None:
            super().finish_update(optimizer)
            # Thinc zeroes gradients, and momentum would then keep moving a parameter that is out of use.
            self._model.zero_grad()


class RelationModel(Model[Sequence[Query], Predictions]):
    """Predicts like any Thinc model, but trains through `accumulate_gradients`.

    Each head has its own loss, and each internal batch runs its backward pass at once, so that memory does
    not grow with the size of a Doc.
    """

    def __init__(self, encoder: Encoder, make_head: HeadFactory, mixed_precision: bool) -> None:
        self.shim = NetworkShim(encoder, make_head)
        super().__init__("relation_model", _forward, layers=encoder.layers, shims=[self.shim])
        self.mixed_precision = mixed_precision
        #: The moments of `spacy_idrr.AdamW`, by name. They are checkpointed, but not saved with a pipeline.
        self.optimizer_state: dict[str, Tensor] = {}
        #: Multiplies that optimizer's rates.
        self.rate_scale = 1.0
        self._process = os.getpid()

    @property
    def encoder(self) -> Encoder:
        return self.shim.encoder

    @property
    def network(self) -> Network:
        return self.shim._model

    def build(self, docs: Sequence[Doc], hierarchy: Hierarchy) -> None:
        """Start afresh, for these labels. A tok2vec layer infers its shapes from the `docs`."""
        self.shim.build(self.encoder.initialize(docs), hierarchy)
        self.optimizer_state = {}

    def accumulate_gradients(self, queries: Sequence[Query], targets: numpy.ndarray) -> float:
        """Add the gradients of the mean loss over (pairs, levels) targets, and return that loss."""
        self.network.train()
        all_targets = torch.from_numpy(targets).to(self.shim.device)
        total = torch.zeros((), device=self.shim.device)
        for batch in self.encoder.batches(queries, self.shim.device, is_train=True):
            with self._autocast():
                encoded = self.network.encoder(batch.inputs)
            loss = self.network.head.loss(_in_float32(encoded), all_targets[batch.indices]) / len(targets)
            loss.backward()
            total += loss.detach()
        return float(total)

    def inspect(self, query: Query, levels: Sequence[str]) -> Inspection:
        """Look inside the model, for a query of one pair."""
        [(batch, output)] = self._outputs([query])
        words, split = self.encoder.words(query, batch), int(batch.inputs.arg1_mask.sum())
        return Inspection(
            words[:split],
            words[split:],
            {level: _to_host(row[0]) for level, row in zip(levels, output.attention, strict=False)},
            {name: _to_host(matrix[0]) for name, matrix in output.interactions.items()},
        )

    def _outputs(self, queries: Sequence[Query]) -> Iterator[tuple[Batch, HeadOutput]]:
        if os.getpid() != self._process and multiprocessing.parent_process() is not None:
            # A worker of `nlp.pipe(n_process=...)`. More threads would oversubscribe, or hang after a fork.
            torch.set_num_threads(1)
        self.network.eval()
        for batch in self.encoder.batches(queries, self.shim.device, is_train=False):
            with torch.no_grad():
                with self._autocast():
                    encoded = self.network.encoder(batch.inputs)
                output = self.network.head(_in_float32(encoded))
            yield batch, output

    def _autocast(self) -> AbstractContextManager[Any]:
        """bfloat16 has float32's range, so it needs no loss scaling. Older GPUs use float16 to predict."""
        enabled = self.mixed_precision and self.shim.device.type == "cuda"
        if enabled and torch.cuda.is_bf16_supported(including_emulation=False):
            return torch.autocast("cuda", torch.bfloat16)
        return torch.autocast("cuda", torch.float16, enabled=enabled and not self.network.training)


def _in_float32(encoded: Encoded) -> Encoded:
    encoded.summary, encoded.tokens = encoded.summary.float(), encoded.tokens.float()
    return encoded


def _to_host(tensor: Tensor) -> numpy.ndarray:
    return tensor.cpu().numpy()


def _forward(model: RelationModel, queries: Sequence[Query], is_train: bool) -> tuple[Predictions, Callable]:
    assert model.shim.hierarchy is not None
    count = sum(len(query.pairs) for query in queries)
    sizes, device = model.shim.hierarchy.sizes, model.shim.device
    log_probs = torch.zeros(count, sum(sizes), device=device)
    choice = torch.zeros(count, len(sizes), dtype=torch.int64, device=device)
    for batch, output in model._outputs(queries):
        log_probs[batch.indices] = torch.cat([logits.log_softmax(dim=-1) for logits in output.logits], dim=-1)
        tops = torch.stack([logits.argmax(dim=-1) for logits in output.logits], dim=-1)
        choice[batch.indices] = tops if output.choice is None else output.choice
    levels = numpy.split(_to_host(log_probs), numpy.cumsum(sizes)[:-1], axis=1)
    return Predictions(levels, _to_host(choice)), _no_backprop


def _no_backprop(gradient: Any) -> NoReturn:
    raise IdrrError("This model computes its own loss. Train it with the component's `update`.")
