"""Scores as tables for a terminal."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from wasabi import table

from ..rendering.pages import percent
from ..training.analysis import Difference


def format_scores(
    scores: Mapping[str, Any], levels: Sequence[str], sense_levels: Sequence[str]
) -> Iterator[str]:
    rows: list[Sequence[Any]] = [
        (level, _count(scores, level), percent(scores[f"{level}_acc"]), percent(scores[f"{level}_macro_f"]))
        for level in levels
    ]
    rows.append(("Mean", "", percent(scores["acc"]), percent(scores["macro_f"])))
    for name, key in (("Top-Sec", "top_sec"), ("Top-Sec-Con", "top_sec_con")):
        if key in scores:
            rows.append((name, "", percent(scores[key]), ""))
    yield _table(("On gold pairs", "Pairs", "Accuracy", "Macro-F1"), rows)
    for level in sense_levels:
        per_label = scores[f"{level}_per_label"].items()
        labels = [
            (label, each["support"], *(percent(each[key]) for key in "prf")) for label, each in per_label
        ]
        yield _table((f"Per {level}", "Pairs", "P", "R", "F1"), labels)
    if "raw_per_kind" in scores:
        kinds = [
            (kind, *(percent(each[key]) for key in ("p", "r", "f", "exact_f", "strict_f")), each["unknown"])
            for kind, each in scores["raw_per_kind"].items()
        ]
        yield _table(("From raw text", "P", "R", "F1", "Exact F1", "Strict F1", "On unknown pairs"), kinds)


def format_differences(differences: Sequence[Difference]) -> str:
    rows = [(each.name, percent(each.first), percent(each.second), f"{each.p:.4f}") for each in differences]
    return _table(("Paired test", "This model", "The other", "p"), rows)


def _count(scores: Mapping[str, Any], level: str) -> int:
    return sum(each["support"] for each in scores[f"{level}_per_label"].values())


def _table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    aligns: list[Any] = ["l"] + ["r"] * (len(header) - 1)
    return table(rows, header=header, divider=True, aligns=aligns, max_col=80).rstrip()
