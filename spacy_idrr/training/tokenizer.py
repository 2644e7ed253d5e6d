from collections.abc import Callable
from functools import partial
from typing import Any, cast

from spacy.language import Language
from spacy.util import load_model


def build_copy_tokenizer_v1(pipeline: str | None) -> Callable[[Language], Language]:
    """For `[initialize.after_init]`: tokenize as `pipeline` does, so that Chinese words meet its vectors.

    Unlike spacy.copy_from_base_model.v1, it works where the config names another Chinese segmenter.
    """
    return partial(_copy_tokenizer, pipeline=pipeline)


def _copy_tokenizer(nlp: Language, pipeline: str | None) -> Language:
    if pipeline:
        source: Any = load_model(pipeline).tokenizer
        cast(Any, nlp.tokenizer).from_bytes(source.to_bytes(exclude=["vocab"]))
    return nlp
