"""The head that decides whether a proposed pair is a relation, and of which kind."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from .interfaces import IGNORED, Encoded
from .pooling import take


class KindHead(nn.Module):
    """Two questions, so that a real connective is not denied for having been given the wrong arguments.

    The logits are one for each kind at this site, one for no relation, and one for "the arguments fit".
    """

    def __init__(self, width: int, kinds: int, *, hidden_width: int, weight: float, dropout: float) -> None:
        super().__init__()
        self.weight = weight
        self.dropout = nn.Dropout(dropout)
        self.summary = nn.Linear(width, hidden_width)
        self.edges = nn.Linear(4 * width, hidden_width, bias=False)
        self.shape = nn.Linear(3, hidden_width, bias=False)
        self.output = nn.Linear(hidden_width, kinds + 2)

    def forward(self, encoded: Encoded, marked: Tensor) -> Tensor:
        """(pairs, kinds + 2). `marked` tells which pairs have a connective."""
        masks = torch.stack([encoded.arg1_mask, encoded.arg2_mask], dim=1)
        first, lengths = masks.int().argmax(dim=2), masks.sum(dim=2)
        edges = take(encoded.vectors, encoded.positions.gather(1, torch.cat([first, first + lengths - 1], 1)))
        shape = torch.column_stack([lengths.log() - 2.5, 4 * marked - 2])
        hidden = self.summary(self.dropout(encoded.summary)) + self.shape(shape)
        return self.output(nn.functional.gelu(hidden + self.edges(self.dropout(edges.flatten(start_dim=1)))))

    def loss(self, logits: Tensor, kinds: Tensor, fits: Tensor) -> Tensor:
        """Summed over pairs. Either target may be `IGNORED`."""
        total = cross_entropy(logits[:, :-1], kinds, ignore_index=IGNORED, reduction="sum")
        judged = (fits != IGNORED).float()
        return self.weight * (
            total + binary_cross_entropy_with_logits(logits[:, -1], fits * judged, judged, reduction="sum")
        )


def existence(logits: Tensor) -> Tensor:
    """From `KindHead`'s logits, how likely each pair's site is to hold a relation of any kind."""
    return 1 - logits[:, :-1].softmax(dim=-1)[:, -1]
