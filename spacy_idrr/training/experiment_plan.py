"""The YAML file that describes an experiment. docs/experiments.md gives its keys."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import srsly
from spacy.util import load_config
from srsly.ruamel_yaml import YAMLError
from thinc.api import Config

from ..errors import IdrrError


@dataclass
class Table:
    title: str
    columns: dict[str, str]  # heading -> score, such as "type_acc" or "class_per_label/Temporal/f"
    paper: dict[str, dict[str, list[float | None]]] = field(default_factory=dict)  # split -> variant -> row
    variants: list[str] | None = None  # the rows, if not all


@dataclass
class Plan:
    config: Path
    variants: dict[str, dict[str, Any]]  # name -> overrides
    tables: list[Table]
    overrides: dict[str, Any] = field(default_factory=dict)
    seeds: int = 3
    splits: list[str] = field(default_factory=lambda: ["dev"])

    def make_config(self, variant: str, overrides: Mapping[str, Any]) -> Config:
        """The base config under the plan's overrides, then the variant's, then the given ones."""
        config = load_config(self.config)
        for layer in (self.overrides, self.variants[variant] or {}, overrides):
            for dotted, value in layer.items():
                *sections, key = dotted.split(".")
                section = config
                for name in sections:
                    section = section.setdefault(name, {})
                    if not isinstance(section, dict):
                        raise IdrrError(
                            f"Cannot override {dotted}: '{name}' is not a section of {self.config}."
                        )
                section[key] = copy.deepcopy(value)
        return config


def read_plan(path: Path) -> Plan:
    data = _read_keys(path, ())
    try:
        plan = Plan(**{**data, "tables": [Table(**table) for table in data.get("tables", ())]})
    except TypeError as error:
        raise IdrrError(f"{path}: {str(error).replace('.__init__()', '')}.") from None
    if not plan.tables or not isinstance(plan.variants, dict) or not plan.variants:
        raise IdrrError(f"{path}: a plan needs one or more `tables`, and `variants` as name: overrides.")
    if not isinstance(plan.seeds, int) or plan.seeds < 1:
        raise IdrrError(f"{path}: `seeds` is how many seeds to run, such as 3, not {plan.seeds!r}.")
    for table in plan.tables:
        rows = [(name, row) for figures in table.paper.values() for name, row in figures.items()]
        for name in [*(table.variants or ()), *(name for name, _ in rows)]:
            if name not in plan.variants:
                raise IdrrError(f"{path}: the table '{table.title}' names '{name}', which is not a variant.")
        if any(len(row) != len(table.columns) for _, row in rows):
            raise IdrrError(f"{path}: the table '{table.title}' needs one `paper` figure for each column.")
    return plan


def _read_keys(path: Path, readers: tuple[Path, ...]) -> dict[str, Any]:
    if not path.is_file():
        raise IdrrError(f"{path}: there is no such plan. See configs/experiments.")
    if path.resolve() in readers:
        raise IdrrError(f"{path}: this plan extends itself.")
    try:
        data = srsly.yaml_loads(path.read_bytes())
    except (YAMLError, ValueError) as error:
        raise IdrrError(f"{path}: {error}") from None
    if not isinstance(data, dict):
        raise IdrrError(f"{path}: a plan is a YAML mapping with `config`, `variants` and `tables`.")
    if "config" in data:
        data["config"] = path.parent / data["config"]
    base = (
        _read_keys(path.parent / data.pop("extends"), (*readers, path.resolve())) if "extends" in data else {}
    )
    return {**base, **data}
