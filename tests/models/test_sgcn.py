"""Each equation of the SGCN paper against an independent calculation, one pair at a time."""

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
    softmax,
)

from spacy_idrr.models.architectures import build_bilstm_v1, build_sgcn_v1
from spacy_idrr.models.torch.interfaces import LabelGraph
from spacy_idrr.models.torch.sgcn import cosines

GRAPH = LabelGraph([2, 3], torch.eye(5))


def make_head(build=build_sgcn_v1, **settings):
    torch.manual_seed(0)
    head = build(lstm_width=4, hidden_width=8, **settings)(WIDTH, GRAPH)
    for parameter in head.parameters():
        torch.nn.init.normal_(parameter, std=0.6)
    return head.eval()


def states(head, words):
    """torch's own two-way LSTM, with the head's weights, on one unpadded argument."""
    lstm = torch.nn.LSTM(WIDTH, 4, bidirectional=True)
    leftward = {f"{name}_reverse": value for name, value in head.lstm.leftward.state_dict().items()}
    lstm.load_state_dict({**head.lstm.rightward.state_dict(), **leftward})
    return array(lstm(words)[0])


def cosine_matrix(first, second):
    norm = numpy.linalg.norm
    return numpy.array([[a @ b / max(norm(a) * norm(b), 1e-12) for b in second] for a in first])


def convolve(head, first, second):
    edges = cosine_matrix(first, second)
    adjacency = numpy.block([[numpy.eye(len(first)), edges], [edges.T, numpy.eye(len(second))]])
    inverse_root = numpy.diag(abs(adjacency).sum(axis=1) ** -0.5)
    nodes, weight = numpy.vstack([first, second]), array(head.convolution.projection.weight).T
    return numpy.maximum(0, inverse_root @ adjacency @ inverse_root @ nodes @ weight)


def assert_classified(head, logits, row, features):
    for level, (hidden, _, output) in enumerate(head.classifiers.levels):
        assert_close(logits[level][row], affine(output, numpy.maximum(0, affine(hidden, features))))


def test_equations_1_to_8_with_one_word_arguments():
    head, pairs = make_head(gcn_width=7), random_pairs([(3, 4), (1, 1), (1, 5)])
    output = head(encode(pairs, padding=2))
    for row, (_, arg1, arg2) in enumerate(pairs):
        first, second = states(head, arg1), states(head, arg2)
        nodes, (m, n) = convolve(head, first, second), (len(arg1), len(arg2))
        assert_close(output.interactions["before"][row, :m, :n], cosine_matrix(first, second))
        assert_close(output.interactions["after"][row, :m, :n], cosine_matrix(nodes[:m], nodes[m:]))
        assert_classified(
            head, output.logits, row, numpy.concatenate([nodes.max(axis=0), nodes.mean(axis=0)])
        )


def test_all_negative_cosines():
    head = make_head()
    first, second = (torch.rand(1, 3, 8) + 0.5).requires_grad_(), -torch.rand(1, 4, 8) - 0.5
    edges = cosines(first, second)
    assert (1 + edges.sum(dim=2) < 0).all(), "the paper's own degrees would have no root here"
    nodes = torch.cat(head.convolution(first, second, edges), dim=1)
    assert_close(nodes[0], convolve(head, array(first[0]), array(second[0])))
    nodes.sum().backward()
    assert first.grad.isfinite().all()


@pytest.mark.parametrize("attention", [False, True])
def test_baselines(attention):
    head, pairs = make_head(build_bilstm_v1, attention=attention), random_pairs([(3, 1), (5, 4)])
    first, second = states(head, pairs[0][1]), states(head, pairs[0][2])
    vectors = [numpy.concatenate([each[-1, :4], each[0, 4:]]) for each in (first, second)]
    if attention:
        both = (first, vectors[1]), (second, vectors[0])
        vectors = [softmax(words @ affine(head.query, other)) @ words for words, other in both]
    assert_classified(head, head(encode(pairs)).logits, 0, numpy.concatenate(vectors))


@pytest.mark.parametrize(
    "settings", [{}, {"build": build_bilstm_v1}, {"build": build_bilstm_v1, "attention": True}]
)
def test_padding_and_batch_order_change_nothing(settings):
    assert_batch_invariant(make_head(**settings))
