import pytest
import spacy
from spacy.util import registry
from toys import TEXT

from spacy_idrr import DiscoursePair


@registry.misc("tests.first_two_words.v1")
def build_first_two_words():
    return lambda doc: [(doc[0:1], doc[1:2]), DiscoursePair([doc[0:1], doc[3:4]], doc[2:3], doc[1:2])]


def extractor(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_arguments", config={"weights": None, **config})
    return nlp


def test_adjacent_sentences_inside_a_paragraph():
    assert [(arg1.text, arg2.text) for arg1, arg2 in extractor()(TEXT)._.discourse_pairs] == [
        ("The bus had gone.", "We took a taxi."),
        ("We took a taxi.", "Tom likes tea."),
        ("Tom likes tea.", "Ann prefers coffee."),
        ("It was bright.", "She walked away."),
    ]


@pytest.mark.parametrize("text", ["", " \n\n ", "One sentence.", "One.\n\nTwo.", "Really? ..."])
def test_no_pairs(text):
    assert extractor()(text)._.discourse_pairs == []


@pytest.mark.parametrize(("overwrite", "count"), [(False, 1), (True, 4)])
def test_the_users_own_pairs_are_kept(overwrite, count):
    nlp = extractor(overwrite=overwrite)
    doc = nlp.make_doc(TEXT)
    doc._.discourse_pairs = [(doc[:2], doc[2:4])]
    assert len(nlp(doc)._.discourse_pairs) == count


def test_the_generator_is_replaceable_and_saved(tmp_path):
    extractor(candidates={"@misc": "tests.first_two_words.v1"}).to_disk(tmp_path)
    plain, rich = spacy.load(tmp_path)("a b c d")._.discourse_pairs
    assert [span.text for span in plain] == ["a", "b"]
    assert ([part.text for part in rich.arg1_parts], rich.connective_span.text) == (["a", "d"], "b")
