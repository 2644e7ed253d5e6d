"""What a network is trained towards: gold labels, and perhaps a teacher's predictions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy
import torch
from torch import Tensor

from .network import Network
from .torch import distillation
from .torch.interfaces import IGNORED, Encoded
from .torch.kinds import existence

# A connective nearly gives the sense away, so a student's effort is better spent where there is none.
_MARKED_WEIGHT = 0.3


@dataclass
class Predictions:
    log_probs: list[numpy.ndarray]  # per level, (pairs, labels)
    choice: numpy.ndarray  # (pairs, levels): the head's free choice
    kind_logits: numpy.ndarray | None = None  # as `KindHead` gives them
    summaries: numpy.ndarray | None = None  # (pairs, width): the global vectors, for a student

    def take(self, rows: list[int]) -> "Predictions":
        optional = (None if each is None else each[rows] for each in (self.kind_logits, self.summaries))
        return Predictions([level[rows] for level in self.log_probs], self.choice[rows], *optional)


@dataclass
class Teaching:
    answers: Predictions  # a teacher's
    shares: numpy.ndarray  # (pairs,): how much each answer counts

    def take(self, rows: list[int]) -> "Teaching":
        return Teaching(self.answers.take(rows), self.shares[rows])


@dataclass
class Targets:
    """One row a pair. A pair may teach its senses, its kind, or both."""

    senses: numpy.ndarray  # (pairs, levels)
    kinds: numpy.ndarray  # (pairs, 2): the kind or one past the last, and whether the arguments fit
    teaching: Teaching | None = None

    def take(self, rows: list[int]) -> "Targets":
        return Targets(self.senses[rows], self.kinds[rows], self.teaching and self.teaching.take(rows))


def find_losses(network: Network, encoded: Encoded, marked: Tensor, targets: Targets) -> Iterator[Tensor]:
    """Each is summed over the pairs of one batch."""

    def tensor(array: numpy.ndarray) -> Tensor:
        return torch.from_numpy(array).to(marked.device)

    is_gold, teaching = (targets.senses != IGNORED).any(axis=1), targets.teaching
    if rows := numpy.flatnonzero(is_gold).tolist():
        yield network.head.loss(encoded.select(rows), tensor(targets.senses[rows]))
    logits = None
    if network.kind_head is not None:
        logits = network.kind_head(encoded, marked)
        if (targets.kinds != IGNORED).any():
            yield network.kind_head.loss(logits, *tensor(targets.kinds).T)
    if teaching is None:
        return
    teacher, weights = teaching.answers, tensor(teaching.shares)
    if logits is not None and teacher.kind_logits is not None:
        theirs, proposed = tensor(teacher.kind_logits), tensor(~is_gold)
        yield distillation.kind_loss(logits[proposed], theirs[proposed], weights[proposed])
        # A candidate teaches its senses as far as the teacher takes it for a relation.
        weights = weights * torch.where(proposed, existence(theirs), 1.0)
    weights = weights * torch.where(marked > 0, _MARKED_WEIGHT, 1.0)
    yield distillation.sense_loss(network.head(encoded).logits, list(map(tensor, teacher.log_probs)), weights)
    if teacher.summaries is not None and teacher.summaries.shape == encoded.summary.shape:
        yield distillation.vector_loss(encoded.summary, tensor(teacher.summaries), weights)
