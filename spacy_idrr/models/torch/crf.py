from itertools import pairwise

import torch
from torch import Tensor, nn

from .interfaces import IGNORED


class LevelCRF(nn.Module):
    """A chain CRF whose steps are the levels. Each has its own labels, so each link has its own matrix.

    Emissions are a list of (pairs, labels), one a level.
    """

    def __init__(self, sizes: list[int]) -> None:
        super().__init__()
        self.transitions = nn.ParameterList(torch.zeros(upper, lower) for upper, lower in pairwise(sizes))

    def loss(self, emissions: list[Tensor], targets: Tensor) -> Tensor:
        """The summed negative log-likelihood of the gold paths. A missing level may take any label."""
        allowed = []
        for level, scores in enumerate(emissions):
            gold = targets[:, level, None]
            labels = torch.arange(scores.shape[1], device=scores.device)
            allowed.append(scores.masked_fill((labels != gold) & (gold != IGNORED), -torch.inf))
        return (self._downward(emissions)[-1].logsumexp(1) - self._downward(allowed)[-1].logsumexp(1)).sum()

    def marginals(self, emissions: list[Tensor]) -> list[Tensor]:
        """Per level, logits whose softmax is the marginal distribution."""
        upward = [torch.zeros_like(emissions[-1])]
        for level in reversed(range(len(self.transitions))):
            below = emissions[level + 1] + upward[0]
            upward.insert(0, (self.transitions[level] + below.unsqueeze(1)).logsumexp(dim=2))
        return [down + up for down, up in zip(self._downward(emissions), upward, strict=True)]

    def viterbi(self, emissions: list[Tensor]) -> Tensor:
        """The (pairs, levels) best paths."""
        best, pointers = emissions[0], []
        for transition, scores in zip(self.transitions, emissions[1:], strict=True):
            best, pointer = (best.unsqueeze(2) + transition).max(dim=1)
            best = best + scores
            pointers.append(pointer)
        path = [best.argmax(dim=1, keepdim=True)]
        for pointer in reversed(pointers):
            path.insert(0, pointer.gather(1, path[0]))
        return torch.cat(path, dim=1)

    def _downward(self, emissions: list[Tensor]) -> list[Tensor]:
        totals = [emissions[0]]
        for transition, scores in zip(self.transitions, emissions[1:], strict=True):
            totals.append((totals[-1].unsqueeze(2) + transition).logsumexp(dim=1) + scores)
        return totals
