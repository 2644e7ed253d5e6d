import json

import pytest
from corpora.helpers import CONLL_ROWS, CONLL_TEXT, write_conll_folder, write_rels
from spacy.tokens import DocBin
from toys import PAIRS, SGCN, VECTORS, gold_doc, make_pipeline, save_corpus


@pytest.mark.parametrize("from_text", [True, False])
def test_evaluate(command, trained, trained_path, tmp_path, from_text):
    options = ["-o", tmp_path / "scores.json", *([] if from_text else ["--gold-pairs-only"])]
    status, output, _ = command(
        "evaluate", trained_path, save_corpus(trained, tmp_path) / "dev.spacy", *options
    )
    assert status == 0
    assert ["type", "6", "100.0", "100.0"] in [line.split() for line in output.splitlines()]
    assert ("From raw text" in output) == from_text
    assert json.loads((tmp_path / "scores.json").read_text())["discourse_top_sec_con"] == 1


def test_predictions_for_the_official_scorers(command, trained_path, tmp_path):
    command(
        "convert",
        write_conll_folder(tmp_path / "en-dev", "wsj_2201", CONLL_TEXT, CONLL_ROWS),
        tmp_path / "conll",
    )
    command("evaluate", trained_path, tmp_path / "conll", "--predictions", tmp_path / "output.json")
    written = [json.loads(line) for line in (tmp_path / "output.json").read_text().splitlines()]
    assert [(each["ID"], each["Type"]) for each in written] == [
        (100, "Implicit"),
        (101, "EntRel"),
        (102, "Explicit"),
    ]

    row = (
        "Tom likes tea.",
        "Ann prefers coffee.",
        "1<2",
        "implicit",
        "contingency.cause.result",
        "contingency.cause",
    )
    command("convert", write_rels(tmp_path / "eng.pdtb.x_dev.rels", 2024, [row]), tmp_path / "disrpt")
    command("evaluate", trained_path, tmp_path / "disrpt", "--predictions", tmp_path / "output.rels")
    assert (tmp_path / "output.rels").read_text().splitlines()[1].endswith("\tcomparison.contrast")


def test_a_report_that_compares_two_models(command, trained, trained_path, tmp_path):
    make_pipeline(VECTORS, SGCN).to_disk(tmp_path / "<i>guess")
    options = [
        "--compare",
        trained_path,
        "--report",
        tmp_path / "report.html",
        "-o",
        tmp_path / "scores.json",
    ]
    status, output, _ = command(
        "evaluate", tmp_path / "<i>guess", save_corpus(trained, tmp_path, ["dev"]) / "dev.spacy", *options
    )
    scores = json.loads((tmp_path / "scores.json").read_text())
    first = scores["comparison"][0]
    assert (status, first["name"], first["first"], first["second"]) == (
        0,
        "class accuracy",
        scores["discourse_class_acc"],
        1,
    )
    assert f"{first['p']:.4f}" in output
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count('class="role-a"') == round(6 * (1 - scores["discourse_type_acc"])) > 0
    assert "&lt;i&gt;guess" in page
    assert "<circle" in page


@pytest.fixture
def genres(trained, tmp_path):
    """Two texts, the second of which has wrong gold labels."""
    docs = [gold_doc(trained), gold_doc(trained, [(*pair[:2], "Temporal.Other", "so") for pair in PAIRS[:2]])]
    for doc, genre in zip(docs, ("news", "fiction"), strict=True):
        relations = list(doc._.discourse_relations)
        for relation in relations:
            relation.meta = {"genre": genre}
        doc._.discourse_relations = relations
    DocBin(docs=docs, store_user_data=True).to_disk(tmp_path / "genres.spacy")
    return tmp_path / "genres.spacy"


def test_scores_by_genre(command, trained_path, genres, tmp_path):
    command("evaluate", trained_path, genres, "--by", "genre", "-o", tmp_path / "scores.json")
    groups = json.loads((tmp_path / "scores.json").read_text())["groups"]
    assert {name: (each["type_acc"], each["raw_f"]) for name, each in groups.items()} == {
        "fiction": (0, 0),
        "news": (1, 1),
    }
    status, _, error = command("evaluate", trained_path, genres, "--by", "author")
    assert (status, "They have: ['genre']" in error) == (1, True)


def test_scores_through_classify(command, trained_path, genres, tmp_path):
    command("evaluate", trained_path, genres, "--classify", "-o", tmp_path / "scores.json")
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert (scores["discourse_type_acc"], "discourse_raw_f" in scores) == (6 / 8, False)
