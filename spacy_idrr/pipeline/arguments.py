"""The `discourse_arguments` component."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..errors import IdrrError
from ..models.extractor_model import ExtractorModel, build_clause_extractor_v1
from ..relations import DiscoursePair
from ..storage import PAIRS_KEY, get_pairs, get_relations, set_pairs
from ..weights import DEFAULT_LANG, DEFAULT_WEIGHTS, EXTRACTOR_FILE, read_weights
from .base import DiscoursePipe
from .candidates import DEFAULT_CANDIDATES, CandidateGenerator, propose_pairs


@Language.factory(
    "discourse_arguments",
    assigns=[f"doc._.{PAIRS_KEY}"],
    default_config={
        "model": {"@architectures": "spacy_idrr.ClauseExtractor.v1"},
        "weights": DEFAULT_WEIGHTS,
        "candidates": DEFAULT_CANDIDATES,
        "overwrite": False,
        "scorer": {"@scorers": "spacy_idrr.pair_scorer.v1"},
    },
    default_score_weights={"discourse_pairs_recall": 1.0, "discourse_pairs_top_f": 0.0},
)
def make_discourse_arguments(
    nlp: Language,
    name: str,
    model: Model,
    weights: str | None,
    candidates: CandidateGenerator,
    overwrite: bool,
    scorer: Callable | None,
) -> "ArgumentExtractor":
    if not isinstance(model, ExtractorModel):
        raise IdrrError(f"The model of '{name}' must be built by spacy_idrr.ClauseExtractor.v1.")
    is_default = model.shim.settings == build_clause_extractor_v1().shim.settings
    if weights == DEFAULT_WEIGHTS and not (is_default and nlp.lang == DEFAULT_LANG):
        weights = None
    return ArgumentExtractor(
        nlp, model, name, weights=weights, candidates=candidates, overwrite=overwrite, scorer=scorer
    )


class ArgumentExtractor(DiscoursePipe):
    """Sets `doc._.discourse_pairs` to the pairs of arguments that may be related.

    With no weights and no training, it gives the generator's pairs alone.
    """

    model: ExtractorModel

    def __init__(
        self,
        nlp: Language,
        model: ExtractorModel,
        name: str = "discourse_arguments",
        *,
        candidates: CandidateGenerator,
        weights: str | None = None,
        overwrite: bool = False,
        scorer: Callable | None = None,
    ) -> None:
        self.vocab = nlp.vocab
        self.lang = nlp.lang
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {}
        self.candidates = candidates
        self.overwrite = overwrite
        self.scorer = scorer
        self._pending = weights

    @property
    def extractor(self) -> ExtractorModel | None:
        self.load()
        return None if self.model.network is None else self.model

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        weights: str | None = None,
        embeddings: str | None = None,
    ) -> None:
        """Start from the named `weights`, or else afresh. Without gold relations, nothing changes."""
        if weights is not None:
            self._pending = weights
            self.load()
        elif any(get_relations(eg.reference) for eg in get_examples()):
            self._pending = None
            self.model.build(embeddings)

    def predict(self, docs: Iterable[Doc]) -> list[list[DiscoursePair] | None]:
        """The pairs of each Doc, or None for one that keeps its own."""
        wanted = [doc if self.overwrite or get_pairs(doc) is None else None for doc in docs]
        found = iter(
            propose_pairs([doc for doc in wanted if doc is not None], self.candidates, self.extractor)
        )
        return [None if doc is None else next(found) for doc in wanted]

    def set_annotations(self, docs: Iterable[Doc], scores: Sequence[Sequence[DiscoursePair] | None]) -> None:
        for doc, pairs in zip(docs, scores, strict=True):
            if pairs is not None:
                set_pairs(doc, pairs)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return {} if self.scorer is None else self.scorer(list(examples))

    def _accumulate_gradients(self, examples: list[Example], drop: float) -> float:
        """Learn from the gold relations of every kind."""
        if self.extractor is None:
            raise IdrrError(
                f"'{self.name}' was not initialized with gold relations. Give it some, or list it in "
                "`frozen_components`."
            )
        return self.model.accumulate_gradients(
            [
                (eg.predicted, [gold.moved_to(eg.predicted) for gold in get_relations(eg.reference)])
                for eg in examples
            ]
        )

    def _load_weights(self, name: str) -> None:
        self._from_files({}, read_weights(name, self.lang)[1], name)

    def _to_files(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        return {}, {EXTRACTOR_FILE: self.model.shim.to_bytes()}

    def _from_files(self, settings: dict[str, Any], files: Mapping[str, bytes], source: str) -> None:
        self.model.shim.from_bytes(files.get(EXTRACTOR_FILE, b""))
