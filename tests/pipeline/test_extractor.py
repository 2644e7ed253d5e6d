import pickle

import pytest
import spacy
import torch
from hypothesis import given
from hypothesis import strategies as st
from toy_parser import EXTRACTOR, TEXTS, fit, gold_doc, make_examples, roles

from spacy_idrr import IdrrError
from spacy_idrr.models.sentences import Site, hash_word, read_sentences


@pytest.fixture(scope="module")
def nlp(extractor_path):
    return spacy.load(extractor_path)


def texts(pairs):
    return [[[part.text for part in role] for role in roles(pair)] for pair in pairs]


@pytest.mark.parametrize("text", TEXTS)
def test_it_proposes_what_it_has_learnt(nlp, text):
    """That includes Arg2 first, a gap, an earlier sentence, and two relations between two clauses."""
    proposed = texts(nlp(text)._.discourse_pairs)
    assert [gold for gold in texts(gold_doc(nlp, text)._.discourse_relations) if gold not in proposed] == []


@pytest.mark.parametrize(("logits", "backs"), [([-9, 0, 0, 0], {1}), ([-9, 0, 3, 0], {1, 2})])
def test_a_far_arg1_must_be_likelier_than_not(extractor_path, logits, backs):
    nlp = spacy.load(extractor_path)
    output = nlp.get_pipe("discourse_arguments").model.network.back[-1]
    output.weight.data.zero_()
    output.bias.data = torch.tensor(logits, dtype=torch.float32)
    earlier = ["Tom likes tea and coffee.", "Herons nest here.", "The lake is large."]
    doc = nlp(" ".join([*reversed(earlier), "Ann however prefers the lake."]))
    found = [pair for pair in doc._.discourse_pairs if str(pair.connective_span) == "however"]
    assert {earlier.index(pair.arg1.text) + 1 for pair in found if pair.arg1.text in earlier} == backs


def test_its_scores(nlp):
    scores = nlp.evaluate(make_examples(nlp))
    assert scores["discourse_pairs_recall_per_kind"] == {"EntRel": 1, "Explicit": 1, "Implicit": 1}
    rules = spacy.blank("en")
    rules.add_pipe("discourse_arguments", config={"weights": None})
    scores = rules.evaluate(make_examples(rules))
    assert (scores["discourse_pairs_recall"], scores["discourse_pairs_connective_recall"]) == (2 / 7, 0)


def test_a_question_is_paired_with_the_next_paragraph(nlp):
    assert [["Why not?"], ["No idea."], []] in texts(nlp("Hm.\n\nWhy not?\n\nNo idea.")._.discourse_pairs)


def test_candidates_grow_linearly_in_a_very_long_sentence(nlp):
    short, long = (nlp("she locked the door and walked away " * n)._.discourse_pairs for n in (28, 280))
    assert 0 < len(long) <= 15 * len(short)
    assert max(len(pair.arg1) + len(pair.arg2) for pair in long) <= 240


@given(st.lists(st.sampled_from([*" ".join(TEXTS).split(), "\n", "\n\n", ",", "?", "“"]), max_size=30))
def test_parts_never_overlap_and_survive_storage(nlp, words):
    [predicted] = nlp.get_pipe("discourse_arguments").predict([nlp.make_doc(" ".join(words))])
    doc = nlp(" ".join(words))
    assert doc._.discourse_pairs == (predicted or [])
    for pair in doc._.discourse_pairs:
        tokens = [token.i for part in pair.parts for token in part]
        assert len(tokens) == len(set(tokens))
        assert 0 < pair.confidence <= 1


def test_bytes_and_pickle(nlp):
    text = " ".join(TEXTS)
    for copy in (
        spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
    ):
        assert copy(text)._.discourse_pairs == nlp(text)._.discourse_pairs


def test_another_language_gets_adjacent_sentences():
    nlp = spacy.blank("de")
    nlp.add_pipe("discourse_arguments")
    assert texts(nlp("Es regnet. Wir gehen.")._.discourse_pairs) == [[["Es regnet."], ["Wir gehen."], []]]


def test_updating_without_initializing():
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_arguments", config={"model": EXTRACTOR})
    with pytest.raises(IdrrError, match="not initialized with gold relations"):
        nlp.update(make_examples(nlp))


def test_pretrained_embeddings_stay_fixed_and_are_saved(roberta):
    nlp = spacy.blank("en")
    component = nlp.add_pipe("discourse_arguments", config={"model": EXTRACTOR})
    nlp.config["initialize"]["components"]["discourse_arguments"] = {"embeddings": str(roberta)}
    words = torch.tensor([hash_word(word)[0] for word in ("the", "The", "zyzzyva")])
    before = fit(nlp, 0).get_pipe(component.name).model.network.fixed(words)
    copy = spacy.util.load_model_from_config(nlp.config).from_bytes(fit(nlp, 5).to_bytes())
    known, capital, unknown = after = copy.get_pipe(component.name).model.network.fixed(words)
    assert torch.equal(before, after) and torch.equal(known, capital)
    assert known.any() and not unknown.any()
    assert copy(" ".join(TEXTS))._.discourse_pairs == nlp(" ".join(TEXTS))._.discourse_pairs


def test_a_connective_without_a_letter_leaves_no_implicit_pair_behind(english):
    [_, sentence] = read_sentences(english("It has a name. Its * name * never changes."))
    assert sentence.make_pair(Site(3, 1, 0, 7, 0, 0, back=1), 0.5) is None
    assert sentence.make_pair(Site(4, 1, 0, 7, 0, 0, back=1), 0.5).connective_span.text == "never"
