"""What predicts is a copy of the transformer, with its adapters merged and perhaps in int8."""

import pickle
import shutil

import pytest
import spacy
import torch
import transformers
from thinc.api import Adam
from toys import (
    NAME,
    TEXT,
    TEXT_PAIRS,
    flat_scores,
    make_examples,
    make_optimizer,
    make_pipeline,
    pair_encoder,
    paragraph_encoder,
)

from spacy_idrr.models.encoder import Query
from spacy_idrr.models.torch import fixed_linear, frozen
from spacy_idrr.models.torch.int8 import Int8Linear, has_int8

needs_int8 = pytest.mark.skipif(not has_int8(), reason="this build of torch has no int8 kernels")


@pytest.mark.parametrize("family", ["roberta", "bert"])
@pytest.mark.parametrize("activation", ["gelu", "relu"])
def test_it_gives_what_transformers_gives_for_each_pair_alone(request, tmp_path, family, activation):
    folder = shutil.copytree(request.getfixturevalue(family), tmp_path / "encoder")
    transformers.AutoConfig.from_pretrained(folder, hidden_act=activation).save_pretrained(folder)
    nlp = make_pipeline(pair_encoder(folder, adapter_rank=4, mask_token=False), steps=5)
    model, doc, cpu = nlp.get_pipe(NAME).model, nlp(TEXT), torch.device("cpu")
    reader, pairs = model.network.encoder, doc._.discourse_relations
    [batch] = model.encoder.batches([Query(doc, pairs)], cpu, False)
    assert len(batch.inputs.owners) == (1 if activation == "gelu" else len(pairs))
    together = reader(batch.inputs)
    reader.weights_changed()
    for row, index in enumerate(batch.indices):
        [alone] = model.encoder.batches([Query(doc, [pairs[index]])], cpu, False)
        expected = reader(alone.inputs).tokens[0]
        assert torch.allclose(together.tokens[row, : len(expected)], expected, atol=1e-4)


def test_a_light_top_reads_tokens_from_the_layer_before(roberta):
    nlp = make_pipeline(paragraph_encoder(roberta, light_top=True))
    model, doc = nlp.get_pipe(NAME).model, nlp(TEXT)
    reader, pairs = model.network.encoder, list(doc._.discourse_relations)
    [batch] = model.encoder.batches([Query(doc, pairs * 2, pairs)], torch.device("cpu"), False)
    quick = reader(batch.inputs)
    reader.weights_changed()
    layers = reader.pretrained(**batch.inputs.features, output_hidden_states=True).hidden_states
    assert torch.allclose(quick.vectors, layers[-2][0], atol=1e-5)
    assert torch.allclose(quick.vectors, reader(batch.inputs).vectors, atol=1e-5)
    assert torch.allclose(quick.summary, reader(batch.inputs).summary, atol=1e-5)


def test_a_light_top_keeps_passes_apart(roberta):
    nlp = make_pipeline(paragraph_encoder(roberta, light_top=True))
    texts = [TEXT, *(" ".join(pair) for pair in TEXT_PAIRS)]
    together = [score for doc in nlp.pipe(texts) for score in flat_scores(doc._.discourse_relations)]
    alone = [score for text in texts for score in flat_scores(nlp(text)._.discourse_relations)]
    assert together and together == pytest.approx(alone, abs=1e-5)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this build of torch has no oneDNN")
def test_both_float32_kernels_give_the_same_scores(roberta, monkeypatch):
    component, scores = make_pipeline(pair_encoder(roberta)).get_pipe(NAME), []
    for choice in (False, True):
        monkeypatch.setattr(fixed_linear, "prefers_onednn", lambda choice=choice: choice)
        component.model.weights_changed()
        scores.append(flat_scores(component.classify(TEXT_PAIRS)))
    assert scores[0] == pytest.approx(scores[1], abs=1e-5)


@pytest.mark.parametrize("optimizer", [make_optimizer, lambda: Adam(0.01, use_averages=False)])
def test_the_copy_never_lags_behind_training(roberta, optimizer):
    nlp = make_pipeline(pair_encoder(roberta, adapter_rank=4))
    component = nlp.get_pipe(NAME)
    component.update(make_examples(nlp))
    component.classify(TEXT_PAIRS)
    component.finish_update(optimizer())
    fresh = pickle.loads(pickle.dumps(nlp)).get_pipe(NAME)
    assert flat_scores(component.classify(TEXT_PAIRS)) == flat_scores(fresh.classify(TEXT_PAIRS))


@needs_int8
def test_an_outlier_costs_other_tokens_and_features_nothing():
    torch.manual_seed(0)
    weight, bias, inputs = torch.randn(32, 64), torch.randn(32), torch.randn(2, 50, 64)
    inputs[..., 3] += 200
    layer = Int8Linear(weight, bias, (inputs[0].mean(dim=0), inputs[0].std(dim=0)))
    expected, result = inputs @ weight.T + bias, layer(inputs)
    assert (result - expected).abs().mean() < 0.02 * (expected - expected.mean(dim=1, keepdim=True)).std()
    inputs[1, 7] *= 1000
    assert torch.equal(layer(inputs)[0], result[0])


@needs_int8
@pytest.mark.parametrize("size", [1e-10, 1.0, 1e4])
def test_rows_of_any_size_keep_their_precision(size):
    torch.manual_seed(0)
    weight, inputs = torch.randn(32, 50), size * torch.randn(50, 1).T
    result = Int8Linear(weight, None, (torch.zeros(50), torch.ones(50)))(inputs)
    assert torch.dist(result / size, inputs @ weight.T / size) < 0.03 * (result / size).norm()


@needs_int8
def test_int8_on_a_users_own_pipeline(trained, trained_path):
    nlp = spacy.load(trained_path, config={f"components.{NAME}.precision": "int8"})
    exact, rounded = (each.get_pipe(NAME).classify(TEXT_PAIRS) for each in (trained, nlp))
    assert flat_scores(rounded) == pytest.approx(flat_scores(exact), abs=0.05)
    assert flat_scores(rounded) != flat_scores(exact)
    assert nlp.get_pipe(NAME).to_bytes() == trained.get_pipe(NAME).to_bytes()
    assert flat_scores(pickle.loads(pickle.dumps(nlp)).get_pipe(NAME).classify(TEXT_PAIRS)) == flat_scores(
        rounded
    )


def test_without_kernels_int8_falls_back_with_a_warning(trained, trained_path, monkeypatch):
    monkeypatch.setattr(frozen, "has_int8", lambda: False)
    nlp = spacy.load(trained_path, config={f"components.{NAME}.precision": "int8"})
    with pytest.warns(UserWarning, match="int8 needs a CPU"):
        scores = flat_scores(nlp.get_pipe(NAME).classify(TEXT_PAIRS))
    assert scores == flat_scores(trained.get_pipe(NAME).classify(TEXT_PAIRS))


@needs_int8
def test_adapters_get_nearly_the_same_gradients_in_int8(roberta):
    nlp = make_pipeline(pair_encoder(roberta, adapter_rank=4), steps=5)
    component, gradients = nlp.get_pipe(NAME), []
    for component.precision in ("float32", "int8"):
        torch.manual_seed(0)
        component.model.network.zero_grad()
        component.update(make_examples(nlp))
        adapters = component.model.network.encoder.parameters()
        gradients.append(torch.cat([each.grad.flatten() for each in adapters if each.requires_grad]))
    assert 0.99 < torch.cosine_similarity(*gradients, dim=0) < 1
    before = flat_scores(component.classify(TEXT_PAIRS))
    assert flat_scores(pickle.loads(pickle.dumps(nlp)).get_pipe(NAME).classify(TEXT_PAIRS)) == before
