"""Levels of labels, and the graph that joins them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any

import numpy
from spacy.util import logger

from .errors import IdrrError
from .relations import CONNECTIVE_LEVEL, LabelPath

MISSING = -1
OTHER = "Other"


@dataclass(frozen=True)
class Hierarchy:
    """The labels of each level, from the top down, and the paths through them that are allowed.

    With a `positive_label`, the task is one-versus-all: that label against `OTHER`, at its own level.
    """

    labels: dict[str, tuple[str, ...]]
    paths: tuple[LabelPath, ...]
    sense_levels: tuple[str, ...]
    positive_label: str | None = None

    def __post_init__(self) -> None:
        if not self.labels:
            raise IdrrError("The labels need at least one level.")
        for level, labels in self.labels.items():
            if not labels or len(set(labels)) < len(labels):
                raise IdrrError(f"Level '{level}' needs one or more labels, each given once.")
        _check_levels(self.sense_levels, self.levels)

    @classmethod
    def from_paths(
        cls,
        paths: Iterable[Mapping[str, str]],
        levels: Sequence[str] | None = None,
        sense_levels: Sequence[str] | None = None,
    ) -> "Hierarchy":
        """Learn the labels and their graph from gold label paths, keeping only `levels` if given.

        Those of `levels` that the paths lack are left out with a warning, so that one config fits any corpus.
        """
        paths = list(paths)
        labels = {
            level: sorted({path[level] for path in paths if level in path}) for level in find_levels(paths)
        }
        present = [level for level in levels or () if level in labels]
        if levels and present and len(present) < len(levels):
            logger.warning("Of the levels %s, the training data has only %s.", list(levels), present)
        return cls.from_dict(labels, paths, present or levels, sense_levels)

    @classmethod
    def from_dict(
        cls,
        data: Mapping[str, Any],
        examples: Iterable[Mapping[str, str]] = (),
        levels: Sequence[str] | None = None,
        sense_levels: Sequence[str] | None = None,
    ) -> "Hierarchy":
        """Read what `to_dict` wrote, or just a mapping of each level to its labels.

        Without paths of its own, it takes them from `examples`, and failing that from dotted names.
        """
        if not isinstance(data.get("labels"), Mapping):
            data = {"labels": data}
        if any(isinstance(labels, str) for labels in data["labels"].values()):
            raise IdrrError('Give each level a list of labels, as in {"class": ["Cause", "Contrast"]}.')
        levels = levels or data.get("levels") or list(data["labels"])
        _check_levels(levels, list(data["labels"]))
        labels = {level: tuple(data["labels"][level]) for level in levels}
        known = (
            {level: path[level] for level in labels if path.get(level) in labels[level]}
            for path in data.get("paths") or examples
        )
        paths = _complete_paths(known, levels)
        if sense_levels is None:
            senses = data.get("sense_levels", set(levels) - {CONNECTIVE_LEVEL})
            sense_levels = [level for level in levels if level in senses]
        return cls(
            labels, tuple(paths or _dotted_paths(labels)), tuple(sense_levels), data.get("positive_label")
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "levels": list(self.levels),
            "labels": {level: list(labels) for level, labels in self.labels.items()},
            "paths": list(self.paths),
            "sense_levels": list(self.sense_levels),
            "positive_label": self.positive_label,
        }

    def one_versus_all(self, label: str) -> "Hierarchy":
        """The two-way task of telling `label` from the rest of its level."""
        for level, labels in self.labels.items():
            if label in labels:
                return Hierarchy({level: (label, OTHER)}, ({level: label}, {level: OTHER}), (level,), label)
        choices = ", ".join(self.labels[self.levels[0]])
        raise IdrrError(f"`positive_label` is '{label}', which is not a label. The top level has: {choices}.")

    @property
    def levels(self) -> tuple[str, ...]:
        return tuple(self.labels)

    @property
    def sizes(self) -> list[int]:
        return [len(labels) for labels in self.labels.values()]

    def restrict(self, path: Mapping[str, str]) -> LabelPath:
        """A gold path as this task sees it."""
        kept = {level: path[level] for level in self.labels if level in path}
        if self.positive_label is None:
            return kept
        return {level: label if label == self.positive_label else OTHER for level, label in kept.items()}

    def encode(self, path: Mapping[str, str]) -> list[int]:
        """One index a level; `MISSING` where the path has no label, or one that is not known."""
        path = self.restrict(path)
        return [indices.get(path.get(level, ""), MISSING) for level, indices in self._indices.items()]

    def decode(self, indices: Iterable[int]) -> LabelPath:
        levels = zip(self.labels.items(), indices, strict=True)
        return {level: labels[index] for (level, labels), index in levels if index != MISSING}

    def adjacency(self) -> numpy.ndarray:
        """LDSGM's Eq. 2, over the labels of all levels in order: each label, its parents and its children."""
        offsets = numpy.cumsum([0, *self.sizes])
        matrix = numpy.eye(offsets[-1], dtype="float32")
        for path in self._path_indices:
            nodes = [offsets[level] + index for level, index in enumerate(path) if index != MISSING]
            for parent, child in pairwise(nodes):
                matrix[parent, child] = matrix[child, parent] = 1
        return matrix

    def best_paths(
        self, log_probs: Sequence[numpy.ndarray], connective: bool | None = None, lead: str | None = None
    ) -> numpy.ndarray:
        """For (pairs, labels) scores at each level, the (pairs, levels) indices of the chosen paths.

        From the top down, each level takes its likeliest label under those above. A sum over levels would
        count against a sense that many finer labels share. `connective` asks for paths that insert one, or
        with False for the senses alone. A `lead` level chooses before all others.
        """
        paths = self._path_indices
        if connective is not None and CONNECTIVE_LEVEL in self.levels[1:]:
            column = numpy.array(self.levels) == CONNECTIVE_LEVEL
            if not connective:
                paths = numpy.unique(numpy.where(column, MISSING, paths), axis=0)
                paths = paths[(paths != MISSING).any(axis=1)]
            elif (inserts := (paths[:, column] != MISSING).any(axis=1)).any():
                paths = paths[inserts]
        best = numpy.ones((len(log_probs[0]), len(paths)), dtype=bool)
        stages = [
            numpy.where(labels != MISSING, scores[:, labels], -numpy.inf)
            for scores, labels in zip(log_probs, paths.T, strict=True)
        ]
        if lead is not None:
            number = self.levels.index(lead)
            # A top label with nothing at that level stands for itself.
            reaches = numpy.isin(paths[:, 0], paths[paths[:, number] != MISSING, 0])
            stages.insert(0, numpy.where(reaches, stages[number], stages[0]))
        for scores in stages:
            # A path lacks a level only where no other can go on.
            stage = numpy.where(best, scores, -numpy.inf)
            best &= stage == stage.max(axis=1, keepdims=True)
        return paths[best.argmax(axis=1)]

    @cached_property
    def _indices(self) -> dict[str, dict[str, int]]:
        return {level: {label: i for i, label in enumerate(labels)} for level, labels in self.labels.items()}

    @cached_property
    def _path_indices(self) -> numpy.ndarray:
        return numpy.array([self.encode(path) for path in self.paths], dtype="int64")


def find_levels(paths: Iterable[Mapping[str, str]]) -> list[str]:
    """The levels of some label paths, from the top down, although any path may lack any level."""
    order: TopologicalSorter[str] = TopologicalSorter()
    for levels, _ in Counter(tuple(path) for path in paths).most_common():
        for depth, level in enumerate(levels):
            order.add(level, *levels[:depth])
    try:
        return sorted(order.static_order(), key=lambda level: level == CONNECTIVE_LEVEL)
    except CycleError as error:
        raise IdrrError(f"The gold labels list their levels in different orders: {error.args[1]}.") from None


def _check_levels(wanted: Iterable[str], known: Sequence[str]) -> None:
    for level in wanted:
        if level not in known:
            raise IdrrError(
                f"There is no level '{level}': the labels have {list(known)}. "
                "Mend `levels` or `sense_levels` in [initialize.components]."
            )


def _complete_paths(paths: Iterable[LabelPath], levels: Sequence[str]) -> list[LabelPath]:
    """The distinct paths, less those that lack a level which another has under the same labels."""
    distinct = [dict(items) for items in sorted({tuple(path.items()) for path in paths if path})]
    for depth, level in enumerate(levels):
        above = [tuple(path.get(name) for name in levels[:depth]) for path in distinct]
        parents = {labels for labels, path in zip(above, distinct, strict=True) if level in path}
        distinct = [
            path
            for labels, path in zip(above, distinct, strict=True)
            if level in path or labels not in parents
        ]
    return distinct


def _dotted_paths(labels: Mapping[str, Sequence[str]]) -> list[LabelPath]:
    """Join "A" to "A.b". A label that names no parent in this way may follow any."""
    paths: list[LabelPath] = [{}]
    parents: Sequence[str] = ()
    for level, children in labels.items():
        named = {child: [p for p in parents if f"{child}.".startswith(f"{p}.")] for child in children}
        longer = []
        for path in paths:
            last = next(reversed(path.values()), None)
            allowed = [child for child in children if not named[child] or last in named[child]]
            longer += [{**path, level: child} for child in allowed] or [path]
        paths, parents = longer, children
    return paths
