"""An encoder and its heads as one torch network, and the files in which that is saved."""

from collections.abc import Callable, Mapping
from dataclasses import asdict

import safetensors.torch
import srsly
import torch
from thinc.api import get_torch_default_device
from torch import nn

from ..hierarchy import Hierarchy
from ..kinds import Kinds
from .base import LateShim
from .encoder import Encoder
from .torch.encoders import PairReader
from .torch.interfaces import Head, HeadFactory, LabelGraph
from .torch.kinds import KindHead

WEIGHTS_FILE = "weights.safetensors"
_LABELS_FILE = "labels.json"
_KINDS_FILE = "kinds.json"

# Builds the head once the encoder's width and the number of kinds are known.
KindHeadFactory = Callable[[int, int], KindHead]


class Network(nn.Module):
    def __init__(self, encoder: PairReader, head: Head, kind_head: KindHead | None) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = head
        self.kind_head = kind_head


class NetworkShim(LateShim):
    """Builds the network once the labels are known, and saves it as safetensors."""

    def __init__(self, encoder: Encoder, make_head: HeadFactory, make_kind_head: KindHeadFactory | None):
        super().__init__()
        self.encoder = encoder
        self.make_head = make_head
        self.make_kind_head = make_kind_head
        self.hierarchy: Hierarchy | None = None
        self.kinds: Kinds | None = None

    def build(self, reader: PairReader, hierarchy: Hierarchy, kinds: Kinds | None) -> None:
        head = self.make_head(
            reader.width, LabelGraph(hierarchy.sizes, torch.from_numpy(hierarchy.adjacency()))
        )
        kind_head = None
        if self.make_kind_head is not None and kinds is not None:
            kind_head = self.make_kind_head(reader.width, len(kinds.names))
        self._model = Network(reader, head, kind_head).to(get_torch_default_device())
        self.hierarchy, self.kinds = hierarchy, None if kind_head is None else kinds

    def label_files(self) -> dict[str, bytes]:
        assert self.hierarchy is not None
        files = {_LABELS_FILE: self.hierarchy.to_dict()}
        if self.kinds is not None:
            files[_KINDS_FILE] = asdict(self.kinds)
        return {name: srsly.json_dumps(data, indent=1).encode("utf-8") for name, data in files.items()}

    def to_files(self) -> dict[str, bytes]:
        if self.hierarchy is None:
            return {}
        weights = {name: tensor.cpu().contiguous() for name, tensor in self._model.state_dict().items()}
        return {
            **self.label_files(),
            WEIGHTS_FILE: safetensors.torch.save(weights),
            **self.encoder.to_files(),
        }

    def from_files(self, files: Mapping[str, bytes]) -> None:
        if files:
            self.build(self.encoder.from_files(files), *read_labels(files))
            weights = safetensors.torch.load(files[WEIGHTS_FILE])
            self._model.load_state_dict(
                {name: each.to(self.device) for name, each in weights.items()}, assign=True
            )

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps(self.to_files())

    def from_bytes(self, bytes_data: bytes) -> "NetworkShim":
        self.from_files(srsly.msgpack_loads(bytes_data))
        return self


def read_labels(files: Mapping[str, bytes]) -> tuple[Hierarchy, Kinds | None]:
    kinds = Kinds(**srsly.json_loads(files[_KINDS_FILE])) if _KINDS_FILE in files else None
    return Hierarchy.from_dict(srsly.json_loads(files[_LABELS_FILE])), kinds
