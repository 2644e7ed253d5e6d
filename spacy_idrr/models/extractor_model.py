"""The Thinc model of the trained extractor."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy
import safetensors.torch
import srsly
import torch
from spacy.tokens import Doc
from thinc.api import get_torch_default_device
from torch import Tensor

from ..alignment import MIN_OVERLAP, overlap
from ..relations import DiscoursePair, DiscourseRelation
from .base import LateShim, NetworkModel
from .encoder import group_by_length
from .pretrained import load_word_embeddings
from .sentences import Sentence, Site, find_gold_sites, hash_word, read_sentences
from .torch.clauses import ClauseNetwork, Sites
from .torch.fixed_vectors import FixedVectors, principal_components

# Rows and widths of the tables for a word's endings and shape.
_SMALL_TABLES = [(3001, 24), (1009, 16), (211, 16)]
_FIXED_WIDTH = 96
_BATCH_WORDS = 2048
# How many clearly different readings of one site are proposed.
_READINGS = 6
# A confidence of 1 marks the pairs that a generator gave.
_SUREST = 0.9999


class ExtractorShim(LateShim):
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        self.settings = settings

    def build(self, fixed: FixedVectors | None) -> None:
        rows = [self.settings["rows"], *(rows for rows, _ in _SMALL_TABLES)]
        widths = [self.settings["width"], *(width for _, width in _SMALL_TABLES)]
        shape = (self.settings[name] for name in ("lstm_width", "depth", "dropout"))
        self._model = ClauseNetwork(rows, widths, fixed, *shape).to(get_torch_default_device())

    def to_bytes(self, dtype: torch.dtype = torch.float32) -> bytes:
        """With its settings, since ready weights may differ from the config."""
        if self._model is None:
            return b""
        weights = {
            name: tensor.to("cpu", dtype if tensor.is_floating_point() else tensor.dtype)
            for name, tensor in self._model.state_dict().items()
        }
        return srsly.msgpack_dumps({"settings": self.settings, "weights": safetensors.torch.save(weights)})

    def from_bytes(self, bytes_data: bytes) -> "ExtractorShim":
        if bytes_data:
            saved = srsly.msgpack_loads(bytes_data)
            self.settings, weights = saved["settings"], safetensors.torch.load(saved["weights"])
            fixed = None
            if "fixed.hashes" in weights:
                fixed = FixedVectors(weights["fixed.hashes"], weights["fixed.vectors"])
            # Loading must leave the random numbers of a training run as they are.
            with torch.random.fork_rng(devices=[]):
                self.build(fixed)
            self._model.load_state_dict(weights)
        return self


class ExtractorModel(NetworkModel[Sequence[Doc], list[list[DiscoursePair]]]):
    """Proposes pairs around connectives and inside sentences, for the classifier to accept or reject."""

    def __init__(self, **settings: Any) -> None:
        self.shim = ExtractorShim(settings)
        super().__init__("clause_extractor", self.shim)

    @property
    def network(self) -> ClauseNetwork | None:
        return self.shim._model

    def build(self, embeddings: str | None = None) -> None:
        """Start afresh. `embeddings` names a transformer, whose vectors for whole words it then reads too."""
        self.shim.build(None if embeddings is None else _fix_vectors(embeddings))
        self.optimizer_state = {}

    def accumulate_gradients(self, annotated: Sequence[tuple[Doc, Sequence[DiscourseRelation]]]) -> float:
        """Add the gradients of the mean loss of a sentence, and return that loss."""
        assert self.network is not None
        sentences: list[Sentence] = []
        gold: dict[int, list[Site]] = {}
        for doc, relations in annotated:
            own = read_sentences(doc)
            for number, site in find_gold_sites(own, relations):
                gold.setdefault(len(sentences) + number, []).append(site)
            sentences += own
        self.network.train()
        total = 0.0
        for group, features, mask in self._batches(sentences):
            rows = [(row, *site) for row, number in enumerate(group) for site in gold.get(number, ())]
            table = torch.tensor(rows, dtype=torch.int64, device=mask.device).reshape(-1, 8)
            sites = Sites(table[:, 0], table[:, 1], table[:, 2], table[:, 3:5], table[:, 5:7], table[:, 7])
            loss = self.network.loss(features, mask, sites) / len(sentences)
            loss.backward()
            total += float(loss.detach())
        return total

    def infer(self, inputs: Sequence[Doc], *, noisy: bool = False) -> list[list[DiscoursePair]]:
        """`noisy` leaves dropout on, so that it errs on its own training text as it does on new text."""
        assert self.network is not None
        self.limit_threads()
        by_doc = [read_sentences(doc) for doc in inputs]
        sentences = [sentence for own in by_doc for sentence in own]
        found: list[list[DiscoursePair]] = [[] for _ in sentences]
        self.network.train(noisy)
        for group, features, mask in self._batches(sentences):
            with torch.no_grad():
                sites, probability = self.network.propose(features, mask, self.shim.settings["threshold"])
            columns = (sites.sentence, sites.start, sites.length, sites.arg2, sites.arg1, sites.back)
            rows = torch.column_stack(columns).tolist()
            readings: dict[tuple[int, int, int], list[DiscoursePair]] = {}
            for confidence, (row, *site) in sorted(
                zip(probability.tolist(), rows, strict=True), reverse=True
            ):
                kept = readings.setdefault((row, site[0], site[1]), [])
                if len(kept) < _READINGS:
                    pair = sentences[group[row]].make_pair(Site(*site), min(round(confidence, 4), _SUREST))
                    if pair is not None and all(overlap(pair, other) < MIN_OVERLAP for other in kept):
                        kept.append(pair)
            for (row, _, _), kept in sorted(readings.items()):
                found[group[row]] += kept
        remaining = iter(found)
        return [[pair for _ in own for pair in next(remaining)] for own in by_doc]

    def _batches(self, sentences: Sequence[Sentence]) -> Iterator[tuple[list[int], Tensor, Tensor]]:
        lengths = [len(sentence.words) for sentence in sentences]
        for group in group_by_length(lengths, _BATCH_WORDS):
            mask = numpy.arange(lengths[group[-1]]) < numpy.array([[lengths[number]] for number in group])
            features = numpy.zeros((*mask.shape, 1 + len(_SMALL_TABLES)), dtype="int64")
            features[mask] = [hash_word(word) for number in group for word in sentences[number].words]
            device = self.shim.device
            yield group, torch.from_numpy(features).to(device), torch.from_numpy(mask).to(device)


def _fix_vectors(name: str) -> FixedVectors:
    words, vectors = load_word_embeddings(name)
    hashes = torch.tensor([hash_word(word)[0] for word in words])
    return FixedVectors(hashes, principal_components(vectors, _FIXED_WIDTH))


def build_clause_extractor_v1(
    rows: int = 5003,
    width: int = 32,
    lstm_width: int = 112,
    depth: int = 2,
    dropout: float = 0.35,
    threshold: float = 0.002,
) -> ExtractorModel:
    """A Bi-LSTM over hashed words, which proposes each site whose probability reaches `threshold`."""
    return ExtractorModel(
        rows=rows, width=width, lstm_width=lstm_width, depth=depth, dropout=dropout, threshold=threshold
    )
