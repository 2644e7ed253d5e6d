"""An experiment's results as Markdown."""

from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import Any

from ..errors import IdrrError
from .experiment import Results
from .experiment_plan import Plan, Table


def format_results(plan: Plan, results: Results) -> str:
    note = "Per cent: the mean over seeds ± their standard deviation."
    if any(table.paper for table in plan.tables):
        note += " The paper's figure is in brackets."
    tables = [_format_table(table, split, results) for table in plan.tables for split in plan.splits]
    return "\n\n".join([note, *tables]) + "\n"


def _format_table(table: Table, split: str, results: Results) -> str:
    rows = [["Variant", "Seeds", *table.columns], ["---"] + ["---:"] * (len(table.columns) + 1)]
    for variant in table.variants or results:
        runs = results[variant]
        published = table.paper.get(split, {}).get(variant, [None] * len(table.columns))
        cells = [
            _format_cell([_look_up(run[split], score) for run in runs], figure)
            for score, figure in zip(table.columns.values(), published, strict=True)
        ]
        rows.append([variant, str(len(runs)), *cells])
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    return "\n".join([f"### {table.title}: {split}", "", *lines])


def _look_up(scores: Mapping[str, Any], score: str) -> float | None:
    name, *keys = score.split("/")
    known = [key.removeprefix("discourse_") for key in scores if key.startswith("discourse_")]
    if name not in known:
        raise IdrrError(
            f"There is no score '{name}' for the plan's `columns`. Choose from: {', '.join(known)}."
        )
    found = scores[f"discourse_{name}"]
    # A label that a split lacks has no score there.
    for key in keys:
        found = (found or {}).get(key)
    return found


def _format_cell(scores: Sequence[float | None], published: float | None) -> str:
    values = [100 * score for score in scores if score is not None]
    cell = f"{fmean(values):.1f}" if values else "–"
    if len(values) > 1:
        cell += f" ± {stdev(values):.1f}"
    return cell if published is None else f"{cell} ({published:.2f})"
