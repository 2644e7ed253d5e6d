import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from spacy.cli.evaluate import evaluate
from toys import as_example, gold_doc, save_corpus

from spacy_idrr import DiscourseRelation
from spacy_idrr.hierarchy import Hierarchy
from spacy_idrr.training.label_scores import score_labels
from spacy_idrr.training.text_scores import score_text


def path(text):
    return dict(zip(("class", "type", "connective"), text.split(), strict=False))


HIERARCHY = Hierarchy.from_paths(map(path, ["A x so", "A y so", "B z but"]))


@given(st.lists(st.tuples(st.sampled_from("ABC"), st.sampled_from("ABCD")), min_size=1))
def test_against_scikit_learn(both):
    gold, predicted = zip(*both, strict=True)
    scores = score_labels([([path(label)], path(guess)) for label, guess in both], HIERARCHY)
    options = {"labels": sorted(set(gold)), "zero_division": 0}
    assert scores["class_acc"] == pytest.approx(metrics.accuracy_score(gold, predicted))
    assert scores["class_macro_f"] == pytest.approx(
        metrics.f1_score(gold, predicted, average="macro", **options)
    )
    columns = metrics.precision_recall_fscore_support(gold, predicted, **options)
    for name, expected in zip(("p", "r", "f", "support"), columns, strict=True):
        assert [each[name] for each in scores["class_per_label"].values()] == pytest.approx(expected)


def test_double_senses_missing_levels_and_consistency():
    items = [
        ([path("A x so"), path("B z but")], path("B z but")),
        ([path("A x so")], path("A x but")),
        ([path("A x so")], path("A y so")),
        ([path("B")], path("A x so")),
    ]
    scores = score_labels(items, HIERARCHY)
    assert [scores[f"{level}_acc"] for level in HIERARCHY.levels] == [3 / 4, 2 / 3, 2 / 3]
    assert scores["acc"] == pytest.approx((3 / 4 + 2 / 3 + 2 / 3) / 3)
    assert (scores["top_sec"], scores["top_sec_con"]) == (2 / 3, 1 / 3)
    assert {label: each["support"] for label, each in scores["type_per_label"].items()} == {"x": 2, "z": 1}
    assert score_labels([], HIERARCHY)["acc"] is None


def test_one_versus_all():
    items = [
        ([path(gold)], {"class": guess})
        for gold, guess in [("B", "B"), ("A", "B"), ("A", "B"), ("A", "Other")]
    ]
    assert score_labels(items, HIERARCHY.one_versus_all("B"))["positive_f"] == 0.5


def test_scores_from_raw_text(english):
    doc = english(" ".join(f"Sentence number {n} goes here." for n in "abcdefg"))

    def relation(first, labels, kind="Implicit", trim=0):
        start = 6 * first
        return DiscourseRelation(
            doc[start + trim : start + 6], doc[start + 6 : start + 12], labels=path(labels), kind=kind
        )

    gold = [*(relation(n, "A x so") for n in range(4)), relation(4, "A x so", "Explicit")]
    predicted = [
        relation(0, "A x but"),  # right
        relation(0, "A x so"),  # its gold relation is taken
        relation(1, "A x so", trim=1),  # right, but not exactly
        relation(2, "A y so"),  # the wrong sense
        relation(3, "A x so", trim=3),  # too little overlap
        relation(4, "A x so"),  # the wrong kind
        relation(5, "A x so"),  # on an unknown pair
    ]
    scores = score_text([(doc, gold, predicted)], HIERARCHY, ["Implicit", "Explicit"])
    expected = {"p": 2 / 6, "r": 2 / 4, "f": 4 / 10, "exact_f": 2 / 10, "strict_f": 4 / 11, "unknown": 1}
    assert scores["per_kind"]["Implicit"] == {**expected, "ece": 2 / 6}
    assert (scores["per_kind"]["Explicit"]["r"], scores["r"]) == (0, 2 / 5)


def test_a_missed_pair_costs_recall_from_raw_text_only(trained):
    eg = as_example(trained, gold_doc(trained))
    eg.predicted._.discourse_pairs = eg.reference._.discourse_relations[:3]
    scores = trained.evaluate([eg])
    assert (scores["discourse_acc"], scores["discourse_raw_p"], scores["discourse_raw_r"]) == (1, 1, 0.5)


def test_spacy_evaluate(trained, trained_path, tmp_path):
    evaluate(str(trained_path), save_corpus(trained, tmp_path) / "dev.spacy", tmp_path / "scores.json")
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert (scores["discourse_type_acc"], scores["discourse_raw_f"]) == (1, 1)
