"""Reading pairs out of a transformer's passes, or out of token vectors."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from .adapters import replace_modules
from .dropout import CheapAttentionDropout, CheapDropout
from .frozen import Precision, freeze, quicken
from .interfaces import Encoded
from .pooling import mean_of_rows, take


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

    features: dict[str, Tensor]  # the transformer's keyword arguments
    anchors: Tensor  # (pairs,): the row of the global vector


class PairReader(nn.Module):
    """Maps a batch to `Encoded`."""

    width: int

    def freeze(self, precision: Precision) -> None:
        """Get ready to predict."""

    def thaw(self, precision: Precision) -> None:
        """Get ready to train, and forget what `freeze` prepared."""


class TransformerEncoder(PairReader):
    """With `add_means`, the global vector also holds a projection of both arguments' means.

    That tells apart pairs that share one pass and one anchor.
    """

    def __init__(self, transformer: nn.Module, width: int, probe: Tensor, *, add_means: bool) -> None:
        super().__init__()
        replace_modules(transformer, nn.Dropout, lambda dropout: CheapDropout(dropout.p))
        self.pretrained = transformer
        self.probe = probe
        self.width = width
        self.means = nn.Linear(2 * width, width) if add_means else None
        # In dicts, so that torch does not save them.
        self._frozen: dict[Precision, nn.Module] = {}
        self._thawed: dict[Precision, nn.Module] = {}

    def freeze(self, precision: Precision) -> None:
        if precision not in self._frozen:
            self._frozen = {precision: freeze(self.pretrained, precision, self.probe)}

    def thaw(self, precision: Precision) -> None:
        self._frozen = {}
        if precision not in self._thawed:
            self._thawed = {precision: quicken(self.pretrained, precision, self.probe)}

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_frozen": {}, "_thawed": {}}

    def forward(self, inputs: TransformerInput) -> Encoded:
        transformer = next(iter((self._thawed if self.training else self._frozen).values()), self.pretrained)
        with CheapAttentionDropout() if self.training else nullcontext():
            rows = transformer(**inputs.features).last_hidden_state.flatten(end_dim=1)
        summary = take(rows, inputs.anchors)
        if self.means is not None:
            summary = summary + self.means(_argument_means(rows, inputs))
        return Encoded(summary, rows, inputs.positions, inputs.arg1_mask, inputs.arg2_mask)


class VectorEncoder(PairReader):
    """The global vector is a projection of both arguments' means."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.means = nn.Linear(2 * width, width)

    def forward(self, inputs: VectorInput) -> Encoded:
        summary = self.means(_argument_means(inputs.vectors, inputs))
        return Encoded(summary, inputs.vectors, inputs.positions, inputs.arg1_mask, inputs.arg2_mask)


def _argument_means(rows: Tensor, inputs: TokenInput) -> Tensor:
    masks = (inputs.arg1_mask, inputs.arg2_mask)
    return torch.cat([mean_of_rows(rows, inputs.positions, mask) for mask in masks], dim=-1)
