from collections.abc import Iterator
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path

import srsly
import typer
from spacy.language import Language
from spacy.tokens import Doc

from ..errors import IdrrError
from ..pipeline.relation import RelationClassifier
from ..rendering.pages import fill
from ..storage import RELATIONS_KEY, set_relations
from ..training import analysis
from ..training.reader import read_examples
from ..training.scorer import score_prefix, score_relations
from .app import app
from .loading import GPU_ID, load_pipeline
from .outputs import Format, check_output, write_docs, write_text
from .score_tables import format_differences, format_scores


class PredictionFormat(StrEnum):
    conll = "conll"
    disrpt = "disrpt"


@app.command()
def evaluate(
    model: str = typer.Argument(..., help="A trained pipeline: a folder or an installed package."),
    data: Path = typer.Argument(..., help="Gold relations: a .spacy file, or a folder of them."),
    output: Path | None = typer.Option(None, "--output", "-o", help="A JSON file for all the scores."),
    report: Path | None = typer.Option(None, help="An HTML page of intervals, confusions and mistakes."),
    compare: str | None = typer.Option(None, metavar="MODEL", help="Test the difference from this pipeline."),
    gold_pairs_only: bool = typer.Option(False, "--gold-pairs-only", help="Skip the scores from raw text."),
    predictions: Path | None = typer.Option(None, help="A file for the predictions on every gold pair."),
    predictions_format: PredictionFormat | None = typer.Option(
        None, help="Whose scorer is to read them. By default disrpt for a .rels file, and otherwise conll."
    ),
    gpu_id: int = GPU_ID,
) -> None:
    """Score a pipeline on gold pairs and, apart from that, from raw text."""
    for path in (output, report, predictions):
        check_output(path, [data])
    loaded = load_pipeline(model, gpu_id)
    other = None if compare is None else load_pipeline(compare, gpu_id)
    run = _Run(*loaded, data, gold_pairs_only)
    hierarchy, key = run.component.hierarchy, run.component.relations_key
    kinds = run.component.cfg["kinds"]
    scores = score_relations(
        run.examples, gold_pairs=run.pairs, hierarchy=hierarchy, kinds=kinds, relations_key=key
    )
    plain = {name.removeprefix(f"{score_prefix(key)}_"): value for name, value in scores.items()}
    if plain["acc"] is None:
        raise IdrrError(
            f"{data}: no relation here is of kind {' or '.join(kinds)} with a label at one of the model's "
            f"levels, {list(hierarchy.levels)}."
        )
    typer.echo("\n".join(format_scores(plain, hierarchy.levels, hierarchy.sense_levels)))
    differences = []
    if other is not None:
        rival = _Run(*other, data, gold_pairs_only=True)
        differences = analysis.compare(run.pairs, hierarchy, rival.pairs, rival.component.hierarchy)
        typer.echo(format_differences(differences))
        scores["comparison"] = [asdict(difference) for difference in differences]
    if output is not None:
        write_text([srsly.json_dumps(scores, indent=2)], output)
    if report is not None:
        page = fill(
            "report.html",
            model=model,
            data=data,
            analysis=analysis.analyse(run.pairs, hierarchy),
            sense_levels=hierarchy.sense_levels,
            rival=compare,
            differences=differences,
        )
        write_text([page], report)
    if predictions is not None:
        format = predictions_format or ("disrpt" if predictions.suffix == ".rels" else "conll")
        write_docs(run.docs_with_predictions(), RELATIONS_KEY, Format(format), predictions)


class _Run:
    """A pipeline's predictions for a corpus, from its text and on its gold pairs."""

    def __init__(
        self, nlp: Language, component: RelationClassifier, data: Path, gold_pairs_only: bool
    ) -> None:
        self.component = component
        self.examples = list(read_examples(nlp, data, gold_pairs_only=gold_pairs_only))
        for eg, doc in zip(self.examples, nlp.pipe(eg.predicted for eg in self.examples), strict=True):
            eg.predicted = doc
        self.pairs = [pair for pairs in component.predict_gold_pairs(self.examples) for pair in pairs]

    def docs_with_predictions(self) -> Iterator[Doc]:
        """The gold Docs, which hold the ids that official scorers need, with predictions for relations."""
        results = self.component.predict_gold_pairs(self.examples, every_kind=True)
        for eg, pairs in zip(self.examples, results, strict=True):
            doc = eg.reference.copy()
            set_relations(doc, [predicted for _, predicted in pairs])
            yield doc
