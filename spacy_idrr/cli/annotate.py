import sys
from pathlib import Path

import typer

from ..corpora.inputs import InputReader
from ..errors import IdrrError
from .annotating import ENCODING, INPUTS, TEXT_COLUMN, TEXTS, Skipped, annotate_inputs, read_inputs
from .app import app
from .journal import Journal
from .loading import GPU_ID, load_pipeline
from .outputs import FILE_WRITERS, FORMAT_OF_SUFFIX, Format, check_output, write_docs


@app.command()
def annotate(
    inputs: list[Path] | None = INPUTS,
    texts: list[str] = TEXTS,
    model: str = typer.Option(..., "--model", "-m", help="A trained pipeline: a folder or a package."),
    output: Path | None = typer.Option(
        None, "--output", "-o", help="A file to write. An interrupted run resumes when it is repeated."
    ),
    format: Format | None = typer.Option(
        None, "--format", "-f", help="By default as --output's name says, a listing on a terminal, or jsonl."
    ),
    text_column: str = TEXT_COLUMN,
    encoding: str | None = ENCODING,
    gpu_id: int = GPU_ID,
) -> None:
    """Find the discourse relations in texts, or label the pairs in a table's arg1 and arg2 columns."""
    if format is None and output is not None:
        format = FORMAT_OF_SUFFIX.get(output.suffix.lower(), Format.jsonl)
    format = format or (Format.listing if sys.stdout.isatty() else Format.jsonl)
    if format in FILE_WRITERS and output is None:
        raise IdrrError(f"The format {format} is written to a file. Name one with --output.")
    check_output(output, inputs or [])
    nlp, component = load_pipeline(model, gpu_id)
    skipped = Skipped()
    items = read_inputs(InputReader(nlp.vocab, skipped, text_column, encoding, output), inputs or [], texts)
    if output is None:
        write_docs((doc for _, doc in annotate_inputs(nlp, items)), component.relations_key, format, None)
    else:
        journal = Journal(output, nlp)
        items = journal.skip_finished(items)
        if journal.reused:
            typer.echo(f"Resuming after {journal.reused} documents.", err=True)
        for item, doc in annotate_inputs(nlp, items):
            journal.append(item, doc)
        write_docs(journal.docs(), component.relations_key, format, output)
        journal.path.unlink()
    skipped.check()
