"""Linear layers that multiply in 8-bit integers on a CPU."""

from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

# Without VNNI, a CPU adds products in 16 bits, which weights of 7 bits cannot overflow.
_WEIGHT_RANGE = 63
_INPUT_RANGE = 255


class Int8Linear(nn.Module):
    """Each token gets a scale of its own, so that one with outliers costs the others no precision.

    A few input features are always far larger than the rest. Centring them, and moving half of their spread
    into the weights (SmoothQuant; Xiao et al., 2023), changes no product but leaves less to round away.
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, mean: Tensor, spread: Tensor) -> None:
        super().__init__()
        smoothing = (spread.clamp(min=spread.median()).clamp(min=1e-4) / _column_sizes(weight)).sqrt()
        self.gain, self.shift = 1 / smoothing, -mean / smoothing
        smoothed = weight * smoothing
        self.scales = smoothed.abs().amax(dim=1).clamp(min=1e-12) / _WEIGHT_RANGE
        levels = smoothed.div_(self.scales[:, None]).round_()
        self.packed = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8), None)
        self.zeros = torch.zeros(len(weight), dtype=torch.int64)
        # What a token's lowest value adds to each output, and the bias.
        self.offsets = torch.stack(
            [levels.sum(dim=1) * self.scales, weight @ mean + (0 if bias is None else bias)]
        )

    def forward(self, inputs: Tensor) -> Tensor:
        rows = (inputs.flatten(end_dim=-2) * self.gain).add_(self.shift)
        low = rows.amin(dim=1, keepdim=True)
        step = (rows.amax(dim=1, keepdim=True) - low).clamp_(min=1e-12) / _INPUT_RANGE
        levels = rows.sub_(low - step / 2).mul_(1 / step).to(torch.uint8)
        outputs = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, self.packed, self.scales, self.zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        outputs.mul_(step).addmm_(torch.cat([low, torch.ones_like(low)], dim=1), self.offsets)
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
