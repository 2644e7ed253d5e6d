"""Loading a pipeline for a command."""

import spacy
import typer
from spacy.language import Language

from ..errors import IdrrError
from ..pipeline.relation import RelationClassifier

GPU_ID = typer.Option(-1, "--gpu-id", "-g", help="The GPU to use, or -1 for the CPU.")


def use_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except ValueError as error:
            raise IdrrError(f"{error}. Install CuPy for your CUDA version, or leave out --gpu-id.") from None


def load_pipeline(model: str, gpu_id: int) -> tuple[Language, RelationClassifier]:
    """A pipeline, by package name or path, and its last `discourse_relation` component."""
    use_gpu(gpu_id)
    try:
        nlp = spacy.load(model)
    except IdrrError:
        raise
    except (OSError, ValueError, KeyError) as error:
        raise IdrrError(
            f"Could not load the pipeline '{model}': {str(error).strip()}\n"
            "Give an installed package, or a folder such as training/cpu/model-best."
        ) from None
    components = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, RelationClassifier)]
    if not components:
        raise IdrrError(f"The pipeline '{model}' has no discourse_relation component, only {nlp.pipe_names}.")
    return nlp, components[-1]
