import json
import pickle

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin
from toys import records

from spacy_idrr import DiscoursePair, DiscourseRelation, IdrrError, get_relations, register_extensions

CAUSE = {"class": "Contingency", "type": "Contingency.Cause", "connective": "so"}
THEN = {"class": "Temporal", "connective": "then"}


@pytest.fixture
def doc(english):
    doc = english("It rained. We left. New York , if it snows , shuts down. Fine.")
    doc._.discourse_relations = [
        DiscourseRelation([doc[6:8], doc[13:16]], doc[10:12], doc[9:10], kind="Explicit", id=7),
        DiscourseRelation(
            doc[0:3],
            doc[3:6],
            label_paths=[CAUSE, THEN],
            scores={"class": {"Contingency": 0.75}},
            confidence=numpy.float32(0.5),
            meta={"tags": ["a", ["b"]]},
        ),
        DiscourseRelation(doc[0:3], doc[3:6], kind="EntRel"),
    ]
    doc._.discourse_pairs = [(doc[0:3], doc[3:6])]
    return doc


def test_record_fields(doc):
    implicit, senseless, explicit = doc._.discourse_relations
    assert (implicit.arg1.text, implicit.arg2.text) == ("It rained.", "We left.")
    assert (implicit.labels, implicit.label_paths) == (CAUSE, [CAUSE, THEN])
    assert (implicit.sense, implicit.connective, implicit.connective_span) == (
        "Contingency.Cause",
        "so",
        None,
    )
    assert (senseless.kind, senseless.sense, senseless.labels, senseless.confidence) == (
        "EntRel",
        None,
        {},
        None,
    )
    assert (explicit.connective, explicit.id) == ("if", 7)
    assert explicit.to_dict()["arg1"] == {
        "text": "New York , if it snows , shuts down.",
        "start": 20,
        "end": 56,
        "parts": [[20, 28], [45, 56]],
    }
    assert json.loads(json.dumps(records(doc))) == records(doc)


def through_docbin(doc):
    return next(DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(doc.vocab))


def through_json(doc):
    data = doc.to_json(underscore=["discourse_relations_json", "discourse_pairs_json"])
    return Doc(doc.vocab).from_json(json.loads(json.dumps(data)))


ROUND_TRIPS = [
    lambda doc: Doc(doc.vocab).from_bytes(doc.to_bytes()),
    lambda doc: pickle.loads(pickle.dumps(doc)),
    lambda doc: doc[:].as_doc(copy_user_data=True),
    lambda doc: Doc.from_docs([doc]),
    Doc.copy,
    through_docbin,
    through_json,
]


@pytest.mark.parametrize("round_trip", ROUND_TRIPS)
def test_round_trips(doc, english, round_trip):
    copy = round_trip(doc)
    assert records(copy) == records(doc)
    assert [(arg1.text, arg2.text) for arg1, arg2 in copy._.discourse_pairs] == [("It rained.", "We left.")]
    bare = english("Nothing here.")
    assert round_trip(bare)._.discourse_pairs is None
    bare._.discourse_pairs = []
    assert round_trip(bare)._.discourse_pairs == []


def test_a_slice_keeps_only_the_relations_inside_it(doc):
    [relation] = doc[3:].as_doc(copy_user_data=True)._.discourse_relations
    assert [part.text for part in relation.arg1_parts] == ["New York", "shuts down."]
    assert len(through_json(doc[3:].as_doc(copy_user_data=True))._.discourse_relations) == 1


def test_joining_does_not_revive_a_cut_relation_on_other_text(doc, english):
    joined = Doc.from_docs([english("It snowed."), doc[3:6].as_doc(copy_user_data=True)])
    assert joined._.discourse_relations == []


def test_retokenizing(doc):
    before = records(doc)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[6:8])
        retokenizer.split(doc[1], ["rain", "ed"], heads=[doc[0], doc[0]])
    assert records(doc) == before
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:5])
    assert doc._.discourse_relations[0].arg2.text == ". We left."


@given(data=st.data(), words=st.lists(st.sampled_from(["a", "é", "雨", "😀", "."]), min_size=4, max_size=12))
def test_offsets_survive_joining_and_slicing(english, data, words):
    spaces = data.draw(st.lists(st.booleans(), min_size=len(words), max_size=len(words)))
    doc = Doc(english.vocab, words=words, spaces=spaces)
    a, b, c, d = sorted(data.draw(st.sets(st.integers(0, len(words)), min_size=4, max_size=4)))
    arguments = data.draw(st.permutations([doc[a:b], doc[c:d]]))
    doc._.discourse_relations = [DiscourseRelation(*arguments)]
    joined = Doc.from_docs([doc, doc])
    sliced = joined[len(doc) + a :].as_doc(copy_user_data=True)
    found = [*joined._.discourse_relations, *sliced._.discourse_relations]
    expected = [(span.start, span.end) for span in arguments]
    for relation, shift in zip(found, [0, len(doc), -a], strict=True):
        assert [(span.start - shift, span.end - shift) for span in relation] == expected


def test_keys_are_independent(doc):
    register_extensions("second_opinion")
    doc._.second_opinion = doc._.discourse_relations[:1]
    doc._.discourse_relations = []
    assert (len(get_relations(doc, "second_opinion")), doc._.discourse_relations) == (1, [])


def test_a_refused_assignment_loses_nothing(doc, english):
    before, other = records(doc), english("Different words altogether, and more.")
    for bad, message in [
        (DiscourseRelation(other[:1], other[1:2]), "same text"),
        (DiscourseRelation(doc[:1], doc[1:2], meta={"span": doc[:1]}), "plain JSON"),
        ("text", "DiscourseRelation records"),
    ]:
        with pytest.raises(IdrrError, match=message):
            doc._.discourse_relations = [bad]
    assert records(doc) == before


def test_changing_the_list_in_place_is_refused(doc):
    with pytest.raises(NotImplementedError, match="assign a new list"):
        doc._.discourse_relations.append(None)


def test_bad_arguments(doc, english):
    for arguments, message in [
        ((doc[0:0], doc[1:2]), "empty Span"),
        (("It rained.", doc[1:2]), "must be a Span"),
        ((english("Other")[:], doc[1:2]), "one Doc"),
    ]:
        with pytest.raises(IdrrError, match=message):
            DiscoursePair(*arguments)


def test_a_newer_format_is_refused(doc):
    doc[3:6]._.discourse_relations_data[0]["version"] = 99
    with pytest.raises(IdrrError, match="newer spacy-idrr"):
        get_relations(doc)
