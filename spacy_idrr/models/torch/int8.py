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

# The mean and the spread of each feature of a layer's inputs.
Statistics = tuple[Tensor, Tensor]


class Int8Linear(nn.Module):
    """Each token gets a scale of its own, so that one with outliers costs the others no precision.

    A few input features are always far larger than the rest. Given their `statistics`, it centres them and
    moves half of their spread into the weights (SmoothQuant; Xiao et al., 2023). That changes no product, but
    leaves less to round away.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, statistics: Statistics | None) -> None:
        super().__init__()
        self.bias = torch.zeros(len(weight)) if bias is None else bias.detach()
        self.smoothing = None
        if statistics is not None:
            mean, spread = statistics
            gain = (_column_sizes(weight) / spread.clamp(min=spread.median()).clamp(min=1e-4)).sqrt()
            gain *= _MAGNIFICATION
            self.smoothing = gain, -mean * gain
            self.bias, weight = self.bias + weight @ mean, weight / gain
        self.scales = weight.abs().amax(dim=1).clamp(min=1e-20) / _WEIGHT_RANGE
        levels = (weight / self.scales[:, None]).round_()
        self.packed = torch.ops.onednn.qlinear_prepack(pad(levels.to(torch.int8), (0, _TRAILER)), None)
        self.zeros, self.sums = torch.zeros(len(weight), dtype=torch.int64), levels.sum(dim=1) * self.scales

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(end_dim=-2)
        if self.smoothing is not None:
            gain, shift = self.smoothing
            rows = torch.addcmul(shift, rows, gain)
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

    def __init__(self, weight: Tensor, bias: Tensor | None, statistics: Statistics | None) -> None:
        super().__init__()
        self.ahead = Int8Linear(weight, bias, statistics)
        self.back = Int8Linear(
            weight.T.contiguous(), None, (torch.zeros(len(weight)), torch.ones(len(weight)))
        )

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
        result = Int8Linear(weight, None, None)(weight)
    except (AttributeError, NotImplementedError, RuntimeError):
        return False
    return torch.allclose(result, weight, atol=0.02)
