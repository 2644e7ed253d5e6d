"""Telling a corpus's language, and taking the spaces out of segmented Chinese."""

import re
from collections import Counter
from collections.abc import Sequence

import spacy
from spacy.language import Language
from spacy.util import get_lang_class

from ..errors import IdrrError
from .offsets import respace
from .records import Document

CHINESE = "zh"
UNKNOWN = "xx"
# Languages that have a PDTB-style corpus, or are near enough to one of them to be mistaken for it.
_CANDIDATES = ("en", "de", "es", "fr", "it", "nl", "pt", "cs", "lt", "pl", "ru", "tr")
_SAMPLE_DOCUMENTS, _SAMPLE_CHARS = 200, 2000
_MIN_STOP_WORD_SHARE = 0.15

_HAN = "\u3400-\u9fff\uf900-\ufaff"
_WIDE = f"[{_HAN}\u3001-\u303f\uff01-\uffef“”‘’…—]"
_SPACE_IN_CHINESE = re.compile(rf"(?<={_WIDE})[ \t\u3000]+|[ \t\u3000]+(?={_WIDE})")


def detect_language(documents: Sequence[Document]) -> str:
    """The spaCy code of the language, judged by script and stop words, or `xx`."""
    step = max(1, len(documents) // _SAMPLE_DOCUMENTS)
    sample = " ".join(document.text[:_SAMPLE_CHARS] for document in documents[::step]).lower()
    letters = sum(char.isalpha() for char in sample)
    if len(re.findall("[\u3041-\u30fa]", sample)) > 0.1 * letters:  # Japanese writes Han characters too.
        return UNKNOWN
    if len(re.findall(f"[{_HAN}]", sample)) > 0.3 * letters:
        return CHINESE
    words = Counter(re.findall(r"[^\W\d_]+", sample))
    hits = {
        lang: sum(words[word] for word in get_lang_class(lang).Defaults.stop_words) for lang in _CANDIDATES
    }
    best = max(_CANDIDATES, key=hits.__getitem__)
    return best if hits[best] > _MIN_STOP_WORD_SHARE * words.total() else UNKNOWN


def blank_pipeline(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except ImportError as error:
        raise IdrrError(
            f"spaCy cannot tokenize the language {lang!r}. Give a code such as en, or xx for any other. "
            f"spaCy says: {error}"
        ) from None


def strip_chinese_spaces(document: Document) -> Document:
    """Chinese as people write it. A space between two words in Latin letters stays."""
    return respace(document, _SPACE_IN_CHINESE.sub("", document.text))
