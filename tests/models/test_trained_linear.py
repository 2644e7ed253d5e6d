"""oneDNN's products in training are held against torch's own."""

import pytest
import torch
from toys import NAME, make_examples, make_pipeline, pair_encoder

from spacy_idrr.models.torch import trained_linear

pytestmark = pytest.mark.skipif(
    not torch.backends.mkldnn.is_available(), reason="this build of torch has no oneDNN"
)


@pytest.mark.parametrize("adapter_rank", [0, 4])
def test_both_kernels_give_the_same_gradients(roberta, monkeypatch, adapter_rank):
    nlp = make_pipeline(pair_encoder(roberta, adapter_rank=adapter_rank), steps=3)
    component, gradients, used = nlp.get_pipe(NAME), [], []
    network = component.model.network
    monkeypatch.setattr(trained_linear, "prefers_onednn", lambda: True)
    for is_amd in (False, True):
        monkeypatch.setattr(trained_linear, "_is_amd", lambda is_amd=is_amd: is_amd)
        network.zero_grad()
        torch.manual_seed(0)
        with torch.profiler.profile(acc_events=True) as profile:
            component.update(make_examples(nlp), sgd=None)
        used.append(any(event.key == "mkldnn::_linear_pointwise" for event in profile.key_averages()))
        gradients.append({name: each.grad for name, each in network.named_parameters()})
    assert used == [False, True]
    assert any(each is not None and each.any() for name, each in gradients[0].items() if "pretrained" in name)
    torch.testing.assert_close(gradients[1], gradients[0], atol=1e-5, rtol=1e-4)
