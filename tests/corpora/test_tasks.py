"""The splits and label sets of the literature."""

import pytest
from corpora.helpers import pdtb2_row, relations, write

from spacy_idrr.corpora.corpus import read_corpus
from spacy_idrr.corpora.label_sets import CONLL_SENSES, conll_sense
from spacy_idrr.corpora.senses import PDTB2, PDTB3


@pytest.fixture
def sections(tmp_path):
    rows = "".join(pdtb2_row("Expansion.List", section=f"{n:02}") * 2 for n in range(25))
    path = write(tmp_path / "all.pipe", rows)

    def sections(split, seed=0):
        splits = read_corpus(path, split=split, seed=seed, lang="en").splits
        return {name: sorted({document.section for document in found}) for name, found in splits.items()}

    return sections


@pytest.mark.parametrize(
    ("name", "train", "dev", "test"),
    [
        ("ji", range(2, 21), [0, 1], [21, 22]),
        ("lin", range(2, 22), [22], [23]),
        ("patterson-kehler", range(2, 23), [0, 1], [23, 24]),
        ("fold-1", range(2, 23), [0, 1], [23, 24]),
        ("fold-2", range(4, 25), [2, 3], [0, 1]),
        ("fold-12", [*range(20), 24], [22, 23], [20, 21]),
    ],
)
def test_named_splits(sections, name, train, dev, test):
    assert sections(name) == {"train": list(train), "dev": dev, "test": test}


def test_a_random_split_keeps_documents_whole_and_follows_its_seed(sections):
    split = sections("random")
    assert [len(found) for found in split.values()] == [21, 2, 2]
    assert sorted(n for found in split.values() for n in found) == list(range(25))
    assert split == sections("random") != sections("random", seed=1)


CAUSE = {"class": "Contingency", "type": "Contingency.Cause", "connective": "so"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "pdtb2",
            [
                [CAUSE, {"class": "Expansion", "type": "Expansion.List", "connective": "and"}],
                [{"class": "Contingency", "connective": "if"}],
                [{"class": "Comparison", "connective": "but"}],
            ],
        ),
        (
            "pdtb3",
            [
                [CAUSE, {"class": "Expansion", "connective": "and"}],
                [{"class": "Contingency", "type": "Contingency.Condition", "connective": "if"}],
                [{"class": "Comparison", "connective": "but"}],
            ],
        ),
        ("4-way", [["Contingency", "Expansion"], ["Contingency"], ["Comparison"]]),
        (
            "conll",
            [
                ["Contingency.Cause.Result", "Temporal.Synchrony", "Expansion.Conjunction"],
                ["Contingency.Condition"],
                ["EntRel"],
            ],
        ),
    ],
)
def test_label_sets_and_double_senses(tmp_path, convert, name, expected):
    rows = (
        pdtb2_row(
            "Contingency.Cause.Result", more={12: "Temporal.Synchrony", 10: "and", 13: "Expansion.List"}
        )
        + pdtb2_row("Contingency.Condition.General", "if")
        + pdtb2_row("Comparison", "but")
        + pdtb2_row("", kind="EntRel")
        + pdtb2_row("Comparison.Contrast", kind="Explicit", more={5: "but", 8: "but"})
    )
    found = relations(convert(write(tmp_path / "wsj.pipe", rows), "--labels", name)[0]["all"])
    paths = [[{"class": path} if isinstance(path, str) else path for path in row] for row in expected]
    assert [relation.label_paths for relation in found] == paths
    assert {relation.kind for relation in found} == {"Implicit"}


def test_every_full_pdtb_sense_has_a_conll_sense():
    senses = [
        ".".join([type_, *subtype])
        for type_, subtypes in (*PDTB2.items(), *PDTB3.items())
        for subtype in [[name] for name in subtypes] or [[]]
    ]
    assert {conll_sense(sense) for sense in senses} == set(CONLL_SENSES) - {"EntRel"}
