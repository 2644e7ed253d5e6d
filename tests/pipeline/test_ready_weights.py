"""The weights that ship, on sentences written for this test. They need their encoders from the Hub."""

import json

import pytest
import spacy
from toys import NAME, ROOT, ready_pipeline

from spacy_idrr import IdrrError
from spacy_idrr.weights import find_weights, shipped_weights

SETTINGS = [{}, {"precision": "int8"}, {"weights": "en_gdtb_fast", "precision": "int8"}]


@pytest.fixture(scope="module", params=SETTINGS, ids=lambda config: "-".join(config.values()) or "default")
def nlp(request):
    return ready_pipeline(**request.param)


def found(doc):
    return [(each.kind, each.sense, each.arg1.text, each.arg2.text) for each in doc._.discourse_relations]


@pytest.mark.parametrize("name", shipped_weights())
def test_they_are_small(name):
    assert sum(file.stat().st_size for file in find_weights(name).iterdir()) <= 25e6


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_the_default_weights_tell_a_reason_from_a_result(precision):
    nlp = ready_pipeline(precision=precision)
    cause, effect = "A tree fell across the road.", "The road is closed."
    assert found(nlp(f"{effect} {cause}")) == [("Implicit", "Contingency.Cause.Reason", effect, cause)]
    assert found(nlp(f"{cause} {effect}")) == [("Implicit", "Contingency.Cause.Result", cause, effect)]


def test_an_explicit_relation_with_arg2_first(nlp):
    [relation] = nlp("Although he trained all year, he came last.")._.discourse_relations
    assert (relation.kind, relation.sense) == ("Explicit", "Comparison.Concession.Arg1-as-denier")
    assert (relation.connective_span.text, relation.arg1.text) == ("Although", "he came last.")


def test_a_relation_inside_a_sentence(nlp):
    assert found(nlp("She left the office early to catch the last ferry.")) == [
        (
            "Implicit",
            "Contingency.Purpose.Arg2-as-goal",
            "She left the office early",
            "to catch the last ferry.",
        )
    ]


def test_and_between_nouns_is_no_connective(nlp):
    assert found(nlp("We bought bread and cheese.")) == []


def test_bare_pairs(nlp):
    pairs = [("she sanded the door", "she painted it"), ("we stayed at home", "it was far too cold")]
    relations = nlp.get_pipe(NAME).classify(pairs)
    assert [each.labels["type"] for each in relations] == ["Temporal.Asynchronous", "Contingency.Cause"]


def test_the_readmes_first_command(command):
    ready_pipeline()
    status, output, _ = command("annotate", ROOT / "assets/sample.txt")
    connectives = {each["arg2"]["text"]: each["connective"] for each in json.loads(output)["relations"]}
    assert (status, connectives["They went home to wait."]) == (0, "then")


def test_another_language_is_told_what_to_do():
    nlp = spacy.blank("de")
    nlp.add_pipe(NAME)
    with pytest.raises(IdrrError, match="for the language 'en', not this pipeline's 'de'"):
        nlp("Es regnet. Wir gehen.")


def test_the_number_of_a_list_item_is_no_argument(nlp):
    doc = nlp("Follow these steps:\n\n1. Stop the server.\n2. Back up the data folder and the config file.")
    [pairs] = nlp.get_pipe(NAME).find_pairs([doc])
    arguments = {argument.text for pair in pairs for argument in pair}
    assert "1. Stop the server." in arguments
    assert not arguments & {"1", "1.", "2", "2."}


def test_the_listing_shows_a_connective_in_its_place(command):
    ready_pipeline()
    _, output, _ = command("annotate", "-f", "listing", "-t", "The format is safe. It is also smaller.")
    assert "  It is also smaller.\n" in output
