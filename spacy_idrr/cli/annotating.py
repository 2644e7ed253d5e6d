"""What `annotate` and `render` share: options, reading the inputs, and running the pipeline on them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import typer
from spacy.language import Language
from spacy.tokens import Doc
from tqdm import tqdm

from ..batching import batch_in_order
from ..corpora.inputs import MAX_CHARACTERS, Input, InputReader
from ..errors import IdrrError
from ..pipeline.relation import RelationClassifier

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


def progress_bar() -> tqdm:
    return tqdm(unit=" documents", disable=None, leave=False, delay=1)


def annotate_inputs(nlp: Language, component: RelationClassifier, inputs: Iterable[Input]) -> Iterator[Doc]:
    with progress_bar() as progress:
        for batch in make_batches(inputs):
            docs = annotate_batch(nlp, component, batch)
            progress.clear()
            yield from docs
            progress.update(len(batch))


def annotate_batch(nlp: Language, component: RelationClassifier, batch: Sequence[Input]) -> list[Doc]:
    """Texts go through the pipeline. Pairs are read as implicit, as `classify` reads them."""
    nlp.max_length = max(nlp.max_length, MAX_CHARACTERS)
    contents = [item.portable().content for item in batch]
    pairs = iter(component.classify(content for content in contents if isinstance(content, tuple)))
    texts = [
        Doc(nlp.vocab).from_bytes(content) if isinstance(content, bytes) else content
        for content in contents
        if not isinstance(content, tuple)
    ]
    annotated = iter(list(nlp.pipe(texts, batch_size=len(batch))))
    docs = [next(pairs).doc if isinstance(content, tuple) else next(annotated) for content in contents]
    for item, doc in zip(batch, docs, strict=True):
        doc.user_data.update(id=item.id, meta=item.meta)
    return docs


def make_batches(inputs: Iterable[Input]) -> Iterator[list[Input]]:
    return batch_in_order(inputs, lambda item: item.characters + 1, _BATCH_CHARACTERS)
