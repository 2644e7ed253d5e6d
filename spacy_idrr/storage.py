"""How pairs and relations live on a Doc.

Each record is plain data in a Span extension on its Arg2, with character offsets relative to that Span.
No other form survives `to_bytes`, `Doc.from_docs`, `as_doc` and retokenizing alike.
"""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span
from spacy.util import SimpleFrozenList

from .errors import IdrrError
from .relations import DiscoursePair, DiscourseRelation, find_characters

RELATIONS_KEY = "discourse_relations"
PAIRS_KEY = "discourse_pairs"
RECORD_VERSION = 1
# In the `user_data` of a Doc under evaluation: score its gold pairs, and save the time of finding any.
GOLD_PAIRS_ONLY = "spacy_idrr.gold_pairs_only"
# In that of a reference Doc from which a batcher has taken relations away.
SOME_RELATIONS_ONLY = "spacy_idrr.some_relations_only"
# In that of a reference Doc that a batcher has made up, and of which only a teacher can say anything.
UNLABELLED = "spacy_idrr.unlabelled"

_ROLES = ("arg1", "arg2", "connective")
_FROZEN = "This list is rebuilt from the Doc each time. To change it, assign a new list to the extension."
_registered_keys: set[str] = set()


def get_relations(doc: Doc, key: str = RELATIONS_KEY) -> list[DiscourseRelation]:
    """The relations under `key`, in text order by Arg2."""
    relations = (DiscourseRelation(*spans, **fields) for spans, fields in _read(doc, key))
    return SimpleFrozenList(relations, error=_FROZEN)


def set_relations(
    doc: Doc, relations: Iterable[DiscourseRelation | Mapping[str, Any]] | None, key: str = RELATIONS_KEY
) -> None:
    """Replace the relations under `key` with records, or with what their `to_dict` gave."""
    records = []
    for relation in relations or ():
        if isinstance(relation, Mapping):
            relation = DiscourseRelation.from_dict(doc, relation)
        if not isinstance(relation, DiscourseRelation):
            raise IdrrError(f"doc._.{key} takes DiscourseRelation records, not {relation!r}.")
        records.append(relation)
    _write(doc, key, None if relations is None else records)


def has_relations(doc: Doc, key: str = RELATIONS_KEY) -> bool:
    """Whether they were ever set, even to none."""
    return bool(_slots(doc, key))


def get_gold_relations(reference: Doc, key: str = RELATIONS_KEY) -> list[DiscourseRelation]:
    """Those under `key` if it was ever set, and otherwise under the default key, as in corpora."""
    return get_relations(reference, key if has_relations(reference, key) else RELATIONS_KEY)


def get_pairs(doc: Doc) -> list[DiscoursePair] | None:
    """The candidate pairs, or None where nothing has set them."""
    if len(doc) and not _slots(doc, PAIRS_KEY):
        return None
    pairs = (DiscoursePair(*spans, **fields) for spans, fields in _read(doc, PAIRS_KEY))
    return SimpleFrozenList(pairs, error=_FROZEN)


def set_pairs(doc: Doc, pairs: Iterable[Any] | None) -> None:
    """Replace the candidate pairs with records, tuples of Spans or dicts. None unsets them."""
    _write(doc, PAIRS_KEY, None if pairs is None else [as_pair(doc, pair) for pair in pairs])


def as_pair(doc: Doc, pair: Any) -> DiscoursePair:
    """Accept each form in which users give a pair."""
    if isinstance(pair, DiscourseRelation):
        return DiscoursePair(pair.arg1_parts, pair.arg2_parts, pair.connective_parts)
    if isinstance(pair, DiscoursePair):
        return pair
    if isinstance(pair, Mapping):
        return DiscoursePair.from_dict(doc, pair)
    if isinstance(pair, tuple | list) and len(pair) in (2, 3):
        return DiscoursePair(*pair)
    raise IdrrError(f"A discourse pair is a tuple of two Spans or a DiscoursePair, not {pair!r}.")


def register_extensions(key: str = RELATIONS_KEY) -> None:
    """Make `doc._.<key>` hold relations. `doc._.<key>_json` is the same as plain JSON, for `to_json`."""
    if key in _registered_keys and Doc.has_extension(key):
        return
    if Doc.has_extension(key):
        raise IdrrError(f"Other code has registered doc._.{key}. Choose another `relations_key`.")
    getter = get_pairs if key == PAIRS_KEY else partial(get_relations, key=key)
    setter = set_pairs if key == PAIRS_KEY else partial(set_relations, key=key)
    Doc.set_extension(key, getter=getter, setter=setter)
    if not Doc.has_extension(f"{key}_json"):
        Doc.set_extension(f"{key}_json", getter=partial(_get_json, key=key), setter=setter)
    if not Span.has_extension(_data_name(key)):
        Span.set_extension(_data_name(key), default=None)
    _registered_keys.add(key)


def _get_json(doc: Doc, key: str) -> list[dict[str, Any]] | None:
    records = doc._.get(key)
    if records is None:
        return None
    return [{"version": RECORD_VERSION, **record.to_dict()} for record in records]


def _data_name(key: str) -> str:
    return f"{key}_data"


def _slots(doc: Doc, key: str) -> list[Any]:
    """The keys of `user_data` under which spaCy keeps the extension: ("._.", name, start, end)."""
    name = _data_name(key)
    return [slot for slot in doc.user_data if isinstance(slot, tuple) and slot[:2] == ("._.", name)]


def _checksum(texts: Iterable[str]) -> int:
    return zlib.crc32("\0".join(texts).encode("utf-8", "replace"))


def _write(doc: Doc, key: str, records: Sequence[DiscoursePair] | None) -> None:
    name = _data_name(key)
    slots: dict[Any, list[dict[str, Any]]] = {}
    if records is not None and len(doc):
        # An empty list on the first token tells "none found" from "never set".
        slots["._.", name, 0, len(doc[0])] = []
    for record in records or ():
        if record.doc is not doc:
            record = record.moved_to(doc)
        arg2 = record.arg2
        origin = arg2.start_char
        stored = {
            "version": RECORD_VERSION,
            "checksum": _checksum(part.text for part in record.parts),
            "fields": _dump_fields(record),
        }
        roles = (record.arg1_parts, record.arg2_parts, record.connective_parts)
        for role, parts in zip(_ROLES, roles, strict=True):
            stored[role] = [(part.start_char - origin, part.end_char - origin) for part in parts]
        slots.setdefault(("._.", name, origin, arg2.end_char), []).append(stored)
    for slot in _slots(doc, key):
        del doc.user_data[slot]
    doc.user_data.update(slots)


def _dump_fields(record: DiscoursePair) -> str:
    # One string is far smaller than nested dicts of scores, is cheap to copy, and keeps lists as lists.
    try:
        return json.dumps(record.fields(), separators=(",", ":"))
    except TypeError as error:
        raise IdrrError(f"{record!r} can hold only plain JSON values: {error}.") from None


def _read(doc: Doc, key: str) -> Iterator[tuple[list[list[Span]], dict[str, Any]]]:
    for slot in sorted(_slots(doc, key)):
        origin = slot[2]
        for stored in doc.user_data[slot] or ():
            if stored["version"] > RECORD_VERSION:
                raise IdrrError(f"doc._.{key} was stored by a newer spacy-idrr. Upgrade to read it.")
            roles = [
                [find_characters(doc, origin + start, origin + end) for start, end in stored[role]]
                for role in _ROLES
            ]
            # `as_doc` keeps records from outside its slice, and `from_docs` can move them onto other text.
            if _checksum(text for role in roles for _, text in role) == stored["checksum"]:
                yield [[span for span, _ in role if span] for role in roles], json.loads(stored["fields"])


register_extensions(RELATIONS_KEY)
register_extensions(PAIRS_KEY)
