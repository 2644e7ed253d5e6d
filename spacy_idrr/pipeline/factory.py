"""The factory of `discourse_relation`, with its defaults."""

from collections.abc import Callable

from spacy.language import Language
from thinc.api import Model

from ..errors import IdrrError
from ..models.relation_model import RelationModel
from ..models.torch.frozen import Precision
from ..storage import RELATIONS_KEY
from ..weights import DEFAULT_WEIGHTS
from .candidates import DEFAULT_CANDIDATES, CandidateGenerator
from .decoding import Decoding
from .relation import RelationClassifier
from .trained import build_model

# spaCy fills a saved config from this too, so a key that is added here would change older pipelines.
DEFAULT_MODEL = {
    "@architectures": "spacy_idrr.RelationParser.v1",
    "encoder": {"@architectures": "spacy_idrr.ParagraphEncoder.v1", "adapter_rank": 16},
    "head": {
        "@architectures": "spacy_idrr.LDSGM.v1",
        "hidden_width": 128,
        "mutual_learning": 0.0,
        "dropout": 0.3,
        "cloze": True,
    },
}


@Language.factory(
    "discourse_relation",
    assigns=[f"doc._.{RELATIONS_KEY}"],
    default_config={
        "model": DEFAULT_MODEL,
        "weights": DEFAULT_WEIGHTS,
        "base_encoder": None,
        "precision": "float32",
        "candidates": DEFAULT_CANDIDATES,
        "kinds": None,
        "threshold": None,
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
    weights: str | None,
    base_encoder: str | None,
    precision: Precision,
    candidates: CandidateGenerator,
    kinds: list[str] | None,
    threshold: float | None,
    decoding: Decoding,
    relations_key: str,
    scorer: Callable | None,
) -> RelationClassifier:
    if not isinstance(model, RelationModel):
        raise IdrrError(
            f"The model of '{name}' must be spacy_idrr.RelationParser.v1 or spacy_idrr.RelationModel.v1."
        )
    if threshold is not None and not 0 <= threshold <= 1:
        raise IdrrError(f"The `threshold` of '{name}' is {threshold}, but confidences run from 0 to 1.")
    takes_weights = model.is_built_like(build_model(DEFAULT_MODEL))
    if not takes_weights and weights not in (None, DEFAULT_WEIGHTS):
        raise IdrrError(f"Weights bring their own model. Give '{name}' either `weights` or a `model`.")
    return RelationClassifier(
        nlp,
        model,
        name,
        weights=weights if takes_weights else None,
        base_encoder=base_encoder,
        precision=precision,
        candidates=candidates,
        kinds=kinds,
        threshold=threshold,
        decoding=decoding,
        relations_key=relations_key,
        scorer=scorer,
    )
