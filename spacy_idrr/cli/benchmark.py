from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import spacy
import srsly
import torch
import typer

from ..benchmarks.baseline import BASELINE_ENCODER, time_baseline, time_baseline_training
from ..benchmarks.inference import Measurement, count_words, scaled_inputs, time_pipeline
from ..benchmarks.processes import Turns, in_new_process, take_turns
from ..benchmarks.training import time_training
from ..corpora.inputs import InputReader
from ..docbins import read_docs
from ..errors import IdrrError
from ..pipeline.candidates import adjacent_sentences
from ..project_files import project_folder
from ..relations import IMPLICIT, parts_text
from ..rendering.pages import percent
from ..storage import get_relations
from ..weights import DEFAULT_WEIGHTS, shipped_weights
from .annotating import Skipped, read_inputs
from .app import app
from .loading import PipelineSpec
from .outputs import check_output, write_text
from .score_tables import format_table

Results = list[dict[str, Any]]

_TRAINING_SETUPS = {
    "Every layer": (0, "float32"),
    "Adapters": (16, "float32"),
    "Adapters, int8": (16, "int8"),
}


@app.command()
def benchmark(
    data: Path | None = typer.Argument(
        None, help="Texts to time, or a .spacy corpus, which gives accuracy too. By default, a sample text."
    ),
    models: list[str] = typer.Option(
        [], "--model", "-m", help="What to time, as MODEL or MODEL:int8. By default, the ready weights."
    ),
    words: int = typer.Option(20_000, min=1, help="About how many words to time. Short input is repeated."),
    scale: bool = typer.Option(False, "--scale", help="Time each model on inputs of growing size instead."),
    training: bool = typer.Option(False, "--training", help="Time training on the corpus instead."),
    steps: int = typer.Option(20, min=1, help="How many steps of training to time."),
    baseline: str = typer.Option(BASELINE_ENCODER, help="The baseline's encoder, by name or folder."),
    output: Path | None = typer.Option(None, "--output", "-o", help="A JSON file for the figures."),
) -> None:
    """Time the product and the research code's method in one run, on this machine's CPU."""
    check_output(output, [data] if data else [])
    gold = data if data is not None and data.suffix == ".spacy" else None
    if training and (gold is None or scale or models):
        raise IdrrError("--training needs a .spacy corpus, and goes with neither --scale nor --model.")
    typer.echo(f"Timing with {torch.get_num_threads()} threads.", err=True)
    models = models or [DEFAULT_WEIGHTS, *(f"{name}:int8" for name in shipped_weights())]
    if training and gold is not None:
        results = _training(gold, baseline, steps)
    else:
        texts = _read_texts(data or project_folder() / "assets/sample.txt", words)
        results = _scale(models, texts) if scale else _inference(models, texts, gold, baseline)
    if output is not None:
        write_text([srsly.json_dumps(results, indent=2)], output)


def _read_texts(path: Path, words: int) -> list[str]:
    nlp, skipped = spacy.blank("en"), Skipped()
    texts: list[str] = []
    count = 0
    for item in read_inputs(InputReader(nlp.vocab, skipped), [path], []):
        texts.append(" ".join(item.content) if isinstance(item.content, tuple) else str(item.content))
        if (count := count + count_words(texts[-1:])) >= words:
            break
    skipped.check()
    if not any(adjacent_sentences(nlp.tokenizer(text)) for text in texts):
        raise IdrrError(f"{path}: no paragraph here has two sentences, so there is nothing to time.")
    repeated = cycle(list(texts))
    while count < words:
        texts.append(next(repeated))
        count += count_words(texts[-1:])
    return texts


def _job(model: str, texts: Sequence[str], gold: Path | None) -> Callable[[], Turns[Measurement]]:
    spec = PipelineSpec(model.removesuffix(":int8"), precision="int8" if model.endswith(":int8") else None)
    return partial(time_pipeline, model, spec.load, texts, gold)


def _inference(models: Sequence[str], texts: Sequence[str], gold: Path | None, baseline: str) -> Results:
    jobs = [_job(model, texts, gold) for model in models]
    jobs.append(partial(time_baseline, baseline, texts))
    *ours, reference = take_turns(jobs)
    results = [reference, *ours]
    rows = [
        (
            each.name,
            f"{each.speed:,.0f}",
            f"{each.speed / results[0].speed:.1f}x",
            _number(each.peak_megabytes, ",.0f"),
            _number(each.first_result_seconds, ".1f"),
            _number(each.encoder_share, ".0%"),
            *map(percent, (each.type_accuracy, each.raw_f, each.raw_implicit_f, each.raw_explicit_f)),
        )
        for each in results
    ]
    header: tuple[str, ...] = (
        f"On {results[0].words:,} words",
        "Words/s",
        "Ratio",
        "Peak MB",
        "First result, s",
        "In encoder",
    )
    header += ("Type acc.", "Raw F1", "Implicit", "Explicit") if gold else ()
    typer.echo(format_table(header, [row[: len(header)] for row in rows]))
    return [{**asdict(each), "speed": each.speed, "ratio": each.speed / results[0].speed} for each in results]


def _scale(models: Sequence[str], texts: Sequence[str]) -> Results:
    results = [
        (size, take_turns([_job(model, scaled, None)])[0])
        for model in models
        for size, scaled in scaled_inputs(texts)
    ]
    rows = [
        (each.name, size, f"{each.seconds:.1f}", f"{each.speed:,.0f}", _number(each.peak_megabytes, ",.0f"))
        for size, each in results
    ]
    typer.echo(format_table(("Model", "Input", "Seconds", "Words/s", "Peak MB"), rows))
    return [{"input": size, **asdict(each), "speed": each.speed} for size, each in results]


def _training(corpus: Path, encoder: str, steps: int) -> Results:
    pairs = list(_implicit_pairs(corpus))
    if not pairs:
        raise IdrrError(f"{corpus}: this corpus holds no implicit relation.")
    # Its steps all cost the same, and each takes most of a minute.
    reference = in_new_process(time_baseline_training, encoder, pairs, max(1, steps // 10))
    results: Results = [{"name": "Baseline", "speed": reference, "ratio": 1.0, "optimizer_share": None}]
    for name, (rank, precision) in _TRAINING_SETUPS.items():
        speed, share = in_new_process(time_training, encoder, corpus, rank, precision, steps)
        results.append({"name": name, "speed": speed, "ratio": speed / reference, "optimizer_share": share})
    rows = [
        (
            each["name"],
            f"{each['speed']:.2f}",
            f"{each['ratio']:.1f}x",
            _number(each["optimizer_share"], ".1%"),
        )
        for each in results
    ]
    typer.echo(format_table(("Training", "Pairs/s", "Ratio", "In optimizer"), rows))
    return results


def _implicit_pairs(corpus: Path) -> Iterator[tuple[str, str]]:
    for doc in read_docs(corpus, spacy.blank("en").vocab):
        for relation in get_relations(doc):
            if relation.kind == IMPLICIT:
                yield parts_text(relation.arg1_parts), parts_text(relation.arg2_parts)


def _number(value: float | None, form: str) -> str:
    return "" if value is None else format(value, form)
