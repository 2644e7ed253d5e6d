"""Plain transformers in float32, on pairs padded to 100 tokens in batches of 32, as LDSGM's code runs."""

import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import Any

import spacy
import torch
from spacy.util import minibatch

from ..models.pretrained import load_pretrained, position_range
from ..pipeline.candidates import adjacent_sentences
from .inference import Measurement, count_words, time_stream
from .processes import Turns, peak_megabytes

BASELINE_ENCODER = "FacebookAI/roberta-base"
_LENGTH = 100
_BATCH = 32


def time_baseline(encoder: str, texts: Sequence[str]) -> Turns[Measurement]:
    """The encoder alone, on the adjacent sentences of each paragraph. Finding those is not timed."""
    docs = spacy.blank("en").pipe(texts)
    pairs = [(arg1.text, arg2.text) for doc in docs for arg1, arg2 in adjacent_sentences(doc)]
    model, batches = _load(encoder, pairs)
    with torch.no_grad():
        model.eval()(input_ids=torch.zeros(1, 8, dtype=torch.int64))
        sizes = [len(batch) for batch in minibatch(pairs, _BATCH)]
        seconds = yield from time_stream((model(**batch) for batch in batches), sizes)
    return Measurement("Baseline", count_words(texts), seconds, peak_megabytes())


def time_baseline_training(encoder: str, pairs: Sequence[tuple[str, str]], steps: int) -> float:
    """Pairs a second, with every layer updated and one backward pass for each of two decoders."""
    model, batches = _load(encoder, list(islice(cycle(pairs), _BATCH * steps)))
    decoders = torch.nn.ModuleList(torch.nn.Linear(model.config.hidden_size, 4) for _ in range(2))
    optimizer = torch.optim.AdamW([*model.train().parameters(), *decoders.parameters()], lr=1e-5)
    started = time.perf_counter()
    for batch in batches:
        summary = model(**batch).last_hidden_state[:, 0]
        for number, decoder in enumerate(decoders):
            targets = torch.zeros(len(summary), dtype=torch.int64)
            torch.nn.functional.cross_entropy(decoder(summary), targets).backward(retain_graph=not number)
        optimizer.step()
        optimizer.zero_grad()
    return _BATCH * steps / (time.perf_counter() - started)


def _load(encoder: str, pairs: Sequence[tuple[str, str]]) -> tuple[Any, Iterator[dict[str, torch.Tensor]]]:
    model, wordpieces = load_pretrained(encoder, "Give a folder that holds it as --baseline.")
    tokenizer, length = wordpieces.tokenizer, min(_LENGTH, len(position_range(model)))
    tokenizer.enable_truncation(length)
    tokenizer.enable_padding(length=length, pad_id=wordpieces.special.pad)
    encoded = ([tokenizer.encode(*pair) for pair in batch] for batch in minibatch(pairs, _BATCH))
    return model, (
        {
            "input_ids": torch.tensor([each.ids for each in batch]),
            "attention_mask": torch.tensor([each.attention_mask for each in batch]),
        }
        for batch in encoded
    )
