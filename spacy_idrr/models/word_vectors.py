"""Word vectors as a tok2vec layer, with no projection between them and SGCN's Bi-LSTM."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy
from spacy.tokens import Doc, Token
from thinc.api import HashEmbed, Model
from thinc.types import Floats2d

from ..errors import IdrrError


def build_word_vectors_v1(
    width: int = 100, rows: int = 10000, norm: float = 0.0
) -> Model[list[Doc], list[Floats2d]]:
    """The pipeline's static vectors, held fixed. Without any, a learnt table of `rows` by `width`.

    A `norm` above zero scales each static vector to that length: long ones saturate an LSTM's gates.
    """
    table: Model = HashEmbed(width, rows, seed=1)
    attrs = {"context_free": True, "frozen": False, "norm": norm}
    return Model("word_vectors", _forward, init=_init, layers=[table], dims={"nO": None}, attrs=attrs)


def _init(model: Model, X: Sequence[Doc] | None = None, Y: Any = None) -> None:
    static_width = X[0].vocab.vectors_length if X else 0
    model.attrs["frozen"] = static_width > 0
    if not static_width:
        model.layers[0].initialize()
    model.set_dim("nO", static_width or model.layers[0].get_dim("nO"), force=True)


def _forward(
    model: Model, texts: Sequence[Sequence[Token]], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    ops = model.ops
    tokens = [token for text in texts for token in text]
    lengths = ops.asarray1i([len(text) for text in texts])
    if model.attrs["frozen"]:
        static: Any = _look_up(model, tokens)
        if norm := model.attrs["norm"]:
            static = norm * static / ops.xp.linalg.norm(static, axis=1, keepdims=True).clip(min=1e-8)
        return ops.unflatten(static, lengths), lambda gradients: []
    keys: Any = numpy.array([token.lower for token in tokens], dtype="uint64")
    vectors, backprop_table = model.layers[0](ops.asarray(keys), is_train)

    def backprop(gradients: list[Floats2d]) -> list[Doc]:
        backprop_table(ops.flatten(gradients))
        return []

    return ops.unflatten(vectors, lengths), backprop


def _look_up(model: Model, tokens: Sequence[Token]) -> Floats2d:
    width = model.get_dim("nO")
    if not tokens:
        return model.ops.alloc2f(0, width)
    vocab = tokens[0].vocab
    if vocab.vectors_length != width:
        raise IdrrError(
            f"This model was trained with word vectors of width {width}, and the pipeline's have width "
            f"{vocab.vectors_length}. Use it in a pipeline with the vectors that it was trained on."
        )
    if vocab.vectors.mode != "default":
        return model.ops.asarray2f(vocab.vectors.get_batch([token.orth for token in tokens]))
    # GloVe's common tables are lower-cased.
    find = vocab.vectors.key2row.get
    rows: Any = numpy.array([find(token.orth, find(token.lower, -1)) for token in tokens])
    return model.ops.asarray2f(vocab.vectors.data[rows]) * model.ops.asarray2f((rows >= 0)[:, None])
