"""The formats in which commands write annotated Docs."""

import json
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from pathlib import Path

import typer
from spacy.tokens import Doc, DocBin

from ..corpora.json_lines import doc_to_record
from ..corpora.writers import write_conll, write_disrpt
from ..corpora.writers.table import format_csv
from ..errors import IdrrError
from ..files import atomic_path
from ..glosses import explain
from ..relations import DiscourseRelation, parts_text
from ..rendering.documents import render_documents
from ..storage import get_relations

_COLOURS = {"Temporal": "magenta", "Contingency": "yellow", "Comparison": "red", "Expansion": "blue"}


class Format(StrEnum):
    listing = "listing"
    jsonl = "jsonl"
    csv = "csv"
    html = "html"
    spacy = "spacy"
    conll = "conll"
    disrpt = "disrpt"


FORMAT_OF_SUFFIX = {".csv": Format.csv, ".html": Format.html, ".spacy": Format.spacy, ".rels": Format.disrpt}


def check_output(output: Path | None, inputs: Iterable[Path]) -> None:
    """Fail before the work, not after it."""
    if output is not None and output.is_dir():
        raise IdrrError(f"{output}: this is a folder. Give the name of a file.")
    if output is not None and output.resolve() in {path.resolve() for path in inputs}:
        raise IdrrError(f"{output}: this is one of the inputs. Choose another --output.")


def write_docs(docs: Iterable[Doc], key: str, format: Format, output: Path | None) -> None:
    if output is not None and format in FILE_WRITERS:
        FILE_WRITERS[format](docs, output, key=key)
    else:
        # Excel reads CSV as UTF-8 only after a byte-order mark.
        write_text(_FORMATTERS[format](docs, key), output, "utf-8-sig" if format == Format.csv else "utf-8")


def write_text(pieces: Iterable[str], output: Path | None, encoding: str = "utf-8") -> None:
    if output is None:
        for piece in pieces:
            typer.echo(piece, nl=False)
        return
    with atomic_path(output) as temporary, temporary.open("w", encoding=encoding, newline="") as file:
        for piece in pieces:
            typer.echo(piece, file=file, nl=False)


def _listing(docs: Iterable[Doc], key: str) -> Iterator[str]:
    for doc in docs:
        relations = get_relations(doc, key)
        count = f"{len(relations)} relation{'' if len(relations) == 1 else 's'}"
        lines = [typer.style(f"{_one_line(str(doc.user_data['id']))}: {count}", bold=True), ""]
        for relation in relations:
            name = relation.sense or relation.kind
            colour = _COLOURS.get(name.split(".")[0], "green")
            heading = typer.style(f"{relation.kind} {relation.sense or ''}".rstrip(), fg=colour)
            lines += [
                f"{heading} ({relation.confidence:.2f}) {explain(name) or ''}".rstrip(),
                f"  {_one_line(parts_text(relation.arg1_parts))}",
                f"  {_second_line(relation, colour)}",
                "",
            ]
        yield "\n".join(lines) + "\n"


def _second_line(relation: DiscourseRelation, colour: str) -> str:
    """Arg2 with its connective in place. Brackets show one that the text lacks."""
    pieces = [(part.start, _one_line(part.text)) for part in relation.arg2_parts]
    pieces += [
        (part.start, typer.style(_one_line(part.text), fg=colour)) for part in relation.connective_parts
    ]
    if relation.connective and not relation.connective_parts:
        pieces.append((-1, typer.style(f"[{_one_line(relation.connective)}]", fg=colour)))
    return " ".join(text for _, text in sorted(pieces))


def _one_line(text: str) -> str:
    """Control characters in the text must not reach the terminal."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _write_docbin(docs: Iterable[Doc], path: Path, *, key: str) -> None:
    with atomic_path(path) as temporary:
        DocBin(store_user_data=True, docs=docs).to_disk(temporary)


_FORMATTERS: dict[Format, Callable[[Iterable[Doc], str], Iterable[str]]] = {
    Format.listing: _listing,
    Format.jsonl: lambda docs, key: (json.dumps(doc_to_record(doc, key)) + "\n" for doc in docs),
    Format.csv: lambda docs, key: [format_csv(docs, key)],
    Format.html: lambda docs, key: [render_documents(docs, key)],
}
FILE_WRITERS: dict[Format, Callable[..., object]] = {
    Format.spacy: _write_docbin,
    Format.conll: write_conll,
    Format.disrpt: write_disrpt,
}
