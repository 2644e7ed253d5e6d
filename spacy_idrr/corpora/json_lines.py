"""The JSON Lines that `annotate` writes: one record a document."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from spacy.tokens import Doc
from spacy.util import get_words_and_spaces
from spacy.vocab import Vocab

from ..errors import IdrrError
from ..storage import get_relations, set_relations

VERSION = 1
RECORD_KEYS = ("version", "id", "text", "relations", "meta")


def doc_to_record(doc: Doc, key: str) -> dict[str, Any]:
    relations = [relation.to_dict() for relation in get_relations(doc, key)]
    record = {"version": VERSION, "id": doc.user_data.get("id"), "text": doc.text, "relations": relations}
    return {**record, "meta": doc.user_data["meta"]} if doc.user_data.get("meta") else record


def doc_from_record(vocab: Vocab, record: Mapping[str, Any], where: str) -> Doc:
    """A Doc whose tokens break at whitespace and at the edges of every argument."""
    try:
        if record["version"] > VERSION:
            raise IdrrError("this was written by a newer spacy-idrr. Upgrade to read it.")
        text = record["text"]
        spans = [
            each.get(role) for each in record["relations"] for role in ("arg1", "arg2", "connective_span")
        ]
        edges = sorted(
            {0, len(text), *(edge for span in spans if span for part in span["parts"] for edge in part)}
        )
        pieces = [word for start, end in pairwise(edges) for word in re.findall(r"\S+", text[start:end])]
        words, spaces = get_words_and_spaces(pieces, text)
        doc = Doc(vocab, words=words, spaces=spaces)
        set_relations(doc, record["relations"])
        doc.user_data.update(id=record.get("id"), meta=dict(record.get("meta") or {}))
    except IdrrError as error:
        raise IdrrError(f"{where}: {error}") from None
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise IdrrError(
            f"{where}: this is not a record of `spacy-idrr annotate`, or it is damaged: {error!r}."
        ) from None
    return doc
