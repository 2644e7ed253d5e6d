"""BERT's and RoBERTa's layers, for predicting on a CPU from passes that lie end to end."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from .bare_bert import first_position

# Makes one layer whose outputs are those of all the given ones, side by side.
Convert = Callable[..., nn.Module]


class UnpaddedBert(nn.Module):
    """Gives the transformer's own results. Each pass attends alone, so nothing is spent on masked pieces."""

    def __init__(self, transformer: Any, convert: Convert) -> None:
        super().__init__()
        self.embeddings, self.first_position = transformer.embeddings, first_position(transformer)
        heads = transformer.config.num_attention_heads
        self.layers = nn.ModuleList(_Layer(layer, heads, convert) for layer in transformer.encoder.layer)

    def forward(
        self, owners: Tensor, features: dict[str, Tensor], anchors: Tensor, light_top: bool
    ) -> tuple[Tensor, Tensor]:
        """The vectors of all pieces, row after row, and of the `anchors`. `owners` numbers a row's passes."""
        lengths = [size for row in owners for size in row.unique_consecutive(return_counts=True)[1].tolist()]
        states = self._embed(features).flatten(end_dim=1)
        for layer in self.layers[:-1]:
            states = layer(states, lengths)
        if light_top:
            distinct, places = anchors.unique(return_inverse=True)
            return states, self.layers[-1](states, lengths, distinct)[places]
        states = self.layers[-1](states, lengths)
        return states, states[anchors]

    def _embed(self, features: dict[str, Tensor]) -> Tensor:
        tables, ids = self.embeddings, features["input_ids"]
        types = features.get("token_type_ids", torch.zeros_like(ids))
        positions = features.get(
            "position_ids", self.first_position + torch.arange(ids.shape[1], device="cpu")
        )
        return tables.LayerNorm(
            tables.word_embeddings(ids)
            + tables.token_type_embeddings(types)
            + tables.position_embeddings(positions)
        )


class _Layer(nn.Module):
    def __init__(self, layer: Any, heads: int, convert: Convert) -> None:
        super().__init__()
        self.heads = heads
        attention = layer.attention.self
        self.project = convert(attention.query, attention.key, attention.value)
        self.mix, self.mix_norm = convert(layer.attention.output.dense), layer.attention.output.LayerNorm
        self.widen = convert(layer.intermediate.dense)
        self.narrow, self.narrow_norm = convert(layer.output.dense), layer.output.LayerNorm

    def forward(self, states: Tensor, lengths: list[int], wanted: Tensor | None = None) -> Tensor:
        """The new states of all pieces, or of the `wanted` ones, which must be in order."""
        mixed = self.mix(self._attend(states, lengths, wanted))
        states = self.mix_norm(mixed.add_(states if wanted is None else states[wanted]))
        return self.narrow_norm(self.narrow(torch.ops.aten.gelu_(self.widen(states))).add_(states))

    def _attend(self, states: Tensor, lengths: list[int], wanted: Tensor | None) -> Tensor:
        # Each is (one batch, heads, pieces, a head's width).
        queries, keys, values = (
            self.project(states).view(1, len(states), 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        )
        counts = lengths
        if wanted is not None:
            queries = queries[:, :, wanted]
            counts = torch.searchsorted(wanted, torch.tensor([0, *lengths]).cumsum(dim=0)).diff().tolist()
        passes = zip(queries.split(counts, 2), keys.split(lengths, 2), values.split(lengths, 2), strict=True)
        attended = [scaled_dot_product_attention(*each)[0].transpose(0, 1) for each in passes]
        return torch.cat(attended).flatten(start_dim=1)
