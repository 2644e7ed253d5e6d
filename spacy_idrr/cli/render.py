from collections.abc import Iterable, Iterator
from pathlib import Path

import typer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..corpora.inputs import Input, InputReader
from ..errors import IdrrError
from ..rendering.explanation import render_explanation
from ..storage import RELATIONS_KEY
from .annotating import ENCODING, INPUTS, TEXT_COLUMN, TEXTS, Skipped, annotate_inputs, read_inputs
from .app import app
from .loading import GPU_ID, load_pipeline
from .outputs import Format, check_output, write_docs, write_text


@app.command()
def render(
    inputs: list[Path] | None = INPUTS,
    texts: list[str] = TEXTS,
    model: str | None = typer.Option(
        None, "--model", "-m", help="A trained pipeline. Without one, the inputs must hold relations."
    ),
    output: Path = typer.Option(Path("relations.html"), "--output", "-o", help="The page to write."),
    pair: tuple[str, str] | None = typer.Option(
        None, metavar="ARG1 ARG2", help="Show instead why the model reads this one pair as it does."
    ),
    text_column: str = TEXT_COLUMN,
    encoding: str | None = ENCODING,
    gpu_id: int = GPU_ID,
) -> None:
    """Write a page that shows texts with their relations."""
    check_output(output, inputs or [])
    skipped = Skipped()
    if pair is not None:
        if model is None or inputs or texts:
            raise IdrrError("--pair needs --model, and takes no other input.")
        _, component = load_pipeline(model, gpu_id)
        [relation] = component.classify([pair])
        write_text([render_explanation(relation, component.inspect(pair))], output)
    elif model is None:
        reader = InputReader(Vocab(), skipped, text_column, encoding, output, keep_relations=True)
        write_docs(_stored_docs(read_inputs(reader, inputs or [], texts)), RELATIONS_KEY, Format.html, output)
    else:
        nlp, component = load_pipeline(model, gpu_id)
        items = read_inputs(
            InputReader(nlp.vocab, skipped, text_column, encoding, output), inputs or [], texts
        )
        write_docs(
            (doc for _, doc in annotate_inputs(nlp, items)), component.relations_key, Format.html, output
        )
    typer.secho(f"Wrote {output}", err=True, fg="green")
    skipped.check()


def _stored_docs(items: Iterable[Input]) -> Iterator[Doc]:
    for item in items:
        if not isinstance(item.content, Doc):
            raise IdrrError(f"{item.where}: this is text without relations. Give a --model to find them.")
        item.content.user_data["id"] = item.id
        yield item.content
