"""What a release stored must open, whole, in every later one. Never regenerate the files in stored/."""

import json
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin
from toys import flat_scores, records

from spacy_idrr import DiscourseRelation

STORED = Path(__file__).parent / "stored/v1"


def read_line(name):
    return json.loads((STORED / name).read_text(encoding="utf-8"))


def restricted(found, expected):
    """Later releases may add keys to a record."""
    return [{key: one[key] for key in other} for one, other in zip(found, expected, strict=True)]


@pytest.mark.parametrize("name", ["ldsgm", "sgcn"])
def test_pipelines_and_their_json_lines(name):
    line = read_line(f"{name}.jsonl")
    doc = spacy.load(STORED / name)(line["text"])
    expected = [DiscourseRelation.from_dict(doc, relation) for relation in line["relations"]]
    found = doc._.discourse_relations
    assert [(*each, each.labels) for each in found] == [(*each, each.labels) for each in expected]
    assert flat_scores(found) == pytest.approx(flat_scores(expected), abs=1e-4)
    assert restricted([each.to_dict() for each in expected], line["relations"]) == line["relations"]


def test_a_spacy_file(english):
    [doc] = DocBin().from_disk(STORED / "relations.spacy").get_docs(english.vocab)
    expected = read_line("relations.jsonl")["relations"]
    assert restricted(records(doc), expected) == expected
    assert [(arg1.text, arg2.text) for arg1, arg2 in doc._.discourse_pairs] == [("It rained.", "We left.")]


def test_exported_weights():
    line = read_line("weights.jsonl")
    nlp = spacy.blank("en")
    config = {"weights": str(STORED / "weights"), "base_encoder": str(STORED / "encoder")}
    nlp.add_pipe("discourse_relation", config=config)
    doc = nlp(line["text"])
    expected = [DiscourseRelation.from_dict(doc, relation) for relation in line["relations"]]
    found = doc._.discourse_relations
    assert [(each.parts, each.kind, each.labels) for each in found] == [
        (each.parts, each.kind, each.labels) for each in expected
    ]
    assert [each.confidence for each in found] == pytest.approx(
        [each.confidence for each in expected], abs=1e-4
    )
