"""The registered architectures. docs/models.md explains their settings."""

from functools import partial

from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d

from ..errors import IdrrError
from .encoder import Encoder
from .relation_model import RelationModel
from .tok2vec_encoder import Tok2VecEncoder
from .torch.interfaces import HeadFactory
from .torch.kinds import KindHead
from .torch.ldsgm import LDSGM, Decoder
from .torch.sgcn import SGCN, BiLSTM
from .transformer_encoders import PairEncoder, ParagraphEncoder


def build_relation_model_v1(encoder: Encoder, head: HeadFactory, mixed_precision: bool = True) -> Model:
    """Any encoder with any head, for senses alone. `mixed_precision` has an effect on a GPU only."""
    return RelationModel(encoder, head, None, mixed_precision)


def build_relation_parser_v1(
    encoder: Encoder,
    head: HeadFactory,
    kind_width: int = 192,
    kind_weight: float = 1.0,
    kind_dropout: float = 0.1,
    mixed_precision: bool = True,
) -> Model:
    """The same with a second head, which decides whether each pair is a relation and of which kind."""
    kind_head = partial(KindHead, hidden_width=kind_width, weight=kind_weight, dropout=kind_dropout)
    return RelationModel(encoder, head, kind_head, mixed_precision)


def build_pair_encoder_v1(
    name: str = "FacebookAI/roberta-base",
    mask_token: bool = False,
    max_length: int = 256,
    adapter_rank: int = 0,
    batch_tokens: int = 2048,
) -> Encoder:
    """One transformer pass a pair."""
    return PairEncoder(name, mask_token, max_length, adapter_rank, batch_tokens)


def build_paragraph_encoder_v1(
    name: str = "FacebookAI/roberta-base",
    mask_token: bool = True,
    max_length: int = 384,
    adapter_rank: int = 0,
    batch_tokens: int = 2048,
    light_top: bool = False,
) -> Encoder:
    """One transformer pass a window of a paragraph, out of which all its pairs are read."""
    return ParagraphEncoder(name, mask_token, max_length, adapter_rank, batch_tokens, light_top)


def build_tok2vec_encoder_v1(
    tok2vec: Model[list[Doc], list[Floats2d]], max_length: int = 512, batch_tokens: int = 8192
) -> Encoder:
    """Token vectors from any spaCy tok2vec layer or listener."""
    return Tok2VecEncoder(tok2vec, max_length, batch_tokens)


def build_ldsgm_v1(
    label_width: int = 100,
    hidden_width: int = 768,
    gcn_depth: int = 2,
    label_attention: bool = True,
    previous_predictions: bool = True,
    mutual_learning: float = 1.0,
    decoder: Decoder = "gru",
    dropout: float = 0.2,
    cloze: bool = False,
) -> HeadFactory:
    """The LDSGM head. The defaults are the paper's, and `mutual_learning` is its lambda."""
    if decoder in ("softmax", "crf") and not label_attention:
        raise IdrrError(f"The '{decoder}' decoder has no state to attend with. Set `label_attention = true`.")
    return partial(
        LDSGM,
        label_width=label_width,
        hidden_width=hidden_width,
        gcn_depth=gcn_depth,
        label_attention=label_attention,
        previous_predictions=previous_predictions,
        mutual_learning=mutual_learning,
        decoder=decoder,
        dropout=dropout,
        cloze=cloze,
    )


def build_sgcn_v1(
    lstm_width: int = 128, gcn_width: int = 100, hidden_width: int = 64, dropout: float = 0.0
) -> HeadFactory:
    """The SGCN head. The defaults are the paper's."""
    return partial(
        SGCN, lstm_width=lstm_width, gcn_width=gcn_width, hidden_width=hidden_width, dropout=dropout
    )


def build_bilstm_v1(
    lstm_width: int = 128, hidden_width: int = 64, attention: bool = False, dropout: float = 0.0
) -> HeadFactory:
    """The SGCN paper's baselines."""
    return partial(
        BiLSTM, lstm_width=lstm_width, hidden_width=hidden_width, attention=attention, dropout=dropout
    )
