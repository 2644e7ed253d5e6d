"""Reading pairs out of a transformer's passes, or out of token vectors."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .adapters import replace_modules
from .interfaces import Encoded
from .pooling import masked_mean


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
    """Rows are counted through the flattened (passes, length) output."""

    features: dict[str, Tensor]  # the transformer's keyword arguments, each (passes, length)
    anchors: Tensor  # (pairs,): the row of the global vector


class CheapDropout(nn.Dropout):
    """Dropout that takes four decisions from each random number. Drawing them is slow on a CPU."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or not 0 < self.p < 1 or input.device.type != "cpu":
            return super().forward(input)
        bits = torch.empty((input.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: input.numel()].view(input.shape)
        return input * (draws >= int(self.p * 2**16) - 2**15).to(input.dtype).div_(1 - self.p)


class TransformerEncoder(nn.Module):
    """With `add_means`, the global vector also holds a projection of both arguments' means.

    That tells apart pairs that share one pass and one anchor.
    """

    def __init__(self, transformer: nn.Module, width: int, *, add_means: bool) -> None:
        super().__init__()
        replace_modules(transformer, nn.Dropout, lambda dropout: CheapDropout(dropout.p))
        self.pretrained = transformer
        self.width = width
        self.means = nn.Linear(2 * width, width) if add_means else None

    def forward(self, inputs: TransformerInput) -> Encoded:
        rows = self.pretrained(**inputs.features).last_hidden_state.flatten(end_dim=1)
        summary, tokens = _take(rows, inputs.anchors), _take(rows, inputs.positions)
        if self.means is not None:
            summary = summary + self.means(_argument_means(tokens, inputs))
        return Encoded(summary, tokens, inputs.arg1_mask, inputs.arg2_mask)


class VectorEncoder(nn.Module):
    """The global vector is a projection of both arguments' means."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.means = nn.Linear(2 * width, width)

    def forward(self, inputs: VectorInput) -> Encoded:
        tokens = _take(inputs.vectors, inputs.positions)
        summary = self.means(_argument_means(tokens, inputs))
        return Encoded(summary, tokens, inputs.arg1_mask, inputs.arg2_mask)


def _take(rows: Tensor, positions: Tensor) -> Tensor:
    # Unlike indexing, this adds up gradients in a fixed order, so a seed reproduces on several threads.
    return nn.functional.embedding(positions, rows)


def _argument_means(tokens: Tensor, inputs: TokenInput) -> Tensor:
    return torch.cat([masked_mean(tokens, inputs.arg1_mask), masked_mean(tokens, inputs.arg2_mask)], dim=-1)
