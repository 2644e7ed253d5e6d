"""LDSGM (Wu et al., AAAI 2022). Equation numbers are the paper's."""

from dataclasses import dataclass, replace
from typing import Literal

import torch
from torch import Tensor, nn

from .cloze import Cloze
from .crf import LevelCRF
from .dropout import CheapDropout
from .interfaces import IGNORED, Encoded, Head, HeadOutput, LabelGraph, cross_entropy
from .pooling import masked_softmax, take, weighted_sum, weighted_sum_of_rows

Decoder = Literal["gru", "ensemble", "softmax", "crf"]


class LabelEmbeddings(nn.Module):
    """Eq. 3: label embeddings, convolved over the label graph."""

    adjacency: Tensor

    def __init__(self, graph: LabelGraph, width: int, depth: int) -> None:
        super().__init__()
        self.sizes = graph.sizes
        self.initial = nn.Parameter(torch.empty(sum(graph.sizes), width).uniform_(-0.01, 0.01))
        self.layers = nn.ModuleList(nn.Linear(width, width) for _ in range(depth))
        # The equation has no normalisation. Dividing by degree keeps busy nodes stable.
        degrees = graph.adjacency.sum(dim=1, keepdim=True)
        self.register_buffer("adjacency", graph.adjacency / degrees, persistent=False)

    def forward(self) -> list[Tensor]:
        """Per level, (labels, width)."""
        nodes: Tensor = self.initial
        for layer in self.layers:
            nodes = torch.relu(layer(self.adjacency @ nodes))
        return list(nodes.split(self.sizes))


class LabelAttention(nn.Module):
    """Eq. 4: a token's weight comes from the label of this level that matches it best."""

    def __init__(self, token_width: int, label_width: int) -> None:
        super().__init__()
        self.bilinear = nn.Linear(label_width, token_width, bias=False)

    def forward(self, encoded: Encoded, labels: Tensor) -> Tensor:
        """(pairs, positions) weights. A token is scored once, however many pairs hold it."""
        scores = (encoded.vectors @ self.bilinear(labels).T).amax(dim=-1, keepdim=True)
        return masked_softmax(take(scores, encoded.positions).squeeze(-1), encoded.mask)


@dataclass
class DecoderInput:
    encoded: Encoded
    labels: list[Tensor]  # per level, the label embeddings
    contexts: list[Tensor]  # per level; empty without label attention

    def detach(self) -> "DecoderInput":
        summary, vectors = self.encoded.summary.detach(), self.encoded.vectors.detach()
        return DecoderInput(
            replace(self.encoded, summary=summary, vectors=vectors),
            [labels.detach() for labels in self.labels],
            [context.detach() for context in self.contexts],
        )


class SequenceDecoder(nn.Module):
    """Eq. 5: a GRU that predicts one level a step, given its soft prediction for the last one."""

    def __init__(
        self,
        sizes: list[int],
        token_width: int,
        label_width: int,
        hidden_width: int,
        *,
        bottom_up: bool,
        label_attention: bool,
        previous_predictions: bool,
    ) -> None:
        super().__init__()
        self.order = sorted(range(len(sizes)), reverse=bottom_up)
        self.previous_width = label_width if previous_predictions else 0
        self.cell = nn.GRUCell(2 * token_width + self.previous_width, hidden_width)
        self.outputs = nn.ModuleList(nn.Linear(hidden_width, size) for size in sizes)
        self.query = None if label_attention else nn.Linear(hidden_width, token_width)

    def forward(self, inputs: DecoderInput) -> list[Tensor]:
        """Logits per level, top level first whichever way it decodes."""
        encoded, summary = inputs.encoded, inputs.encoded.summary
        state = summary.new_zeros(len(summary), self.cell.hidden_size)
        previous = summary.new_zeros(len(summary), self.previous_width)
        logits = {}
        for level in self.order:
            if self.query is None:
                context = inputs.contexts[level]
            else:
                scores = torch.einsum("ptw,pw->pt", encoded.tokens, self.query(state))
                context = weighted_sum(encoded.tokens, masked_softmax(scores, encoded.mask))
            state = self.cell(torch.cat([summary, context, previous], dim=-1), state)
            logits[level] = self.outputs[level](state)
            if self.previous_width:
                previous = logits[level].softmax(dim=-1) @ inputs.labels[level]
        return [logits[level] for level in sorted(logits)]


class ParallelDecoder(nn.Module):
    """Table 3's multi-task softmax: each level on its own."""

    def __init__(self, sizes: list[int], token_width: int) -> None:
        super().__init__()
        self.outputs = nn.ModuleList(nn.Linear(2 * token_width, size) for size in sizes)

    def forward(self, inputs: DecoderInput) -> list[Tensor]:
        levels = zip(self.outputs, inputs.contexts, strict=True)
        return [output(torch.cat([inputs.encoded.summary, context], dim=-1)) for output, context in levels]


def mutual_divergence(own: list[Tensor], other: list[Tensor], targets: Tensor) -> Tensor:
    """KL(other || own), with the other decoder held constant, over the levels that have a gold label.

    Eq. 6 prints the reverse. This direction is that of the authors' code and of deep mutual learning.
    """
    levels = [
        nn.functional.kl_div(
            mine.log_softmax(dim=-1), theirs.detach().log_softmax(dim=-1), log_target=True, reduction="none"
        ).sum(dim=-1)
        for mine, theirs in zip(own, other, strict=True)
    ]
    return (torch.stack(levels, dim=1) * (targets != IGNORED)).sum()


class LDSGM(Head):
    def __init__(
        self,
        width: int,
        graph: LabelGraph,
        *,
        label_width: int,
        hidden_width: int,
        gcn_depth: int,
        label_attention: bool,
        previous_predictions: bool,
        mutual_learning: float,
        decoder: Decoder,
        dropout: float,
        cloze: bool = False,
    ) -> None:
        super().__init__()
        self.mutual_learning = mutual_learning
        self.is_ensemble = decoder == "ensemble"
        self.dropout = CheapDropout(dropout)
        self.labels = LabelEmbeddings(graph, label_width, gcn_depth)
        self.attention = nn.ModuleList(
            LabelAttention(width, label_width) for _ in graph.sizes if label_attention
        )

        def sequence_decoder(bottom_up: bool) -> SequenceDecoder:
            return SequenceDecoder(
                graph.sizes,
                width,
                label_width,
                hidden_width,
                bottom_up=bottom_up,
                label_attention=label_attention,
                previous_predictions=previous_predictions,
            )

        is_sequential = decoder in ("gru", "ensemble")
        has_auxiliary = is_sequential and (mutual_learning > 0 or self.is_ensemble)
        self.decoder = sequence_decoder(False) if is_sequential else ParallelDecoder(graph.sizes, width)
        self.auxiliary = sequence_decoder(True) if has_auxiliary else None
        self.crf = LevelCRF(graph.sizes) if decoder == "crf" else None
        self.cloze = Cloze(width, graph.sizes) if cloze else None

    def attend(self, encoded: Encoded) -> tuple[DecoderInput, list[Tensor]]:
        """The label-attentive part of the encoder: the decoders' input, and the attention of each level."""
        labels = self.labels()
        dropped = replace(
            encoded, summary=self.dropout(encoded.summary), vectors=self.dropout(encoded.vectors)
        )
        weights = [attention(dropped, labels[level]) for level, attention in enumerate(self.attention)]
        contexts = [weighted_sum_of_rows(dropped.vectors, dropped.positions, each) for each in weights]
        return DecoderInput(dropped, labels, contexts), weights

    def decode(self, encoded: Encoded, inputs: DecoderInput) -> list[Tensor]:
        logits = self.decoder(inputs)
        if self.cloze is None:
            return logits
        return [own + more for own, more in zip(logits, self.cloze(encoded.summary), strict=True)]

    def forward(self, encoded: Encoded) -> HeadOutput:
        inputs, attention = self.attend(encoded)
        logits = self.decode(encoded, inputs)
        if self.crf is not None:
            return HeadOutput(self.crf.marginals(logits), self.crf.viterbi(logits), attention)
        if self.is_ensemble and self.auxiliary is not None:
            both = zip(logits, self.auxiliary(inputs), strict=True)
            logits = [torch.logaddexp(down.log_softmax(-1), up.log_softmax(-1)) for down, up in both]
        return HeadOutput(logits, attention=attention)

    def loss(self, encoded: Encoded, targets: Tensor) -> Tensor:
        main, auxiliary = self.losses(encoded, targets)
        return main + auxiliary

    def losses(self, encoded: Encoded, targets: Tensor) -> tuple[Tensor, Tensor]:
        """Eq. 6: the loss of the encoder and decoder, and that of the auxiliary decoder.

        They share no gradient, so one backward pass over their sum does both updates of Algorithm 1.
        """
        inputs, _ = self.attend(encoded)
        down = self.decode(encoded, inputs)
        main = cross_entropy(down, targets) if self.crf is None else self.crf.loss(down, targets)
        if self.auxiliary is None:
            return main, torch.zeros_like(main)
        up = self.auxiliary(inputs.detach())
        return (
            main + self.mutual_learning * mutual_divergence(down, up, targets),
            cross_entropy(up, targets) + self.mutual_learning * mutual_divergence(up, down, targets),
        )
