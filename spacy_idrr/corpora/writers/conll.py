"""The `output.json` of the CoNLL-2016 shared task."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ...files import atomic_path
from ...relations import DiscourseRelation
from ...storage import RELATIONS_KEY, get_relations
from ..label_sets import conll_sense
from ..readers.conll import SPAN_KEYS
from .numbering import document_name, token_numbers, token_starts


def write_conll(docs: Iterable[Doc], path: Path, *, key: str = RELATIONS_KEY) -> int:
    """Write the relations under `key`, and return how many. Senses become CoNLL's where it has one."""
    count = 0
    with atomic_path(path) as temporary, temporary.open("w", encoding="utf-8", newline="\n") as file:
        for position, doc in enumerate(docs, 1):
            starts = token_starts(doc)
            for relation in get_relations(doc, key):
                # The sense-only task wants every gold pair back, even one that we take for no relation.
                if relation.sense or relation.kind == "EntRel" or "conll_tokens" in relation.meta:
                    file.write(json.dumps(_record(relation, position, count, starts)) + "\n")
                    count += 1
    return count


def _record(relation: DiscourseRelation, position: int, number: int, starts: list[int]) -> dict[str, Any]:
    sense = relation.sense or "EntRel"
    kind = "EntRel" if sense == "EntRel" else {"AltLexC": "AltLex"}.get(relation.kind, relation.kind)
    roles = (relation.arg1_parts, relation.arg2_parts, relation.connective_parts)
    gold_tokens = relation.meta.get("conll_tokens")
    tokens = gold_tokens or {
        name: [token for numbers in token_numbers(parts, starts) for token in numbers]
        for name, parts in zip(SPAN_KEYS, roles, strict=True)
    }
    return {
        "DocID": document_name(relation, position),
        "ID": relation.id if gold_tokens else number,
        "Type": kind,
        "Sense": [conll_sense(sense) or sense],
        **{name: {"TokenList": tokens[name]} for name in SPAN_KEYS},
    }
