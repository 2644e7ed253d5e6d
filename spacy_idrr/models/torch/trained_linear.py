"""Float32 linear layers in training, on the CPUs where oneDNN is quicker than torch's usual MKL."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from .fixed_linear import onednn_linear, prefers_onednn


def quick_products(device: torch.device) -> AbstractContextManager[Any]:
    """Weights that change cannot stay packed, so this pays only where MKL is slow."""
    is_float32_on_cpu = device.type == "cpu" and not torch.is_autocast_enabled("cpu")
    return _OneDnnProducts() if is_float32_on_cpu and _is_amd() and prefers_onednn() else nullcontext()


def _is_amd() -> bool:
    # Older versions of torch do not name the CPU.
    return hasattr(torch.cpu, "get_capabilities") and "AMD" in torch.cpu.get_capabilities().get(
        "cpu_name", ""
    )


class _OneDnnProducts(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable, types: Any, args: tuple = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        # An adapter's thin products have no bias, and gain nothing.
        if func is nn.functional.linear and len(args) == 3 and args[2] is not None:
            inputs, weight, bias = args
            rows = inputs.reshape(-1, inputs.shape[-1])
            return _Product.apply(rows, weight, bias).view(*inputs.shape[:-1], len(weight))
        return func(*args, **(kwargs or {}))


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        context.save_for_backward(rows if weight.requires_grad else None, weight)
        return onednn_linear(rows, weight, bias)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        [gradient], (rows, weight) = gradients, context.saved_tensors
        for_rows, for_weight, for_bias = context.needs_input_grad
        return (
            onednn_linear(gradient, weight.T, None) if for_rows else None,
            gradient.T @ rows if for_weight else None,
            gradient.sum(dim=0) if for_bias else None,
        )
