"""Learning from another model's predictions for the same pairs."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, kl_div

from .kinds import existence

_TEMPERATURE = 2.0
# Makes the loss on vectors about as large as that on senses.
_VECTOR_WEIGHT = 25.0


def sense_loss(logits: Sequence[Tensor], teacher: Sequence[Tensor], weights: Tensor) -> Tensor:
    """Summed over levels, and over pairs by their `weights`."""
    levels = [_divergence(ours, theirs) for ours, theirs in zip(logits, teacher, strict=True)]
    return (torch.stack(levels).sum(dim=0) * weights).sum()


def vector_loss(vectors: Tensor, teacher: Tensor, weights: Tensor) -> Tensor:
    """A global vector tells far more of a pair than its few probabilities do."""
    errors = (vectors - teacher).square().sum(dim=-1) / teacher.square().sum(dim=-1)
    return _VECTOR_WEIGHT * (errors * weights).sum()


def kind_loss(logits: Tensor, teacher: Tensor, weights: Tensor) -> Tensor:
    """Both are as `KindHead` gives them. Whether arguments fit matters only where there is a relation."""
    fits = binary_cross_entropy_with_logits(logits[:, -1], teacher[:, -1].sigmoid(), reduction="none")
    return ((_divergence(logits[:, :-1], teacher[:, :-1]) + fits * existence(teacher)) * weights).sum()


def _divergence(logits: Tensor, teacher: Tensor) -> Tensor:
    ours, theirs = ((each / _TEMPERATURE).log_softmax(dim=-1) for each in (logits, teacher))
    return _TEMPERATURE**2 * kl_div(ours, theirs, log_target=True, reduction="none").sum(dim=-1)
