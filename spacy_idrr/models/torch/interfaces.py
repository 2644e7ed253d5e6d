"""What passes between an encoder and a head."""

from collections.abc import Callable
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

# In targets: the gold relation has no label at this level.
IGNORED = -1


@dataclass
class Encoded:
    """A batch of pairs. A position that is in neither argument is padding."""

    summary: Tensor  # (pairs, width): the global vector
    tokens: Tensor  # (pairs, positions, width)
    arg1_mask: Tensor  # (pairs, positions)
    arg2_mask: Tensor  # (pairs, positions)

    @property
    def mask(self) -> Tensor:
        return self.arg1_mask | self.arg2_mask

    def select(self, rows: list[int]) -> "Encoded":
        if len(rows) == len(self.summary):
            return self
        index = torch.tensor(rows, device=self.summary.device)
        fields = (self.summary, self.tokens, self.arg1_mask, self.arg2_mask)
        return Encoded(*(tensor.index_select(0, index) for tensor in fields))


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
