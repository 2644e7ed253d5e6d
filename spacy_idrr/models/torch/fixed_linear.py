"""A float32 linear layer for predicting."""

from functools import cache

import torch
from torch import Tensor, nn

# The batch that a packed weight is laid out for. It multiplies any other too.
_USUAL_ROWS = 2048


class FixedLinear(nn.Module):
    """Multiplies with oneDNN where it can: on AMD's CPUs, torch's usual MKL reaches half of that speed."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self.weight = _pack(weight) if weight.device.type == "cpu" and prefers_onednn() else weight
        self.bias = bias

    def forward(self, inputs: Tensor) -> Tensor:
        multiply = onednn_linear if self.weight.is_mkldnn else nn.functional.linear
        return multiply(inputs, self.weight, self.bias)


def _pack(weight: Tensor) -> Tensor:
    """oneDNN would otherwise rearrange it for every batch."""
    return torch.ops.mkldnn._reorder_linear_weight(weight.detach(), _USUAL_ROWS)


def onednn_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


@cache
def prefers_onednn() -> bool:
    """The gain comes from AVX-512. The kernel is private to torch, so it is tried first."""
    if torch.backends.cpu.get_cpu_capability() != "AVX512":
        return False
    weight = torch.arange(12.0).view(3, 4)
    try:
        return torch.equal(onednn_linear(torch.eye(4), _pack(weight), None), weight.T)
    except (AttributeError, NotImplementedError, RuntimeError):
        return False
