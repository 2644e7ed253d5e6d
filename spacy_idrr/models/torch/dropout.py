"""Dropout that takes four decisions from each random number, since drawing them is slow on a CPU."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode


class CheapDropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if not self.training or not 0 < self.p < 1 or input.device.type != "cpu":
            return super().forward(input)
        return _drop(input, self.p)


class CheapAttentionDropout(TorchFunctionMode):
    """A context for the same inside torch's attention, which is no module that could be replaced."""

    def __torch_function__(
        self, func: Callable, types: Any, args: tuple = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if func is nn.functional.scaled_dot_product_attention and len(args) == 3:
            query, key, value = args
            is_plain = not kwargs.get("is_causal") and not kwargs.get("enable_gqa")
            if is_plain and 0 < kwargs.get("dropout_p", 0) < 1 and query.device.type == "cpu":
                scores = (query * (kwargs.get("scale") or query.shape[-1] ** -0.5)) @ key.mT
                if (mask := kwargs.get("attn_mask")) is not None:
                    scores = scores + (torch.where(mask, 0.0, -1e30) if mask.dtype == torch.bool else mask)
                return _drop(scores.softmax(dim=-1), kwargs["dropout_p"]) @ value
        return func(*args, **kwargs)


def remove_dropout(network: nn.Module) -> None:
    for module in network.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0


def _drop(values: Tensor, rate: float) -> Tensor:
    bits = torch.empty((values.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
    draws = bits.view(torch.int16)[: values.numel()].view(values.shape)
    return values * (draws >= int(rate * 2**16) - 2**15).to(values.dtype).div_(1 - rate)
