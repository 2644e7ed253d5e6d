"""Quicker copies of a transformer, which share its weights and leave it as it is."""

import copy
import warnings
from typing import Any, Literal

import torch
from torch import Tensor, nn

from .adapters import AdaptedLinear, replace_modules
from .int8 import Int8Linear, TrainableInt8Linear, has_int8

Precision = Literal["float32", "int8"]


@torch.no_grad()
def freeze(transformer: nn.Module, precision: Precision, probe: Tensor) -> nn.Module:
    """A copy to predict with, whose adapters are merged.

    `probe` is a row of pieces, from which int8 learns the usual size of each layer's inputs.
    """
    frozen = _share(transformer).eval()
    statistics = _measure_inputs(frozen, probe) if _uses_int8(transformer, precision) else {}

    def convert(linear: Any) -> nn.Module:
        weight = linear.merged_weight() if isinstance(linear, AdaptedLinear) else linear.weight
        if linear in statistics:
            return Int8Linear(weight, linear.bias, *statistics[linear])
        merged = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
        merged.weight, merged.bias = nn.Parameter(weight, requires_grad=False), linear.bias
        return merged

    replace_modules(frozen, nn.Linear, convert)
    replace_modules(frozen, AdaptedLinear, convert)
    return frozen


@torch.no_grad()
def quicken(transformer: nn.Module, precision: Precision, probe: Tensor) -> nn.Module:
    """What to train through. With int8, the frozen weights under adapters multiply in integers."""
    if not _uses_int8(transformer, precision):
        return transformer
    quick = _share(transformer).eval()
    for linear, statistics in _measure_inputs(quick, probe).items():
        if isinstance(linear, AdaptedLinear):
            linear.product = TrainableInt8Linear(linear.weight, linear.bias, *statistics)
    return quick.train()


def _share(transformer: nn.Module) -> nn.Module:
    shared = {id(tensor): tensor for tensor in (*transformer.parameters(), *transformer.buffers())}
    return copy.deepcopy(transformer, shared)


def _uses_int8(transformer: nn.Module, precision: Precision) -> bool:
    if precision != "int8":
        return False
    if next(transformer.parameters()).device.type == "cpu" and has_int8():
        return True
    warnings.warn("int8 needs a CPU and a build of torch with oneDNN, so it is not used.", stacklevel=1)
    return False


def _measure_inputs(transformer: nn.Module, probe: Tensor) -> dict[nn.Module, tuple[Tensor, Tensor]]:
    """The mean and the spread of each linear layer's inputs."""
    statistics = {}

    def measure(module: nn.Module, inputs: tuple) -> None:
        rows = inputs[0].flatten(end_dim=-2)
        statistics[module] = rows.mean(dim=0), rows.std(dim=0, correction=0)

    linears = [module for module in transformer.modules() if type(module) in (nn.Linear, AdaptedLinear)]
    hooks = [linear.register_forward_pre_hook(measure) for linear in linears]
    transformer(input_ids=probe[None])
    for hook in hooks:
        hook.remove()
    return statistics
