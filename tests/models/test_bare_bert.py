"""A loaded BERT or RoBERTa is bare weights until it needs transformers' own code."""

import shutil

import pytest
import spacy
import torch
import transformers
from safetensors.torch import load_file, save_file
from toys import NAME, TEXT_PAIRS, flat_scores, make_examples, make_pipeline, pair_encoder

from spacy_idrr.models.pretrained import load_pretrained
from spacy_idrr.models.torch import encoders
from spacy_idrr.models.torch.bare_bert import BareBert


def is_bare(nlp):
    return isinstance(nlp.get_pipe(NAME).model.network.encoder.pretrained, BareBert)


def scores(nlp):
    return flat_scores(nlp.get_pipe(NAME).classify(TEXT_PAIRS))


def gradients(nlp):
    network = nlp.get_pipe(NAME).model.network
    network.zero_grad()
    torch.manual_seed(0)
    nlp.get_pipe(NAME).update(make_examples(nlp), sgd=None)
    return {name: each.grad for name, each in network.named_parameters()}


@pytest.mark.parametrize("family", ["roberta", "bert"])
@pytest.mark.parametrize("adapter_rank", [0, 4])
def test_a_loaded_pipeline_predicts_and_trains_as_the_original(request, tmp_path, family, adapter_rank):
    encoder = pair_encoder(request.getfixturevalue(family), adapter_rank=adapter_rank, mask_token=False)
    original = make_pipeline(encoder, steps=3)
    original.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert scores(loaded) == scores(original)
    assert (is_bare(loaded), is_bare(original)) == (True, False)
    torch.testing.assert_close(gradients(loaded), gradients(original))
    assert not is_bare(loaded)
    assert loaded.get_pipe(NAME).to_bytes() == original.get_pipe(NAME).to_bytes()


def test_off_the_cpu_it_is_completed_to_predict_and_can_still_train(trained, trained_path, monkeypatch):
    monkeypatch.setattr(encoders, "is_on_cpu", lambda _: False)
    nlp = spacy.load(trained_path)
    with torch.inference_mode():
        assert scores(nlp) == scores(trained)
    assert not is_bare(nlp)
    assert not any(each.is_inference() for each in nlp.get_pipe(NAME).model.network.buffers())
    assert all(each is not None for name, each in gradients(nlp).items() if "pretrained" in name)


def with_head(folder):
    transformers.AutoModelForMaskedLM.from_pretrained(folder).save_pretrained(folder)


def in_half_precision(folder):
    transformers.AutoModel.from_pretrained(folder).half().save_pretrained(folder)


def with_old_names(folder):
    path = folder / "model.safetensors"
    saved = {
        name.replace("Norm.weight", "Norm.gamma"): each.clone() for name, each in load_file(path).items()
    }
    save_file(saved, path, {"format": "pt"})


def as_a_pickle(folder):
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()


def with_relu(folder):
    transformers.AutoConfig.from_pretrained(folder, hidden_act="relu").save_pretrained(folder)


@pytest.mark.parametrize("family", ["roberta", "bert"])
@pytest.mark.parametrize(
    ("change", "can_be_bare"),
    [
        (with_head, True),
        (in_half_precision, True),
        (with_old_names, False),
        (as_a_pickle, False),
        (with_relu, False),
    ],
)
def test_any_checkpoint_gives_what_transformers_reads(request, tmp_path, family, change, can_be_bare):
    folder = shutil.copytree(request.getfixturevalue(family), tmp_path / "encoder")
    change(folder)
    ours, theirs = (load_pretrained(str(folder), "", may_be_bare=choice)[0] for choice in (True, False))
    assert isinstance(ours, BareBert) == can_be_bare
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), atol=0, rtol=0)
    assert ours.config.to_json_string() == theirs.config.to_json_string()
