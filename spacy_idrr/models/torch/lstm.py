import torch
from torch import Tensor, nn


class PaddedBiLSTM(nn.Module):
    """Two one-way LSTMs over padded rows train several times faster on a CPU than a packed two-way one."""

    def __init__(self, width: int, lstm_width: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(width, lstm_width, batch_first=True)
        self.leftward = nn.LSTM(width, lstm_width, batch_first=True)

    def forward(self, words: Tensor, mask: Tensor) -> Tensor:
        """(rows, words, 2 * lstm_width), zero at the padding, which must come last in each row."""
        leftward = _reverse(self.leftward(_reverse(words, mask))[0], mask)
        return torch.cat([self.rightward(words)[0], leftward], dim=-1) * mask.unsqueeze(-1)


def _reverse(values: Tensor, mask: Tensor) -> Tensor:
    """Reverse each row's words, and leave its padding at the end."""
    positions = torch.arange(mask.shape[1], device=mask.device)
    order = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - positions, positions)
    return values.gather(1, order.unsqueeze(-1).expand_as(values))
