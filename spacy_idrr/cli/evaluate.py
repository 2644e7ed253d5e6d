from dataclasses import asdict, replace
from enum import StrEnum
from pathlib import Path

import srsly
import typer

from ..errors import IdrrError
from ..rendering.pages import fill
from ..storage import RELATIONS_KEY
from ..training import analysis
from ..training.scorer import main_pairs, score_prefix, score_relations
from .app import app
from .loading import BASE_ENCODER, GPU_ID, MODEL_HELP, PRECISION, THRESHOLD, PipelineSpec, PrecisionChoice
from .outputs import Format, check_output, write_docs, write_text
from .runs import Run
from .score_tables import format_differences, format_groups, format_scores


class PredictionFormat(StrEnum):
    conll = "conll"
    disrpt = "disrpt"


@app.command()
def evaluate(
    model: str = typer.Argument(..., help=MODEL_HELP),
    data: Path = typer.Argument(..., help="Gold relations: a .spacy file, or a folder of them."),
    output: Path | None = typer.Option(None, "--output", "-o", help="A JSON file for all the scores."),
    report: Path | None = typer.Option(None, help="An HTML page of intervals, confusions and mistakes."),
    compare: str | None = typer.Option(None, metavar="MODEL", help="Test the difference from this pipeline."),
    gold_pairs_only: bool = typer.Option(False, "--gold-pairs-only", help="Skip the scores from raw text."),
    classify: bool = typer.Option(
        False, "--classify", help="Read only implicit pairs, without their context."
    ),
    by: str | None = typer.Option(
        None, metavar="KEY", help="Add a table by this key of `meta`, such as genre."
    ),
    predictions: Path | None = typer.Option(None, help="A file for the predictions on every gold pair."),
    predictions_format: PredictionFormat | None = typer.Option(
        None, help="Whose scorer is to read them. By default disrpt for a .rels file, and otherwise conll."
    ),
    threshold: float | None = THRESHOLD,
    precision: PrecisionChoice | None = PRECISION,
    base_encoder: str | None = BASE_ENCODER,
    gpu_id: int = GPU_ID,
) -> None:
    """Score a pipeline on gold pairs and, apart from that, from raw text."""
    if classify and predictions is not None:
        raise IdrrError("--predictions needs every gold relation, so it does not go with --classify.")
    for path in (output, report, predictions):
        check_output(path, [data])
    spec = PipelineSpec(model, base_encoder, precision, threshold=threshold, gpu_id=gpu_id)
    nlp, component = spec.load()
    other = None if compare is None else replace(spec, model=compare).load()
    run = Run(
        nlp, component, data, gold_pairs_only=gold_pairs_only, every_kind=bool(predictions), classify=classify
    )
    hierarchy, pairs, plain = component.hierarchy, main_pairs(run.pairs), run.scores()
    scores = {f"{score_prefix(component.relations_key)}_{name}": value for name, value in plain.items()}
    if component.scorer is not score_relations:
        scores.update(component.score(run.examples, gold_pairs=run.pairs))
    typer.echo("\n".join(format_scores(plain, hierarchy.levels, hierarchy.sense_levels)))
    if by is not None:
        scores["groups"] = run.scores_by(by)
        typer.echo(format_groups(by, scores["groups"], hierarchy.sense_levels or hierarchy.levels))
    differences = []
    if other is not None:
        rival = Run(*other, data, gold_pairs_only=True, classify=classify)
        differences = analysis.compare(pairs, hierarchy, main_pairs(rival.pairs), rival.component.hierarchy)
        typer.echo(format_differences(differences))
        scores["comparison"] = [asdict(difference) for difference in differences]
    if output is not None:
        write_text([srsly.json_dumps(scores, indent=2)], output)
    if report is not None:
        page = fill(
            "report.html",
            model=model,
            data=data,
            analysis=analysis.analyse(pairs, hierarchy),
            sense_levels=hierarchy.sense_levels,
            rival=compare,
            differences=differences,
        )
        write_text([page], report)
    if predictions is not None:
        format = predictions_format or ("disrpt" if predictions.suffix == ".rels" else "conll")
        write_docs(run.docs_with_predictions(), RELATIONS_KEY, Format(format), predictions)
