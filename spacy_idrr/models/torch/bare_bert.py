"""The weights of a BERT or RoBERTa, without the code that transformers has for it."""

from collections.abc import Callable
from typing import Any

import torch
from torch import nn


class BareBert(nn.Module):
    """All that `UnpaddedBert` needs, under transformers' names. Its values are still to be loaded.

    Importing any of that library's models would take a third of the time to a first result. `build` makes
    the real one from the config, once it is needed.
    """

    def __init__(self, config: Any, build: Callable[[Any], nn.Module]) -> None:
        super().__init__()
        self.config, self.build = config, build
        # RoBERTa counts its positions from the padding index.
        position_padding = None if config.model_type == "bert" else config.pad_token_id
        self.embeddings = _group(
            word_embeddings=self._table(config.vocab_size, config.pad_token_id),
            position_embeddings=self._table(config.max_position_embeddings, position_padding),
            token_type_embeddings=self._table(config.type_vocab_size, None),
            LayerNorm=self._norm(),
        )
        self.encoder = _group(layer=nn.ModuleList(self._layer() for _ in range(config.num_hidden_layers)))

    @torch.inference_mode(False)
    def completed(self) -> nn.Module:
        """Transformers' own model, made of these very layers and their adapters."""
        transformer = self.build(self.config)
        for name, module in self.named_modules():
            if hasattr(module, "weight"):
                transformer.set_submodule(name, module)
        return transformer.to(next(self.parameters()).device)

    def _layer(self) -> nn.Module:
        width, inner = self.config.hidden_size, self.config.intermediate_size
        projections = {name: _linear(width, width) for name in ("query", "key", "value")}
        return _group(
            attention=_group(self=_group(**projections), output=self._output(width)),
            intermediate=_group(dense=_linear(width, inner)),
            output=self._output(inner),
        )

    def _output(self, inputs: int) -> nn.Module:
        return _group(dense=_linear(inputs, self.config.hidden_size), LayerNorm=self._norm())

    def _table(self, rows: int, padding: int | None) -> nn.Module:
        values = torch.empty(rows, self.config.hidden_size)
        return nn.Embedding.from_pretrained(values, freeze=False, padding_idx=padding)

    def _norm(self) -> nn.Module:
        return nn.LayerNorm(self.config.hidden_size, eps=self.config.layer_norm_eps)


def is_plain_bert(config: Any) -> bool:
    """Whether its layers are known, and it takes position numbers and a square mask for passes in one row."""
    return (
        config.model_type in ("bert", "roberta", "xlm-roberta")
        and config._attn_implementation in (None, "sdpa")
        and config.hidden_act == "gelu"
        and not config.is_decoder
    )


def first_position(transformer: Any) -> int:
    table = getattr(getattr(transformer, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return 0 if padding is None else padding + 1


def _linear(inputs: int, outputs: int) -> nn.Module:
    # Random values would take a second, and torch's `skip_init` imports sympy.
    linear = nn.Linear(1, 1)
    linear.in_features, linear.out_features = inputs, outputs
    linear.weight, linear.bias = (
        nn.Parameter(torch.empty(outputs, inputs)),
        nn.Parameter(torch.empty(outputs)),
    )
    return linear


def _group(**children: nn.Module) -> nn.Module:
    return nn.ModuleDict(children)
