"""A transformer made ready for prediction."""

import copy
import warnings
from functools import partial
from typing import Any, Literal

import torch
from torch import Tensor, nn

from .adapters import AdaptedLinear, replace_modules
from .int8 import Int8Linear, has_int8

Precision = Literal["float32", "int8"]


@torch.no_grad()
def freeze(transformer: nn.Module, precision: Precision, probe: Tensor) -> nn.Module:
    """A copy with its adapters merged, which shares all other weights. The original can still be trained.

    `probe` is a row of pieces, from which int8 learns the usual size of each layer's inputs.
    """
    shared = {id(tensor): tensor for tensor in (*transformer.parameters(), *transformer.buffers())}
    frozen = copy.deepcopy(transformer, shared).eval()
    if precision == "int8":
        if next(transformer.parameters()).device.type == "cpu" and has_int8():
            _quantize(frozen, probe)
        else:
            warnings.warn(
                "int8 needs a CPU and a build of torch with oneDNN, so it is not used.", stacklevel=1
            )
    replace_modules(frozen, AdaptedLinear, _merge)
    return frozen


def _merge(adapted: AdaptedLinear) -> nn.Linear:
    linear = nn.Linear(adapted.weight.shape[1], adapted.weight.shape[0], device="meta")
    linear.weight, linear.bias = nn.Parameter(adapted.merged_weight(), requires_grad=False), adapted.bias
    return linear


def _quantize(transformer: nn.Module, probe: Tensor) -> None:
    statistics: dict[nn.Module, tuple[Tensor, Tensor]] = {}
    for module in transformer.modules():
        if type(module) in (nn.Linear, AdaptedLinear):
            module.register_forward_pre_hook(partial(_measure, statistics))
    transformer(input_ids=probe[None])

    def convert(linear: Any) -> nn.Module:
        if linear not in statistics:
            return linear
        weight = linear.merged_weight() if isinstance(linear, AdaptedLinear) else linear.weight
        return Int8Linear(weight, linear.bias, *statistics[linear])

    replace_modules(transformer, AdaptedLinear, convert)
    replace_modules(transformer, nn.Linear, convert)


def _measure(statistics: dict[nn.Module, tuple[Tensor, Tensor]], module: nn.Module, inputs: tuple) -> None:
    rows = inputs[0].flatten(end_dim=-2)
    statistics[module] = rows.mean(dim=0), rows.std(dim=0, correction=0)
