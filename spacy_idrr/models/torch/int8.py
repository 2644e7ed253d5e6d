"""Linear layers that multiply in 8-bit integers on a CPU."""

from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

# Without VNNI, a CPU adds products in 16 bits, which weights of 7 bits cannot overflow.
_WEIGHT_RANGE = 63
# A rounded row ends with these bytes, which hold its step and its lowest value.
_TRAILER = 8
# Rounding adds 1e-8 to a row's range, which would distort rows as small as gradients are.
_MAGNIFICATION = 2.0**20


class Int8Linear(nn.Module):
    """Each token gets a scale of its own, so that one with outliers costs the others no precision.

    A few input features are always far larger than the rest. Centring them, and moving half of their spread
    into the weights (SmoothQuant; Xiao et al., 2023), changes no product but leaves less to round away.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, mean: Tensor, spread: Tensor) -> None:
        super().__init__()
        smoothing = (spread.clamp(min=spread.median()).clamp(min=1e-4) / _column_sizes(weight)).sqrt()
        self.gain = _MAGNIFICATION / smoothing
        self.shift = -mean * self.gain
        smoothed = weight * smoothing
        scales = smoothed.abs().amax(dim=1).clamp(min=1e-12) / _WEIGHT_RANGE
        levels = smoothed.div_(scales[:, None]).round_()
        self.packed = torch.ops.onednn.qlinear_prepack(pad(levels.to(torch.int8), (0, _TRAILER)), None)
        self.scales, self.zeros = scales / _MAGNIFICATION, torch.zeros(len(weight), dtype=torch.int64)
        self.sums = levels.sum(dim=1) * self.scales
        self.bias = weight @ mean + (0 if bias is None else bias)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = torch.addcmul(self.shift, inputs.flatten(end_dim=-2), self.gain)
        # Made for embedding tables, this finds each row's range and rounds it in one pass.
        levels = torch.ops.quantized.embedding_bag_byte_prepack(rows.contiguous())
        trailers = levels[:, -_TRAILER:].flatten().clone().view(torch.float32)
        step, low = trailers.view(-1, 2, 1).transpose(0, 1).contiguous()
        outputs = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, self.packed, self.scales, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        torch.addcmul(self.bias, outputs, step, out=outputs).addcmul_(low, self.sums)
        return outputs.unflatten(0, inputs.shape[:-1])


class TrainableInt8Linear(nn.Module):
    """Frozen weights that pass gradients back to their inputs, in 8-bit integers too."""

    def __init__(self, weight: Tensor, bias: Tensor | None, mean: Tensor, spread: Tensor) -> None:
        super().__init__()
        self.ahead = Int8Linear(weight, bias, mean, spread)
        self.back = Int8Linear(weight.T.contiguous(), None, torch.zeros(len(weight)), torch.ones(len(weight)))

    def forward(self, inputs: Tensor) -> Tensor:
        return _Product.apply(inputs, self)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: TrainableInt8Linear) -> Tensor:
        context.layer = layer
        return layer.ahead(inputs)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.layer.back(gradients[0]), None


def _column_sizes(weight: Tensor) -> Tensor:
    return weight.square().mean(dim=0).sqrt().clamp(min=1e-6)


@cache
def has_int8() -> bool:
    """Whether this build of torch has oneDNN's kernels, and they work on this CPU."""
    weight = torch.eye(16)
    try:
        result = Int8Linear(weight, None, torch.zeros(16), torch.ones(16))(weight)
    except (AttributeError, NotImplementedError, RuntimeError):
        return False
    return torch.allclose(result, weight, atol=0.02)
