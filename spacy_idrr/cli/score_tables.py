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
    yield format_table(("On gold pairs", "Pairs", "Accuracy", "Macro-F1"), rows)
    for level in sense_levels:
        per_label = scores[f"{level}_per_label"].items()
        labels = [
            (label, each["support"], *(percent(each[key]) for key in "prf")) for label, each in per_label
        ]
        yield format_table((f"Per {level}", "Pairs", "P", "R", "F1"), labels)
    if "explicit_acc" in scores:
        rows = [
            (level, _count(scores, name), percent(scores[f"{name}_acc"]), percent(scores[f"{name}_macro_f"]))
            for level in sense_levels
            for name in [f"explicit_{level}"]
        ]
        yield format_table(("Explicit gold pairs", "Pairs", "Accuracy", "Macro-F1"), rows)
    errors = [("On gold pairs", scores["ece"])]
    if "raw_per_kind" in scores:
        yield _format_raw(scores)
        errors.append(("From raw text", scores["raw_ece"]))
    rows = [(name, "" if error is None else f"{error:.3f}") for name, error in errors]
    yield format_table(("Confidence", "Expected calibration error"), rows)


def _format_raw(scores: Mapping[str, Any]) -> str:
    rows = [
        (
            kind,
            percent(scores["pairs_recall_per_kind"].get(kind)),
            *(percent(each[key]) for key in ("p", "r", "f", "exact_f", "strict_f")),
            each["unknown"],
        )
        for kind, each in scores["raw_per_kind"].items()
    ]
    if "raw_connective_f" in scores:
        found = (percent(scores[f"raw_connective_{key}"]) for key in "prf")
        rows.append(("Explicit connectives", percent(scores["pairs_connective_recall"]), *found, "", "", ""))
    header = ("From raw text", "Proposed", "P", "R", "F1", "Exact F1", "Strict F1", "On unknown pairs")
    return format_table(header, rows)


def format_groups(key: str, groups: Mapping[str, Mapping[str, Any]], levels: Sequence[str]) -> str:
    columns = {f"{level.capitalize()} acc.": f"{level}_acc" for level in levels[:2]}
    columns["Explicit acc."] = f"explicit_{levels[:2][-1]}_acc"
    columns |= {"Raw implicit F1": "raw_implicit_f", "Raw explicit F1": "raw_explicit_f"}
    columns = {
        title: name for title, name in columns.items() if any(name in each for each in groups.values())
    }
    rows = [
        (value, _count(scores, levels[0]), *(percent(scores.get(name)) for name in columns.values()))
        for value, scores in groups.items()
    ]
    return format_table((f"By {key}", "Pairs", *columns), rows)


def format_differences(differences: Sequence[Difference]) -> str:
    rows = [(each.name, percent(each.first), percent(each.second), f"{each.p:.4f}") for each in differences]
    return format_table(("Paired test", "This model", "The other", "p"), rows)


def _count(scores: Mapping[str, Any], level: str) -> int:
    return sum(each["support"] for each in scores[f"{level}_per_label"].values())


def format_table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    aligns: list[Any] = ["l"] + ["r"] * (len(header) - 1)
    return table(rows, header=header, divider=True, aligns=aligns, max_col=80).rstrip()
