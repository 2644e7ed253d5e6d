from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

ItemT = TypeVar("ItemT")


def batch_in_order(
    items: Iterable[ItemT], size_of: Callable[[ItemT], int], budget: int, most: int | None = None
) -> Iterator[list[ItemT]]:
    """A batch ends once it fills the `budget` or holds `most` items. spaCy's batchers would reorder them."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if size >= budget or len(batch) == most:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
