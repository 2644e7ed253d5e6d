"""Each equation of the LDSGM paper against an independent calculation, one pair at a time."""

from itertools import product

import numpy
import pytest
import torch
from reference import (
    WIDTH,
    affine,
    array,
    assert_batch_invariant,
    assert_close,
    encode,
    random_pairs,
    sigmoid,
    softmax,
)

from spacy_idrr.models.architectures import build_ldsgm_v1
from spacy_idrr.models.torch.interfaces import LabelGraph

SIZES = [2, 3, 2]
EDGES = [(0, 2), (0, 3), (1, 4), (2, 5), (3, 5), (3, 6), (4, 6)]
TARGETS = torch.tensor([[0, 1, 1], [1, -1, 0]])
VARIANTS = [
    {},
    {"gcn_depth": 0},
    {"label_attention": False},
    {"previous_predictions": False},
    {"mutual_learning": 0.0},
    {"decoder": "softmax"},
    {"decoder": "crf"},
    {"decoder": "ensemble"},
]


def make_head(sizes=SIZES, edges=EDGES, **settings):
    adjacency = torch.eye(sum(sizes))
    for parent, child in edges:
        adjacency[parent, child] = adjacency[child, parent] = 1
    torch.manual_seed(0)
    head = build_ldsgm_v1(label_width=4, hidden_width=5, **settings)(WIDTH, LabelGraph(sizes, adjacency))
    # The paper's tiny initial embeddings would hide a mistake inside the tolerance.
    for parameter in head.parameters():
        torch.nn.init.normal_(parameter, std=0.6)
    return head.eval()


def label_embeddings(head):
    nodes = array(head.labels.initial)
    neighbours = [[j] + [b if a == j else a for a, b in EDGES if j in (a, b)] for j in range(len(nodes))]
    for layer in head.labels.layers:
        weight, bias = array(layer.weight), array(layer.bias)
        nodes = [
            numpy.maximum(0, sum(weight @ nodes[k] for k in near) / len(near) + bias) for near in neighbours
        ]
    return [numpy.array(nodes[:2]), numpy.array(nodes[2:5]), numpy.array(nodes[5:])]


def attention(head, tokens, level):
    bilinear, labels = array(head.attention[level].bilinear.weight), label_embeddings(head)[level]
    return softmax(numpy.array([max(token @ bilinear @ label for label in labels) for token in tokens]))


def gru(cell, inputs, state):
    reset, update, new = numpy.split(array(cell.weight_ih) @ inputs + array(cell.bias_ih), 3)
    old_reset, old_update, old_new = numpy.split(array(cell.weight_hh) @ state + array(cell.bias_hh), 3)
    update = sigmoid(update + old_update)
    return (1 - update) * numpy.tanh(new + sigmoid(reset + old_reset) * old_new) + update * state


def decode(head, decoder, pair, order, label_attention=True, previous_predictions=True, **_):
    summary, tokens = array(pair[0]), array(torch.cat(pair[1:]))
    state, previous, distributions = numpy.zeros(5), numpy.zeros(4), [None] * 3
    for level in order:
        if label_attention:
            weights = attention(head, tokens, level)
        else:
            weights = softmax(tokens @ affine(decoder.query, state))
        inputs = [summary, weights @ tokens] + [previous] * previous_predictions
        state = gru(decoder.cell, numpy.concatenate(inputs), state)
        distributions[level] = softmax(affine(decoder.outputs[level], state))
        previous = label_embeddings(head)[level].T @ distributions[level]
    return distributions


def emissions(head, pair):
    summary, tokens = array(pair[0]), array(torch.cat(pair[1:]))
    contexts = [attention(head, tokens, level) @ tokens for level in range(3)]
    return [affine(head.decoder.outputs[m], numpy.concatenate([summary, contexts[m]])) for m in range(3)]


@pytest.fixture
def pairs():
    return random_pairs([(3, 2), (1, 2)])


def test_equation_3_label_gcn():
    head = make_head()
    assert len(head.labels.layers) == 2
    for found, expected in zip(head.labels(), label_embeddings(head), strict=True):
        assert expected.any()
        assert_close(found, expected)


def test_equation_4_label_attention(pairs):
    head = make_head()
    for level, weights in enumerate(head(encode(pairs)).attention):
        assert_close(weights[1], [*attention(head, array(torch.cat(pairs[1][1:])), level), 0, 0])


@pytest.mark.parametrize("settings", VARIANTS[:5], ids=str)
def test_equation_5_decoder(pairs, settings):
    head = make_head(**settings)
    logits = head(encode(pairs)).logits
    for row, pair in enumerate(pairs):
        for level, expected in enumerate(decode(head, head.decoder, pair, [0, 1, 2], **settings)):
            assert_close(logits[level][row].softmax(-1), expected)


def test_equation_6_mutual_learning(pairs):
    head = make_head(mutual_learning=1.5)
    main = auxiliary = 0
    for pair, target in zip(pairs, TARGETS.tolist(), strict=True):
        both = decode(head, head.decoder, pair, [0, 1, 2]), decode(head, head.auxiliary, pair, [2, 1, 0])
        for down, up, gold in zip(*both, target, strict=True):
            if gold >= 0:
                main += -numpy.log(down[gold]) + 1.5 * (up * numpy.log(up / down)).sum()
                auxiliary += -numpy.log(up[gold]) + 1.5 * (down * numpy.log(down / up)).sum()
    assert_close(torch.stack(head.losses(encode(pairs), TARGETS)), [main, auxiliary])
    assert_close(head.loss(encode(pairs), TARGETS), main + auxiliary)


@pytest.mark.parametrize("label_attention", [True, False])
def test_algorithm_1_keeps_the_two_losses_apart(pairs, label_attention):
    head, encoded = make_head(label_attention=label_attention), encode(pairs)
    leaves = {"summary": encoded.summary.requires_grad_(), "tokens": encoded.vectors.requires_grad_()}
    leaves.update(head.named_parameters())
    reached = []
    for loss in head.losses(encoded, TARGETS):
        gradients = torch.autograd.grad(loss, list(leaves.values()), allow_unused=True)
        reached.append(
            {name for name, gradient in zip(leaves, gradients, strict=True) if gradient is not None}
        )
    auxiliary = {name for name in leaves if name.startswith("auxiliary.")}
    assert auxiliary
    assert reached == [set(leaves) - auxiliary, auxiliary]


def test_inference_does_not_use_the_auxiliary_decoder(pairs):
    head = make_head()
    head.auxiliary.register_forward_hook(lambda *_: pytest.fail("The auxiliary decoder ran"))
    assert len(head(encode(pairs)).logits) == 3
    assert make_head(mutual_learning=0.0).auxiliary is None


def test_the_ensemble_averages_both_decoders(pairs):
    head = make_head(decoder="ensemble", mutual_learning=0.0)
    both = decode(head, head.decoder, pairs[0], [0, 1, 2]), decode(head, head.auxiliary, pairs[0], [2, 1, 0])
    for logits, down, up in zip(head(encode(pairs)).logits, *both, strict=True):
        assert_close(logits[0].softmax(-1), (down + up) / 2)


def test_multi_task_softmax(pairs):
    head = make_head(decoder="softmax")
    for logits, expected in zip(head(encode(pairs)).logits, emissions(head, pairs[1]), strict=True):
        assert_close(logits[1], expected)


def test_the_crf_against_every_path(pairs):
    head = make_head(decoder="crf")
    output, loss = head(encode(pairs)), 0
    first, second = map(array, head.crf.transitions)
    for row, (pair, target) in enumerate(zip(pairs, TARGETS.tolist(), strict=True)):
        top, middle, bottom = emissions(head, pair)
        scores = [
            top[a] + first[a, b] + middle[b] + second[b, c] + bottom[c]
            for a, b, c in product(*map(range, SIZES))
        ]
        joint = softmax(numpy.array(scores)).reshape(SIZES)
        assert tuple(output.choice[row].tolist()) == numpy.unravel_index(joint.argmax(), SIZES)
        for level, others in enumerate([(1, 2), (0, 2), (0, 1)]):
            assert_close(output.logits[level][row].softmax(-1), joint.sum(axis=others))
        loss -= numpy.log(joint[tuple(gold if gold >= 0 else slice(None) for gold in target)].sum())
    assert_close(head.loss(encode(pairs), TARGETS), loss)


@pytest.mark.parametrize("settings", VARIANTS, ids=str)
def test_padding_and_batch_order_change_nothing(settings):
    assert_batch_invariant(make_head(**settings))


@pytest.mark.parametrize("decoder", ["gru", "crf"])
@pytest.mark.parametrize("sizes", [[3], [2, 2, 3, 2, 4]])
def test_any_number_of_levels_with_gaps(pairs, sizes, decoder):
    head = make_head(sizes, [], decoder=decoder)
    assert [logits.shape for logits in head(encode(pairs)).logits] == [(2, size) for size in sizes]
    head.loss(encode(pairs), torch.tensor([[1] * len(sizes), [0] + [-1] * (len(sizes) - 1)])).backward()
    assert head.labels.initial.grad.isfinite().all()
