"""A head that starts from the encoder's masked-word head."""

import shutil

import pytest
import torch
import transformers
from toys import LDSGM, NAME, PAIRS, TEXT_PAIRS, make_pipeline, pair_encoder


@pytest.mark.parametrize("family", ["roberta", "bert"])
def test_it_starts_with_the_masked_word_scores_of_the_connectives(family, request, tmp_path):
    folder = shutil.copytree(request.getfixturevalue(family), tmp_path / "encoder")
    masked = transformers.AutoModelForMaskedLM.from_config(transformers.AutoConfig.from_pretrained(folder))
    masked.save_pretrained(folder)
    component = make_pipeline(pair_encoder(folder), {**LDSGM, "cloze": True}).get_pipe(NAME)
    tokenizer, vector = transformers.AutoTokenizer.from_pretrained(folder), torch.randn(1, 16)
    [words] = (masked.lm_head if family == "roberta" else masked.cls)(vector)
    expected = torch.stack(
        [
            sum(words[tokenizer.encode(f" {form}")[-2]] for form in (label, label.capitalize()))
            for label in component.hierarchy.labels["connective"]
        ]
    )
    cloze = component.model.network.head.cloze
    cloze.output.bias.data.zero_()
    assert torch.allclose(cloze(vector)[-1][0], (expected - expected.mean()) / 4, atol=1e-4)


def test_without_a_masked_word_head_it_warns_and_still_learns(roberta, caplog):
    component = make_pipeline(pair_encoder(roberta), {**LDSGM, "cloze": True}, steps=60).get_pipe(NAME)
    assert "starts blank" in caplog.text
    assert [each.sense for each in component.classify(TEXT_PAIRS)] == [pair[2] for pair in PAIRS]
