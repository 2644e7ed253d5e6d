"""A model that finds relations of every kind in raw text."""

import numpy
import pytest
import spacy
import torch
from spacy.util import registry
from toy_parser import (
    EXTRACTOR,
    TEXTS,
    fit,
    gold_doc,
    make_examples,
    outline,
    parser_model,
    relations,
    train_extractor,
    train_parser,
)
from toys import NAME, as_example, flat_scores

from spacy_idrr import DiscoursePair, DiscourseRelation, IdrrError
from spacy_idrr.kinds import Kinds
from spacy_idrr.models.encoder import Query
from spacy_idrr.models.torch.kinds import existence
from spacy_idrr.pipeline import decoding
from spacy_idrr.pipeline.readings import best_readings
from spacy_idrr.pipeline.selection import select_relations
from spacy_idrr.pipeline.targets import kind_targets

KINDS = Kinds(["Implicit", "EntRel", "Explicit"], marked=["Explicit"], senseless=["EntRel"])


@pytest.mark.parametrize("text", TEXTS)
def test_it_finds_what_it_has_learnt(parser, text):
    assert outline(parser(text)) == outline(gold_doc(parser, text))


@pytest.mark.parametrize("size", [1, 2, 3])
def test_decoding_in_chunks_changes_nothing(parser, monkeypatch, size):
    def found():
        return [
            [each.to_dict() for each in relations(doc)] for doc in parser.pipe(["", *TEXTS, "No.", *TEXTS])
        ]

    whole = found()
    monkeypatch.setattr(decoding, "_CHUNK", size)
    assert found() == whole
    assert sum(map(len, whole)) > 3 * size


def test_each_kinds_record(parser):
    [entity] = relations(parser("Herons nest here. The lake is large."))
    assert (entity.sense, entity.connective, entity.scores, entity.confidence > 0.5) == (None, None, {}, True)
    [explicit] = relations(parser("When the bus had gone, we walked away."))
    assert (explicit.connective, explicit.connective_span.text) == ("When", "When")
    assert explicit.confidence < explicit.scores["subtype"][explicit.sense]
    assert parser.get_pipe(NAME).hierarchy.labels["connective"] == ("so", "then")


def test_the_scores_keep_explicit_relations_apart(parser):
    scores = parser.evaluate(make_examples(parser))
    assert scores["discourse_raw_f"] == scores["discourse_raw_connective_f"] == 1
    supports = [
        sum(label["support"] for label in scores[f"discourse_{name}_per_label"].values())
        for name in ("type", "explicit_type")
    ]
    assert supports == [2, 4]


def test_settings_keep_some_kinds_or_confidences(weights):
    def found(**config):
        nlp = spacy.blank("en")
        nlp.add_pipe(NAME, config={"weights": weights, **config})
        return [(each.kind, each.confidence) for doc in nlp.pipe(TEXTS) for each in relations(doc)]

    everything = found()
    assert found(kinds=["Implicit"]) == [each for each in everything if each[0] == "Implicit"] != []
    confidences = sorted(confidence for _, confidence in everything)
    assert sorted(confidence for _, confidence in found(threshold=confidences[3])) == confidences[3:]
    with pytest.raises(IdrrError, match="run from 0 to 1"):
        found(threshold=50)


def test_by_default_only_unsure_relations_without_a_connective_are_left_out(weights):
    nlp = spacy.blank("en")
    component = nlp.add_pipe(NAME, config={"weights": weights})
    # Every confidence becomes about 0.1.
    component.trained.calibration.curves = {kind: [0.0, -2.0] for kind in component.trained.kinds}
    text = "She locked the door and walked away."
    assert [each.kind for each in relations(nlp(text))] == ["Explicit"]
    component.threshold = 0.0
    assert [each.kind for each in relations(nlp(text))] == ["Implicit", "Explicit"]


def test_a_users_pair_always_gets_a_relation(parser):
    doc = parser.make_doc("Tom likes tea and coffee. Ann however prefers the lake.")
    doc._.discourse_pairs = [(doc[:6], doc[6:])]
    [relation] = relations(parser(doc))
    assert (relation.kind != "Explicit", relation.confidence < 0.5) == (True, True)


def test_classify_reads_every_pair_as_implicit(parser):
    [relation] = parser.get_pipe(NAME).classify([("Herons nest here.", "The lake is large.")])
    assert (relation.kind, relation.connective in ("so", "then")) == ("Implicit", True)
    assert relation.confidence == relation.scores["subtype"][relation.sense]


def test_other_gold_relations_change_no_pairs_scores(parser):
    reference = gold_doc(parser, "She locked the door and walked away.")
    [together] = parser.get_pipe(NAME).predict_gold_pairs([as_example(parser, reference)])
    for gold, predicted in together:
        reference._.discourse_relations = [gold]
        [[(_, alone)]] = parser.get_pipe(NAME).predict_gold_pairs([as_example(parser, reference)])
        assert flat_scores([alone]) == pytest.approx(flat_scores([predicted]), abs=1e-5)


def test_targets(english):
    doc = english("Tom sang and Ann slept soundly. So we all left early. Rain fell. Owls called.")
    gold = [
        DiscourseRelation(doc[:2], doc[2:7]),
        DiscourseRelation(doc[:7], doc[8:13], doc[7:8], kind="Explicit"),
    ]
    expected = {
        DiscoursePair(doc[:2], doc[3:7]): (0, 1),  # close enough
        DiscoursePair(doc[:2], doc[2:4]): (0, 0),  # the right place
        DiscoursePair(doc[:2], doc[3:7], doc[2:3]): (3, -1),  # no gold connective
        DiscoursePair(doc[:7], doc[8:13], doc[7:8]): (2, 1),
        DiscoursePair(doc[5:7], doc[8:13], doc[7:8]): (2, 0),
        DiscoursePair(doc[:7], doc[7:13]): (3, -1),  # only an explicit relation crosses
        DiscoursePair(doc[13:16], doc[16:]): (-1, -1),  # unknown
    }
    assert list(kind_targets(list(expected), doc, gold, KINDS)) == list(expected.values())


def test_selection(english):
    doc = english("We go even if Tom stays at home and sulks")
    readings = [  # each with the logits of Implicit, EntRel, Explicit, no relation, and fitting
        (DiscoursePair(doc[:2], doc[4:6], doc[2:4], confidence=0.4), [9, 0, 4, 0, -3]),
        (DiscoursePair(doc[:2], doc[4:], doc[2:4], confidence=0.3), [9, 0, 4, 0, -1]),
        (DiscoursePair(doc[:3], doc[4:], doc[3:4], confidence=0.2), [0, 0, 2, 0, 5]),
        (DiscoursePair(doc[4:8], doc[8:], confidence=0.5), [3, 0, 9, 0, 3]),
        (DiscoursePair(doc[4:8], doc[9:], doc[8:9], confidence=0.9), [0, 0, -1, 0, 5]),
        (DiscoursePair(doc[4:8], doc[9:], confidence=0.1), [2, 0, 0, 0, 3]),
    ]
    choices = select_relations(
        [pair for pair, _ in readings], numpy.array([row for _, row in readings]), KINDS
    )
    assert [(each.row, each.kind) for each in choices] == [(1, "Explicit"), (3, "Implicit")]
    assert choices[0].probability == pytest.approx(1 / (1 + numpy.exp(-4)) / (1 + numpy.exp(1)))


def test_rivals_compete_however_many_rows_lie_between(english):
    doc = english("We go even if Tom stays at home and sulks")
    unlikely = [DiscoursePair(doc[4:8], doc[9:], doc[8:9], confidence=0.1)] * 40
    first, last = (DiscoursePair(doc[:2], doc[4:], doc[start:4], confidence=0.5) for start in (2, 3))
    logits = numpy.array([[0, 0, 4, 0, 0], *[[0, 0, -9, 0, 0]] * 40, [0, 0, 3, 0, 0]])
    assert [each.row for each in select_relations([first, *unlikely, last], logits, KINDS)] == [0]


def test_the_least_text_that_will_do_is_the_best_reading(english):
    doc = english("Tom got up and Ann went out to rest and to eat")
    whole, near, far = (
        DiscoursePair(arg1, doc[7:9], confidence=0.5) for arg1 in (doc[:7], doc[3:7], doc[:3])
    )
    long = DiscoursePair(doc[3:7], doc[7:], confidence=0.5)
    inner = DiscoursePair(doc[:3], doc[4:7], doc[3:4], confidence=0.5)
    assert best_readings([long, near], [1, 1], [0.5, 0]) == [1]
    assert best_readings([long, near], [1, 1], [2, 0]) == [0]
    assert best_readings([far, near], [1, 1], [0.5, 0]) == [1]
    # The first Arg1 loses only if the relation inside it is real.
    assert best_readings([whole, near, inner], [1, 1, 1], [0.1, 0, 0]) == [1, 2]
    assert best_readings([whole, near, inner], [1, 1, 0], [0.1, 0, 0]) == [0, 2]


def test_both_components_train_together(roberta):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_arguments", config={"model": {**EXTRACTOR, "dropout": 0.1}})
    nlp.add_pipe(NAME, config={"model": parser_model(roberta, adapter_rank=0)})
    assert fit(nlp, 100).evaluate(make_examples(nlp))["discourse_raw_explicit_f"] == 1


def test_a_batcher_that_takes_relations_away_is_refused(roberta):
    nlp = train_parser(roberta, None, steps=0)
    batcher = registry.get("batchers", "spacy_idrr.batch_by_relations.v1")(size=2)
    with pytest.raises(IdrrError, match="batch_by_passages"):
        nlp.update(next(batcher(make_examples(nlp))))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_training_and_weights_on_a_gpu(parser, weights, roberta, tmp_path):
    pytest.importorskip("cupy")
    expected = [outline(parser(text)) for text in TEXTS]
    spacy.require_gpu()
    try:
        train_extractor().to_disk(tmp_path)
        loaded = spacy.blank("en")
        loaded.add_pipe(NAME, config={"weights": weights})
        for nlp in (train_parser(roberta, tmp_path), loaded):
            assert [outline(doc) for doc in nlp.pipe(TEXTS)] == expected
            component = nlp.get_pipe(NAME)
            assert {model.shim.device.type for model in (component.model, component.extractor)} == {"cuda"}
    finally:
        spacy.require_cpu()


def test_only_unlikely_proposals_go_without_senses(parser):
    component, doc = parser.get_pipe(NAME), parser.make_doc(" ".join(TEXTS))
    [pairs] = component.find_pairs([doc])
    queries = [Query(doc, [*pairs, DiscoursePair(doc[:1], doc[1:2])], pairs)]
    whole, short = (component.model.infer(queries, least_existence=least) for least in (0, 0.5))
    is_read = (existence(torch.from_numpy(whole.kind_logits)) >= 0.5).numpy()
    assert 0 < is_read[:-1].sum() < len(pairs)
    is_read[-1] = True
    assert short.log_probs[0][is_read] == pytest.approx(whole.log_probs[0][is_read], abs=1e-5)
    assert not short.log_probs[0][~is_read].any()
