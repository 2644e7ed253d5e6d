from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..storage import PAIRS_KEY, get_pairs, set_pairs
from .candidates import DEFAULT_CANDIDATES, CandidateGenerator, generate_pairs


@Language.factory(
    "discourse_arguments",
    assigns=[f"doc._.{PAIRS_KEY}"],
    default_config={"candidates": DEFAULT_CANDIDATES, "overwrite": False},
)
def make_discourse_arguments(
    nlp: Language, name: str, candidates: CandidateGenerator, overwrite: bool
) -> "ArgumentExtractor":
    return ArgumentExtractor(candidates, name, overwrite=overwrite)


class ArgumentExtractor(Pipe):
    """Sets `doc._.discourse_pairs` to the pairs of arguments that may be related."""

    def __init__(
        self, candidates: CandidateGenerator, name: str = "discourse_arguments", *, overwrite: bool = False
    ) -> None:
        self.candidates = candidates
        self.name = name
        self.overwrite = overwrite

    def __call__(self, doc: Doc) -> Doc:
        if self.overwrite or get_pairs(doc) is None:
            set_pairs(doc, generate_pairs(self.candidates, doc))
        return doc
