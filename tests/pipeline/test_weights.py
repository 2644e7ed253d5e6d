"""Exporting a model as weights, loading those on first use, and training on from them."""

import pickle
import shutil
from pathlib import Path

import pytest
import spacy
import torch
import toys
from spacy.cli.train import train
from toy_parser import TEXTS, make_examples, outline, parser_model, relations, save_corpus, train_parser
from toys import LDSGM, NAME, ROOT, flat_scores, records

from spacy_idrr import DiscoursePair, IdrrError
from spacy_idrr.models.encoder import Query
from spacy_idrr.models.torch.interfaces import IGNORED
from spacy_idrr.pipeline.targets import make_lesson

TEXT = "\n\n".join(TEXTS)


def with_weights(weights, lang="en", **config):
    nlp = spacy.blank(lang)
    nlp.add_pipe(NAME, config={"weights": str(weights), **config})
    return nlp


def is_loaded(nlp):
    return nlp.get_pipe(NAME).model.network is not None


def test_they_give_what_the_pipeline_gave(parser, weights):
    nlp = with_weights(weights)
    assert (nlp.meta["labels"][NAME], is_loaded(nlp)) == (list(parser.get_pipe(NAME).labels), False)
    assert outline(nlp(TEXT)) == outline(parser(TEXT))
    assert flat_scores(relations(nlp(TEXT))) == pytest.approx(flat_scores(relations(parser(TEXT))), abs=0.01)
    names = {"extractor.msgpack", "kinds.json", "labels.json", "manifest.json", "weights.safetensors"}
    assert {path.name for path in Path(weights).iterdir()} == names


def test_the_extractor_component_takes_them_too(weights):
    nlp = with_weights(weights)
    expected = records(nlp(TEXT))
    nlp.add_pipe("discourse_arguments", config={"weights": weights}, first=True)
    assert records(nlp(TEXT)) == expected


def test_loading_leaves_the_random_numbers_alone(weights):
    state = torch.get_rng_state()
    with_weights(weights)(TEXT)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize("how", ["disk", "bytes", "pickle"])
def test_they_are_loaded_before_saving(weights, tmp_path, how):
    nlp = with_weights(shutil.copytree(weights, tmp_path / "weights"))
    saved = {
        "disk": lambda: nlp.to_disk(tmp_path / "out"),
        "bytes": nlp.to_bytes,
        "pickle": lambda: pickle.dumps(nlp),
    }[how]()
    shutil.rmtree(tmp_path / "weights")
    if how == "bytes":
        copy = spacy.util.load_model_from_config(nlp.config).from_bytes(saved)
    else:
        copy = pickle.loads(saved) if how == "pickle" else spacy.load(tmp_path / "out")
    assert records(copy(TEXT)) == records(nlp(TEXT)) != []


def test_initializing_without_labelled_data_keeps_them(weights):
    nlp, expected = with_weights(weights), records(with_weights(weights)(TEXT))
    nlp.initialize()
    assert records(nlp(TEXT)) == expected
    unlabelled = [toys.as_example(nlp, nlp.make_doc(TEXT))]
    nlp.initialize(lambda: unlabelled)
    assert records(nlp(TEXT)) == expected
    with pytest.raises(IdrrError, match=r"(?s)nothing to learn.*frozen_components"):
        nlp.update(unlabelled)


def test_the_encoder_may_come_from_a_folder_and_is_checked(roberta, bert, extractor_path, command, tmp_path):
    train_parser(shutil.copytree(roberta, tmp_path / "gone"), extractor_path, steps=0).to_disk(
        tmp_path / "model"
    )
    assert command("export", tmp_path / "model", tmp_path / "weights")[0] == 0
    shutil.rmtree(tmp_path / "gone")
    with pytest.raises(IdrrError, match=r"(?s)Could not load the encoder.*hf download.*base_encoder"):
        with_weights(tmp_path / "weights")(TEXT)
    assert (
        with_weights(tmp_path / "weights", base_encoder=str(roberta)).get_pipe(NAME).classify(toys.TEXT_PAIRS)
    )

    import transformers

    changed = transformers.AutoModel.from_pretrained(roberta)
    changed.encoder.layer[0].output.dense.weight.data[0, 0] += 0.001
    changed.save_pretrained(shutil.copytree(roberta, tmp_path / "changed"))
    for other in (bert, tmp_path / "changed"):
        with pytest.raises(IdrrError, match="not the one that these weights were trained on"):
            with_weights(tmp_path / "weights", base_encoder=str(other))(TEXT)


def test_a_model_without_adapters_is_exported_whole(trained, trained_path, command, tmp_path):
    assert command("export", trained_path, tmp_path / "weights")[0] == 0
    assert records(with_weights(tmp_path / "weights")(toys.TEXT)) == records(trained(toys.TEXT))


def test_mistakes(weights, trained_path, roberta, command, tmp_path):
    (shutil.copytree(weights, tmp_path / "cut") / "weights.safetensors").write_bytes(b"")
    for make, message in [
        (lambda: with_weights(weights, "de"), "for the language 'en', not this pipeline's 'de'"),
        (lambda: with_weights("nowhere"), "no weights 'nowhere'"),
        (lambda: with_weights(trained_path), "spacy.load"),
        (lambda: with_weights(trained_path / NAME), "spacy-idrr export"),
        (lambda: with_weights(tmp_path / "cut"), "damaged: weights.safetensors"),
        (lambda: with_weights(weights, model=parser_model(roberta)), "either `weights` or a `model`"),
    ]:
        with pytest.raises(IdrrError, match=message):
            make()(TEXT)
    status, _, error = command("export", trained_path, tmp_path)
    assert (status, "would be lost" in error, (tmp_path / "cut").exists()) == (1, True, True)


@pytest.fixture
def finetune(weights, tmp_path):
    def run(corpus, steps):
        settings = {"paths.train": str(corpus), "paths.dev": str(corpus), "paths.weights": weights}
        settings |= {"training.max_steps": steps, "training.eval_frequency": steps}
        settings |= {"training.optimizer.learn_rate": 0.02, "training.optimizer.warmup_steps": 5}
        train(ROOT / "configs/finetune.cfg", tmp_path / "out", overrides=settings)
        return spacy.load(tmp_path / "out/model-last")

    return run


def test_fine_tuning_starts_from_them(parser, finetune, tmp_path):
    nlp = finetune(save_corpus(parser, tmp_path / "train.spacy"), 1)
    assert outline(nlp(TEXT)) == outline(parser(TEXT))


def test_fine_tuning_on_new_labels_of_one_kind(parser, finetune, tmp_path):
    """Its corpus marks no explicit relation, which must not teach that there are none."""
    component = finetune(toys.save_corpus(parser, tmp_path / "corpus") / "train.spacy", 50).get_pipe(NAME)
    assert [each.sense for each in component.classify(toys.TEXT_PAIRS)] == [pair[2] for pair in toys.PAIRS]
    before, after = (
        each.model.network.kind_head.output.weight for each in (parser.get_pipe(NAME), component)
    )
    assert torch.allclose(before, after, atol=0.002)


def test_training_ignores_them_unless_initialize_names_them(weights):
    nlp = with_weights(weights)
    nlp.get_pipe(NAME).load()
    examples = toys.make_examples(nlp)
    nlp.initialize(lambda: examples)
    assert (nlp.get_pipe(NAME).extractor, nlp.get_pipe(NAME).trained.kinds) == (None, ["Implicit"])


def test_a_student_learns_unannotated_text_from_its_teacher(parser, weights, bert):
    student = train_parser(bert, None, steps=0, teacher=weights)
    # No gold relation crosses these sentences, so only the teacher can say anything of them.
    texts = ["The bus had gone. We took a taxi.", "Herons nest here. The lake is large."]
    examples = [toys.as_example(student, student.make_doc(text)) for text in texts]
    optimizer = toys.make_optimizer()
    for _ in range(40):
        student.update(examples, sgd=optimizer)
    assert [outline(student(text)) for text in texts] == [outline(parser(text)) for text in texts]
    docs = [eg.predicted for eg in examples]
    found = parser.get_pipe(NAME).find_pairs(docs)
    queries = [Query(doc, pairs, pairs) for doc, pairs in zip(docs, found, strict=True)]
    ours, theirs = (
        nlp.get_pipe(NAME).model.infer(queries, as_teacher=True).summaries for nlp in (student, parser)
    )
    assert ((ours - theirs) ** 2).sum() < 0.2 * (theirs**2).sum()


def test_variations_are_for_a_teacher_to_label(weights, bert):
    """Their lack of gold relations must not teach that they hold none."""
    student = train_parser(bert, None, steps=0, weights=weights, teacher=weights)
    batcher = spacy.registry.get("batchers", "spacy_idrr.batch_by_passages.v1")(variations=1)
    batch = [eg for eg in next(batcher(make_examples(student))) if not relations(eg.reference)]
    component = student.get_pipe(NAME)
    found = component.find_pairs([eg.predicted for eg in batch])
    _, targets = make_lesson(batch, [[]] * len(batch), found, component.trained)
    assert len(targets.kinds) == len(targets.teaching.answers.choice) == sum(map(len, found)) > 0
    assert (targets.kinds == IGNORED).all()
    assert student.update(batch)[NAME] > 0
    with pytest.raises(IdrrError, match="`variations` have no labels"):
        train_parser(bert, None, steps=0, weights=weights).update(batch)


def test_the_readings_of_one_site_share_a_teachers_weight(weights, bert):
    student = train_parser(bert, None, steps=0, teacher=weights)
    doc = student.make_doc("We left since it rained all day. Tom stayed.")
    readings = [DiscoursePair(doc[:2], doc[3:end], doc[2:3], confidence=0.5) for end in (5, 8)]
    pairs = [*readings, DiscoursePair(doc[:8], doc[8:], confidence=1.0)]
    _, targets = make_lesson([toys.as_example(student, doc)], [[]], [pairs], student.get_pipe(NAME).trained)
    assert targets.teaching.shares.tolist() == [0.5, 0.5, 1]


def test_a_teacher_is_not_dropped_in_silence_for_want_of_labels(weights):
    nlp = with_weights(weights)
    examples = [toys.as_example(nlp, nlp.make_doc("The bus had gone. We took a taxi."))]
    nlp.get_pipe(NAME).initialize(lambda: examples, weights=str(weights), teacher=str(weights))
    with pytest.raises(IdrrError, match="holds no labelled relation"):
        nlp.update(examples)


def test_a_teacher_must_have_the_labels_of_the_weights(weights, bert):
    with pytest.raises(IdrrError, match="`teacher` has other labels"):
        train_parser(bert, None, steps=0, weights=weights, teacher=weights, levels=["class"])


def test_a_leading_level_is_saved_and_decides(parser, weights, command, tmp_path):
    corpus = save_corpus(parser, tmp_path / "dev.spacy")
    status, _, error = command("calibrate", weights, corpus, tmp_path / "out", "--lead", "connective")
    assert (status, "['class', 'type', 'subtype']" in error, (tmp_path / "out").exists()) == (1, True, False)
    assert command("calibrate", weights, corpus, tmp_path / "out", "--lead", "type")[0] == 0
    assert command("calibrate", tmp_path / "out", corpus, tmp_path / "again")[0] == 0
    assert command("export", tmp_path / "again", tmp_path / "led")[0] == 0
    classes = []
    for folder in (weights, tmp_path / "led"):
        component = with_weights(folder).get_pipe(NAME)
        wrong = component.hierarchy.labels["class"].index("Temporal")
        component.model.network.head.decoder.outputs[0].bias.data[wrong] += 100
        component.model.network.head.decoder.cell.weight_ih.data[:, -LDSGM["label_width"] :] = 0
        classes += [
            each.labels["class"] for each in component.classify([("The bus had gone.", "We took a taxi.")])
        ]
    assert classes == ["Temporal", "Contingency"]


def test_calibration_moves_confidence_towards_accuracy(parser, weights, command, tmp_path):
    references = [eg.reference for eg in make_examples(parser) for _ in range(6)]
    wrong = {"class": "Comparison", "type": "Comparison.Contrast", "subtype": "Comparison.Contrast"}
    docs = [doc.copy() for doc in references]
    for doc in docs[::2]:
        changed = list(relations(doc))
        for relation in changed:
            relation.label_paths = [wrong] if relation.sense else []
        doc._.discourse_relations = changed
    spacy.tokens.DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "dev.spacy")
    assert command("calibrate", weights, tmp_path / "dev.spacy", tmp_path / "out")[0] == 0
    calibrated = spacy.load(tmp_path / "out")
    before, after = (
        nlp.evaluate([toys.as_example(nlp, doc) for doc in docs]) for nlp in (parser, calibrated)
    )
    assert before["discourse_raw_ece"] > 0.3 > 0.15 > after["discourse_raw_ece"]
    assert before["discourse_ece"] > after["discourse_ece"] + 0.2
    assert outline(calibrated(TEXT)) == outline(parser(TEXT))
