from functools import cache

import torch

# Just under the most to which glibc raises its thresholds.
_LARGEST_BLOCK = 2**25 - 2**16


@cache
def keep_freed_memory() -> None:
    """Stop glibc from giving each layer's memory back to the system, only to fault it in again for the next.

    It keeps up to twice the largest block that was ever freed. This one is never touched, and costs nothing.
    """
    torch.empty(_LARGEST_BLOCK, dtype=torch.uint8, device="cpu")
