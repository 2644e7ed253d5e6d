"""What a converted corpus holds, and what was mended or skipped, in words and tables."""

from collections import Counter, defaultdict
from typing import Literal

from wasabi import table

from ..relations import CONNECTIVE_LEVEL, IMPLICIT
from .corpus import Corpus
from .records import Report
from .senses import label_path

_PLACES_SHOWN = 5

_Counts = dict[str, Counter[str]]


def describe_counts(corpus: Corpus) -> str:
    """Tables of relations by kind, and of implicit relations by first sense, with a column a split."""
    kinds: _Counts = defaultdict(Counter)
    labels: _Counts = defaultdict(Counter)
    has_implicit = any(r.kind == IMPLICIT for s in corpus.splits.values() for d in s for r in d.relations)
    for split, documents in corpus.splits.items():
        for relation in (relation for document in documents for relation in document.relations):
            kinds[relation.kind][split] += 1
            if relation.senses and (relation.kind == IMPLICIT or not has_implicit):
                path = label_path(relation.senses[0], corpus.depth)
                for label in {label for level, label in path.items() if level != CONNECTIVE_LEVEL}:
                    labels[label][split] += 1
    docs = {"Docs": Counter({split: len(documents) for split, documents in corpus.splits.items()})}
    by_size = dict(sorted(kinds.items(), key=lambda item: -item[1].total()))
    tables = [_table("", docs | by_size, corpus)]
    if labels:
        tables.append(
            _table("Implicit sense" if has_implicit else "Sense", dict(sorted(labels.items())), corpus)
        )
    return "".join(tables)


def describe_report(report: Report, verbose: bool) -> str:
    """Each reason for a mend or a skip, with how often and where it arose."""
    lines = []
    for action, reasons in (("Mended", report.mended), ("Skipped", report.skipped)):
        for reason, places in reasons.items():
            shown = places if verbose else places[:_PLACES_SHOWN]
            lines += [f"{action} {len(places)}: {reason}", *(f"    {place}" for place in shown)]
            if len(shown) < len(places):
                lines.append(f"    and {len(places) - len(shown)} more, which --verbose lists")
    return "\n".join(lines)


def _table(title: str, counts: _Counts, corpus: Corpus) -> str:
    rows = [[name, *(f"{count[split]:,}" for split in corpus.splits)] for name, count in counts.items()]
    aligns: list[Literal["l", "r"]] = ["r" if column else "l" for column in range(len(corpus.splits) + 1)]
    width = max(len(cell) for row in [[title, *corpus.splits], *rows] for cell in row)
    return table(rows, header=[title, *corpus.splits], divider=True, aligns=aligns, max_col=width)
