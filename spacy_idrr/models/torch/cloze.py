"""Scoring labels as a masked-word head scores the words that could fill a gap."""

from torch import Tensor, nn

# Its raw scores are far surer than they should be of a label.
_WEIGHT = 0.5


class Cloze(nn.Module):
    """Has the shape of BERT's masked-word head, with labels for its vocabulary. Unprimed, it adds nothing."""

    def __init__(self, width: int, sizes: list[int]) -> None:
        super().__init__()
        self.sizes = sizes
        self.dense = nn.Linear(width, width)
        self.norm = nn.LayerNorm(width)
        self.output = nn.Linear(width, sum(sizes))
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, summary: Tensor) -> list[Tensor]:
        """Per level, (pairs, labels)."""
        scores = self.output(self.norm(nn.functional.gelu(self.dense(summary))))
        return list((_WEIGHT * scores).split(self.sizes, dim=-1))
