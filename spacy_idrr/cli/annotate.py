import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import typer
from spacy.language import Language

from ..corpora.inputs import Input, InputReader
from ..errors import IdrrError
from ..pipeline.relation import RelationClassifier
from .annotating import (
    ENCODING,
    INPUTS,
    TEXT_COLUMN,
    TEXTS,
    Skipped,
    annotate_batch,
    annotate_inputs,
    make_batches,
    progress_bar,
    read_inputs,
)
from .app import app
from .cluster import run_on_cluster
from .loading import BASE_ENCODER, GPU_ID, KINDS, MODEL, PRECISION, THRESHOLD, PipelineSpec, PrecisionChoice
from .outputs import FILE_WRITERS, FORMAT_OF_SUFFIX, Format, check_output, write_docs
from .shards import Shards, write_shard


@app.command()
def annotate(
    inputs: list[Path] | None = INPUTS,
    texts: list[str] = TEXTS,
    model: str = MODEL,
    output: Path | None = typer.Option(
        None, "--output", "-o", help="A file to write. An interrupted run resumes when it is repeated."
    ),
    format: Format | None = typer.Option(
        None, "--format", "-f", help="By default as --output's name says, a listing on a terminal, or jsonl."
    ),
    kinds: list[str] = KINDS,
    threshold: float | None = THRESHOLD,
    precision: PrecisionChoice | None = PRECISION,
    base_encoder: str | None = BASE_ENCODER,
    text_column: str = TEXT_COLUMN,
    encoding: str | None = ENCODING,
    scheduler: str | None = typer.Option(None, metavar="ADDRESS", help="Run on this Dask cluster."),
    gpu_id: int = GPU_ID,
) -> None:
    """Find the discourse relations in texts, or label the pairs in a table's arg1 and arg2 columns."""
    if format is None and output is not None:
        format = FORMAT_OF_SUFFIX.get(output.suffix.lower(), Format.jsonl)
    format = format or (Format.listing if sys.stdout.isatty() else Format.jsonl)
    if format in FILE_WRITERS and output is None:
        raise IdrrError(f"The format {format} is written to a file. Name one with --output.")
    if scheduler is not None and output is None:
        raise IdrrError("--scheduler needs an --output in a folder that every worker can write to.")
    check_output(output, inputs or [])
    spec = PipelineSpec(model, base_encoder, precision, tuple(kinds), threshold, gpu_id)
    # The workers of a cluster may have GPUs that this machine lacks.
    nlp, component = (spec if scheduler is None else PipelineSpec(model)).load()
    skipped = Skipped()
    items = read_inputs(InputReader(nlp.vocab, skipped, text_column, encoding, output), inputs or [], texts)
    if output is None:
        write_docs(annotate_inputs(nlp, component, items), component.relations_key, format, None)
    else:
        shards = Shards(output, spec.fingerprint(nlp))
        jobs = shards.unfinished(make_batches(items))
        finished = (
            _run_here(nlp, component, jobs)
            if scheduler is None
            else run_on_cluster(scheduler, spec, shards.pipeline, jobs)
        )
        with progress_bar() as progress:
            for count in finished:
                progress.update(count)
        if shards.reused:
            typer.echo(f"Resumed: {shards.reused} documents were already done.", err=True)
        write_docs(shards.docs(nlp.vocab), component.relations_key, format, output)
        shards.remove()
    skipped.check()


def _run_here(
    nlp: Language, component: RelationClassifier, jobs: Iterable[tuple[list[Input], Path]]
) -> Iterator[int]:
    for batch, path in jobs:
        write_shard(annotate_batch(nlp, component, batch), path)
        yield len(batch)
