"""What `annotate` and `render` share: options, reading the inputs, and running the pipeline on them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import typer
from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from ..corpora.inputs import MAX_CHARACTERS, Input, InputReader
from ..errors import IdrrError
from ..pipeline.text_pairs import make_pair
from ..storage import set_pairs

INPUTS = typer.Argument(
    None,
    metavar="INPUT...",
    help="Text files, folders, .jsonl, .csv, .tsv or .spacy files, or - for standard input.",
    show_default=False,
)
TEXTS = typer.Option([], "--text", "-t", help="A text to annotate. Repeat it for several.")
TEXT_COLUMN = typer.Option("text", help="The column or key that holds a table's texts.")
ENCODING = typer.Option(None, help="The encoding of the files. Detected if not given.")

_BATCH_CHARACTERS = 50_000


@dataclass
class Skipped:
    """Reports each unreadable input at once, and fails the command at its end."""

    count: int = 0

    def __call__(self, message: str) -> None:
        self.count += 1
        with tqdm.external_write_mode():
            typer.secho(f"Skipped {message}", err=True, fg="yellow")

    def check(self) -> None:
        if self.count:
            raise IdrrError(f"{self.count} of the inputs could not be read.")


def read_inputs(reader: InputReader, paths: Sequence[Path], texts: Sequence[str]) -> Iterator[Input]:
    """Fails if there is nothing to read, so that an older output is not replaced by an empty one."""
    for text in texts:
        if any("\ud800" <= character <= "\udfff" for character in text):
            raise IdrrError("A --text is not valid UTF-8. Save it in a file, and give that instead.")
    given = (Input(f"text {number}", "--text", text) for number, text in enumerate(texts, 1))
    inputs = chain(given, reader.read(paths))
    first = next(inputs, None)
    if first is None and paths:
        raise IdrrError(f"Found no text that could be read in {', '.join(map(str, paths))}.")
    if first is None:
        raise IdrrError(
            "There is no text to read. Give files, folders, --text TEXT, or - for standard input."
        )
    return chain([first], inputs)


def annotate_inputs(nlp: Language, inputs: Iterable[Input]) -> Iterator[tuple[Input, Doc]]:
    nlp.max_length = max(nlp.max_length, MAX_CHARACTERS)
    with tqdm(unit=" documents", disable=None, leave=False, delay=1) as progress:
        for batch in _batches(inputs):
            docs = list(nlp.pipe([_make_doc(nlp, item) for item in batch], batch_size=len(batch)))
            progress.clear()
            yield from zip(batch, docs, strict=True)
            progress.update(len(batch))


def _batches(inputs: Iterable[Input]) -> Iterator[list[Input]]:
    """In order, which spaCy's batchers do not keep."""
    batch, characters = [], 0
    for item in inputs:
        batch.append(item)
        characters += item.characters + 1
        if characters >= _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _make_doc(nlp: Language, item: Input) -> Doc:
    if isinstance(item.content, Doc):
        doc = item.content.copy()
    elif isinstance(item.content, str):
        doc = nlp.make_doc(item.content)
    else:
        pair = make_pair(nlp, *item.content)
        doc = pair.doc
        set_pairs(doc, [pair])
    doc.user_data.update(id=item.id, meta=item.meta)
    return doc
