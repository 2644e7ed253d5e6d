"""What the classifier's and the extractor's Thinc models share."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar

import torch
from thinc.api import Model, Optimizer, PyTorchShim, xp2torch
from torch import Tensor

from ..errors import IdrrError
from .torch.memory import limit_kernel_caches

AVERAGES = "averages"

InT = TypeVar("InT")
OutT = TypeVar("OutT")


class LateShim(PyTorchShim):
    """Holds no network until the model is initialized or loaded."""

    def __init__(self) -> None:
        super().__init__(None)

    def finish_update(self, optimizer: Any) -> None:
        if self._model is not None:
            super().finish_update(optimizer)
            # Thinc zeroes gradients, and momentum would then keep moving a parameter that is out of use.
            self._model.zero_grad()


class NetworkModel(Model[InT, OutT]):
    """Predicts like any Thinc model, but computes its own loss and gradients, batch by internal batch."""

    def __init__(self, name: str, shim: LateShim, layers: Sequence[Model] = ()) -> None:
        super().__init__(name, _forward, layers=layers, shims=[shim])
        #: The moments of `spacy_idrr.AdamW`, by name. They are checkpointed, but not saved with a pipeline.
        self.optimizer_state: dict[str, Tensor] = {}
        #: Multiplies that optimizer's rates.
        self.rate_scale = 1.0
        self._process = os.getpid()
        limit_kernel_caches()

    def infer(self, inputs: InT) -> OutT:
        raise NotImplementedError

    def finish_update(self, optimizer: Optimizer) -> None:
        # spacy_idrr.AdamW updates the whole model at once; Thinc's optimizers go tensor by tensor.
        if hasattr(optimizer, "update_model"):
            optimizer.update_model(self)
        else:
            super().finish_update(optimizer)
        self.weights_changed()

    @contextmanager
    def use_params(self, params: dict[tuple[int, str], Any]) -> Iterator[None]:
        """With `spacy_idrr.AdamW`'s averages, swap them for the weights meanwhile."""
        if (self.id, AVERAGES) not in params:
            with super().use_params(params):
                yield
            return
        self._swap_averages()
        try:
            yield
        finally:
            self._swap_averages()

    def weights_changed(self) -> None:
        """Drop whatever was prepared from them."""

    @torch.no_grad()
    def _swap_averages(self) -> None:
        for name, tensor in trainable_tensors(self).items():
            if (average := self.optimizer_state.get(f"average/{name}")) is not None:
                current = tensor.clone()
                tensor.copy_(average)
                average.copy_(current)
        self.weights_changed()

    def limit_threads(self) -> None:
        if os.getpid() != self._process and multiprocessing.parent_process() is not None:
            # A worker of `nlp.pipe(n_process=...)`. More threads would oversubscribe, or hang after a fork.
            torch.set_num_threads(1)


def trainable_tensors(model: Model) -> dict[str, Tensor]:
    """Every parameter that training changes, by a name that is the same in each run.

    Those of Thinc's layers come as torch views of the same memory, with their gradients.
    """
    tensors = {}
    for number, node in enumerate(model.walk()):
        for name in filter(node.has_param, node.param_names):
            view = tensors[f"{number}.{name}"] = xp2torch(node.get_param(name))
            if node.has_grad(name):
                view.grad = xp2torch(node.get_grad(name))
        for shim in node.shims:
            if isinstance(shim._model, torch.nn.Module):
                named = shim._model.named_parameters()
                tensors.update({f"{number}.shim.{name}": each for name, each in named if each.requires_grad})
    return tensors


def _forward(model: NetworkModel, inputs: Any, is_train: bool) -> tuple[Any, Callable]:
    return model.infer(inputs), _no_backprop


def _no_backprop(gradient: Any) -> NoReturn:
    raise IdrrError("This model computes its own loss. Train it with the component's `update`.")
