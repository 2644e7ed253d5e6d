"""Quicker copies of a transformer, which share its weights and leave it as it is."""

import copy
import warnings
from typing import Any, Literal

import torch
from torch import Tensor, nn

from .adapters import AdaptedLinear, replace_modules
from .bare_bert import is_plain_bert
from .fixed_linear import FixedLinear
from .int8 import Int8Linear, Statistics, TrainableInt8Linear, has_int8
from .unpadded import UnpaddedBert

Precision = Literal["float32", "int8"]


@torch.no_grad()
def freeze(transformer: nn.Module, precision: Precision, probe: Tensor) -> nn.Module:
    """A copy to predict with, whose adapters are merged.

    `probe` is a row of pieces, from which int8 learns the usual size of each layer's inputs.
    """
    frozen = _share(transformer).eval()
    statistics = _measure_inputs(frozen, probe) if _uses_int8(transformer, precision) else {}

    def convert(*linears: Any) -> nn.Module:
        weight = _join([_merged_weight(each) for each in linears])
        bias = None if linears[0].bias is None else _join([each.bias for each in linears])
        if linears[0] in statistics:
            return Int8Linear(weight, bias, statistics[linears[0]])
        return FixedLinear(weight, bias)

    if _can_run_unpadded(transformer):
        return UnpaddedBert(frozen, convert)
    if statistics:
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
            linear.product = TrainableInt8Linear(linear.weight, linear.bias, statistics)
    return quick.train()


def _merged_weight(linear: Any) -> Tensor:
    return linear.merged_weight() if isinstance(linear, AdaptedLinear) else linear.weight


def _join(tensors: list[Tensor]) -> Tensor:
    return tensors[0] if len(tensors) == 1 else torch.cat(tensors)


def _can_run_unpadded(transformer: nn.Module) -> bool:
    return is_plain_bert(transformer.config) and is_on_cpu(transformer)


def is_on_cpu(transformer: nn.Module) -> bool:
    return next(transformer.parameters()).device.type == "cpu"


def _share(transformer: nn.Module) -> nn.Module:
    shared = {id(tensor): tensor for tensor in (*transformer.parameters(), *transformer.buffers())}
    return copy.deepcopy(transformer, shared)


def _uses_int8(transformer: nn.Module, precision: Precision) -> bool:
    if precision != "int8":
        return False
    if is_on_cpu(transformer) and has_int8():
        return True
    warnings.warn("int8 needs a CPU and a build of torch with oneDNN, so it is not used.", stacklevel=1)
    return False


def _measure_inputs(transformer: nn.Module, probe: Tensor) -> dict[nn.Module, Statistics | None]:
    """For each linear layer. One that narrows reads sparse activations, which smoothing only harms."""
    statistics: dict[nn.Module, Statistics | None] = {}

    def measure(module: Any, inputs: tuple) -> None:
        rows = inputs[0].flatten(end_dim=-2)
        narrows = len(module.weight) < rows.shape[1]
        statistics[module] = None if narrows else (rows.mean(dim=0), rows.std(dim=0, correction=0))

    linears = [module for module in transformer.modules() if type(module) in (nn.Linear, AdaptedLinear)]
    hooks = [linear.register_forward_pre_hook(measure) for linear in linears]
    row = probe[None]
    if _can_run_unpadded(transformer):
        UnpaddedBert(transformer, _SideBySide)(torch.ones_like(row), {"input_ids": row}, row[0, :0], False)
    else:
        transformer(input_ids=row)
    for hook in hooks:
        hook.remove()
    return statistics


class _SideBySide(nn.Module):
    def __init__(self, *linears: nn.Module) -> None:
        super().__init__()
        self.linears = linears

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.cat([linear(inputs) for linear in self.linears], dim=-1)
