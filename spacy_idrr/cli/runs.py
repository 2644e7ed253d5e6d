from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import IdrrError
from ..pipeline.relation import RelationClassifier
from ..storage import set_relations
from ..training.reader import read_examples
from ..training.scorer import annotated_documents
from ..training.text_scores import Annotated


class Run:
    """A pipeline's predictions for a corpus, from its text and on its gold pairs."""

    def __init__(
        self,
        nlp: Language,
        component: RelationClassifier,
        data: Path,
        gold_pairs_only: bool,
        every_kind: bool = False,
    ) -> None:
        self.component, kinds = component, component.trained.kinds
        self.examples = list(read_examples(nlp, data, gold_pairs_only=gold_pairs_only))
        for eg, doc in zip(self.examples, nlp.pipe(eg.predicted for eg in self.examples), strict=True):
            eg.predicted = doc
        self._results = component.predict_gold_pairs(self.examples, every_kind=every_kind)
        self.pairs = [
            (gold, predicted)
            for pairs in self._results
            for gold, predicted in pairs
            if gold.kind in kinds and gold.label_paths
        ]
        levels = component.hierarchy.levels
        if not any(level in path for gold, _ in self.pairs for path in gold.label_paths for level in levels):
            raise IdrrError(
                f"{data}: no relation here is of kind {' or '.join(kinds)} with a label at one of the "
                f"model's levels, {list(levels)}."
            )

    def documents(self) -> list[Annotated]:
        return annotated_documents(self.examples, self.component.relations_key)

    def docs_with_predictions(self) -> Iterator[Doc]:
        """The gold Docs, which hold the ids that official scorers need, with predictions for relations."""
        for eg, pairs in zip(self.examples, self._results, strict=True):
            doc = eg.reference.copy()
            set_relations(doc, [predicted for _, predicted in pairs])
            yield doc
