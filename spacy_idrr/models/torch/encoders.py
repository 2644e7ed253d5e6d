"""Reading pairs out of a transformer's passes, or out of token vectors."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn

from .adapters import replace_modules
from .bare_bert import BareBert
from .dropout import CheapAttentionDropout, CheapDropout
from .frozen import Precision, freeze, is_on_cpu, quicken
from .interfaces import Encoded
from .memory import keep_freed_memory
from .pooling import mean_of_rows, take
from .trained_linear import quick_products
from .unpadded import UnpaddedBert


@dataclass
class TokenInput:
    """Where each pair's tokens lie among rows of vectors."""

    positions: Tensor  # (pairs, positions): row numbers, Arg1's and then Arg2's
    arg1_mask: Tensor
    arg2_mask: Tensor


@dataclass
class VectorInput(TokenInput):
    vectors: Tensor  # (rows, width)


@dataclass
class TransformerInput(TokenInput):
    """Rows are counted through the transformer's flattened output."""

    features: dict[str, Tensor]  # the transformer's keyword arguments; with positions if passes share rows
    owners: Tensor  # the shape of its input: which pass of its row each piece is in, or 0 for padding
    anchors: Tensor  # (pairs,): the row of the global vector


class PairReader(nn.Module):
    """Maps a batch to `Encoded`."""

    width: int

    def prepare(self, precision: Precision) -> None:
        """Get ready to train or to predict, whichever is its mode."""

    def weights_changed(self) -> None:
        """Forget what was prepared for predicting."""


class TransformerEncoder(PairReader):
    """With `add_means`, the global vector also holds a projection of both arguments' means.

    That tells apart pairs that share one pass and one anchor. With `light_top`, token vectors come from the
    layer before the last, so that the last need only compute the global ones.
    """

    def __init__(
        self, transformer: nn.Module, width: int, probe: Tensor, *, add_means: bool, light_top: bool
    ) -> None:
        super().__init__()
        self.pretrained = _with_cheap_dropout(transformer)
        self.probe = probe
        self.width = width
        self.light_top = light_top
        self.means = nn.Linear(2 * width, width) if add_means else None
        # In dicts, so that torch does not save them.
        self._frozen: dict[Precision, nn.Module] = {}
        self._quickened: dict[Precision, nn.Module] = {}

    def train(self, mode: bool = True) -> Self:
        if mode:
            self._complete()
        return super().train(mode)

    def prepare(self, precision: Precision) -> None:
        keep_freed_memory()
        if self.training:
            self.weights_changed()
            if precision not in self._quickened:
                self._quickened = {precision: quicken(self.pretrained, precision, self.probe)}
        elif precision not in self._frozen:
            if not is_on_cpu(self.pretrained):
                self._complete()
            self._frozen = {precision: freeze(self.pretrained, precision, self.probe)}

    def _complete(self) -> None:
        """Bare weights can only predict, on a CPU."""
        if isinstance(self.pretrained, BareBert):
            self.pretrained = _with_cheap_dropout(self.pretrained.completed())

    def weights_changed(self) -> None:
        self._frozen = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_frozen": {}, "_quickened": {}}

    def forward(self, inputs: TransformerInput) -> Encoded:
        rows, summary = self._read(inputs)
        if self.means is not None:
            summary = summary + self.means(_argument_means(rows, inputs))
        return Encoded(summary, rows, inputs.positions, inputs.arg1_mask, inputs.arg2_mask)

    def _read(self, inputs: TransformerInput) -> tuple[Tensor, Tensor]:
        owners, features = inputs.owners, inputs.features
        prepared = self._quickened if self.training else self._frozen
        transformer = next(iter(prepared.values()), self.pretrained)
        if isinstance(transformer, UnpaddedBert):
            return transformer(owners, features, inputs.anchors, self.light_top)
        mask = owners[:, None, :, None] == owners[:, None, None, :] if "position_ids" in features else owners
        with ExitStack() as stack:
            if self.training:
                stack.enter_context(CheapAttentionDropout())
                stack.enter_context(quick_products(owners.device))
            output = transformer(**features, attention_mask=mask, output_hidden_states=self.light_top)
        top = output.last_hidden_state.flatten(end_dim=1)
        rows = output.hidden_states[-2].flatten(end_dim=1) if self.light_top else top
        return rows, take(top, inputs.anchors)


class VectorEncoder(PairReader):
    """The global vector is a projection of both arguments' means."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.means = nn.Linear(2 * width, width)

    def forward(self, inputs: VectorInput) -> Encoded:
        summary = self.means(_argument_means(inputs.vectors, inputs))
        return Encoded(summary, inputs.vectors, inputs.positions, inputs.arg1_mask, inputs.arg2_mask)


def _with_cheap_dropout(transformer: nn.Module) -> nn.Module:
    replace_modules(transformer, nn.Dropout, lambda dropout: CheapDropout(dropout.p))
    return transformer


def _argument_means(rows: Tensor, inputs: TokenInput) -> Tensor:
    masks = (inputs.arg1_mask, inputs.arg2_mask)
    return torch.cat([mean_of_rows(rows, inputs.positions, mask) for mask in masks], dim=-1)
