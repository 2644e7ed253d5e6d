import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TextIO

import typer
from spacy.language import Language
from spacy.tokens import Doc

from ..corpora.decoding import decode, read_text
from ..errors import IdrrError
from ..files import atomic_path
from ..relations import Parts, parts_text
from ..storage import get_relations
from .app import app
from .loading import GPU_ID, load_pipeline

JSONL_VERSION = 1
_BATCH_SIZE = 32


class OutputFormat(StrEnum):
    listing = "listing"
    jsonl = "jsonl"


@app.command()
def annotate(
    inputs: list[Path] = typer.Argument(..., metavar="INPUT...", help="Text files, or - for standard input."),
    model: str = typer.Option(..., "--model", "-m", help="A trained pipeline: a folder or a package."),
    output: Path | None = typer.Option(None, "--output", "-o", help="A file to write instead of printing."),
    format: OutputFormat | None = typer.Option(
        None, "--format", "-f", help="By default a listing on a terminal, and otherwise JSON Lines."
    ),
    gpu_id: int = GPU_ID,
) -> None:
    """Find the discourse relations in text. Each file is one document."""
    for path in inputs:
        if str(path) != "-" and (not path.exists() or path.is_dir()):
            raise IdrrError(f"{path}: {'this is a folder' if path.is_dir() else 'there is no such file'}.")
    nlp, component = load_pipeline(model, gpu_id)
    if format is None:
        format = OutputFormat.listing if output is None and sys.stdout.isatty() else OutputFormat.jsonl
    format_doc = _format_listing if format == OutputFormat.listing else _format_jsonl
    with _open_output(output) as file:
        for doc, name in nlp.pipe(_read_texts(inputs, nlp), as_tuples=True, batch_size=_BATCH_SIZE):
            typer.echo(format_doc(doc, name, component.relations_key), file=file)


def _read_texts(paths: Iterable[Path], nlp: Language) -> Iterator[tuple[str, str]]:
    for path in paths:
        name = "stdin" if str(path) == "-" else str(path)
        text = decode(sys.stdin.buffer.read(), name) if str(path) == "-" else read_text(path)
        if len(text) > nlp.max_length:
            raise IdrrError(
                f"{name}: {len(text):,} characters is over the limit of {nlp.max_length:,}. Split it."
            )
        yield text, name


@contextmanager
def _open_output(path: Path | None) -> Iterator[TextIO | None]:
    if path is None:
        yield None
    else:
        with atomic_path(path) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
            yield file


def _format_jsonl(doc: Doc, name: str, key: str) -> str:
    relations = [relation.to_dict() for relation in get_relations(doc, key)]
    return json.dumps({"version": JSONL_VERSION, "id": name, "text": doc.text, "relations": relations})


def _format_listing(doc: Doc, name: str, key: str) -> str:
    relations = get_relations(doc, key)
    lines = [typer.style(f"{name}: {len(relations)} relation{'' if len(relations) == 1 else 's'}", bold=True)]
    for relation in relations:
        connective = f"[{relation.connective}] " if relation.connective else ""
        lines += [
            "",
            f"{typer.style(relation.sense or relation.kind, fg='cyan')} ({relation.confidence:.2f})",
            f"  {_one_line(relation.arg1_parts)}",
            f"  {typer.style(connective, fg='yellow')}{_one_line(relation.arg2_parts)}",
        ]
    return "\n".join(lines) + "\n"


def _one_line(parts: Parts) -> str:
    """Control characters in the text must not reach the terminal."""
    return "".join(filter(str.isprintable, " ".join(parts_text(parts).split())))
