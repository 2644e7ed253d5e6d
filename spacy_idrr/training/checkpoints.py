"""Resuming a killed `spacy train`.

spaCy's loop always counts from step 0, and forgets its best score. So a rerun lets the loop pass through
the finished steps with training switched off, which brings the data order and the schedules back into
place. It redoes two steps in earnest, each from the state that was saved just before it: the best one, so
that `model-best` is right, and the last one, from which it carries on.

It is a logger because that is the one hook which runs after every step and sees the score.
"""

import hashlib
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

import numpy
import safetensors.torch
import srsly
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor

from ..errors import IdrrError
from ..files import atomic_path
from ..models.base import trainable_tensors

LogStep = Callable[[dict[str, Any] | None], None]
Logger = Callable[..., tuple[LogStep, Callable[[], None]]]

_VERSION = 1
_INDEX = "checkpoints.json"
_STAND_IN = "spacy_idrr_skipped_step"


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
        checkpoints.after_step(info)

    return after_step, finalize


@Language.factory(_STAND_IN)
class StandIn:
    """Gives the scores of a skipped evaluation, since spaCy stops weighing a score that is ever absent.

    They are scaled down, which keeps their order for `patience` and below any step that is redone.
    """

    def __init__(self, nlp: Language, name: str) -> None:
        self.scores: dict[str, float] = {}

    def __call__(self, doc: Doc) -> Doc:
        return doc

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float]:
        return {key: value * 1e-6 for key, value in self.scores.items()}


class Checkpoints:
    def __init__(self, nlp: Language, folder: Path, stdout: IO) -> None:
        self.nlp, self.folder = nlp, folder
        self.models = {name: pipe.model for name, pipe in nlp.pipeline if isinstance(pipe, TrainablePipe)}
        config = nlp.config.interpolate()
        self.frequency = config["training"]["eval_frequency"]
        self.step = 0
        run = {"version": _VERSION, "run": fingerprint(config)}
        self.state: dict[str, Any] = {**run, "last": -1, "best": -1, "best_score": None, "scores": {}}
        index = folder / _INDEX
        saved = self._read(index, srsly.read_json) if index.exists() else None
        if saved and run.items() <= saved.items():
            self.state = saved
            stdout.write(f"Resuming from step {saved['last']}. Delete {folder} to start afresh.\n")
        elif saved:
            stdout.write(f"Starting afresh: the checkpoints in {folder} are of another config or corpus.\n")

    @property
    def skipping(self) -> bool:
        return self.step < self.state["last"] and self.step != self.state["best"]

    def after_step(self, info: dict[str, Any] | None) -> None:
        if info is not None and self.step == self.state["last"]:
            scores = {
                key: value for key, value in info["other_scores"].items() if isinstance(value, int | float)
            }
            self.state["scores"][str(self.step)] = scores
            if self.state["best"] < 0 or info["score"] >= self.state["best_score"]:
                self.state.update(best=self.step, best_score=info["score"])
            self._write_index()
        self.step += 1
        self.before_step()

    def before_step(self) -> None:
        if self.skipping != (_STAND_IN in self.nlp.pipe_names):
            (self.nlp.add_pipe if self.skipping else self.nlp.remove_pipe)(_STAND_IN)
            for name in self.models:
                (self.nlp.disable_pipe if self.skipping else self.nlp.enable_pipe)(name)
        if self.skipping:
            cast(StandIn, self.nlp.get_pipe(_STAND_IN)).scores = self.state["scores"].get(str(self.step), {})
        elif self.step <= self.state["last"]:
            self._restore(self._read(self._file(self.step), safetensors.torch.load_file))
        elif self.step % self.frequency == 0:
            with atomic_path(self._file(self.step)) as temporary:
                safetensors.torch.save_file(self._capture(), temporary)
            self.state["last"] = self.step
            self._write_index()

    def _file(self, step: int) -> Path:
        return self.folder / f"step-{step}.safetensors"

    def _write_index(self) -> None:
        with atomic_path(self.folder / _INDEX) as temporary:
            srsly.write_json(temporary, self.state)
        kept = {self._file(self.state["last"]), self._file(self.state["best"])}
        for file in set(self.folder.glob("step-*.safetensors")) - kept:
            file.unlink()

    def _read(self, file: Path, read: Callable[[Path], Any]) -> Any:
        try:
            return read(file)
        except (OSError, ValueError, safetensors.SafetensorError):
            raise IdrrError(
                f"{file}: this checkpoint is damaged. Delete {self.folder} to start afresh."
            ) from None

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
        *keys, position = tensors["numpy"].tolist()
        numpy.random.set_state(("MT19937", numpy.array(keys, dtype="uint32"), position, 0, 0.0))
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


def fingerprint(config: Any, other_corpora: Iterable[Path] = ()) -> str:
    """Tells one run from another: the config, and the content of the corpora that it names."""
    digest = hashlib.sha256(config.to_str().encode("utf-8"))
    corpora = [Path(path) for split in ("train", "dev") if (path := config["paths"].get(split))]
    for corpus in [*corpora, *other_corpora]:
        for file in sorted(corpus.rglob("*.spacy")) if corpus.is_dir() else [corpus]:
            digest.update(file.read_bytes())
    return digest.hexdigest()
