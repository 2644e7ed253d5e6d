"""Keeping a process's memory level while batches of every size pass through it."""

import ctypes
import os
import sys
from functools import cache

import torch

# Just under the most to which glibc raises its thresholds.
_LARGEST_BLOCK = 2**25 - 2**16
# One batch needs about ten.
_KERNELS = 64


@cache
def keep_freed_memory() -> None:
    """Stop glibc from giving each layer's memory back to the system, only to fault it in again for the next.

    It keeps up to twice the largest block that was ever freed. This one is never touched, and costs nothing.
    """
    torch.empty(_LARGEST_BLOCK, dtype=torch.uint8, device="cpu")


def limit_kernel_cache() -> None:
    """oneDNN keeps a kernel for each of the last 1,024 shapes, and those pin over half a gigabyte of heap.

    It has no other switch that torch exposes, and reads this one when it first runs.
    """
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", str(_KERNELS))


def release_freed_memory() -> None:
    """Give the holes in glibc's heap back to the system. Batches of ever new sizes leave more and more."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
