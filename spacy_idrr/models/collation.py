"""From passes to the tensors of a batch."""

from collections.abc import Iterator, Sequence

import numpy
import torch

from ..batching import batch_in_order
from .encoder import Batch, pad_arguments
from .passes import Pass
from .torch.encoders import TransformerInput
from .wordpieces import SpecialPieces

# The passes that lie one after another in a row of a batch.
Row = list[Pass]


def pack_rows(passes: Sequence[Pass], budget: int) -> Iterator[list[Row]]:
    """Batches of at most `budget` pieces, in which short passes share a row.

    A training step has too few passes to sort by length: small batches are slow, and large ones are padding.
    """
    longest_first = sorted(passes, key=lambda one: -len(one.ids))
    if not longest_first:
        return
    longest = len(longest_first[0].ids)
    options = [(length, _first_fit(longest_first, length)) for length in range(longest, 3 * longest // 2, 4)]
    length, rows = min(options, key=lambda option: option[0] * len(option[1]))
    count = -(-len(rows) // max(1, budget // length))
    for number in range(count):
        yield rows[number * len(rows) // count : (number + 1) * len(rows) // count]


def end_to_end(passes: Sequence[Pass], budget: int) -> Iterator[list[Row]]:
    """Batches of one row, as few as have about `budget` pieces each. Heads pad less if passes are alike."""
    total = sum(len(one.ids) for one in passes)
    size = -(-total // max(1, -(-total // budget)))
    for row in batch_in_order(sorted(passes, key=lambda one: len(one.ids)), lambda one: len(one.ids), size):
        yield [row]


def _first_fit(passes: Sequence[Pass], length: int) -> list[Row]:
    rows: list[Row] = []
    room: list[int] = []
    for one in passes:
        row = next((row for row, left in enumerate(room) if left >= len(one.ids)), len(rows))
        if row == len(rows):
            rows.append([])
            room.append(length)
        rows[row].append(one)
        room[row] -= len(one.ids)
    return rows


def collate(rows: Sequence[Row], special: SpecialPieces, first_position: int, device: torch.device) -> Batch:
    """A pass attends to itself alone, and counts its positions from `first_position`."""
    shape = len(rows), max(sum(len(one.ids) for one in row) for row in rows)
    ids = numpy.full(shape, special.pad, dtype="int64")
    owners, positions, types = numpy.zeros((3, *shape), dtype="int64")
    readouts = []
    for number, row in enumerate(rows):
        start = 0
        for owner, one in enumerate(row, 1):
            end = start + len(one.ids)
            ids[number, start:end], owners[number, start:end] = one.ids, owner
            positions[number, start:end] = first_position + numpy.arange(len(one.ids))
            if one.second_text and special.second_type:
                types[number, start + one.second_text : end] = special.second_type
            readouts += [(number * shape[1] + start, readout) for readout in one.readouts]
            start = end
    arrays = {"input_ids": ids}
    if any(len(row) > 1 for row in rows):
        arrays["position_ids"] = positions
    if special.second_type:
        arrays["token_type_ids"] = types
    features = {name: torch.from_numpy(array).to(device) for name, array in arrays.items()}
    arguments = pad_arguments(((at + each.arg1, at + each.arg2) for at, each in readouts), device)
    anchors = torch.tensor([at + each.anchor for at, each in readouts], device=device)
    inputs = TransformerInput(*arguments, features, torch.from_numpy(owners).to(device), anchors)
    return Batch([each.index for _, each in readouts], inputs)
