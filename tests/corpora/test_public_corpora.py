"""The readers on real corpora, where a copy lies beside the repository."""

import pytest
from corpora.helpers import ROOT

from spacy_idrr import IdrrError
from spacy_idrr.corpora.corpus import read_corpus
from spacy_idrr.corpora.gum_download import DIGEST, content_digest
from spacy_idrr.corpora.writers import write_disrpt

CORPORA = ROOT.parent / "shared/corpora"
pytestmark = pytest.mark.skipif(
    not CORPORA.is_dir(), reason="the public corpora are not in ../shared/corpora"
)


@pytest.mark.parametrize(
    ("name", "lang", "implicit"),
    [
        ("gum", "en", {"train": 3347, "dev": 556, "test": 571}),
        ("ted-cdb", "zh", {"all": 6655}),
        ("ted-mdb/German", "de", {"all": 214}),
        ("ted-mdb/Lithuanian", "lt", {"all": 246}),
        ("ted-mdb/Polish", "pl", {"all": 201}),
        ("ted-mdb/Portuguese", "pt", {"all": 256}),
        ("ted-mdb/Russian", "ru", {"all": 221}),
        ("ted-mdb/Turkish", "tr", {"all": 202}),
        ("discogem/dev.csv", "en", {"dev": 650}),
        ("disrpt/2024", "pt", {"dev": 92}),
        ("disrpt/2025/eng.pdtb.gum_dev.rels", "en", {"dev": 556}),
    ],
)
def test_implicit_counts_and_language(name, lang, implicit):
    corpus = read_corpus(CORPORA / name)
    assert corpus.lang == lang
    assert implicit == {
        split: sum(relation.kind == "Implicit" for document in documents for relation in document.relations)
        for split, documents in corpus.splits.items()
    }


def test_the_pinned_digest_is_gums():
    assert content_digest(CORPORA / "gum") == DIGEST


def test_a_reddit_file_is_refused():
    with pytest.raises(IdrrError, match="masked with underscores"):
        read_corpus(CORPORA / "gum/rst/gdtb/disrpt/GUM_reddit_card.rels")


@pytest.mark.parametrize("year", [2023, 2024, 2025])
def test_gold_senses_are_written_as_the_tasks_labels(tmp_path, convert, year):
    source = CORPORA / f"disrpt/{year}/por.pdtb.tedm_dev.rels"
    write_disrpt(convert(source)[0]["dev"], tmp_path / "out.rels")
    gold, written = (
        [line.split("\t") for line in path.read_text("utf-8").splitlines()]
        for path in (source, tmp_path / "out.rels")
    )
    # Where a row has two senses, the 2023 task's label is the rarer one.
    assert [ours[-1] for ours, row in zip(written, gold, strict=True) if ";" not in row[-2]] == [
        row[-1].strip() for row in gold if ";" not in row[-2]
    ]
