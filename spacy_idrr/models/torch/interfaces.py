"""What passes between an encoder and a head."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import torch
from torch import Tensor, nn

from .pooling import take

# In targets: the gold relation has no label at this level.
IGNORED = -1


@dataclass
class Encoded:
    """A batch of pairs, which share token vectors. A position in neither argument is padding."""

    summary: Tensor  # (pairs, width): the global vector
    vectors: Tensor  # (rows, width)
    positions: Tensor  # (pairs, positions): row numbers, Arg1's and then Arg2's
    arg1_mask: Tensor  # (pairs, positions)
    arg2_mask: Tensor  # (pairs, positions)

    @property
    def mask(self) -> Tensor:
        return self.arg1_mask | self.arg2_mask

    @cached_property
    def tokens(self) -> Tensor:
        """(pairs, positions, width). It is large, so `select` the pairs that need it first."""
        return take(self.vectors, self.positions)

    def select(self, pairs: list[int]) -> "Encoded":
        if pairs == list(range(len(self.summary))):
            return self
        index = torch.tensor(pairs, device=self.summary.device)
        longest = int(self.mask[index].sum(dim=1).max())
        fields = (each[index, :longest] for each in (self.positions, self.arg1_mask, self.arg2_mask))
        return Encoded(self.summary.index_select(0, index), self.vectors, *fields)


@dataclass
class HeadOutput:
    logits: list[Tensor]  # per level, (pairs, labels)
    choice: Tensor | None = None  # (pairs, levels), where the head's own choice is not the top logit
    attention: list[Tensor] = field(default_factory=list)  # per level, (pairs, positions)
    interactions: dict[str, Tensor] = field(default_factory=dict)  # each (pairs, Arg1 words, Arg2 words)


@dataclass
class LabelGraph:
    sizes: list[int]  # labels per level
    adjacency: Tensor  # (labels, labels), over all levels in order


class Head(nn.Module):
    """Turns encoded pairs into logits per level."""

    def forward(self, encoded: Encoded) -> HeadOutput:
        raise NotImplementedError

    def loss(self, encoded: Encoded, targets: Tensor) -> Tensor:
        """The loss summed over pairs and levels. `targets` is (pairs, levels)."""
        return cross_entropy(self(encoded).logits, targets)


# Builds a head once the encoder's width and the labels are known.
HeadFactory = Callable[[int, LabelGraph], Head]


def cross_entropy(logits: list[Tensor], targets: Tensor) -> Tensor:
    losses = [
        nn.functional.cross_entropy(scores, targets[:, level], ignore_index=IGNORED, reduction="sum")
        for level, scores in enumerate(logits)
    ]
    return torch.stack(losses).sum()
