"""Word vectors as a tok2vec layer, with no projection between them and SGCN's Bi-LSTM."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy
from spacy.attrs import LOWER, ORTH
from spacy.tokens import Doc
from thinc.api import HashEmbed, Model
from thinc.types import Floats2d

from ..errors import IdrrError


def build_word_vectors_v1(width: int = 100, rows: int = 10000) -> Model[list[Doc], list[Floats2d]]:
    """The pipeline's static vectors, held fixed. Without any, a learnt table of `rows` by `width`."""
    table = HashEmbed(width, rows, seed=1)
    return Model("word_vectors", _forward, init=_init, layers=[table], dims={"nO": None}, attrs={"static": False})


def _init(model: Model, X: Sequence[Doc] | None = None, Y: Any = None) -> None:
    static_width = X[0].vocab.vectors_length if X else 0
    model.attrs["static"] = static_width > 0
    if not static_width:
        model.layers[0].initialize()
    model.set_dim("nO", static_width or model.layers[0].get_dim("nO"), force=True)


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    ops = model.ops
    if model.attrs["static"]:
        return [_look_up(model, doc) for doc in docs], lambda gradients: []
    keys = numpy.concatenate([doc.to_array(LOWER) for doc in docs])
    vectors, backprop_table = model.layers[0](ops.asarray(keys, dtype="uint64"), is_train)

    def backprop(gradients: list[Floats2d]) -> list[Doc]:
        backprop_table(ops.flatten(gradients))
        return []

    return ops.unflatten(vectors, ops.asarray1i([len(doc) for doc in docs])), backprop


def _look_up(model: Model, doc: Doc) -> Floats2d:
    vectors, width = doc.vocab.vectors, model.get_dim("nO")
    if doc.vocab.vectors_length != width:
        raise IdrrError(
            f"This model was trained with word vectors of width {width}, and the pipeline's have width "
            f"{doc.vocab.vectors_length}. Use it in a pipeline with the vectors that it was trained on."
        )
    keys = doc.to_array(ORTH)
    if vectors.mode != "default":
        return model.ops.asarray2f(vectors.get_batch(keys))
    # GloVe's common tables are lower-cased.
    find = vectors.key2row.get
    both = zip(keys.tolist(), doc.to_array(LOWER).tolist(), strict=True)
    rows = model.ops.asarray1i([find(key, find(lower, -1)) for key, lower in both])
    return model.ops.asarray2f(vectors.data[rows]) * (rows >= 0)[:, None]
