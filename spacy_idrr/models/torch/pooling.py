"""Reductions over padded positions. Values are (pairs, positions, width); masks are (pairs, positions)."""

import torch
from torch import Tensor


def masked_mean(values: Tensor, mask: Tensor) -> Tensor:
    weights = mask.to(values.dtype)
    return weighted_sum(values, weights / weights.sum(dim=1, keepdim=True).clamp(min=1))


def masked_max(values: Tensor, mask: Tensor) -> Tensor:
    return values.masked_fill(~mask.unsqueeze(-1), -torch.inf).amax(dim=1)


def masked_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, -torch.inf).softmax(dim=-1)


def weighted_sum(values: Tensor, weights: Tensor) -> Tensor:
    return torch.bmm(weights.unsqueeze(1).to(values.dtype), values).squeeze(1)


def select(values: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Move each row's masked positions to the front, in order. Returns them with their new mask."""
    longest = int(mask.sum(dim=1).max())
    order = torch.argsort(~mask, dim=1, stable=True)[:, :longest]
    return values.gather(1, order.unsqueeze(-1).expand(-1, -1, values.shape[-1])), mask.gather(1, order)


def take(rows: Tensor, positions: Tensor) -> Tensor:
    """Unlike indexing, this adds up gradients in a fixed order, so a seed reproduces on several threads."""
    return torch.nn.functional.embedding(positions, rows)


def mean_of_rows(rows: Tensor, positions: Tensor, mask: Tensor) -> Tensor:
    """`masked_mean` of what `take` would give, without the memory for that."""
    lengths = mask.sum(dim=1)
    return torch.nn.functional.embedding_bag(positions[mask], rows, lengths.cumsum(dim=0) - lengths)


def weighted_sum_of_rows(rows: Tensor, positions: Tensor, weights: Tensor) -> Tensor:
    """Likewise for `weighted_sum`."""
    return torch.nn.functional.embedding_bag(positions, rows, mode="sum", per_sample_weights=weights)
