from pathlib import Path

import typer

from ..files import atomic_path
from .app import app
from .loading import GPU_ID, use_gpu


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def experiment(
    context: typer.Context,
    plan_file: Path = typer.Argument(..., metavar="PLAN", help="A YAML plan, as in configs/experiments."),
    corpus: Path = typer.Argument(..., help="The folder with train.spacy, dev.spacy and any other splits."),
    output: Path = typer.Option(Path("training/experiments"), "--output", "-o", help="For runs and tables."),
    seeds: int = typer.Option(0, min=0, help="How many seeds. 0 takes the plan's number."),
    keep_models: bool = typer.Option(False, "--keep-models", help="Keep each run's best pipeline."),
    gpu_id: int = GPU_ID,
) -> None:
    """Train variants over several seeds, and tabulate mean and spread. A rerun carries on where it stopped.

    Further options override the config, as in `spacy train`: --training.max_steps 100.
    """
    from spacy.cli._util import parse_config_overrides, show_validation_error

    from ..training.experiment import Experiment, Results
    from ..training.experiment_plan import read_plan
    from ..training.experiment_tables import format_results

    plan = read_plan(plan_file)
    plan.seeds = seeds or plan.seeds
    table_file = output / f"{plan_file.stem}.md"

    def after_run(message: str, results: Results) -> None:
        typer.echo(message, err=True)
        with atomic_path(table_file) as temporary:
            temporary.write_text(format_results(plan, results), encoding="utf-8")

    use_gpu(gpu_id)
    runs = Experiment(plan, corpus, output, parse_config_overrides(context.args), gpu_id, keep_models)
    with show_validation_error(plan.config, hint_fill=False):
        typer.echo(format_results(plan, runs.run(after_run)))
    typer.secho(f"Wrote {table_file}", err=True, fg="green")
