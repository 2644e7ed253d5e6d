"""Training each variant of a plan over several seeds."""

import shutil
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config

from ..errors import IdrrError
from ..files import atomic_path
from .checkpoints import fingerprint
from .experiment_plan import Plan
from .reader import read_examples

RESULT_VERSION = 1

# Variant -> for each seed, split -> scores.
Results = dict[str, list[dict[str, dict[str, Any]]]]


@dataclass
class Experiment:
    """Each finished run leaves a file named after its config and corpus, and is never trained again.

    So plans that write to one folder share the runs that they have in common.
    """

    plan: Plan
    corpus: Path
    output: Path
    overrides: Mapping[str, Any]
    gpu_id: int = -1
    keep_models: bool = False

    def run(self, after_run: Callable[[str, Results], None]) -> Results:
        """Seed by seed, so that a stopped experiment has as many runs of one variant as of another."""
        for split in dict.fromkeys(["train", "dev", *self.plan.splits]):
            if not self._corpus_file(split).is_file():
                raise IdrrError(f"{self._corpus_file(split)} is missing. Make it with `spacy-idrr convert`.")
        results: Results = {variant: [] for variant in self.plan.variants}
        for seed in range(self.plan.seeds):
            for variant in self.plan.variants:
                paths = {f"paths.{split}": str(self._corpus_file(split)) for split in ("train", "dev")}
                config = self.plan.make_config(variant, {**paths, "system.seed": seed, **self.overrides})
                scored = [self._corpus_file(split) for split in self.plan.splits]
                folder = self.output / "runs" / fingerprint(config.interpolate(), scored)[:16]
                result = self._read(folder) or self._train(config, folder, variant, seed)
                results[variant].append(result["scores"])
                after_run(f"{variant}, seed {seed}: {result['seconds']} s, in {folder}", results)
        return results

    def _corpus_file(self, split: str) -> Path:
        return self.corpus / f"{split}.spacy"

    def _read(self, folder: Path) -> dict[str, Any] | None:
        file = folder / "result.json"
        try:
            return dict(srsly.read_json(file)) if file.exists() else None
        except (TypeError, ValueError):
            raise IdrrError(f"{file}: this result is damaged. Delete it to train that run again.") from None

    def _train(self, config: Config, folder: Path, variant: str, seed: int) -> dict[str, Any]:
        started = time.monotonic()
        folder.mkdir(parents=True, exist_ok=True)
        config["paths"]["checkpoints"] = str(folder / "checkpoints")
        with (folder / "train.log").open("a", encoding="utf-8", buffering=1) as log:
            train(init_nlp(config, use_gpu=self.gpu_id), folder, use_gpu=self.gpu_id, stdout=log, stderr=log)
        nlp = spacy.load(folder / "model-best")
        scores = {}
        for split in self.plan.splits:
            scores[split] = nlp.evaluate(read_examples(nlp, self._corpus_file(split), gold_pairs_only=True))
        seconds = round(time.monotonic() - started)
        result = {
            "version": RESULT_VERSION,
            "variant": variant,
            "seed": seed,
            "seconds": seconds,
            "scores": scores,
        }
        with atomic_path(folder / "result.json") as temporary:
            srsly.write_json(temporary, result)
        for name in ("checkpoints", "model-last", *(() if self.keep_models else ("model-best",))):
            shutil.rmtree(folder / name, ignore_errors=True)
        return result
