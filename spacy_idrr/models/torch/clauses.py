"""The extractor's network. It finds the sites of relations in a sentence, and points to their arguments.

A site is a connective, or the first word of an Arg2 that has none. A boundary `j` lies before word `j`.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, pad

from .dropout import CheapDropout
from .fixed_vectors import FixedVectors
from .interfaces import IGNORED
from .lstm import PaddedBiLSTM
from .pooling import take

# Site lengths run from 0, for no connective, to this.
MAX_CONNECTIVE = 6
# How many sentences back an Arg1 may lie.
MAX_BACK = 3
_MAX_DISTANCE = 8
_BEAM = 3
# How likely a reading must be whose Arg1 lies beyond the sentence before: it makes windows overlap widely.
_LEAST_FAR = 0.5


@dataclass
class Sites:
    """Each field has one row a site. Where `back` is above 0, Arg1 is that earlier sentence."""

    sentence: Tensor
    start: Tensor
    length: Tensor
    arg2: Tensor  # (sites, 2) boundaries
    arg1: Tensor
    back: Tensor


class BoundaryPointer(nn.Module):
    """Scores each boundary as a start and as an end, given a query and two boundaries to measure from."""

    def __init__(self, width: int, query_width: int, hidden_width: int) -> None:
        super().__init__()
        self.keys = nn.Linear(width, hidden_width)
        self.query = nn.Linear(query_width, hidden_width)
        self.distances = nn.Embedding(2 * (2 * _MAX_DISTANCE + 1), hidden_width)
        nn.init.normal_(self.distances.weight, std=0.2)
        self.output = nn.Linear(hidden_width, 2)

    def forward(self, boundaries: Tensor, sentence: Tensor, query: Tensor, origins: Tensor) -> Tensor:
        """(sites, boundaries, 2) logits."""
        positions = torch.arange(boundaries.shape[1], device=boundaries.device)
        distances = (positions - origins.unsqueeze(-1)).clamp(-_MAX_DISTANCE, _MAX_DISTANCE) + _MAX_DISTANCE
        # In place, since this is by far the network's largest tensor.
        hidden = self.keys(boundaries).index_select(0, sentence).add_(self.query(query).unsqueeze(1))
        hidden += self.distances(distances[:, 0])
        hidden += self.distances(distances[:, 1] + 2 * _MAX_DISTANCE + 1)
        return self.output(hidden.relu_())


class ClauseNetwork(nn.Module):
    def __init__(
        self,
        rows: list[int],
        widths: list[int],
        fixed: FixedVectors | None,
        lstm_width: int,
        depth: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.rows, self.fixed = rows, fixed
        self.embeddings = nn.ModuleList(map(nn.Embedding, rows, widths))
        for table in self.embeddings.parameters():
            # A word that training never saw should count for next to nothing.
            nn.init.normal_(table, std=0.03)
        self.norm = nn.LayerNorm(sum(widths))
        width, input_width = 2 * lstm_width, sum(widths) + (0 if fixed is None else fixed.vectors.shape[1])
        self.layers = nn.ModuleList(
            PaddedBiLSTM(width if layer else input_width, lstm_width) for layer in range(depth)
        )
        self.dropout = CheapDropout(dropout)
        # Whether a bare Arg2 starts at a word, whether a connective does, and that connective's length.
        self.tags = nn.Linear(width, 2 + MAX_CONNECTIVE)
        self.lengths = nn.Embedding(1 + MAX_CONNECTIVE, 16)
        self.arg2 = BoundaryPointer(width, width + 16, lstm_width)
        self.arg1 = BoundaryPointer(width, 3 * width + 16, lstm_width)
        self.back = nn.Sequential(
            nn.Linear(3 * width + 16, lstm_width), nn.ReLU(), nn.Linear(lstm_width, 1 + MAX_BACK)
        )

    def loss(self, features: Tensor, mask: Tensor, gold: Sites) -> Tensor:
        """Summed over words and sites. `features` is (sentences, words, tables) hashes."""
        states = self._encode(features, mask)
        tags = self.tags(states)
        wanted = torch.zeros_like(tags[..., :2])
        marked = gold.length > 0
        wanted[gold.sentence, gold.start, marked.long()] = 1
        total = binary_cross_entropy_with_logits(tags[mask][:, :2], wanted[mask], reduction="sum")
        lengths = take(tags.flatten(end_dim=1), gold.sentence * mask.shape[1] + gold.start)[:, 2:]
        arg2, query = self._point_to_arg2(states, mask, gold.sentence, gold.start, gold.length)
        arg1, back = self._point_to_arg1(states, mask, gold.sentence, gold.start, query, gold.arg2)
        for logits, targets in (
            (lengths, torch.where(marked, gold.length - 1, IGNORED)),
            (arg2, gold.arg2),
            (arg1, gold.arg1),
            (back, gold.back),
        ):
            total = total + cross_entropy(logits, targets, ignore_index=IGNORED, reduction="sum")
        return total

    def propose(self, features: Tensor, mask: Tensor, threshold: float) -> tuple[Sites, Tensor]:
        """The readings of each site whose probability reaches `threshold`, and their probabilities."""
        states = self._encode(features, mask)
        tags = self.tags(states)
        starts = tags[..., :2].sigmoid() * mask.unsqueeze(-1)
        sites = torch.cat([starts[..., :1], starts[..., 1:] * tags[..., 2:].softmax(dim=-1)], dim=-1)
        sentence, start, length = (sites >= threshold).nonzero(as_tuple=True)
        probability = sites[sentence, start, length]

        arg2_logits, query = self._point_to_arg2(states, mask, sentence, start, length)
        spans, span_probability = _likeliest_spans(arg2_logits)
        joint = probability.unsqueeze(1) * span_probability
        kept, choice = (joint >= threshold / _BEAM).nonzero(as_tuple=True)
        sentence, start, length, query = sentence[kept], start[kept], length[kept], query[kept]
        arg2, probability = spans[kept, choice], joint[kept, choice]

        arg1_logits, back_logits = self._point_to_arg1(states, mask, sentence, start, query, arg2)
        spans, span_probability = _likeliest_spans(arg1_logits)
        backs = back_logits.softmax(dim=-1)
        joint = probability.unsqueeze(1) * torch.cat([backs[:, :1] * span_probability, backs[:, 1:]], dim=1)
        least = joint.new_tensor([threshold / _BEAM**2] * (_BEAM + 1) + [_LEAST_FAR] * (MAX_BACK - 1))
        kept, choice = (joint >= least).nonzero(as_tuple=True)
        arg1 = spans[kept, choice.clamp(max=_BEAM - 1)]
        back = (choice - _BEAM + 1).clamp(min=0)
        return Sites(sentence[kept], start[kept], length[kept], arg2[kept], arg1, back), joint[kept, choice]

    def _encode(self, features: Tensor, mask: Tensor) -> Tensor:
        tables = [embedding(features[..., i] % self.rows[i]) for i, embedding in enumerate(self.embeddings)]
        if self.training:
            # Forgetting whole words teaches it to read unknown ones by their endings and neighbours.
            tables[0] = (
                tables[0] * (torch.rand(mask.shape, device=mask.device) >= self.dropout.p / 3)[..., None]
            )
        states = self.norm(torch.cat(tables, dim=-1))
        if self.fixed is not None:
            states = torch.cat([states, self.fixed(features[..., 0])], dim=-1)
        for number, layer in enumerate(self.layers):
            output = layer(self.dropout(states), mask)
            states = states + output if number else output
        return self.dropout(states)

    def _point_to_arg2(
        self, states: Tensor, mask: Tensor, sentence: Tensor, start: Tensor, length: Tensor
    ) -> tuple[Tensor, Tensor]:
        first = take(states.flatten(end_dim=1), sentence * states.shape[1] + start)
        query = torch.cat([first, self.lengths(length)], dim=-1)
        origins = torch.stack([start + length, mask.sum(dim=1)[sentence]], dim=1)
        return _inside(self.arg2(_boundaries(states), sentence, query, origins), mask[sentence]), query

    def _point_to_arg1(
        self, states: Tensor, mask: Tensor, sentence: Tensor, start: Tensor, query: Tensor, arg2: Tensor
    ) -> tuple[Tensor, Tensor]:
        boundaries = _boundaries(states)
        edges = take(boundaries.flatten(end_dim=1), sentence.unsqueeze(1) * boundaries.shape[1] + arg2)
        query = torch.cat([query, edges.flatten(start_dim=1)], dim=-1)
        origins = torch.stack([torch.minimum(start, arg2[:, 0]), arg2[:, 1]], dim=1)
        return _inside(self.arg1(boundaries, sentence, query, origins), mask[sentence]), self.back(query)


def _boundaries(states: Tensor) -> Tensor:
    """(sentences, words + 1, width): what each direction has read on reaching a boundary."""
    rightward, leftward = states.chunk(2, dim=-1)
    return torch.cat([pad(rightward, (0, 0, 1, 0)), pad(leftward, (0, 0, 0, 1))], dim=-1)


def _inside(logits: Tensor, mask: Tensor) -> Tensor:
    """A span starts before a word and ends after one."""
    allowed = torch.stack([pad(mask, (0, 1)), pad(mask, (1, 0))], dim=-1)
    return logits.masked_fill(~allowed, -torch.inf)


def _likeliest_spans(logits: Tensor) -> tuple[Tensor, Tensor]:
    """(sites, _BEAM, 2) spans, and (sites, _BEAM) probabilities."""
    top, places = pad(logits.softmax(dim=1), (0, 0, 0, _BEAM)).topk(_BEAM, dim=1)
    starts, ends = places[:, :, None, 0], places[:, None, :, 1]
    joint = top[:, :, None, 0] * top[:, None, :, 1] * (starts < ends)
    probability, best = joint.flatten(start_dim=1).topk(_BEAM, dim=1)
    spans = [places[..., 0].gather(1, best // _BEAM), places[..., 1].gather(1, best % _BEAM)]
    return torch.stack(spans, dim=-1), probability
