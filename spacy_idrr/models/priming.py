"""Starting a head from what the encoder's masked-word head knows about connectives."""

from collections import Counter
from collections.abc import Sequence

import torch
from spacy.util import logger
from torch import Tensor

from ..hierarchy import Hierarchy
from ..relations import CONNECTIVE_LEVEL, DiscourseRelation
from .encoder import Encoder
from .pretrained import load_masked_word_head
from .relation_model import RelationModel
from .torch.cloze import Cloze
from .torch.encoders import TransformerEncoder
from .torch.ldsgm import LDSGM
from .transformer_encoders import PretrainedEncoder
from .wordpieces import Wordpieces


@torch.no_grad()
def prime(model: RelationModel, gold: Sequence[DiscourseRelation], *, is_new: bool = True) -> None:
    """In a head with `cloze`, a label starts as its connectives' mean vector, and as likely as it is common.

    `is_new` is false where the head is new but the encoder is trained.
    """
    head, reader, hierarchy = model.network.head, model.network.encoder, model.shim.hierarchy
    if isinstance(head, LDSGM) and head.cloze is not None and hierarchy is not None:
        _prime_cloze(head.cloze, model.encoder, hierarchy, gold)
        # A random projection would drown the mask token's vector, which the primed head reads.
        if is_new and isinstance(reader, TransformerEncoder) and reader.means is not None:
            reader.means.weight.zero_()
            reader.means.bias.zero_()


def _prime_cloze(
    cloze: Cloze, encoder: Encoder, hierarchy: Hierarchy, gold: Sequence[DiscourseRelation]
) -> None:
    worded = (path for each in gold for path in each.label_paths if CONNECTIVE_LEVEL in path)
    paths = [path | hierarchy.restrict(path) for path in worded]
    head = load_masked_word_head(encoder.name) if paths and isinstance(encoder, PretrainedEncoder) else None
    if head is None:
        logger.warning("`cloze` needs connectives and an encoder with a masked-word head. It starts blank.")
        return
    assert isinstance(encoder, PretrainedEncoder)
    dense, norm, embeddings = head
    for ours, theirs in ((cloze.dense, dense), (cloze.norm, norm)):
        ours.weight.copy_(theirs.weight)
        ours.bias.copy_(torch.zeros(()) if theirs.bias is None else theirs.bias)
    words = {path[CONNECTIVE_LEVEL] for path in paths}
    vectors = {word: _embed(word, encoder.wordpieces, embeddings) for word in words}
    unmarked = [hierarchy.restrict(path) for each in gold if not each.is_marked for path in each.label_paths]
    rows, counts = [], []
    for level, labels in hierarchy.labels.items():
        groups = [[path for path in paths if path.get(level) == label] or paths for label in labels]
        means = torch.stack([_mean([vectors[path[CONNECTIVE_LEVEL]] for path in group]) for group in groups])
        rows.append(means - means.mean(dim=0))
        seen = Counter(path.get(level) for path in unmarked)
        counts += [seen[label] for label in labels]
    cloze.output.weight.copy_(torch.cat(rows))
    cloze.output.bias.copy_(torch.tensor(counts).log1p())


def _embed(connective: str, wordpieces: Wordpieces, embeddings: Tensor) -> Tensor:
    """By its last piece, which says most in "for example" or "as a result", with and without a capital."""
    forms = (connective, connective.capitalize())
    pieces = [wordpieces.tokenizer.encode(f" {form}", add_special_tokens=False).ids for form in forms]
    return embeddings[[ids[-1] if ids else wordpieces.special.unknown for ids in pieces]].mean(dim=0)


def _mean(vectors: list[Tensor]) -> Tensor:
    return torch.stack(vectors).mean(dim=0)
