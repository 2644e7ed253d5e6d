"""What every encoder offers: it lays pairs out as batches, and builds the torch module that reads them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy
import torch
from spacy.tokens import Doc
from thinc.api import Model
from torch import Tensor

from ..relations import DiscoursePair, Parts
from .torch.encoders import PairReader, TokenInput


@dataclass
class Query:
    """The pairs of one Doc to classify.

    Only `candidates`, which come from the text and the extractor, may shape what the encoder sees of a
    pair's surroundings. `pairs` may be gold, and would leak the annotation.
    """

    doc: Doc
    pairs: Sequence[DiscoursePair]
    candidates: Sequence[DiscoursePair] = ()


@dataclass
class Batch:
    indices: list[int]  # which pairs, counted through all the queries
    inputs: TokenInput


class Encoder(ABC):
    #: Whether `Query.candidates` is read.
    uses_candidates = False
    #: Thinc layers that the encoder runs, which spaCy must be able to find.
    layers: Sequence[Model] = ()

    @abstractmethod
    def initialize(self, docs: Sequence[Doc]) -> PairReader:
        """Build the module for a new training run."""

    @abstractmethod
    def to_files(self) -> dict[str, bytes]:
        """All that `from_files` needs, by file name, less the module's weights."""

    @abstractmethod
    def from_files(self, files: Mapping[str, bytes]) -> PairReader:
        """Build the module without the network. Its weights are loaded afterwards."""

    @abstractmethod
    def batches(self, queries: Sequence[Query], device: torch.device, is_train: bool) -> Iterator[Batch]:
        """Every pair once. In training, run a batch's backward pass before asking for the next one."""

    @abstractmethod
    def words(self, query: Query, batch: Batch) -> list[str]:
        """The text of each position, for a query of one pair."""


def group_by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indices of items of like length, such that a group holds at most `budget` tokens once padded.

    A group also ends where padding would cost more than another call to the model does.
    """
    group: list[int] = []
    tokens = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        padding = len(group) * lengths[index] - tokens
        if group and ((len(group) + 1) * lengths[index] > budget or padding > budget // 32):
            yield group
            group, tokens = [], 0
        group.append(index)
        tokens += lengths[index]
    if group:
        yield group


def pad(rows: Sequence[Sequence[int] | numpy.ndarray], value: int, device: torch.device) -> Tensor:
    padded = numpy.full((len(rows), max(map(len, rows))), value, dtype="int64")
    for padded_row, row in zip(padded, rows, strict=True):
        padded_row[: len(row)] = row
    return torch.from_numpy(padded).to(device)


def pad_arguments(
    arguments: Iterable[tuple[numpy.ndarray, numpy.ndarray]], device: torch.device
) -> tuple[Tensor, Tensor, Tensor]:
    """The fields of `TokenInput`, from the row numbers of each pair's Arg1 and Arg2."""
    arguments = list(arguments)
    positions = pad([numpy.concatenate(both) for both in arguments], 0, device)
    lengths = torch.tensor([(len(arg1), len(arg1) + len(arg2)) for arg1, arg2 in arguments], device=device)
    columns = torch.arange(positions.shape[1], device=device)
    arg1_mask = columns < lengths[:, :1]
    return positions, arg1_mask, (columns < lengths[:, 1:]) & ~arg1_mask


def fit_arguments(pair: DiscoursePair, arg1_length: int, arg2_length: int, room: int) -> tuple[slice, slice]:
    """What to keep of each argument so that both fit `room`: the ends that face each other."""
    arg1_kept = min(arg1_length, max(room - arg2_length, room // 2))
    arg2_kept = min(arg2_length, room - arg1_kept)
    if arg1_comes_first(pair):
        return slice(arg1_length - arg1_kept, None), slice(arg2_kept)
    return slice(arg1_kept), slice(arg2_length - arg2_kept, None)


def second_parts(pair: DiscoursePair) -> Parts:
    """Arg2 as an encoder reads it: with any connective of the text, in its place."""
    if not pair.connective_parts:
        return pair.arg2_parts
    ranges: list[tuple[int, int]] = []
    for start, end in sorted((part.start, part.end) for part in pair.arg2_parts + pair.connective_parts):
        if ranges and start <= ranges[-1][1]:
            start, end = ranges[-1][0], max(end, ranges.pop()[1])
        ranges.append((start, end))
    return tuple(pair.doc[start:end] for start, end in ranges)


def arg1_comes_first(pair: DiscoursePair) -> bool:
    return pair.arg1_parts[0].start <= pair.arg2_parts[0].start
