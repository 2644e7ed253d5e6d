import random

from spacy.util import registry
from toy_parser import gold_doc, relations
from toys import PAIRS, as_example
from toys import gold_doc as implicit_doc

from spacy_idrr import DiscourseRelation


def epoch(examples, seed=0, **settings):
    random.seed(seed)
    return list(registry.get("batchers", "spacy_idrr.batch_by_passages.v1")(**settings)(examples))


def test_every_adjacent_pair_comes_once_an_epoch(english):
    eg = as_example(english, implicit_doc(english, separator=" "))
    for seed in range(5):
        batches = epoch([eg], seed, size=30, length=12)
        found = [
            (r.arg1.text, r.arg2.text)
            for batch in batches
            for each in batch
            for r in relations(each.reference)
        ]
        assert (sorted(found), len(batches) > 1) == (sorted(pair[:2] for pair in PAIRS), True)


def test_gold_relations_do_not_decide_the_cuts(english):
    annotated = implicit_doc(english, separator=" ")
    cuts = [
        sorted(
            each.predicted.text for batch in epoch([as_example(english, doc)], length=12) for each in batch
        )
        for doc in (annotated, english(annotated.text))
    ]
    assert cuts[0] == cuts[1]


def test_a_hidden_connective_leaves_no_trace(english):
    eg = as_example(english, gold_doc(english, "When the bus had gone, we walked away."))
    lone = [
        each
        for seed in range(20)
        for each in epoch([eg], seed, hidden_connectives=1.0)[0]
        if each.predicted._.discourse_pairs == []
    ]
    assert {each.predicted.text.strip() for each in lone} == {
        "we walked away. the bus had gone,",
        "We walked away. The bus had gone.",
        "we walked away the bus had gone",
    }
    assert {(r.sense, r.connective_span) for each in lone for r in relations(each.reference)} == {
        ("Temporal.Synchronous", None)
    }


def test_a_connective_whose_arg1_is_cut_off_stays_a_connective(english):
    doc = english("It rained. Tom sang. Ann slept. However we left.")
    doc._.discourse_relations = [
        DiscourseRelation(doc[:3], doc[10:], doc[9:10], kind="Explicit", labels={"class": "Comparison"})
    ]
    found = [r for each in epoch([as_example(english, doc)], length=1)[0] for r in relations(each.reference)]
    assert [(r.kind, r.connective, r.sense) for r in found] == [("Explicit", "However", None)]


def variations(eg, count):
    made = [each for batch in epoch([eg], variations=count) for each in batch]
    return [each for each in made if not relations(each.reference)]


def test_variations_hide_connectives_and_reorder_sentences(english):
    doc = english("Tom sang.\n\nHowever, we left.")
    doc._.discourse_relations = [
        DiscourseRelation(doc[:3], doc[6:], doc[4:5], kind="Explicit", labels={"class": "Comparison"})
    ]
    made = variations(as_example(english, doc), 100)
    assert len(made) == 100
    assert {tuple(sentence.text for sentence in each.predicted.sents) for each in made} == {
        ("Tom sang.", "However, we left."),
        ("Tom sang.", "We left."),
        ("However, we left.", "Tom sang."),
        ("We left.", "Tom sang."),
    }


def test_variations_replace_long_words_by_others_that_end_alike(english):
    made = variations(as_example(english, english("Alfred walked and talked in the garden")), 300)
    assert {each.predicted.text.strip() for each in made} == {
        f"Alfred {first} and {second} in the garden"
        for first in ("walked", "talked")
        for second in ("walked", "talked")
    }
