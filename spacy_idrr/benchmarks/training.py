"""The speed of `spacy train`'s own loop on the default recipe."""

import time
from itertools import islice
from pathlib import Path
from typing import Any

import spacy
from spacy.training.initialize import init_nlp
from spacy.training.loop import create_train_batches, train_while_improving
from spacy.util import registry, resolve_dot_names

from ..project_files import project_folder
from ..storage import get_relations

_WARM_UP = 2


def time_training(
    encoder: str, corpus: Path, adapter_rank: int, precision: str, steps: int
) -> tuple[float, float]:
    """Pairs a second, and the share of that time which the optimizer takes."""
    overrides: dict[str, Any] = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    overrides["components.discourse_relation.precision"] = precision
    for name, value in (("name", encoder), ("adapter_rank", adapter_rank)):
        overrides[f"components.discourse_relation.model.encoder.{name}"] = value
    nlp = init_nlp(spacy.util.load_config(project_folder() / "configs/cpu.cfg", overrides=overrides))
    config = nlp.config.interpolate()
    training = registry.resolve(config["training"])
    [reader] = resolve_dot_names(config, [training["train_corpus"]])
    optimizer, optimizer_seconds = training["optimizer"], []
    update_model = optimizer.update_model

    def timed_update(model: Any) -> None:
        before = time.perf_counter()
        update_model(model)
        optimizer_seconds.append(time.perf_counter() - before)

    optimizer.update_model = timed_update
    loop = train_while_improving(
        nlp,
        optimizer,
        create_train_batches(nlp, reader, training["batcher"], 0),
        lambda: (0.0, {}),
        dropout=training["dropout"],
        eval_frequency=10**9,
        accumulate_gradient=1,
        patience=0,
        max_steps=0,
        exclude=[],
        annotating_components=[],
        before_update=None,
    )
    list(islice(loop, _WARM_UP))
    started = time.perf_counter()
    pairs = sum(len(get_relations(eg.reference)) for batch, _, _ in islice(loop, steps) for eg in batch)
    seconds = time.perf_counter() - started
    return pairs / seconds, sum(optimizer_seconds[_WARM_UP:]) / seconds
