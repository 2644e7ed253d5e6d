"""A transformer's tokenizer, applied to Spans."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import srsly
from spacy.tokens import Span
from tokenizers import Tokenizer

from ..errors import IdrrError
from ..segmentation import plain_word

# Vocabularies list their pieces from the commonest, more or less.
_COMMON_PIECES = 3000


@dataclass
class SpecialPieces:
    """A pair reads `prefix + first + separator + second + suffix`."""

    prefix: list[int]
    separator: list[int]
    suffix: list[int]
    pad: int
    unknown: int
    mask: int | None
    second_type: int | None  # the second text's token type, for models that have types


@dataclass
class Pieces:
    ids: list[int]
    tokens: list[int]  # the Doc's token in which each piece starts


class Wordpieces:
    def __init__(self, tokenizer: Tokenizer, special: SpecialPieces) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self.special = special
        structural = {*special.prefix, *special.separator, *special.suffix, special.pad, special.mask}
        self._structural = structural - {special.unknown}

    @classmethod
    def from_pretrained(cls, pretrained: Any, name: str) -> "Wordpieces":
        """From a tokenizer of the transformers library."""
        tokenizer = getattr(pretrained, "backend_tokenizer", None)
        if tokenizer is None or tokenizer.get_vocab_size() <= len(pretrained.all_special_ids):
            raise IdrrError(f"The encoder '{name}' has no tokenizer. Save tokenizer.json beside its weights.")
        tokenizer.no_padding()
        probe = tokenizer.encode("a", "a")
        first, second = ([i for i, text in enumerate(probe.sequence_ids) if text == n] for n in (0, 1))
        if first[0] == 0 or pretrained.pad_token_id is None:
            raise IdrrError(f"'{name}' is not a BERT- or RoBERTa-style encoder. Try FacebookAI/roberta-base.")
        special = SpecialPieces(
            prefix=probe.ids[: first[0]],
            separator=probe.ids[first[-1] + 1 : second[0]],
            suffix=probe.ids[second[-1] + 1 :],
            pad=pretrained.pad_token_id,
            unknown=pretrained.pad_token_id if pretrained.unk_token_id is None else pretrained.unk_token_id,
            mask=pretrained.mask_token_id,
            second_type=probe.type_ids[-1] if "token_type_ids" in pretrained.model_input_names else None,
        )
        return cls(tokenizer, special)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Wordpieces":
        saved = srsly.json_loads(data)
        return cls(Tokenizer.from_str(saved["tokenizer"]), SpecialPieces(**saved["special"]))

    def to_bytes(self) -> bytes:
        saved = {"special": asdict(self.special), "tokenizer": self.tokenizer.to_str()}
        return srsly.json_dumps(saved).encode("utf-8")

    def encode(self, spans: Sequence[Span], after_mask: Sequence[bool]) -> list[Pieces]:
        """Tokenize each Span alone. After a mask token, it loses the capital that began its sentence."""
        # A literal "</s>" is text. The tokenizer forgets this setting when it is saved or pickled.
        self.tokenizer.encode_special_tokens = True
        plain = [_plain_text(span, lower) for span, lower in zip(spans, after_mask, strict=True)]
        encoded = []
        for text, ends, tokens in plain:
            # `encode_batch` would start a thread pool that competes with torch's and is unsafe to fork.
            encoding = self.tokenizer.encode(text, add_special_tokens=False)
            # Some vocabularies hold their special tokens as ordinary pieces too.
            ids = [self.special.unknown if piece in self._structural else piece for piece in encoding.ids]
            owners = [tokens[min(bisect_right(ends, start), len(ends) - 1)] for start, _ in encoding.offsets]
            encoded.append(Pieces(ids, owners))
        return encoded

    def sample(self, length: int) -> list[int]:
        """A pass of common pieces, in no order but always the same."""
        special, common = self.special, min(_COMMON_PIECES, self.tokenizer.get_vocab_size())
        count = length - len(special.prefix + special.suffix)
        return special.prefix + [number * 7919 % common for number in range(5, 5 + count)] + special.suffix

    def decode(self, piece: int) -> str:
        return self.tokenizer.decode([piece], skip_special_tokens=False).strip()


def _plain_text(span: Span, lower_first: bool) -> tuple[str, list[int], list[int]]:
    """A Span's text with plain words and single spaces; where each word ends in it; and their tokens."""
    words: list[str] = []
    ends, tokens = [], []
    length, gap = 0, " "
    for token in span:
        if token.is_space:
            gap = " "
            continue
        word = plain_word(token.text)
        if lower_first and word[0].isalnum():
            lower_first = False
            if word.istitle() and word != "I":
                word = word.lower()
        words.append(gap + word)
        length += len(words[-1])
        ends.append(length)
        tokens.append(token.i)
        gap = token.whitespace_
    return "".join(words), ends, tokens
