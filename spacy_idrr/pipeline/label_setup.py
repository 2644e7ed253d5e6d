"""Finding a model's labels and kinds in its training data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc

from ..hierarchy import MISSING, Hierarchy
from ..kinds import Kinds
from ..models.priming import prime
from ..relations import IMPLICIT, DiscourseRelation, LabelPath
from .targets import paths_to_learn
from .trained import Trained


@dataclass
class LabelSetup:
    """The gold relations, and the settings of [initialize.components.discourse_relation] for labels."""

    relations: Sequence[DiscourseRelation]
    labels: dict[str, Any] | None
    levels: list[str] | None
    sense_levels: list[str] | None
    kinds: list[str] | None
    positive_label: str | None

    def find_kinds(self, trained: Trained) -> Kinds:
        decides = trained.model.shim.make_kind_head is not None
        return Kinds.from_relations(self.relations, self.kinds or (None if decides else [IMPLICIT]))

    def paths(self, kinds: Kinds) -> list[LabelPath]:
        return [path for gold in self.relations if gold.kind in kinds.names for path in paths_to_learn(gold)]

    def build(self, trained: Trained, docs: Sequence[Doc]) -> None:
        """Make a new model."""
        kinds = self.find_kinds(trained)
        trained.model.build(docs, self._hierarchy(self.paths(kinds)), kinds)
        prime(trained.model, self.relations)
        trained.kinds = kinds.names

    def build_student(self, trained: Trained, docs: Sequence[Doc], teacher: Trained) -> None:
        """Make a new model with its teacher's labels and extractor, and its heads if they fit."""
        shim = teacher.model.shim
        assert shim.hierarchy is not None
        trained.model.build(docs, shim.hierarchy, shim.kinds or self.find_kinds(trained))
        if not trained.model.copy_heads(teacher.model):
            prime(trained.model, self.relations)
        trained.kinds, trained.extractor, trained.teacher = teacher.kinds, teacher.extractor, teacher.model

    def adapt(self, trained: Trained) -> None:
        """Keep a trained model's labels and kinds where they cover the data, and else renew that head."""
        hierarchy, known = trained.model.shim.hierarchy, trained.model.shim.kinds
        assert hierarchy is not None
        kinds = self.find_kinds(trained)
        paths = self.paths(kinds)
        is_set = self.labels or self.levels or self.sense_levels or self.positive_label
        if is_set or not all(_covers(hierarchy, path) for path in paths):
            hierarchy = self._hierarchy(paths)
        if known is not None and set(kinds.names) <= set(known.names):
            trained.learns_kinds, kinds = len(kinds.names) > 1, known
        else:
            trained.learns_kinds = True
        has_new_senses = hierarchy != trained.model.shim.hierarchy
        trained.model.relabel(hierarchy, kinds)
        if has_new_senses:
            prime(trained.model, self.relations, is_new=False)
        trained.kinds = self.kinds or kinds.names

    def _hierarchy(self, paths: list[LabelPath]) -> Hierarchy:
        if self.labels:
            hierarchy = Hierarchy.from_dict(self.labels, paths, self.levels, self.sense_levels)
        else:
            hierarchy = Hierarchy.from_paths(paths, self.levels, self.sense_levels)
        return hierarchy if self.positive_label is None else hierarchy.one_versus_all(self.positive_label)


def _covers(hierarchy: Hierarchy, path: LabelPath) -> bool:
    indices = dict(zip(hierarchy.levels, hierarchy.encode(path), strict=True))
    senses = [indices[level] for level in hierarchy.sense_levels if level in path]
    return bool(senses) and MISSING not in senses
