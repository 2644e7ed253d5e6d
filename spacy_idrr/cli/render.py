from functools import cache, partial
from itertools import groupby
from pathlib import Path

import spacy
import typer
from spacy.tokens import Doc

from ..corpora.inputs import Input, InputReader
from ..errors import IdrrError
from ..rendering.explanation import render_explanation
from ..storage import RELATIONS_KEY, has_relations
from ..weights import DEFAULT_WEIGHTS
from .annotating import ENCODING, INPUTS, TEXT_COLUMN, TEXTS, Skipped, annotate_inputs, read_inputs
from .app import app
from .loading import (
    BASE_ENCODER,
    GPU_ID,
    KINDS,
    MODEL_HELP,
    PRECISION,
    THRESHOLD,
    PipelineSpec,
    PrecisionChoice,
)
from .outputs import Format, check_output, write_docs, write_text


@app.command()
def render(
    inputs: list[Path] | None = INPUTS,
    texts: list[str] = TEXTS,
    model: str | None = typer.Option(
        None, "--model", "-m", help=f"{MODEL_HELP} Without one, relations that the inputs hold are kept."
    ),
    output: Path = typer.Option(Path("relations.html"), "--output", "-o", help="The page to write."),
    pair: tuple[str, str] | None = typer.Option(
        None, metavar="ARG1 ARG2", help="Show instead why the model reads this one pair as it does."
    ),
    kinds: list[str] = KINDS,
    threshold: float | None = THRESHOLD,
    precision: PrecisionChoice | None = PRECISION,
    base_encoder: str | None = BASE_ENCODER,
    text_column: str = TEXT_COLUMN,
    encoding: str | None = ENCODING,
    gpu_id: int = GPU_ID,
) -> None:
    """Write a page that shows texts with their relations."""
    check_output(output, inputs or [])
    if pair is not None and (inputs or texts):
        raise IdrrError("--pair takes no other input.")
    spec = PipelineSpec(model or DEFAULT_WEIGHTS, base_encoder, precision, tuple(kinds), threshold, gpu_id)
    load = cache(spec.load)
    skipped = Skipped()
    if pair is not None:
        _, component = load()
        [relation] = component.classify([pair])
        write_text([render_explanation(relation, component.inspect(pair))], output)
    else:
        reader = InputReader(
            spacy.blank("xx").vocab, skipped, text_column, encoding, output, keep_relations=model is None
        )
        docs: list[Doc] = []
        items = read_inputs(reader, inputs or [], texts)
        for is_stored, run in groupby(items, lambda item: model is None and _holds_relations(item)):
            annotate = partial(map, _stored_doc) if is_stored else partial(annotate_inputs, *load())
            docs += annotate(run)
        key = RELATIONS_KEY if model is None else load()[1].relations_key
        write_docs(docs, key, Format.html, output)
    typer.secho(f"Wrote {output}", err=True, fg="green")
    skipped.check()


def _holds_relations(item: Input) -> bool:
    return isinstance(item.content, Doc) and has_relations(item.content)


def _stored_doc(item: Input) -> Doc:
    assert isinstance(item.content, Doc)
    item.content.user_data["id"] = item.id
    return item.content
