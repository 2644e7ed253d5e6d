"""A transformer made ready for prediction."""

import copy
from typing import Literal

import torch
from torch import nn

from .adapters import AdaptedLinear, replace_modules

Precision = Literal["float32", "int8"]


def merge_adapters(transformer: nn.Module) -> nn.Module:
    """A copy with plain linear layers, which shares every other weight. The original can still be trained."""
    shared = {id(tensor): tensor for tensor in (*transformer.parameters(), *transformer.buffers())}
    merged = copy.deepcopy(transformer, shared)
    replace_modules(merged, AdaptedLinear, _merge)
    return merged.eval()


@torch.no_grad()
def _merge(adapted: AdaptedLinear) -> nn.Linear:
    linear = nn.Linear(adapted.weight.shape[1], adapted.weight.shape[0], device="meta")
    linear.weight = nn.Parameter(
        torch.addmm(adapted.weight, adapted.up, adapted.down, alpha=adapted.scale), False
    )
    linear.bias = adapted.bias
    return linear
