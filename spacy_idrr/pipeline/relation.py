"""The `discourse_relation` component."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import set_dropout_rate

from ..calibration import Calibration
from ..errors import IdrrError
from ..hierarchy import Hierarchy
from ..models.encoder import Query
from ..models.extractor_model import ExtractorModel
from ..models.network import read_labels
from ..models.relation_model import Inspection, RelationModel
from ..models.torch.frozen import Precision
from ..relations import DiscoursePair, DiscourseRelation
from ..storage import (
    GOLD_PAIRS_ONLY,
    RELATIONS_KEY,
    get_gold_relations,
    get_pairs,
    register_extensions,
    set_relations,
)
from ..weights import read_weights
from .arguments import ArgumentExtractor
from .base import PLACEHOLDER, DiscoursePipe
from .candidates import CandidateGenerator, propose_pairs
from .decoding import Decoder, Decoding
from .label_setup import LabelSetup
from .targets import make_lesson
from .text_pairs import make_pairs
from .trained import Trained, load_extractor

_NO_RELATIONS = """\
The training data holds no labelled relation of kind {kinds}, so '{name}' has nothing to learn.
- Make the .spacy files with `spacy-idrr convert`, or save your own with `DocBin(store_user_data=True)`.
- With spacy.Corpus.v1, set `gold_preproc = false` and `max_length = 0`, and use no augmenter: each of these \
drops relations.
- To learn other kinds, set `kinds` in [initialize.components.{name}]. Without data, set `labels` there.
- To train other components only, list this one in `frozen_components`."""


class RelationClassifier(DiscoursePipe):
    """Finds relations, labels them at every level, and sets `doc._.discourse_relations`."""

    model: RelationModel

    def __init__(
        self,
        nlp: Language,
        model: RelationModel,
        name: str = "discourse_relation",
        *,
        candidates: CandidateGenerator,
        weights: str | None = None,
        base_encoder: str | None = None,
        precision: Precision = "float32",
        kinds: Sequence[str] | None = None,
        threshold: float | None = None,
        decoding: Decoding = "path",
        relations_key: str = RELATIONS_KEY,
        scorer: Callable | None = None,
    ) -> None:
        register_extensions(relations_key)
        self.nlp = nlp
        self.vocab = nlp.vocab
        self.name = name
        self.cfg: dict[str, Any] = {}
        self.candidates = candidates
        self.base_encoder = base_encoder
        self.precision = precision
        self.kinds = kinds
        self.threshold = threshold
        self.decoding = decoding
        self.relations_key = relations_key
        self.scorer = scorer
        self._pending = weights
        self._has_nothing_to_learn = False
        self._use(Trained(model))

    @property
    def trained(self) -> Trained:
        self.load()
        if self.model.shim.hierarchy is None:
            raise IdrrError(
                f"The component '{self.name}' is not trained, and ready weights load only into the default "
                "model. Load a trained pipeline with `spacy.load`, or train one with `spacy train`."
            )
        return self._trained

    @property
    def hierarchy(self) -> Hierarchy:
        hierarchy = self.trained.model.shim.hierarchy
        assert hierarchy is not None
        return hierarchy

    @property
    def extractor(self) -> ExtractorModel | None:
        return self.trained.extractor

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels of every level, from the top down."""
        levels = (self.label_data or {}).get("labels", {}).values()
        return tuple(dict.fromkeys(label for labels in levels for label in labels))

    @property
    def label_data(self) -> dict[str, Any] | None:
        """What `initialize` takes as `labels`."""
        hierarchy = self.model.shim.hierarchy
        if self._pending is not None:
            # spaCy asks whenever it builds `nlp.meta`, which must neither fetch an encoder nor fail.
            with suppress(IdrrError):
                hierarchy, _ = read_labels(read_weights(self._pending, self.nlp.lang)[1])
        return hierarchy.to_dict() if hierarchy else None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        weights: str | None = None,
        extractor: str | None = None,
        teacher: str | None = None,
        labels: dict[str, Any] | None = None,
        levels: list[str] | None = None,
        sense_levels: list[str] | None = None,
        kinds: list[str] | None = None,
        positive_label: str | None = None,
    ) -> None:
        """Start from the named `weights`, or else afresh. Without labelled data, ready weights are kept."""
        examples = list(get_examples())
        validate_examples(examples, "RelationClassifier.initialize")
        gold = [each for eg in examples for each in get_gold_relations(eg.reference, self.relations_key)]
        setup = LabelSetup(gold, labels, levels, sense_levels, kinds, positive_label)
        docs = [eg.predicted for eg in examples[:10]] or [self.nlp.make_doc(PLACEHOLDER)]
        has_text = [doc.text.strip() for doc in docs] != [PLACEHOLDER]
        if weights is not None:
            self._pending = weights
            self.load()
        has_weights = self._pending is not None or self._trained.model_config is not None
        found = setup.find_kinds(self._trained)
        self._has_nothing_to_learn = has_text and not setup.paths(found)
        if not setup.paths(found) and (has_text or not labels):
            if not has_weights:
                raise IdrrError(_NO_RELATIONS.format(name=self.name, kinds=" or ".join(found.names)))
        elif weights is not None:
            setup.adapt(self._trained)
            if teacher is not None:
                self._trained.learn_from(Trained.from_weights(teacher, self.nlp.lang, None))
        else:
            self._pending = None
            self._use(Trained(self.model, model_config=self._trained.model_config))
            if teacher is None:
                setup.build(self._trained, docs)
            else:
                setup.build_student(self._trained, docs, Trained.from_weights(teacher, self.nlp.lang, None))
        if extractor is not None:
            self.trained.extractor = load_extractor(extractor, self.nlp.lang)

    def predict(self, docs: Iterable[Doc]) -> list[list[DiscourseRelation]]:
        """The relations of each Doc, which is left unchanged."""
        docs, kinds = list(docs), self.trained.kinds
        if unknown := set(self.kinds or ()) - set(kinds):
            raise IdrrError(f"`kinds` names {sorted(unknown)}, but the model of '{self.name}' has {kinds}.")
        found = iter(self.find_pairs([doc for doc in docs if GOLD_PAIRS_ONLY not in doc.user_data]))
        queries = []
        for doc in docs:
            pairs = [] if GOLD_PAIRS_ONLY in doc.user_data else next(found)
            queries.append(Query(doc, pairs, pairs))
        relations = self._decode(queries, every_pair=False).find(self.threshold)
        return [[each for each in own if each.kind in (self.kinds or kinds)] for own in relations]

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[Sequence[DiscourseRelation]]) -> None:
        # A component that was unpickled in a new process has not run `__init__`.
        register_extensions(self.relations_key)
        for doc, relations in zip(docs, scores, strict=True):
            set_relations(doc, relations, self.relations_key)

    def find_pairs(self, docs: Sequence[Doc], *, is_train: bool = False) -> list[list[DiscoursePair]]:
        """Each Doc's own pairs, or else those that the extractor proposes."""
        generator, extractor = self.candidates, self.extractor
        if is_train:
            # spaCy runs earlier components in training only if they are listed as annotating.
            for _, pipe in self.nlp.pipeline:
                if isinstance(pipe, ArgumentExtractor):
                    generator, extractor = pipe.candidates, pipe.extractor
        own = [get_pairs(doc) for doc in docs]
        bare = [doc for doc, pairs in zip(docs, own, strict=True) if pairs is None]
        proposed = iter(propose_pairs(bare, generator, extractor, noisy=is_train))
        return [next(proposed) if pairs is None else pairs for pairs in own]

    def classify(self, pairs: Iterable[tuple[str, str]]) -> list[DiscourseRelation]:
        """One relation for each pair of texts, in order, read as implicit and on a Doc of its own."""
        queries = [Query(pair.doc, [pair]) for pair in make_pairs(self.nlp, self.name, pairs)]
        relations = self._decode(queries).label()
        self.set_annotations([query.doc for query in queries], relations)
        return [relation for [relation] in relations]

    def inspect(self, pair: DiscoursePair | tuple[str, str]) -> Inspection:
        """LDSGM's attention or SGCN's interaction matrices, for a relation or a pair of texts."""
        levels = self.hierarchy.levels
        if isinstance(pair, DiscoursePair):
            return self.model.inspect(self._queries([pair.doc], [[pair]])[0], levels)
        [made] = make_pairs(self.nlp, self.name, [pair])
        return self.model.inspect(Query(made.doc, [made]), levels)

    def predict_gold_pairs(
        self, examples: Iterable[Example], *, every_kind: bool = False
    ) -> list[list[tuple[DiscourseRelation, DiscourseRelation]]]:
        """For each example, its gold relations, each with the prediction for the same arguments.

        `every_kind` includes the relations that the model was not trained on, as official scorers need.
        """
        examples, kinds = list(examples), self.trained.kinds
        golds = [
            [gold for gold in self._gold(eg) if every_kind or (gold.kind in kinds and gold.label_paths)]
            for eg in examples
        ]
        answers = self._decode(self._queries([eg.predicted for eg in examples], golds)).label()
        results = [list(zip(*both, strict=True)) for both in zip(golds, answers, strict=True)]
        for gold, predicted in (pair for result in results for pair in result):
            predicted.kind, predicted.id, predicted.meta = gold.kind, gold.id, gold.meta
        return results

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """`gold_pairs` spares it from predicting those, if `predict_gold_pairs` has been run."""
        if self.scorer is None:
            return {}
        examples = list(examples)
        gold_pairs = kwargs.get("gold_pairs")
        if gold_pairs is None:
            gold_pairs = [pair for pairs in self.predict_gold_pairs(examples) for pair in pairs]
        return self.scorer(
            examples,
            gold_pairs=gold_pairs,
            hierarchy=self.hierarchy,
            kinds=self.trained.kinds,
            relations_key=self.relations_key,
        )

    def _accumulate_gradients(self, examples: list[Example], drop: float) -> float:
        """Learn senses from the gold pairs, and kinds from the extractor's."""
        golds = [self._gold(eg) for eg in examples]
        self._has_nothing_to_learn &= not any(golds)
        if self._has_nothing_to_learn:
            raise IdrrError(_NO_RELATIONS.format(name=self.name, kinds="Implicit"))
        trained, docs = self.trained, [eg.predicted for eg in examples]
        trained.calibration = Calibration()
        needed = self.model.encoder.uses_candidates or self.model.shim.kinds or trained.teacher
        candidates = self.find_pairs(docs, is_train=True) if needed else [[] for _ in docs]
        for model in filter(None, (self.model, trained.teacher)):
            model.precision = self.precision
        queries, targets = make_lesson(examples, golds, candidates, trained)
        set_dropout_rate(self.model, drop)
        return self.model.accumulate_gradients(queries, targets)

    def _use(self, trained: Trained) -> None:
        self._trained, self.model = trained, trained.model

    def _load_weights(self, name: str) -> None:
        self._use(Trained.from_weights(name, self.nlp.lang, self.base_encoder))

    def _to_files(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        return self._trained.pack()

    def _from_files(self, settings: dict[str, Any], files: Mapping[str, bytes], source: str) -> None:
        try:
            self._use(Trained.unpack(settings, files, self.model))
        except (KeyError, RuntimeError, ValueError) as error:
            raise IdrrError(
                f"{source} does not fit the model in the config. Undo any change to "
                f"[components.{self.name}.model], or retrain. In detail: {str(error)[:300]}"
            ) from None

    def _queries(self, docs: Sequence[Doc], pairs: Sequence[Sequence[DiscoursePair]]) -> list[Query]:
        """For pairs, such as gold ones, that the extractor did not choose."""
        candidates = (
            self.find_pairs(docs) if self.trained.model.encoder.uses_candidates else [[] for _ in docs]
        )
        return [
            Query(doc, [pair.moved_to(doc) for pair in own], found)
            for doc, own, found in zip(docs, pairs, candidates, strict=True)
        ]

    def _decode(self, queries: Sequence[Query], *, every_pair: bool = True) -> Decoder:
        trained = self.trained
        trained.model.precision = self.precision
        return Decoder(queries, trained, self.decoding, every_pair=every_pair)

    def _gold(self, eg: Example) -> list[DiscourseRelation]:
        return get_gold_relations(eg.reference, self.relations_key)
