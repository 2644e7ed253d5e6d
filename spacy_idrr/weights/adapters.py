"""Saving only what a model has learnt, and putting that back on its pretrained encoder."""

import hashlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import safetensors.torch
import torch

from ..errors import IdrrError
from ..models.network import WEIGHTS_FILE, read_labels
from ..models.relation_model import RelationModel
from ..models.transformer_encoders import PretrainedEncoder


def pack_learnt(model: RelationModel) -> tuple[dict[str, str] | None, dict[str, bytes]]:
    """The frozen encoder that the files need, and the files. A model without adapters is saved whole."""
    if not isinstance(model.encoder, PretrainedEncoder):
        raise IdrrError(
            "A tok2vec encoder needs its pipeline's vectors or layers, so it cannot be exported as weights. "
            "Share the pipeline with `spacy package`."
        )
    if not model.encoder.adapter_rank:
        return None, model.shim.to_files()
    learnt = {
        name: tensor.detach().to("cpu", torch.float16)
        for name, tensor in model.network.named_parameters()
        if tensor.requires_grad
    }
    base = {"name": model.encoder.name, "digest": _digest(model.encoder, model.network.encoder)}
    return base, {**model.shim.label_files(), WEIGHTS_FILE: safetensors.torch.save(learnt)}


def unpack_learnt(
    model: RelationModel, base: Mapping[str, str] | None, files: Mapping[str, bytes], folder: str | None
) -> None:
    """`folder` holds the encoder, in place of the Hub."""
    if base is None:
        model.shim.from_files(files)
        return
    assert isinstance(model.encoder, PretrainedEncoder)
    source = folder or base["name"]
    advice = (
        f"These weights need '{base['name']}'. On a machine with a connection, run "
        f"`hf download {base['name']} --local-dir FOLDER`. Then give that folder as `base_encoder` in the "
        "component's config, or as --base-encoder."
    )
    reader = model.encoder.load(source, advice)
    if _digest(model.encoder, reader) != base["digest"]:
        raise IdrrError(f"The encoder '{source}' is not the one that these weights were trained on. {advice}")
    model.shim.build(reader, *read_labels(files))
    learnt = safetensors.torch.load(files[WEIGHTS_FILE])
    with torch.no_grad():
        for name, tensor in model.network.named_parameters():
            if tensor.requires_grad:
                tensor.copy_(learnt[name])


def _digest(encoder: PretrainedEncoder, reader: Any) -> str:
    """Of the vocabulary and the frozen values. Not of their names, which a library may change."""
    vocabulary = encoder.wordpieces.tokenizer.get_vocab()
    pieces = "\n".join(sorted(vocabulary, key=vocabulary.__getitem__)).encode("utf-8")
    tensors = [
        tensor.cpu().contiguous().numpy() for tensor in reader.parameters() if not tensor.requires_grad
    ]
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        digests = sorted(each.digest() for each in pool.map(hashlib.sha256, (pieces, *tensors)))
    return hashlib.sha256(b"".join(digests)).hexdigest()
