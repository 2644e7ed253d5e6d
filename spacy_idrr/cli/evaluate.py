from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Any

import srsly
import typer
from spacy.tokens import Doc
from spacy.training import Example
from wasabi import table

from ..corpora.writers.conll import write_conll
from ..corpora.writers.disrpt import write_disrpt
from ..errors import IdrrError
from ..files import atomic_path
from ..pipeline.relation import RelationClassifier
from ..storage import set_relations
from ..training.reader import read_examples
from ..training.scorer import score_prefix
from .app import app
from .loading import GPU_ID, load_pipeline


class PredictionFormat(StrEnum):
    conll = "conll"
    disrpt = "disrpt"


@app.command()
def evaluate(
    model: str = typer.Argument(..., help="A trained pipeline: a folder or an installed package."),
    data: Path = typer.Argument(..., help="Gold relations: a .spacy file, or a folder of them."),
    output: Path | None = typer.Option(None, "--output", "-o", help="A JSON file for all the scores."),
    gold_pairs_only: bool = typer.Option(False, "--gold-pairs-only", help="Skip the scores from raw text."),
    predictions: Path | None = typer.Option(None, help="A file for the predictions on every gold pair."),
    predictions_format: PredictionFormat | None = typer.Option(
        None, help="Whose scorer is to read them. By default disrpt for a .rels file, and otherwise conll."
    ),
    gpu_id: int = GPU_ID,
) -> None:
    """Score a pipeline on gold pairs and, apart from that, from raw text."""
    nlp, component = load_pipeline(model, gpu_id)
    examples = list(read_examples(nlp, data, gold_pairs_only=gold_pairs_only))
    prefix = f"{score_prefix(component.relations_key)}_"
    scores = {key: value for key, value in nlp.evaluate(examples).items() if key.startswith(prefix)}
    if scores.get(f"{prefix}acc") is None:
        raise IdrrError(
            f"{data}: no relation here is of kind {' or '.join(component.cfg['kinds'])} with a label at "
            f"one of the model's levels, {list(component.hierarchy.levels)}."
        )
    plain = {key.removeprefix(prefix): value for key, value in scores.items()}
    typer.echo("\n".join(_format_scores(plain, component.hierarchy.levels, component.hierarchy.sense_levels)))
    if output is not None:
        with atomic_path(output) as temporary:
            srsly.write_json(temporary, scores)
    if predictions is not None:
        is_disrpt = predictions_format == "disrpt" if predictions_format else predictions.suffix == ".rels"
        # Upstream components ran on copies, and a listener needs their output.
        examples = [Example(nlp(eg.predicted), eg.reference) for eg in examples]
        (write_disrpt if is_disrpt else write_conll)(_with_predictions(component, examples), predictions)


def _with_predictions(component: RelationClassifier, examples: Sequence[Example]) -> Iterator[Doc]:
    """The gold Docs, which hold the ids that official scorers need, with predictions for relations."""
    for eg, pairs in zip(examples, component.predict_gold_pairs(examples, every_kind=True), strict=True):
        set_relations(eg.reference, [predicted for _, predicted in pairs])
        yield eg.reference


def _format_scores(
    scores: Mapping[str, Any], levels: Sequence[str], sense_levels: Sequence[str]
) -> Iterator[str]:
    rows: list[Sequence[Any]] = [
        (level, _count(scores, level), _percent(scores[f"{level}_acc"]), _percent(scores[f"{level}_macro_f"]))
        for level in levels
    ]
    rows.append(("Mean", "", _percent(scores["acc"]), _percent(scores["macro_f"])))
    for name, key in (("Top-Sec", "top_sec"), ("Top-Sec-Con", "top_sec_con")):
        if key in scores:
            rows.append((name, "", _percent(scores[key]), ""))
    yield _table(("On gold pairs", "Pairs", "Accuracy", "Macro-F1"), rows)
    for level in sense_levels:
        per_label = scores[f"{level}_per_label"].items()
        labels = [
            (label, each["support"], *(_percent(each[key]) for key in "prf")) for label, each in per_label
        ]
        yield _table((f"Per {level}", "Pairs", "P", "R", "F1"), labels)
    if "raw_per_kind" in scores:
        kinds = [
            (kind, *(_percent(each[key]) for key in ("p", "r", "f", "exact_f", "strict_f")), each["unknown"])
            for kind, each in scores["raw_per_kind"].items()
        ]
        yield _table(("From raw text", "P", "R", "F1", "Exact F1", "Strict F1", "On unknown pairs"), kinds)


def _count(scores: Mapping[str, Any], level: str) -> int:
    return sum(each["support"] for each in scores[f"{level}_per_label"].values())


def _percent(score: float | None) -> str:
    return "-" if score is None else f"{100 * score:.1f}"


def _table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    aligns: list[Any] = ["l"] + ["r"] * (len(header) - 1)
    return table(rows, header=header, divider=True, aligns=aligns, max_col=80).rstrip()
