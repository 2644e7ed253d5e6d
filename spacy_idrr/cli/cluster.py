"""Annotating on an existing Dask cluster, whose workers share a file system with the command."""

import threading
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import torch
from spacy.language import Language

from ..corpora.inputs import Input
from ..errors import IdrrError
from ..pipeline.relation import RelationClassifier
from .annotating import annotate_batch
from .loading import PipelineSpec
from .shards import write_shard

# Enough to keep a large cluster busy, without reading the whole input first.
_IN_FLIGHT = 512
_ONE_AT_A_TIME = threading.Lock()


def run_on_cluster(
    address: str, spec: PipelineSpec, version: str, jobs: Iterable[tuple[list[Input], Path]]
) -> Iterator[int]:
    """Write each job's shard, and yield its number of documents. Dask redoes what a lost worker held."""
    try:
        import distributed
    except ImportError:
        raise IdrrError("--scheduler needs Dask. Install it with `pip install spacy-idrr[dask]`.") from None
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise IdrrError(f"Could not reach the Dask scheduler at {address}: {error}") from None
    spec = spec.with_absolute_paths()
    with client:
        running = distributed.as_completed(loop=client.loop)
        try:
            for batch, path in jobs:
                items = [item.portable() for item in batch]
                running.add(client.submit(_annotate_shard, spec, version, items, path, pure=False))
                while running.has_ready() or running.count() >= _IN_FLIGHT:
                    yield next(running).result()
            yield from (future.result() for future in running)
        except (distributed.KilledWorker, distributed.client.FutureCancelledError) as error:
            raise IdrrError(f"The cluster gave up: {error}\nRepeat the command to carry on.") from None


def _annotate_shard(spec: PipelineSpec, version: str, batch: list[Input], path: Path) -> int:
    from distributed import get_worker

    # A worker's threads share one model, which uses them all.
    with _ONE_AT_A_TIME:
        torch.set_num_threads(get_worker().state.nthreads)
        write_shard(annotate_batch(*_load(spec, version), batch), path)
    return len(batch)


@lru_cache(maxsize=1)
def _load(spec: PipelineSpec, version: str) -> tuple[Language, RelationClassifier]:
    """A cluster outlives a command, so `version` tells a retrained model from the one in memory."""
    return spec.load()
