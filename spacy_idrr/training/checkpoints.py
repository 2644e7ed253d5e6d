"""Resuming a killed `spacy train`.

spaCy's loop always counts from step 0, and forgets its best score. So a rerun lets the loop pass through
the finished steps with training switched off, which brings the data order and the schedules back into
place. It redoes two steps in earnest, each from the state that was saved just before it: the best one, so
that `model-best` is right, and the last one, from which it carries on.

It is a logger because that is the one hook which runs after every step and sees the score.
"""

import hashlib
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy
import safetensors.torch
import srsly
import torch
from spacy.language import Language
from torch import Tensor

from ..errors import IdrrError
from ..files import atomic_path
from .optimizer import trainable_tensors

LogStep = Callable[[dict[str, Any] | None], None]
Logger = Callable[..., tuple[LogStep, Callable[[], None]]]

_VERSION = 1


def build_checkpoints_v1(path: Path | None, logger: Logger) -> Logger:
    """Wrap `logger`, and keep a checkpoint in the folder `path` at each evaluation. None turns that off."""
    return logger if path is None else partial(_set_up, folder=Path(path), logger=logger)


def _set_up(
    nlp: Language, stdout: IO = sys.stdout, stderr: IO = sys.stderr, *, folder: Path, logger: Logger
) -> tuple[LogStep, Callable[[], None]]:
    checkpoints = Checkpoints(nlp, folder, stdout)
    log_step, finalize = logger(nlp, stdout, stderr)
    checkpoints.before_step()

    def after_step(info: dict[str, Any] | None) -> None:
        if not checkpoints.skipping:
            log_step(info)
        checkpoints.after_step(None if info is None else info["score"])

    return after_step, finalize


class Checkpoints:
    def __init__(self, nlp: Language, folder: Path, stdout: IO) -> None:
        self.nlp, self.folder = nlp, folder
        self.models = {name: pipe.model for name, pipe in nlp.pipeline if getattr(pipe, "is_trainable", False)}
        config = nlp.config.interpolate()
        self.frequency = config["training"]["eval_frequency"]
        # With `patience`, the loop must meet every record score again, or it would give up too early.
        self.keep_records = bool(config["training"]["patience"])
        self.step = 0
        self.skipping = False
        fingerprint = _fingerprint(config)
        self.state: dict[str, Any] = {"version": _VERSION, "run": fingerprint, "last": -1, "records": []}
        index = folder / "checkpoints.json"
        saved = self._read(index, srsly.read_json) if index.exists() else None
        if saved and (saved.get("version"), saved.get("run")) == (_VERSION, fingerprint):
            self.state = saved
            stdout.write(f"Resuming from step {saved['last']}. Delete {folder} to start afresh.\n")
        elif saved:
            stdout.write(f"Starting afresh: the checkpoints in {folder} are of another config or corpus.\n")

    def after_step(self, score: float | None) -> None:
        records = self.state["records"]
        is_new = score is not None and self.step == self.state["last"]
        if is_new and (not records or score >= records[-1][1]):
            self.state["records"] = [*(records if self.keep_records else []), (self.step, score)]
            self._write_index()
        self.step += 1
        self.before_step()

    def before_step(self) -> None:
        kept = self._kept_steps()
        self.skipping = self.step < self.state["last"] and self.step not in kept
        for name in self.models:
            (self.nlp.disable_pipe if self.skipping else self.nlp.enable_pipe)(name)
        if self.step in kept:
            self._restore(self._read(self._file(self.step), safetensors.torch.load_file))
        elif not self.skipping and self.step % self.frequency == 0:
            with atomic_path(self._file(self.step)) as temporary:
                safetensors.torch.save_file(self._capture(), temporary)
            self.state["last"] = self.step
            self._write_index()

    def _kept_steps(self) -> set[int]:
        return {self.state["last"], *(step for step, _ in self.state["records"])}

    def _file(self, step: int) -> Path:
        return self.folder / f"step-{step}.safetensors"

    def _write_index(self) -> None:
        with atomic_path(self.folder / "checkpoints.json") as temporary:
            srsly.write_json(temporary, self.state)
        for file in set(self.folder.glob("step-*.safetensors")) - set(map(self._file, self._kept_steps())):
            file.unlink()

    def _read(self, file: Path, read: Callable[[Path], Any]) -> Any:
        try:
            return read(file)
        except (OSError, ValueError, safetensors.SafetensorError):
            raise IdrrError(f"{file}: this checkpoint is damaged. Delete {self.folder} to start afresh.") from None

    def _capture(self) -> dict[str, Tensor]:
        _, keys, position, *_ = numpy.random.get_state()
        tensors = {"torch": torch.get_rng_state(), "numpy": torch.tensor([*map(int, keys), int(position)])}
        if torch.cuda.is_initialized():
            tensors["cuda"] = torch.cuda.get_rng_state()
        for name, model in self.models.items():
            tensors.update({f"weights/{name}/{key}": each for key, each in trainable_tensors(model).items()})
            moments = getattr(model, "optimizer_state", {})
            tensors.update({f"moments/{name}/{key}": each for key, each in moments.items()})
        return {key: tensor.detach().cpu().contiguous() for key, tensor in tensors.items()}

    @torch.no_grad()
    def _restore(self, tensors: dict[str, Tensor]) -> None:
        torch.set_rng_state(tensors["torch"])
        numpy.random.set_state(("MT19937", tensors["numpy"][:-1].tolist(), int(tensors["numpy"][-1])))
        if "cuda" in tensors and torch.cuda.is_initialized():
            torch.cuda.set_rng_state(tensors["cuda"])
        for name, model in self.models.items():
            for key, tensor in trainable_tensors(model).items():
                tensor.copy_(tensors[f"weights/{name}/{key}"])
            if hasattr(model, "optimizer_state"):
                prefix = f"moments/{name}/"
                model.optimizer_state = {
                    key.removeprefix(prefix): tensor.to(model.shim.device, copy=True)
                    for key, tensor in tensors.items()
                    if key.startswith(prefix)
                }


def _fingerprint(config: Any) -> str:
    """Tells one run from another: the config, and the content of the corpora that it names."""
    digest = hashlib.sha256(config.to_str().encode("utf-8"))
    for split in ("train", "dev"):
        if corpus := config["paths"].get(split):
            for file in sorted(Path(corpus).rglob("*.spacy")) if Path(corpus).is_dir() else [Path(corpus)]:
                digest.update(file.read_bytes())
    return digest.hexdigest()
