"""Helpers for checking torch modules against plain NumPy."""

import numpy
import torch

from spacy_idrr.models.torch.interfaces import Encoded

WIDTH = 6


def array(tensor):
    return tensor.detach().numpy().astype("float64")


def affine(layer, vector):
    return array(layer.weight) @ vector + (0 if layer.bias is None else array(layer.bias))


def sigmoid(values):
    return 1 / (1 + numpy.exp(-values))


def softmax(values):
    return numpy.exp(values) / numpy.exp(values).sum()


def assert_close(tensor, expected):
    numpy.testing.assert_allclose(array(tensor), expected, atol=1e-5)


def random_pairs(lengths):
    """For each (Arg1, Arg2) length: the global vector, and both arguments' token vectors."""
    torch.manual_seed(1)
    return [(torch.randn(WIDTH), torch.randn(m, WIDTH), torch.randn(n, WIDTH)) for m, n in lengths]


def encode(pairs, padding=0):
    """A batch whose padding is loud, so that any leak of it shows."""
    longest = max(len(arg1) + len(arg2) for _, arg1, arg2 in pairs) + padding
    tokens = torch.full((len(pairs), longest, WIDTH), 50.0)
    masks = torch.zeros(2, len(pairs), longest, dtype=torch.bool)
    for row, (_, arg1, arg2) in enumerate(pairs):
        tokens[row, : len(arg1) + len(arg2)] = torch.cat([arg1, arg2])
        masks[0, row, : len(arg1)] = True
        masks[1, row, len(arg1) : len(arg1) + len(arg2)] = True
    positions = torch.arange(tokens.shape[:2].numel()).view(tokens.shape[:2])
    return Encoded(
        torch.stack([summary for summary, _, _ in pairs]), tokens.flatten(end_dim=1), positions, *masks
    )


def assert_batch_invariant(head):
    pairs = random_pairs([(1, 1), (4, 2), (2, 5)])
    together, backwards = head(encode(pairs, padding=3)).logits, head(encode(pairs[::-1])).logits
    for row, pair in enumerate(pairs):
        for level, alone in enumerate(head(encode([pair])).logits):
            assert_close(together[level][row], array(alone[0]))
            assert_close(backwards[level][-1 - row], array(alone[0]))
