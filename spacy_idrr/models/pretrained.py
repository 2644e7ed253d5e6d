"""Everything that touches the transformers library, which is imported only when a model needs it."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from ..errors import IdrrError
from .torch.bare_bert import BareBert, first_position, is_plain_bert
from .wordpieces import Wordpieces

_LOADING_ERRORS = (OSError, RuntimeError, ValueError, SafetensorError)


def load_pretrained(name: str, advice: str, *, may_be_bare: bool = False) -> tuple[Any, Wordpieces]:
    """A transformer and its tokenizer, from the Hugging Face Hub or a folder."""
    from transformers import AutoModel, AutoTokenizer

    bare = _load_bare(name) if may_be_bare else None
    # The cache comes first, since asking the Hub takes seconds, and far longer without a connection.
    for cached in (True, False):
        try:
            with _quiet(progress_bars=not cached):
                transformer = bare or AutoModel.from_pretrained(
                    name, dtype=torch.float32, local_files_only=cached
                )
                tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=cached)
            return _without_pooler(transformer), Wordpieces.from_pretrained(tokenizer, name)
        except _LOADING_ERRORS as error:
            reason = str(error).strip().splitlines()[0]
    raise IdrrError(f"Could not load the encoder '{name}': {reason}\n{advice}")


def load_word_embeddings(name: str) -> tuple[list[str], torch.Tensor]:
    """The lower-case words that a transformer reads as one piece, and its input vectors for them."""
    transformer, wordpieces = load_pretrained(name, "Check the name, or give a folder that holds it.")
    tokenizer = wordpieces.tokenizer
    texts = sorted({wordpieces.decode(piece).lower() for piece in range(tokenizer.get_vocab_size())})
    pieces = {text: tokenizer.encode(f" {text}", add_special_tokens=False).ids for text in texts}
    words = [text for text, ids in pieces.items() if text and len(ids) == 1]
    return words, transformer.get_input_embeddings().weight.detach()[[pieces[word][0] for word in words]]


def load_masked_word_head(name: str) -> tuple[Any, Any, torch.Tensor] | None:
    """Its dense layer, its normalisation and its output vectors, if a loaded encoder was saved with one."""
    from transformers import AutoModelForMaskedLM

    try:
        with _quiet(progress_bars=False), torch.random.fork_rng(devices=[]):
            model, report = AutoModelForMaskedLM.from_pretrained(
                name, dtype=torch.float32, local_files_only=True, output_loading_info=True
            )
    except ValueError:
        return None
    output, width = model.get_output_embeddings(), model.config.hidden_size
    others = {output, *model.base_model.modules()}
    dense, norm = (
        [module for module in model.modules() if isinstance(module, kind) and module not in others]
        for kind in (torch.nn.Linear, torch.nn.LayerNorm)
    )
    if report["missing_keys"] or [each.weight.shape for each in dense + norm] != [(width, width), (width,)]:
        return None
    return dense[0], norm[0], output.weight


def build_empty(config_json: bytes) -> Any:
    """The architecture alone, whose weights are still to be loaded."""
    from transformers import AutoConfig

    config = AutoConfig.for_model(**json.loads(config_json))
    return BareBert(config, _build) if is_plain_bert(config) else _build(config)


def position_range(transformer: Any) -> range:
    """The positions of the longest pass."""
    return range(first_position(transformer), getattr(transformer.config, "max_position_embeddings", 512))


def _build(config: Any) -> Any:
    from transformers import AutoModel
    from transformers.initialization import no_init_weights

    with no_init_weights():
        return _without_pooler(AutoModel.from_config(config, dtype=torch.float32))


def _load_bare(name: str) -> BareBert | None:
    """None unless it is a plain BERT that is already on disk, in one file and under today's names."""
    from transformers import AutoConfig
    from transformers.utils import SAFE_WEIGHTS_NAME, cached_file

    try:
        config = AutoConfig.from_pretrained(name, dtype=torch.float32, local_files_only=True)
        if not is_plain_bert(config) or not (
            path := cached_file(name, SAFE_WEIGHTS_NAME, local_files_only=True)
        ):
            return None
        # One that was saved with a pretraining head has its family before each name.
        saved = {re.sub(r"^(bert|roberta)\.", "", key): each for key, each in load_file(path).items()}
        bare = BareBert(config, _build)
        bare.load_state_dict({key: saved[key].float() for key in bare.state_dict()}, assign=True)
    except (KeyError, *_LOADING_ERRORS):
        return None
    return bare


def _without_pooler(transformer: Any) -> Any:
    if getattr(transformer, "pooler", None) is not None:
        transformer.pooler = None
    return transformer


@contextmanager
def _quiet(progress_bars: bool) -> Iterator[None]:
    """Hide the report on the pretraining heads, which are left out on purpose."""
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not progress_bars:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
