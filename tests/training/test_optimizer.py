import copy

import pytest
import torch
from toys import (
    NAME,
    SGCN,
    TEXT_PAIRS,
    VECTORS,
    flat_scores,
    make_examples,
    make_optimizer,
    make_pipeline,
    paragraph_encoder,
)

from spacy_idrr.models.base import trainable_tensors
from spacy_idrr.training.optimizer import build_epoch_decay_v1


@pytest.mark.parametrize("clipping", [{"clip_norm": 0.1}, {"clip_norm": 0.0, "clip_value": 0.001}])
def test_against_torchs_adamw(roberta, clipping):
    nlp = make_pipeline(paragraph_encoder(roberta))
    component = nlp.get_pipe(NAME)
    network, twin = component.model.network, copy.deepcopy(component.model.network)
    groups = [
        {
            "params": [each],
            "lr": 0.001 if "pretrained" in name else 0.02,
            "weight_decay": 0.1 * (each.ndim > 1),
        }
        for name, each in twin.named_parameters()
    ]
    # A large epsilon makes the step depend on the gradient's scale, and so on the clipping.
    theirs = torch.optim.AdamW(groups, eps=0.01)
    ours = make_optimizer(encoder_learn_rate=0.001, weight_decay=0.1, eps=0.01, **clipping)
    for _ in range(3):
        component.update(make_examples(nlp))
        for source, target in zip(network.parameters(), twin.parameters(), strict=True):
            target.grad = source.grad.clone()
        if clipping["clip_norm"]:
            assert torch.nn.utils.clip_grad_norm_(twin.parameters(), 0.1) > 0.1
        else:
            torch.nn.utils.clip_grad_value_(twin.parameters(), 0.001)
        theirs.step()
        component.finish_update(ours)
    torch.testing.assert_close(network.state_dict(), twin.state_dict())
    assert all(each.grad is None for each in network.parameters())


def test_warm_up_and_decay():
    optimizer, rates = (
        make_optimizer(learn_rate=8.0, encoder_learn_rate=4.0, warmup_steps=2, total_steps=6),
        [],
    )
    for _ in range(8):
        rates.append((optimizer.learn_rate, optimizer.encoder_learn_rate))
        optimizer.step_schedules()
    assert rates == [(rate, rate / 2) for rate in (4, 8, 8, 6, 4, 2, 0, 0)]


def test_decay_per_epoch_reaches_thincs_layers_too():
    nlp = make_pipeline(VECTORS, SGCN)
    model = nlp.get_pipe(NAME).model
    table = model.layers[0].layers[0]
    before = table.get_param("E").copy()
    build_epoch_decay_v1(0.9)(nlp, {"epoch": 2, "step": 100})
    nlp.update(make_examples(nlp), sgd=make_optimizer(learn_rate=0.1))
    # Adam's first step moves a weight by the rate.
    assert abs(table.get_param("E") - before).max() == pytest.approx(0.1 * 0.81, rel=1e-3)
    assert not table.get_grad("E").any()


def test_adapters_leave_the_encoder_unchanged(roberta):
    fresh, tuned = (
        make_pipeline(paragraph_encoder(roberta, adapter_rank=2), steps=n).get_pipe(NAME) for n in (0, 3)
    )
    before, after = (each.model.network.encoder.pretrained.state_dict() for each in (fresh, tuned))
    changed = {name.rsplit(".", 1)[1] for name in before if not before[name].equal(after[name])}
    assert changed == {"up", "down"}
    assert not any("embeddings" in name for name in trainable_tensors(tuned.model))


def test_the_average_is_what_predicts_and_is_saved_under_use_params(roberta):
    nlp = make_pipeline(paragraph_encoder(roberta, adapter_rank=2))
    component, optimizer, history = nlp.get_pipe(NAME), make_optimizer(average_steps=2), []
    weight = next(each for name, each in component.model.network.named_parameters() if name.endswith(".up"))
    for _ in range(5):
        nlp.update(make_examples(nlp), sgd=optimizer)
        history.append(weight.detach().clone())
    expected = history[0]
    for share, later in zip((3 / 4, 3 / 5, 1 / 2, 1 / 2), history[1:], strict=True):
        expected = (1 - share) * expected + share * later
    latest = flat_scores(component.classify(TEXT_PAIRS))
    with nlp.use_params(optimizer.averages):
        torch.testing.assert_close(weight.detach(), expected)
        averaged, saved = flat_scores(component.classify(TEXT_PAIRS)), component.to_bytes()
    assert latest == flat_scores(component.classify(TEXT_PAIRS)) != averaged
    assert flat_scores(component.from_bytes(saved).classify(TEXT_PAIRS)) == averaged
