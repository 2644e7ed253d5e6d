"""Keeping a process's memory level while batches of every size pass through it."""

import os
from functools import cache

import torch

# Just under the most to which glibc raises its thresholds.
_LARGEST_BLOCK = 2**25 - 2**16
# oneDNN's kernels, of which one batch needs about ten, and torch's own cache of their descriptions.
_CACHE_SIZES = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "16", "LRU_CACHE_CAPACITY": "1"}


@cache
def keep_freed_memory() -> None:
    """Stop glibc from giving each layer's memory back to the system, only to fault it in again for the next.

    It keeps up to twice the largest block that was ever freed. This one is never touched, and costs nothing.
    """
    torch.empty(_LARGEST_BLOCK, dtype=torch.uint8, device="cpu")


def limit_kernel_caches() -> None:
    """Each keeps an entry for the last 1,024 shapes, and nearly every batch has a new one.

    The entries are small, but they lie between a batch's large blocks, which glibc then cannot join and
    reuse: the heap grows by about 20 MB a batch. The only switches are these, which are read at first use.
    """
    for name, size in _CACHE_SIZES.items():
        os.environ.setdefault(name, size)
