from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc

from ..storage import PAIRS_KEY, set_pairs
from .candidates import DEFAULT_CANDIDATES, CandidateGenerator, generate_pairs


@Language.factory(
    "discourse_arguments", assigns=[f"doc._.{PAIRS_KEY}"], default_config={"candidates": DEFAULT_CANDIDATES}
)
def make_discourse_arguments(nlp: Language, name: str, candidates: CandidateGenerator) -> "ArgumentExtractor":
    return ArgumentExtractor(candidates, name)


class ArgumentExtractor(Pipe):
    """Sets `doc._.discourse_pairs` to the pairs of arguments that may be related."""

    def __init__(self, candidates: CandidateGenerator, name: str = "discourse_arguments") -> None:
        self.candidates = candidates
        self.name = name

    def __call__(self, doc: Doc) -> Doc:
        set_pairs(doc, generate_pairs(self.candidates, doc))
        return doc
