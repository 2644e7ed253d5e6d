"""AdamW over a whole model at once."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from spacy.language import Language
from thinc.api import Optimizer
from torch import Tensor
from torch.optim.adamw import adamw

from ..models.base import AVERAGES, NetworkModel, trainable_tensors

_PRETRAINED = ".encoder.pretrained."


def build_adamw_v1(
    learn_rate: float = 5e-4,
    encoder_learn_rate: float = 3e-5,
    warmup_steps: int = 0,
    total_steps: int = 0,
    weight_decay: float = 0.0,
    clip_norm: float = 1.0,
    clip_value: float = 0.0,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
    average_steps: int = 0,
) -> Optimizer:
    """Both rates rise over `warmup_steps`, then fall to zero at `total_steps`. Zero turns a setting off.

    With `average_steps`, what is evaluated and saved is a moving average over about that many steps.
    """
    return AdamW(
        _Schedule(learn_rate, warmup_steps, total_steps),
        _Schedule(encoder_learn_rate, warmup_steps, total_steps),
        clip_value,
        average_steps,
        L2=weight_decay,
        grad_clip=clip_norm,
        beta1=beta1,
        beta2=beta2,
        eps=eps,
    )


@dataclass
class _Schedule(Iterator[float]):
    """Not a generator, which would stop the `nlp` that holds the optimizer from being pickled."""

    rate: float
    warmup_steps: int
    total_steps: int
    step: int = -1

    def __next__(self) -> float:
        self.step += 1
        if self.step < self.warmup_steps:
            return self.rate * ((self.step + 1) / self.warmup_steps)
        if not self.total_steps:
            return self.rate
        return self.rate * max(
            0.0, (self.total_steps - self.step) / max(1, self.total_steps - self.warmup_steps)
        )


class AdamW(Optimizer):
    """For other components it is Thinc's Adam, with `encoder_learn_rate` for a shared `transformer`."""

    encoder_learn_rate: float

    def __init__(
        self, learn_rate: Any, encoder_learn_rate: Any, clip_value: float, average_steps: int, **settings: Any
    ) -> None:
        super().__init__(learn_rate, use_averages=False, **settings)
        self._set_attr_or_schedule("encoder_learn_rate", encoder_learn_rate)
        self.clip_value = clip_value
        self.average_steps = average_steps

    def __call__(self, key: tuple[int, str], weights: Any, gradient: Any, *, lr_scale: float = 1.0) -> Any:
        # Thinc's own layers have names such as "W"; a wrapped torch module's are dotted paths.
        if "." in key[1] and self.learn_rate:
            lr_scale *= self.encoder_learn_rate / self.learn_rate
        return super().__call__(key, weights, gradient, lr_scale=lr_scale)

    def update_model(self, model: NetworkModel) -> None:
        """Clip all gradients together, take one fused step, and clear them."""
        parameters = {
            name: tensor for name, tensor in trainable_tensors(model).items() if tensor.grad is not None
        }
        if not parameters:
            return
        if self.clip_value:
            torch.nn.utils.clip_grad_value_(parameters.values(), self.clip_value)
        if self.grad_clip:
            torch.nn.utils.clip_grad_norm_(parameters.values(), self.grad_clip)
        groups: dict[tuple[float, float], dict[str, Tensor]] = {}
        for name, tensor in parameters.items():
            is_pretrained = _PRETRAINED in name or (".shim" in name and not name.startswith("0."))
            rate = self.encoder_learn_rate if is_pretrained else self.learn_rate
            # Biases and normalisation gains do not decay.
            groups.setdefault((rate, self.L2 if tensor.ndim > 1 else 0.0), {})[name] = tensor
        for (rate, decay), group in groups.items():
            self._step(group, model.optimizer_state, rate * model.rate_scale, decay)
        if self.average_steps:
            self._average(model, parameters)
        for tensor in parameters.values():
            # Thinc keeps its gradient arrays, so they are zeroed. torch's are dropped.
            if tensor.grad is not None and not tensor.requires_grad:
                tensor.grad.zero_()
            tensor.grad = None

    @torch.no_grad()
    def _average(self, model: NetworkModel, parameters: Mapping[str, Tensor]) -> None:
        state = model.optimizer_state
        for name, tensor in parameters.items():
            # Early on, the average reaches back over a third of the run, so the start is soon forgotten.
            weight = (3 / (state[f"step/{name}"] + 2)).clamp(min=1 / self.average_steps)
            if f"average/{name}" not in state:
                state[f"average/{name}"] = tensor.clone()
            state[f"average/{name}"].lerp_(tensor, weight)
        # spaCy hands these to `use_params`. The model keeps its own, so this only tells it to use them.
        self.averages = self.averages or {}
        self.averages[model.id, AVERAGES] = model.ops.alloc1f(0)

    @torch.no_grad()
    def _step(self, group: Mapping[str, Tensor], state: dict[str, Tensor], rate: float, decay: float) -> None:
        for name, tensor in group.items():
            if f"step/{name}" not in state:
                state[f"step/{name}"] = torch.zeros((), device=tensor.device)
                state[f"mean/{name}"] = torch.zeros_like(tensor)
                state[f"square/{name}"] = torch.zeros_like(tensor)
        adamw(
            list(group.values()),
            [tensor.grad for tensor in group.values() if tensor.grad is not None],
            [state[f"mean/{name}"] for name in group],
            [state[f"square/{name}"] for name in group],
            [],
            [state[f"step/{name}"] for name in group],
            fused=True,
            amsgrad=False,
            beta1=self.b1,
            beta2=self.b2,
            lr=rate,
            weight_decay=decay,
            eps=self.eps,
            maximize=False,
        )


def build_epoch_decay_v1(factor: float) -> Callable[[Language, Mapping[str, Any]], None]:
    """For `[training.before_update]`: multiply spacy_idrr.AdamW's rates by `factor` after each epoch."""
    return partial(_decay, factor=factor)


def _decay(nlp: Language, progress: Mapping[str, Any], factor: float) -> None:
    for _, component in nlp.components:
        model = getattr(component, "model", None)
        if isinstance(model, NetworkModel):
            model.rate_scale = factor ** progress["epoch"]
