"""Low-rank adapters (Hu et al., 2021) for the linear layers of a frozen encoder."""

from collections.abc import Callable
from typing import TypeVar

import torch
from torch import Tensor, nn

ModuleT = TypeVar("ModuleT", bound=nn.Module)


class AdaptedLinear(nn.Module):
    """`x (W + scale * up @ down)' + b`. `up` starts at zero, so a new adapter changes nothing."""

    def __init__(self, base: nn.Linear, rank: int, scale: float) -> None:
        super().__init__()
        self.weight, self.bias, self.scale = base.weight, base.bias, scale
        #: A quicker way to compute `x W' + b`, if there is one.
        self.product: nn.Module | None = None
        bound = base.in_features**-0.5
        self.down = nn.Parameter(torch.empty(rank, base.in_features).uniform_(-bound, bound))
        self.up = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(end_dim=-2)
        outputs = self.product(rows) if self.product else nn.functional.linear(rows, self.weight, self.bias)
        outputs = torch.addmm(outputs, nn.functional.linear(rows, self.down), self.up.T, alpha=self.scale)
        return outputs.unflatten(0, inputs.shape[:-1])

    def merged_weight(self) -> Tensor:
        return torch.addmm(self.weight, self.up, self.down, alpha=self.scale)


def add_adapters(encoder: nn.Module, rank: int, scale: float) -> None:
    """Freeze `encoder`, and give each of its linear layers an adapter to train instead."""
    encoder.requires_grad_(False)
    replace_modules(encoder, nn.Linear, lambda linear: AdaptedLinear(linear, rank, scale))


def replace_modules(root: nn.Module, kind: type[ModuleT], make: Callable[[ModuleT], nn.Module]) -> None:
    for parent in list(root.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is kind:
                setattr(parent, name, make(child))
