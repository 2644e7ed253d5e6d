import numpy
import pytest
import spacy
import torch
from spacy.tokens import Doc, DocBin
from spacy.training import Corpus, Example
from thinc.api import Adam
from toys import (
    BILSTM,
    LDSGM,
    NAME,
    PAIRS,
    SGCN,
    TEXT,
    TEXT_PAIRS,
    VECTORS,
    add_component,
    as_example,
    flat_scores,
    gold_doc,
    label_path,
    make_examples,
    make_optimizer,
    make_pipeline,
    pair_encoder,
    paragraph_encoder,
    records,
)

from spacy_idrr import DiscourseRelation, IdrrError
from spacy_idrr.models.word_vectors import build_word_vectors_v1

GOLD = [label_path(*pair[2:]) for pair in PAIRS]
CNN = {
    "@architectures": "spacy_idrr.Tok2VecEncoder.v1",
    "tok2vec": {
        "@architectures": "spacy.HashEmbedCNN.v2",
        "width": 16,
        "depth": 1,
        "embed_size": 200,
        "window_size": 1,
        "maxout_pieces": 2,
        "subword_features": False,
        "pretrained_vectors": None,
    },
}


def assert_learnt_and_saved(nlp, path):
    doc = nlp(gold_doc(nlp).text if "transformer" not in nlp.pipe_names else " ".join(TEXT_PAIRS[0]))
    assert [relation.labels for relation in nlp.get_pipe(NAME).classify(TEXT_PAIRS)] == GOLD
    assert doc._.discourse_relations
    nlp.to_disk(path)
    assert records(spacy.load(path)(doc.text)) == records(doc)


@pytest.mark.parametrize(
    ("encoder", "head"),
    [
        ("pair", LDSGM),
        ("masked pair", SGCN),
        ("paragraph", LDSGM),
        ("plain paragraph", BILSTM),
        ("vectors", SGCN),
        ("cnn", LDSGM),
    ],
)
def test_overfitting_and_saving(roberta, bert, tmp_path, encoder, head):
    encoders = {
        "pair": pair_encoder(bert),
        "masked pair": pair_encoder(roberta, mask_token=True),
        "paragraph": paragraph_encoder(bert, adapter_rank=4),
        "plain paragraph": paragraph_encoder(roberta, mask_token=False),
        "vectors": VECTORS,
        "cnn": CNN,
    }
    assert_learnt_and_saved(make_pipeline(encoders[encoder], head, steps=80), tmp_path)


def test_a_transformer_shared_with_another_component(roberta, tmp_path):
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "grad_factor": 1.0,
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    nlp = spacy.blank("en")
    transformer = nlp.add_pipe("transformer", config={"model": {"name": str(roberta)}})
    nlp.add_pipe("tagger", config={"model": {"@architectures": "spacy.Tagger.v2", "tok2vec": listener}})
    add_component(nlp, {"@architectures": "spacy_idrr.Tok2VecEncoder.v1", "tok2vec": listener})
    examples = [*make_examples(nlp), as_example(nlp, nlp.make_doc("No relation here."))]
    for token in (token for eg in examples for token in eg.reference):
        token.tag_ = "PUNCT" if token.is_punct else "WORD"
    spacy.util.fix_random_seed(0)
    optimizer = nlp.initialize(
        lambda: examples, sgd=make_optimizer(learn_rate=0.01, encoder_learn_rate=0.001)
    )
    assert transformer.listening_components == ["tagger", NAME]
    weights = transformer.model.transformer.embeddings.word_embeddings.weight
    before = weights.detach().clone()
    for _ in range(80):
        transformer.update(examples)
        # The last listener triggers the backward pass, so this is its gradient alone.
        nlp.get_pipe(NAME).update(examples, sgd=optimizer)
        transformer.finish_update(optimizer)
    assert not weights.equal(before)
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    assert [token.tag_ for token in nlp("Tom likes tea.")] == ["WORD", "WORD", "WORD", "PUNCT"]
    assert nlp.evaluate(examples)["discourse_acc"] == 1.0
    assert_learnt_and_saved(nlp, tmp_path)


def test_static_vectors(tmp_path):
    nlp, random = spacy.blank("en"), numpy.random.default_rng(0)
    for word in sorted({token.lower_ for token in gold_doc(nlp)} - {"taxi"}):
        nlp.vocab.set_vector(word, random.normal(size=10).astype("float32"))
    make_pipeline(VECTORS, SGCN, steps=80, nlp=nlp)
    [vectors] = nlp.get_pipe(NAME).model.layers[0].predict([nlp.make_doc("Tom taxi")])
    assert vectors.tolist() == [nlp.vocab["tom"].vector.tolist(), [0] * 10]
    assert_learnt_and_saved(nlp, tmp_path)
    with pytest.raises(IdrrError, match="word vectors of width 10"):
        nlp.get_pipe(NAME)(spacy.blank("en")(TEXT))


def test_static_vectors_can_be_rescaled():
    nlp, layer = spacy.blank("en"), build_word_vectors_v1(norm=10.0)
    nlp.vocab.set_vector("tea", numpy.array([3, 4], dtype="float32"))
    docs = [nlp("tea time")]
    assert layer.initialize(X=docs).predict(docs)[0].tolist() == [[6, 8], [0, 0]]


def test_thincs_own_optimizer(roberta):
    nlp = make_pipeline(pair_encoder(roberta))
    optimizer = Adam(0.02, use_averages=False)
    losses = [nlp.update(make_examples(nlp), sgd=optimizer)[NAME] for _ in range(30)]
    assert losses[-1] < losses[0] / 2


def test_a_prediction(trained):
    [relation] = trained("The bus had gone. We took a taxi.")._.discourse_relations
    assert (relation.kind, relation.sense, relation.connective) == ("Implicit", "Contingency.Cause", "so")
    assert relation.labels == GOLD[1]
    assert [sum(level.values()) for level in relation.scores.values()] == pytest.approx([1, 1, 1], abs=1e-4)
    assert relation.confidence == relation.scores["type"]["Contingency.Cause"]


@pytest.mark.parametrize("text", ["", " ", "\n\n", "Just one sentence."])
def test_nothing_to_relate(trained, text):
    assert trained(text)._.discourse_relations == []


def test_the_users_pairs_are_used(trained):
    doc = trained.make_doc("It rained so we left. Fine.   ")
    doc._.discourse_pairs = [(doc[3:5], doc[0:2]), (doc[6:8], doc[8:])]
    assert [(r.arg1.text, r.arg2.text) for r in trained(doc)._.discourse_relations] == [
        ("we left", "It rained"),
        ("Fine.", "  "),
    ]
    doc._.discourse_pairs = []
    assert trained(doc)._.discourse_relations == []


def test_batching_changes_nothing(trained):
    texts = [TEXT, "", " ".join(TEXT_PAIRS[2]) * 30, TEXT[18:]]
    for together, text in zip(trained.pipe(texts), texts, strict=True):
        alone = flat_scores(trained(text)._.discourse_relations)
        assert flat_scores(together._.discourse_relations) == pytest.approx(alone, abs=1e-5)


def test_internal_batches_add_up_to_the_same_gradient():
    gradients = []
    for batch_tokens in (1, 100_000):
        nlp = make_pipeline({**CNN, "batch_tokens": batch_tokens})
        component = nlp.get_pipe(NAME)
        component.update([as_example(nlp, gold_doc(nlp))])
        thinc = [node.get_grad(name).ravel() for node in component.model.walk() for name in node.grad_names]
        ours = [each.grad.numpy().ravel() for each in component.model.network.parameters()]
        assert thinc
        gradients.append(numpy.concatenate([*thinc, *ours]))
    numpy.testing.assert_allclose(*gradients, atol=1e-5)


def test_other_gold_relations_change_no_score(trained):
    reference = gold_doc(trained, separator=" ")
    inside = DiscourseRelation(reference[0:3], reference[3:6], labels=GOLD[0])
    reference._.discourse_relations = golds = [inside, *reference._.discourse_relations]
    component = trained.get_pipe(NAME)
    [together] = component.predict_gold_pairs([as_example(trained, reference)])
    for gold, (_, expected) in zip(golds, together, strict=True):
        reference._.discourse_relations = [gold]
        [[(_, alone)]] = component.predict_gold_pairs([as_example(trained, reference)])
        assert flat_scores([alone]) == pytest.approx(flat_scores([expected]), abs=1e-5)
    from_text = {relation.arg2.start: relation for relation in trained(reference.text)._.discourse_relations}
    for gold, predicted in together[1:]:
        assert flat_scores([predicted]) == pytest.approx(flat_scores([from_text[gold.arg2.start]]), abs=1e-5)


def test_classify(trained):
    component = trained.get_pipe(NAME)
    relations = component.classify(iter(TEXT_PAIRS))
    assert [(relation.arg1.text, relation.arg2.text) for relation in relations] == TEXT_PAIRS
    assert [relation.doc._.discourse_relations for relation in relations] == [[each] for each in relations]
    assert component.classify([]) == []
    for pairs, message in [
        (("It rained.", "We left."), "Pair 1 is"),
        ([TEXT_PAIRS[0], ("a", " ")], "Pair 2 has"),
    ]:
        with pytest.raises(IdrrError, match=message):
            component.classify(pairs)


def test_decoding(roberta):
    by_path = make_pipeline(pair_encoder(roberta)).get_pipe(NAME).classify(TEXT_PAIRS)
    free = make_pipeline(pair_encoder(roberta), decoding="independent").get_pipe(NAME).classify(TEXT_PAIRS)
    assert all(relation.labels in GOLD for relation in by_path)
    assert any(relation.labels not in GOLD for relation in free)
    for relation in free:
        assert relation.labels == {level: max(each, key=each.get) for level, each in relation.scores.items()}


def test_inspect(trained):
    seen = trained.get_pipe(NAME).inspect(trained(TEXT)._.discourse_relations[0])
    assert (seen.arg1_words, seen.arg2_words) == (
        ["The", "bus", "had", "gone", "."],
        ["we", "took", "a", "taxi", "."],
    )
    assert {level: weights.shape for level, weights in seen.attention.items()} == dict.fromkeys(
        GOLD[0], (10,)
    )
    seen = make_pipeline(VECTORS, SGCN).get_pipe(NAME).inspect(("It rained.", "Stop"))
    assert (seen.arg1_words, seen.arg2_words) == (["It", "rained", "."], ["Stop"])
    assert {name: matrix.shape for name, matrix in seen.interactions.items()} == {
        "before": (3, 1),
        "after": (3, 1),
    }


def test_two_components_share_a_doc():
    nlp = spacy.blank("en")
    add_component(nlp, VECTORS, SGCN, name="rival", relations_key="rival_relations")
    make_pipeline(VECTORS, BILSTM, steps=1, nlp=nlp)
    doc = nlp(TEXT)
    assert len(doc._.rival_relations) == len(doc._.discourse_relations) == 4
    assert flat_scores(doc._.rival_relations) != flat_scores(doc._.discourse_relations)
    assert {"rival_relations_acc", "discourse_acc"} <= set(nlp.evaluate(make_examples(nlp)))


def test_both_gold_senses_are_learnt_and_a_level_may_be_missing():
    nlp = spacy.blank("en")
    component = add_component(nlp, VECTORS, SGCN)
    examples = make_examples(nlp)
    for eg, paths in zip(examples, [[GOLD[0], GOLD[2]], [{"class": "Contingency"}]], strict=False):
        eg.reference._.discourse_relations = [
            DiscourseRelation(*eg.y._.discourse_relations[0], label_paths=paths)
        ]
    spacy.util.fix_random_seed(0)
    # At a constant rate it swings around the even split, by an amount that depends on the CPU's rounding.
    optimizer = nlp.initialize(lambda: examples, sgd=make_optimizer(total_steps=100))
    for _ in range(100):
        nlp.update(examples, sgd=optimizer)
        optimizer.step_schedules()
    double, partial = component.classify(TEXT_PAIRS[:2])
    assert [double.scores["class"][name] for name in ("Contingency", "Comparison")] == pytest.approx(
        [0.5] * 2, abs=0.1
    )
    assert partial.scores["class"]["Contingency"] > 0.9


def test_gold_pairs_align_across_tokenizations(trained):
    reference = gold_doc(trained, PAIRS[1:2])
    characters = Doc(trained.vocab, words=list(reference.text), spaces=[False] * len(reference.text))
    [[(_, predicted)]] = trained.get_pipe(NAME).predict_gold_pairs([Example(characters, reference)])
    assert (predicted.arg1.text, predicted.arg2.text) == TEXT_PAIRS[1]
    with pytest.raises(IdrrError, match="same text"):
        trained.get_pipe(NAME).predict_gold_pairs([Example(trained.make_doc(TEXT[18:]), reference)])


def test_labels_from_the_config(trained):
    plain = {"top": ["A", "B"], "fine": ["A.x", "B.y"], "cue": ["so"]}
    for settings, levels, senses in [
        ({"labels": plain, "sense_levels": ["top", "fine"]}, list(plain), {"A.x", "B.y"}),
        ({"labels": trained.get_pipe(NAME).label_data}, list(GOLD[0]), {pair[2] for pair in PAIRS}),
    ]:
        nlp = spacy.blank("en")
        component = add_component(nlp, VECTORS, SGCN)
        nlp.config["initialize"]["components"][NAME] = settings
        nlp.initialize()
        [relation] = component.classify(TEXT_PAIRS[:1])
        assert list(relation.labels) == levels
        assert relation.sense in senses


def test_an_unknown_sense_in_training_is_an_error():
    nlp = make_pipeline(VECTORS, SGCN)
    assert nlp.update(make_examples(nlp, [("A b.", "C d.", "Contingency.Cause", "hence")]))[NAME] > 0
    with pytest.raises(IdrrError, match=r"'Contingency\.Purpose' is not among the labels of level 'type'"):
        nlp.update(make_examples(nlp, [("A b.", "C d.", "Contingency.Purpose", "so")]))


def test_an_untrained_component(tmp_path):
    nlp = spacy.blank("en")
    component = add_component(nlp, VECTORS, SGCN)
    nlp.to_disk(tmp_path)
    for use in (nlp, spacy.load(tmp_path), lambda _: component.classify(TEXT_PAIRS)):
        with pytest.raises(IdrrError, match=r"is not trained.*spacy train"):
            use(TEXT)


@pytest.mark.parametrize("reader", [{"gold_preproc": True}, {"max_length": 10}])
def test_a_reader_that_drops_the_relations(tmp_path, reader):
    nlp = spacy.blank("en")
    add_component(nlp, VECTORS, SGCN)
    doc = nlp.create_pipe("sentencizer")(gold_doc(nlp))
    DocBin(docs=[doc], store_user_data=True).to_disk(tmp_path / "train.spacy")
    with pytest.raises(IdrrError, match=r"(?s)no labelled relation.*gold_preproc.*max_length"):
        nlp.initialize(lambda: Corpus(tmp_path / "train.spacy", **reader)(nlp))


def test_chinese_without_spaces():
    nlp = spacy.blank("zh")
    component = add_component(nlp, VECTORS, SGCN)
    examples = []
    for text, label in [("下雨了。比赛取消。", "Causation"), ("他爱茶。她爱咖啡。", "Contrast")]:
        doc = nlp.make_doc(text)
        doc._.discourse_relations = [DiscourseRelation(doc[:4], doc[4:], labels={"class": label})]
        examples.append(as_example(nlp, doc))
    optimizer = nlp.initialize(lambda: examples, sgd=make_optimizer())
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    assert [each.sense for each in nlp("他爱茶。她爱咖啡。")._.discourse_relations] == ["Contrast"]
    [relation] = component.classify([("下雨了。", "比赛取消。")])
    assert (relation.doc.text, relation.sense) == ("下雨了。比赛取消。", "Causation")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_on_a_gpu(roberta, tmp_path):
    pytest.importorskip("cupy")
    spacy.require_gpu()
    try:
        nlp = make_pipeline(paragraph_encoder(roberta), steps=80)
        assert nlp.get_pipe(NAME).model.shim.device.type == "cuda"
        assert_learnt_and_saved(nlp, tmp_path)
    finally:
        spacy.require_cpu()
