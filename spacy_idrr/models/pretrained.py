"""Everything that touches the transformers library, which is imported only when a model needs it."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from safetensors import SafetensorError

from ..errors import IdrrError
from .wordpieces import Wordpieces


def load_pretrained(name: str, advice: str) -> tuple[Any, Wordpieces]:
    """A transformer and its tokenizer, from the Hugging Face Hub or a folder."""
    from transformers import AutoModel, AutoTokenizer

    # The cache comes first, since asking the Hub takes seconds, and far longer without a connection.
    for cached in (True, False):
        try:
            with _quiet(progress_bars=not cached):
                transformer = AutoModel.from_pretrained(name, dtype=torch.float32, local_files_only=cached)
                tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=cached)
            return _without_pooler(transformer), Wordpieces.from_pretrained(tokenizer, name)
        except (OSError, RuntimeError, ValueError, SafetensorError) as error:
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
    from transformers import AutoConfig, AutoModel
    from transformers.initialization import no_init_weights

    config = AutoConfig.for_model(**json.loads(config_json))
    with no_init_weights():
        return _without_pooler(AutoModel.from_config(config, dtype=torch.float32))


def position_range(transformer: Any) -> range:
    """The positions of the longest pass."""
    # RoBERTa counts its positions from the padding index.
    table = getattr(getattr(transformer, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return range(
        0 if padding is None else padding + 1, getattr(transformer.config, "max_position_embeddings", 512)
    )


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
