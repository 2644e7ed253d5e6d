from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import IdrrError
from ..pipeline.relation import RelationClassifier
from ..relations import parts_text
from ..storage import get_gold_relations, set_relations
from ..training.analysis import GoldPair
from ..training.pair_scores import score_pairs
from ..training.reader import read_examples
from ..training.scorer import annotated_documents, score_prefix, score_relations
from ..training.text_scores import Annotated


class Run:
    """A pipeline's predictions for a corpus, from its text and on its gold pairs.

    With `classify`, the pairs without a connective are read as that method reads them, and nothing else is.
    """

    def __init__(
        self,
        nlp: Language,
        component: RelationClassifier,
        data: Path,
        *,
        gold_pairs_only: bool,
        every_kind: bool = False,
        classify: bool = False,
    ) -> None:
        self.component, kinds = component, component.trained.kinds
        self.examples = list(read_examples(nlp, data, gold_pairs_only=gold_pairs_only or classify))
        for eg, doc in zip(self.examples, nlp.pipe(eg.predicted for eg in self.examples), strict=True):
            eg.predicted = doc
        self._results = (
            [self._classify()]
            if classify
            else component.predict_gold_pairs(self.examples, every_kind=every_kind)
        )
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

    def scores(self) -> dict[str, Any]:
        """The default scorer's and the extractor's, without their prefix."""
        scores = self._score(self.examples, self.pairs)
        if "raw_f" in scores:
            proposed = self.component.find_pairs([eg.predicted for eg in self.examples])
            reach = score_pairs(zip((gold for _, gold, _ in self.documents()), proposed, strict=True))
            scores.update({f"pairs_{name}": value for name, value in reach.items()})
        return scores

    def scores_by(self, key: str) -> dict[str, dict[str, Any]]:
        """For each value that gold relations have in `meta[key]`. A text counts if all of its own agree."""
        if not any(key in gold.meta for gold, _ in self.pairs):
            known = sorted({name for gold, _ in self.pairs for name in gold.meta})
            raise IdrrError(f"No gold relation has '{key}' in its `meta`. They have: {known}.")
        golds = (get_gold_relations(eg.reference, self.component.relations_key) for eg in self.examples)
        values = [{str(each.meta.get(key)) for each in gold} for gold in golds]
        return {
            value: self._score(
                [eg for eg, own in zip(self.examples, values, strict=True) if own == {value}],
                [pair for pair in self.pairs if str(pair[0].meta.get(key)) == value],
            )
            for value in sorted({str(gold.meta.get(key)) for gold, _ in self.pairs})
        }

    def docs_with_predictions(self) -> Iterator[Doc]:
        """The gold Docs, which hold the ids that official scorers need, with predictions for relations."""
        for eg, pairs in zip(self.examples, self._results, strict=True):
            doc = eg.reference.copy()
            set_relations(doc, [predicted for _, predicted in pairs])
            yield doc

    def _classify(self) -> list[GoldPair]:
        key = self.component.relations_key
        golds = [gold for eg in self.examples for gold in get_gold_relations(eg.reference, key)]
        golds = [gold for gold in golds if gold.label_paths and not gold.is_marked]
        texts = [(parts_text(gold.arg1_parts), parts_text(gold.arg2_parts)) for gold in golds]
        return list(zip(golds, self.component.classify(texts), strict=True))

    def _score(self, examples: Sequence[Example], pairs: Sequence[GoldPair]) -> dict[str, Any]:
        component, key = self.component, self.component.relations_key
        scores = score_relations(
            examples,
            gold_pairs=pairs,
            hierarchy=component.hierarchy,
            kinds=component.trained.kinds,
            relations_key=key,
        )
        return {name.removeprefix(f"{score_prefix(key)}_"): value for name, value in scores.items()}
