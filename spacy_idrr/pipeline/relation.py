"""The `discourse_relation` component."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import numpy
import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Model, Optimizer, set_dropout_rate

from ..errors import IdrrError
from ..hierarchy import MISSING, Hierarchy
from ..models.encoder import Query
from ..models.relation_model import Inspection, RelationModel
from ..relations import IMPLICIT, DiscoursePair, DiscourseRelation
from ..storage import (
    GOLD_PAIRS_ONLY,
    RELATIONS_KEY,
    get_gold_relations,
    get_pairs,
    register_extensions,
    set_relations,
)
from . import saving
from .candidates import DEFAULT_CANDIDATES, CandidateGenerator, generate_pairs
from .decoding import Decoding, decode_relations
from .text_pairs import make_pairs

DEFAULT_MODEL = {
    "@architectures": "spacy_idrr.RelationModel.v1",
    "encoder": {"@architectures": "spacy_idrr.ParagraphEncoder.v1", "adapter_rank": 16},
    "head": {"@architectures": "spacy_idrr.LDSGM.v1", "hidden_width": 256},
}

# The one text that spaCy initializes with when it has no data, as under `spacy assemble`.
_PLACEHOLDER = "x y z"

_NO_RELATIONS = """\
The training data holds no labelled relation of kind {kinds}, so '{name}' has nothing to learn.
- Make the .spacy files with `spacy-idrr convert`, or save your own with `DocBin(store_user_data=True)`.
- With spacy.Corpus.v1, set `gold_preproc = false` and `max_length = 0`, and use no augmenter: each of these \
drops relations.
- To learn other kinds, set `kinds` in [initialize.components.{name}]. Without data, set `labels` there."""


@Language.factory(
    "discourse_relation",
    assigns=[f"doc._.{RELATIONS_KEY}"],
    default_config={
        "model": DEFAULT_MODEL,
        "candidates": DEFAULT_CANDIDATES,
        "decoding": "path",
        "relations_key": RELATIONS_KEY,
        "scorer": {"@scorers": "spacy_idrr.relation_scorer.v1"},
    },
    default_score_weights={"discourse_acc": 1.0, "discourse_macro_f": 0.0},
)
def make_discourse_relation(
    nlp: Language,
    name: str,
    model: Model,
    candidates: CandidateGenerator,
    decoding: Literal["path", "independent"],
    relations_key: str,
    scorer: Callable | None,
) -> "RelationClassifier":
    if not isinstance(model, RelationModel):
        raise IdrrError(f"The model of '{name}' must be built by spacy_idrr.RelationModel.v1.")
    return RelationClassifier(
        nlp, model, name, candidates=candidates, decoding=decoding, relations_key=relations_key, scorer=scorer
    )


class RelationClassifier(TrainablePipe):
    """Labels pairs of arguments at every level, and sets `doc._.discourse_relations`."""

    model: RelationModel

    def __init__(
        self,
        nlp: Language,
        model: RelationModel,
        name: str = "discourse_relation",
        *,
        candidates: CandidateGenerator,
        decoding: Decoding = "path",
        relations_key: str = RELATIONS_KEY,
        scorer: Callable | None = None,
    ) -> None:
        register_extensions(relations_key)
        self.nlp = nlp
        self.vocab = nlp.vocab
        self.model = model
        self.name = name
        # Loading replaces `cfg`, so it holds only what training decides.
        self.cfg: dict[str, Any] = {"kinds": [IMPLICIT]}
        self.candidates = candidates
        self.decoding = decoding
        self.relations_key = relations_key
        self.scorer = scorer

    @property
    def hierarchy(self) -> Hierarchy:
        if self.model.shim.hierarchy is None:
            raise IdrrError(
                f"The component '{self.name}' is not trained. Load a trained pipeline with `spacy.load`, or "
                "train one with `spacy project run train` or `spacy train`."
            )
        return self.model.shim.hierarchy

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels of every level, from the top down."""
        levels = self.model.shim.hierarchy.labels.values() if self.model.shim.hierarchy else ()
        return tuple(dict.fromkeys(label for labels in levels for label in labels))

    @property
    def label_data(self) -> dict[str, Any] | None:
        """What `initialize` takes as `labels`."""
        return self.model.shim.hierarchy.to_dict() if self.model.shim.hierarchy else None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
        levels: list[str] | None = None,
        sense_levels: list[str] | None = None,
        kinds: list[str] | None = None,
        positive_label: str | None = None,
    ) -> None:
        """Find the labels, unless `labels` gives them, and build a new model for them."""
        examples = list(get_examples())
        validate_examples(examples, "RelationClassifier.initialize")
        self.cfg["kinds"] = list(kinds or [IMPLICIT])
        paths = [path for eg in examples for gold in self._gold(eg) for path in gold.label_paths]
        docs = [eg.predicted for eg in examples[:10]] or [self.nlp.make_doc(_PLACEHOLDER)]
        has_data = [doc.text.strip() for doc in docs] != [_PLACEHOLDER]
        if not paths and (has_data or not labels):
            raise IdrrError(_NO_RELATIONS.format(name=self.name, kinds=" or ".join(self.cfg["kinds"])))
        if labels:
            hierarchy = Hierarchy.from_dict(labels, paths, levels, sense_levels)
        else:
            hierarchy = Hierarchy.from_paths(paths, levels, sense_levels)
        if positive_label is not None:
            hierarchy = hierarchy.one_versus_all(positive_label)
        self.model.build(docs, hierarchy)

    def predict(self, docs: Iterable[Doc]) -> list[list[DiscourseRelation]]:
        """The relations of each Doc, which is left unchanged."""
        queries = []
        for doc in docs:
            pairs = [] if GOLD_PAIRS_ONLY in doc.user_data else self._find_pairs(doc)
            queries.append(Query(doc, pairs, pairs))
        return self._answer(queries)

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[Sequence[DiscourseRelation]]) -> None:
        # A component that was unpickled in a new process has not run `__init__`.
        register_extensions(self.relations_key)
        for doc, relations in zip(docs, scores, strict=True):
            set_relations(doc, relations, self.relations_key)

    def classify(self, pairs: Iterable[tuple[str, str]]) -> list[DiscourseRelation]:
        """One relation for each pair of texts, in order, read as implicit and on a Doc of its own."""
        queries = [Query(pair.doc, [pair]) for pair in make_pairs(self.nlp, self.name, pairs)]
        relations = self._answer(queries)
        self.set_annotations([query.doc for query in queries], relations)
        return [relation for [relation] in relations]

    def inspect(self, pair: DiscoursePair | tuple[str, str]) -> Inspection:
        """LDSGM's attention or SGCN's interaction matrices, for a relation or a pair of texts."""
        levels = self.hierarchy.levels
        if isinstance(pair, DiscoursePair):
            return self.model.inspect(self._query(pair.doc, [pair]), levels)
        [made] = make_pairs(self.nlp, self.name, [pair])
        return self.model.inspect(Query(made.doc, [made]), levels)

    def predict_gold_pairs(
        self, examples: Iterable[Example], *, every_kind: bool = False
    ) -> list[list[tuple[DiscourseRelation, DiscourseRelation]]]:
        """For each example, its gold relations, each with the prediction for the same arguments.

        `every_kind` includes the relations that the model was not trained on, as official scorers need.
        """
        golds, queries = [], []
        for eg in examples:
            golds.append(
                get_gold_relations(eg.reference, self.relations_key) if every_kind else self._gold(eg)
            )
            queries.append(self._query(eg.predicted, golds[-1]))
        results = [list(zip(*both, strict=True)) for both in zip(golds, self._answer(queries), strict=True)]
        for gold, predicted in (pair for result in results for pair in result):
            predicted.kind, predicted.id, predicted.meta = gold.kind, gold.id, gold.meta
        return results

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from the gold pairs. One with several label paths counts once for each."""
        examples = list(examples)
        validate_examples(examples, "RelationClassifier.update")
        hierarchy = self.hierarchy
        queries, targets = [], []
        for eg in examples:
            golds = []
            for gold in self._gold(eg):
                for target in dict.fromkeys(self._encode(hierarchy, path) for path in gold.label_paths):
                    if any(index != MISSING for index in target):
                        golds.append(gold)
                        targets.append(target)
            queries.append(self._query(eg.predicted, golds))
        set_dropout_rate(self.model, drop)
        loss = self.model.accumulate_gradients(queries, numpy.array(targets, dtype="int64"))
        if sgd:
            self.finish_update(sgd)
        losses = {} if losses is None else losses
        losses[self.name] = losses.get(self.name, 0.0) + loss
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        # spacy_idrr.AdamW updates the whole model at once; Thinc's optimizers go tensor by tensor.
        if hasattr(sgd, "update_model"):
            sgd.update_model(self.model)
        else:
            self.model.finish_update(sgd)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        if self.scorer is None:
            return {}
        examples = list(examples)
        return self.scorer(
            examples,
            gold_pairs=[pair for pairs in self.predict_gold_pairs(examples) for pair in pairs],
            hierarchy=self.hierarchy,
            kinds=self.cfg["kinds"],
            relations_key=self.relations_key,
        )

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._pack())

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> "RelationClassifier":
        source = f"The saved component '{self.name}'"
        try:
            saved = dict(srsly.msgpack_loads(bytes_data))
        except (TypeError, ValueError):
            raise saving.damaged(source, "its bytes are cut short or changed") from None
        return self._unpack(saved, source)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        saving.write_folder(Path(path), self._pack())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "RelationClassifier":
        return self._unpack(saving.read_folder(Path(path)), f"The saved component in {path}")

    def _pack(self) -> dict[str, bytes]:
        return saving.pack(self.cfg, self.model.shim.to_files())

    def _unpack(self, saved: Mapping[str, bytes], source: str) -> "RelationClassifier":
        settings, files = saving.unpack(saved, source)
        try:
            self.model.shim.from_files(files)
        except (KeyError, RuntimeError, ValueError) as error:
            raise IdrrError(
                f"{source} does not fit the model in the config. Undo any change to "
                f"[components.{self.name}.model], or retrain. In detail: {str(error)[:300]}"
            ) from None
        self.cfg = settings
        return self

    def _find_pairs(self, doc: Doc) -> list[DiscoursePair]:
        pairs = get_pairs(doc)
        return generate_pairs(self.candidates, doc) if pairs is None else pairs

    def _query(self, doc: Doc, pairs: Sequence[DiscoursePair]) -> Query:
        """For pairs, such as gold ones, that the extractor did not choose."""
        candidates = self._find_pairs(doc) if pairs and self.model.encoder.uses_candidates else ()
        return Query(doc, [pair.moved_to(doc) for pair in pairs], candidates)

    def _answer(self, queries: Sequence[Query]) -> list[list[DiscourseRelation]]:
        hierarchy = self.hierarchy
        pairs = [pair for query in queries for pair in query.pairs]
        relations = decode_relations(
            pairs, self.model.predict(queries), hierarchy, self.decoding, self.cfg["kinds"][0]
        )
        return [list(islice(relations, len(query.pairs))) for query in queries]

    def _gold(self, eg: Example) -> list[DiscourseRelation]:
        relations = get_gold_relations(eg.reference, self.relations_key)
        return [gold for gold in relations if gold.kind in self.cfg["kinds"] and gold.label_paths]

    def _encode(self, hierarchy: Hierarchy, path: Mapping[str, str]) -> tuple[int, ...]:
        """A sense that the model lacks is a fault. Connectives are an open class, so a new one is not."""
        indices = hierarchy.encode(path)
        for level, index in zip(hierarchy.levels, indices, strict=True):
            if index == MISSING and level in path and level in hierarchy.sense_levels:
                raise IdrrError(
                    f"The gold label '{path[level]}' is not among the labels of level '{level}'. Add it to "
                    f"`labels` in [initialize.components.{self.name}], or initialize with all the data."
                )
        return tuple(indices)
