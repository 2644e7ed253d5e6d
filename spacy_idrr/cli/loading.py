"""Loading a pipeline for a command."""

from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

import spacy
import typer
from spacy.language import Language

from ..errors import IdrrError
from ..pipeline.relation import RelationClassifier
from ..weights import DEFAULT_WEIGHTS, find_weights, is_weights, read_weights, shipped_weights

MODEL_HELP = "Ready weights by name, exported weights, or a trained pipeline's folder or package."


class PrecisionChoice(StrEnum):
    float32 = "float32"
    int8 = "int8"


MODEL = typer.Option(DEFAULT_WEIGHTS, "--model", "-m", help=MODEL_HELP)
BASE_ENCODER = typer.Option(None, metavar="FOLDER", help="The weights' encoder, in place of the download.")
PRECISION = typer.Option(None, help="int8 is faster on a CPU, and nearly as accurate.", show_default=False)
KINDS = typer.Option([], "--kind", "-k", help="Keep only this kind, such as Implicit. Repeat it for several.")
THRESHOLD = typer.Option(None, min=0, max=1, help="Keep only relations with at least this confidence.")
GPU_ID = typer.Option(-1, "--gpu-id", "-g", help="The GPU to use, or -1 for the CPU.")


@dataclass(frozen=True)
class PipelineSpec:
    """Enough to load the same pipeline in another process. A setting that is None stays as it was saved."""

    model: str
    base_encoder: str | None = None
    precision: str | None = None
    kinds: tuple[str, ...] = ()
    threshold: float | None = None
    gpu_id: int = -1

    def load(self) -> tuple[Language, RelationClassifier]:
        """The pipeline, and its last `discourse_relation` component."""
        use_gpu(self.gpu_id)
        nlp = self._load_weights() if is_weights(self.model) else self._load_pipeline()
        components = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, RelationClassifier)]
        if not components:
            raise IdrrError(
                f"The pipeline '{self.model}' has no discourse_relation component, only {nlp.pipe_names}."
            )
        settings: dict[str, Any] = {
            "base_encoder": self.base_encoder,
            "precision": self.precision and str(self.precision),
            "kinds": list(self.kinds) or None,
            "threshold": self.threshold,
        }
        for name, value in settings.items():
            if value is not None:
                setattr(components[-1], name, value)
        return nlp, components[-1]

    def with_absolute_paths(self) -> "PipelineSpec":
        is_folder = self.model not in shipped_weights() and Path(self.model).is_dir()
        return replace(
            self,
            model=str(Path(self.model).resolve()) if is_folder else self.model,
            base_encoder=self.base_encoder and str(Path(self.base_encoder).resolve()),
        )

    def fingerprint(self, nlp: Language) -> str:
        """Changes with the settings and with the model's files."""
        folder = find_weights(self.model) if is_weights(self.model) else nlp.path
        files = [(file.name, file.stat().st_mtime_ns) for file in sorted(folder.rglob("*"))] if folder else []
        return repr((self.with_absolute_paths(), files))

    def _load_weights(self) -> Language:
        nlp = spacy.blank(read_weights(self.model)[0]["lang"])
        nlp.add_pipe("discourse_relation", config={"weights": self.model})
        return nlp

    def _load_pipeline(self) -> Language:
        try:
            return spacy.load(self.model)
        except IdrrError:
            raise
        except (OSError, ValueError, KeyError) as error:
            raise IdrrError(
                f"Could not load the pipeline '{self.model}': {str(error).strip()}\n"
                "Give --model the name or folder of weights, or a pipeline such as training/cpu/model-best."
            ) from None


def use_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except ValueError as error:
            raise IdrrError(f"{error}. Install CuPy for your CUDA version, or leave out --gpu-id.") from None
