"""SGCN (Zhang et al., 2019) and its two Bi-LSTM baselines. Equation numbers are the paper's."""

import torch
from torch import Tensor, nn

from .interfaces import Encoded, Head, HeadOutput, LabelGraph
from .lstm import PaddedBiLSTM
from .pooling import masked_max, masked_mean, masked_softmax, select, weighted_sum


class ArgumentLSTM(PaddedBiLSTM):
    """Eqs. 1 to 3: one Bi-LSTM reads each argument on its own."""

    def __init__(self, width: int, lstm_width: int, dropout: float) -> None:
        super().__init__(width, lstm_width)
        self.dropout = nn.Dropout(dropout)

    def read(self, tokens: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """(pairs, words, 2 * lstm_width) states of the masked tokens, zero at padding, and their mask."""
        words, mask = select(tokens, mask)
        return self(self.dropout(words), mask), mask


class LevelClassifiers(nn.Module):
    """A two-layer MLP for each level."""

    def __init__(self, width: int, hidden_width: int, sizes: list[int], dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.levels = nn.ModuleList(
            nn.Sequential(nn.Linear(width, hidden_width), nn.ReLU(), nn.Linear(hidden_width, size))
            for size in sizes
        )

    def forward(self, features: Tensor) -> list[Tensor]:
        features = self.dropout(features)
        return [level(features) for level in self.levels]


def cosines(first: Tensor, second: Tensor) -> Tensor:
    """Eq. 4: (pairs, words of first, words of second). A zero vector, such as padding, gives zero."""
    return nn.functional.normalize(first, dim=-1) @ nn.functional.normalize(second, dim=-1).mT


class InteractionConvolution(nn.Module):
    """Eqs. 5 to 7, block by block, since no edge joins two words of one argument."""

    def __init__(self, width: int, gcn_width: int) -> None:
        super().__init__()
        self.projection = nn.Linear(width, gcn_width, bias=False)

    def forward(self, first: Tensor, second: Tensor, edges: Tensor) -> tuple[Tensor, Tensor]:
        # Cosines can be negative, and a degree of zero or less has no inverse root: use absolute weights.
        first_scale = (1 + edges.abs().sum(dim=2)).rsqrt().unsqueeze(-1)
        second_scale = (1 + edges.abs().sum(dim=1)).rsqrt().unsqueeze(-1)
        first, second = first_scale * self.projection(first), second_scale * self.projection(second)
        return (
            torch.relu(first_scale * (first + edges @ second)),
            torch.relu(second_scale * (second + edges.mT @ first)),
        )


class SGCN(Head):
    def __init__(
        self,
        width: int,
        graph: LabelGraph,
        *,
        lstm_width: int,
        gcn_width: int,
        hidden_width: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.lstm = ArgumentLSTM(width, lstm_width, dropout)
        self.convolution = InteractionConvolution(2 * lstm_width, gcn_width)
        self.classifiers = LevelClassifiers(2 * gcn_width, hidden_width, graph.sizes, dropout)

    def forward(self, encoded: Encoded) -> HeadOutput:
        first, first_mask = self.lstm.read(encoded.tokens, encoded.arg1_mask)
        second, second_mask = self.lstm.read(encoded.tokens, encoded.arg2_mask)
        edges = cosines(first, second)
        first, second = self.convolution(first, second, edges)
        nodes, mask = torch.cat([first, second], dim=1), torch.cat([first_mask, second_mask], dim=1)
        pooled = torch.cat([masked_max(nodes, mask), masked_mean(nodes, mask)], dim=-1)  # Eq. 8
        interactions = {} if self.training else {"before": edges, "after": cosines(first, second)}
        return HeadOutput(self.classifiers(pooled), interactions=interactions)


class BiLSTM(Head):
    """The arguments' last states. With `attention`, each argument as the other's last state attends to it."""

    def __init__(
        self,
        width: int,
        graph: LabelGraph,
        *,
        lstm_width: int,
        hidden_width: int,
        attention: bool,
        dropout: float,
    ) -> None:
        super().__init__()
        self.lstm = ArgumentLSTM(width, lstm_width, dropout)
        self.query = nn.Linear(2 * lstm_width, 2 * lstm_width, bias=False) if attention else None
        self.classifiers = LevelClassifiers(4 * lstm_width, hidden_width, graph.sizes, dropout)

    def forward(self, encoded: Encoded) -> HeadOutput:
        arguments = [self.lstm.read(encoded.tokens, mask) for mask in (encoded.arg1_mask, encoded.arg2_mask)]
        vectors = [_last_states(states, mask) for states, mask in arguments]
        if self.query is not None:
            queries = [self.query(vector) for vector in reversed(vectors)]
            vectors = [
                weighted_sum(states, masked_softmax(torch.einsum("ptw,pw->pt", states, query), mask))
                for (states, mask), query in zip(arguments, queries, strict=True)
            ]
        return HeadOutput(self.classifiers(torch.cat(vectors, dim=-1)))


def _last_states(states: Tensor, mask: Tensor) -> Tensor:
    """Where each direction stops: rightward at the last word, leftward at the first."""
    rightward, leftward = states.chunk(2, dim=-1)
    rows = torch.arange(len(states), device=states.device)
    return torch.cat([rightward[rows, mask.sum(dim=1) - 1], leftward[:, 0]], dim=-1)
