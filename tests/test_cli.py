import io
import json
import sys

import pytest
import spacy
from corpora.helpers import CONLL_ROWS, CONLL_TEXT, write_conll_folder, write_rels
from toys import TEXT, records, save_corpus


def test_annotate_writes_json_lines(command, trained, trained_path, tmp_path, monkeypatch):
    (tmp_path / "saved.txt").write_bytes(TEXT.replace("\n", "\r\n").encode("utf-16"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"")))
    status, output, _ = command("annotate", tmp_path / "saved.txt", "-", "--model", trained_path)
    assert status == 0
    assert [json.loads(line) for line in output.splitlines()] == [
        {"version": 1, "id": str(tmp_path / "saved.txt"), "text": TEXT, "relations": records(trained(TEXT))},
        {"version": 1, "id": "stdin", "text": "", "relations": []},
    ]


def test_annotate_lists_relations(command, trained_path, tmp_path):
    (tmp_path / "a.txt").write_text("The bus had\ngone. We took a taxi.")
    lines = command("annotate", tmp_path / "a.txt", "-m", trained_path, "-f", "listing")[1].splitlines()
    assert lines[0].endswith("a.txt: 1 relation")
    assert lines[2].startswith("Contingency.Cause (")
    assert lines[3:5] == ["  The bus had gone.", "  [so] We took a taxi."]


def test_a_failure_leaves_the_old_output(command, trained_path, tmp_path):
    for name, content in [("a.txt", TEXT), ("b.pdf", "%PDF-1.7"), ("out.jsonl", "old")]:
        (tmp_path / name).write_text(content)
    files = tmp_path / "a.txt", tmp_path / "b.pdf"
    status, _, error = command("annotate", *files, "-m", trained_path, "-o", tmp_path / "out.jsonl")
    assert (status, (tmp_path / "out.jsonl").read_text(), len(list(tmp_path.iterdir()))) == (1, "old", 3)
    assert "b.pdf: this is a PDF file" in error


def test_a_wrong_model_or_input(command, trained_path, tmp_path):
    spacy.blank("en").to_disk(tmp_path / "blank")
    (tmp_path / "a.txt").write_text(TEXT)
    for arguments, message in [
        (("annotate", tmp_path / "a.txt", "-m", tmp_path / "nowhere"), "Could not load the pipeline"),
        (("annotate", tmp_path / "a.txt", "-m", tmp_path / "blank"), "has no discourse_relation component"),
        (("annotate", tmp_path / "b.txt", "-m", trained_path), "b.txt: there is no such file"),
        (("evaluate", trained_path, tmp_path / "a.txt"), "a.txt: this is not a .spacy file"),
    ]:
        status, _, error = command(*arguments)
        assert status == 1
        assert message in error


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
