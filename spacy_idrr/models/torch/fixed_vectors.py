"""Pretrained word vectors that training leaves as they are."""

import torch
from torch import Tensor, nn


class FixedVectors(nn.Module):
    """Looks words up by their hashes. One that it lacks gets zeros."""

    hashes: Tensor
    vectors: Tensor

    def __init__(self, hashes: Tensor, vectors: Tensor) -> None:
        super().__init__()
        order = hashes.argsort(stable=True)
        self.register_buffer("hashes", hashes[order])
        self.register_buffer("vectors", vectors[order].float())

    def forward(self, hashes: Tensor) -> Tensor:
        rows = torch.searchsorted(self.hashes, hashes.contiguous()).clamp(max=len(self.hashes) - 1)
        return self.vectors[rows] * (self.hashes[rows] == hashes).unsqueeze(-1)


def principal_components(vectors: Tensor, width: int) -> Tensor:
    """The rows in the `width` directions along which they differ most, with a spread of about 1."""
    centred = nn.functional.normalize(vectors - vectors.mean(dim=0), dim=1)
    reduced = centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -width:]
    return reduced / reduced.std()
