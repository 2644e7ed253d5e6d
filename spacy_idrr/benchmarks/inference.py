"""Speed, memory and accuracy of a whole pipeline on raw text."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, cycle, islice
from pathlib import Path

import spacy
from spacy.language import Language

from ..pipeline.relation import RelationClassifier
from ..segmentation import find_sentences
from ..training.reader import read_examples
from .processes import Turns, peak_megabytes, seconds_since_launch

Loader = Callable[[], tuple[Language, RelationClassifier]]


@dataclass
class Measurement:
    name: str
    words: int
    seconds: float
    peak_megabytes: float | None
    first_result_seconds: float | None = None  # from the start of the process
    encoder_share: float | None = None
    type_accuracy: float | None = None  # of implicit relations, on gold pairs
    raw_f: float | None = None
    raw_implicit_f: float | None = None
    raw_explicit_f: float | None = None

    @property
    def speed(self) -> float:
        return self.words / self.seconds


def count_words(texts: Iterable[str]) -> int:
    return sum(len(text.split()) for text in texts)


def time_stream(stream: Iterator[object], sizes: Sequence[int]) -> Turns[float]:
    """The seconds that it takes to draw one item for each of `sizes`, without the waits between turns."""
    seconds, total = 0.0, sum(sizes)
    for done in accumulate(sizes[:-1], initial=0):
        yield done / total
        started = time.perf_counter()
        next(stream)
        seconds += time.perf_counter() - started
    yield 1.0
    return seconds


def time_pipeline(name: str, load: Loader, texts: Sequence[str], gold: Path | None) -> Turns[Measurement]:
    nlp, component = load()
    nlp.max_length = max(nlp.max_length, *map(len, texts))
    nlp("The harbour closed. A storm was coming in.")
    first_result = seconds_since_launch()
    ticks: list[float] = []
    reader = component.model.network.encoder
    reader.register_forward_pre_hook(lambda *_: ticks.append(-time.perf_counter()))
    reader.register_forward_hook(lambda *_: ticks.append(time.perf_counter()))
    stream = (doc._.get(component.relations_key) for doc in nlp.pipe(texts))
    seconds = yield from time_stream(stream, [len(text) for text in texts])
    result = Measurement(
        name, count_words(texts), seconds, peak_megabytes(), first_result, sum(ticks) / seconds
    )
    if gold is not None:
        scores = nlp.evaluate(read_examples(nlp, gold))
        result.type_accuracy, result.raw_f, result.raw_implicit_f, result.raw_explicit_f = (
            scores.get(f"discourse_{key}")
            for key in ("type_acc", "raw_f", "raw_implicit_f", "raw_explicit_f")
        )
    return result


def scaled_inputs(texts: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Inputs that are each made of the same sentences, in a small size and ten times that."""
    found = (each for doc in spacy.blank("en").pipe(texts) for part in find_sentences(doc) for each in part)
    sentences = [" ".join(each.text.split()) for each in found if each.text.endswith(".")][:500] or [
        "It rained."
    ]
    for count in (100, 1000):
        stream = cycle(sentences)
        yield f"{count:,} documents", [" ".join(islice(stream, 5)) for _ in range(count)]
    for count in (500, 5000):
        yield f"A paragraph of {count:,} sentences", [" ".join(islice(cycle(sentences), count))]
    words = cycle(", and ".join(each.rstrip(".") for each in sentences).replace(".", "").lower().split())
    for count in (200, 2000):
        yield f"A sentence of {count:,} words", [" ".join(islice(words, count)) + "."]
