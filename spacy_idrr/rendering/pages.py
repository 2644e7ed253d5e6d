"""The templates, which escape all that they are given."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..glosses import explain

_RUNNERS_UP = 3


def fill(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.1f}"


def _top_scores(scores: dict[str, float]) -> list[tuple[str, float]]:
    return sorted(scores.items(), key=lambda item: -item[1])[:_RUNNERS_UP]


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        explain=lambda label: explain(label or "") or "",
        percent=percent,
        top_scores=_top_scores,
        short=lambda label: label.rsplit(".", 1)[-1],
    )
    return environment
