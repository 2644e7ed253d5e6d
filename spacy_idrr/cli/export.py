"""The commands that finish a trained pipeline."""

from dataclasses import replace
from pathlib import Path

import typer

from .. import saving
from ..calibration import Calibration
from ..errors import IdrrError
from ..files import atomic_folder
from ..pipeline.arguments import ArgumentExtractor
from ..training.calibrating import fit_calibration
from .app import app
from .loading import GPU_ID, MODEL_HELP, PRECISION, PipelineSpec, PrecisionChoice
from .runs import Run


@app.command()
def calibrate(
    model: str = typer.Argument(..., help=MODEL_HELP),
    data: Path = typer.Argument(..., help="Gold relations that the model was not trained on."),
    output: Path = typer.Argument(..., help="The folder for the calibrated pipeline."),
    lead: str | None = typer.Option(
        None, help="The level of senses that decides the others. By default, the model keeps its own."
    ),
    precision: PrecisionChoice | None = PRECISION,
    gpu_id: int = GPU_ID,
) -> None:
    """Fit `confidence` to held-out data, so that 0.8 means right eight times in ten."""
    _check_replaceable(output, "config.cfg")
    nlp, component = PipelineSpec(model, precision=precision, gpu_id=gpu_id).load()
    trained = component.trained
    if lead is not None and lead not in (levels := component.hierarchy.sense_levels):
        raise IdrrError(f"--lead is '{lead}', but this model's levels of senses are {list(levels)}.")
    lead = lead or trained.calibration.lead
    trained.calibration = Calibration(lead=lead)
    # Filters would hide the very relations whose confidence is low.
    component.kinds, component.threshold = None, 0.0
    run = Run(nlp, component, data, gold_pairs_only=trained.model.shim.kinds is None)
    fitted = fit_calibration(run.pairs, run.documents(), component.hierarchy, trained.kinds)
    trained.calibration = replace(fitted, lead=lead)
    with atomic_folder(output) as folder:
        nlp.to_disk(folder)
    typer.secho(f"Wrote {output}", err=True, fg="green")


@app.command()
def export(
    model: str = typer.Argument(..., help=MODEL_HELP),
    output: Path = typer.Argument(..., help="The folder to write, which `weights` and --model then take."),
) -> None:
    """Save a model as weights: its adapters, heads and extractor, without the pretrained encoder."""
    _check_replaceable(output, "manifest.json")
    nlp, component = PipelineSpec(model).load()
    for _, pipe in nlp.pipeline:
        if isinstance(pipe, ArgumentExtractor):
            component.trained.extractor = pipe.extractor
    config = nlp.config.interpolate()["components"][component.name]["model"]
    saved = saving.pack(*component.trained.export(nlp.lang or "xx", config))
    with atomic_folder(output) as folder:
        saving.write_folder(folder, saved)
    typer.secho(f"Wrote {output}: {sum(map(len, saved.values())) / 1e6:.1f} MB", err=True, fg="green")


def _check_replaceable(folder: Path, telltale: str) -> None:
    if folder.exists() and not (folder / telltale).is_file() and (folder.is_file() or any(folder.iterdir())):
        raise IdrrError(f"{folder}: this holds other files, which would be lost. Name a new folder.")
