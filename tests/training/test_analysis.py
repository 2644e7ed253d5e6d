import pytest
from scipy import stats
from sklearn import metrics

from spacy_idrr import DiscourseRelation, IdrrError
from spacy_idrr.hierarchy import Hierarchy
from spacy_idrr.training.analysis import analyse, compare

LABELS = Hierarchy.from_dict({"class": ["A", "B", "C"]})
GOLD = "A" * 120 + "B" * 80


@pytest.fixture
def predict(english):
    doc = english("One. Two.")

    def relation(label, confidence=None):
        return DiscourseRelation(doc[:2], doc[2:], labels={"class": label}, confidence=confidence)

    def predict(labels, confidences=(0.5,) * 200):
        return [(relation(a), relation(b, c)) for a, b, c in zip(GOLD, labels, confidences, strict=True)]

    return predict


def test_intervals_and_confusions(predict):
    labels = "A" * 100 + "C" * 20 + "B" * 40 + "A" * 40
    [level] = analyse(predict(labels), LABELS).levels
    expected = [count / 200 for count in stats.binom.interval(0.95, 200, 0.7)]
    assert (level.accuracy.score, [level.accuracy.low, level.accuracy.high]) == (
        0.7,
        pytest.approx(expected, abs=0.011),
    )
    assert level.macro_f.score == pytest.approx(
        metrics.f1_score(list(GOLD), list(labels), labels=["A", "B"], average="macro")
    )
    assert level.f["B"].low < level.f["B"].score == 2 / 3 < level.f["B"].high
    assert level.confusion == {("A", "A"): 100, ("A", "C"): 20, ("B", "B"): 40, ("B", "A"): 40}


def test_calibration_and_mistakes(predict):
    result = analyse(predict("A" * 200, [0.85] * 100 + [0.35] * 99 + [1.0]), LABELS)
    assert [(each.size, each.accuracy) for each in result.bins] == [(99, 20 / 99), (100, 1), (1, 0)]
    assert result.calibration_error == pytest.approx((99 * 0.35 - 20 + 100 * 0.15 + 1) / 200)
    assert [predicted.confidence for _, predicted in result.mistakes[:2]] == [1.0, 0.35]


def test_the_paired_test_of_accuracy_agrees_with_mcnemars(predict):
    first, second = predict("B" * 5 + GOLD[5:]), predict(GOLD[:186] + "A" * 14)
    accuracy, _ = compare(first, LABELS, second, LABELS)
    assert (accuracy.first, accuracy.second) == (195 / 200, 186 / 200)
    assert accuracy.p == pytest.approx(stats.binomtest(5, 19).pvalue, abs=0.01)
    assert [each.p for each in compare(first, LABELS, first, LABELS)] == [1, 1]
    with pytest.raises(IdrrError, match="cannot be compared"):
        compare(first, LABELS, first[1:], LABELS)
