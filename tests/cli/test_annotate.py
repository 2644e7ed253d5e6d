import csv
import io
import json
import sys

import pytest
import spacy
from spacy.tokens import DocBin
from toys import NAME, TEXT, TEXT_PAIRS, flat_scores, records

from spacy_idrr import to_rows
from spacy_idrr.cli import annotating
from spacy_idrr.corpora import inputs
from spacy_idrr.pipeline.relation import RelationClassifier


@pytest.fixture
def annotate(command, trained_path):
    """The exit status, the JSON Lines on standard output, and the error output."""

    def annotate(*arguments):
        status, output, error = command("annotate", *arguments, "-m", trained_path)
        return status, [json.loads(line) for line in output.splitlines()], error

    return annotate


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
    assert lines[2].startswith("Implicit Contingency.Cause (")
    assert lines[3:5] == ["  The bus had gone.", "  [so] We took a taxi."]


def test_a_wrong_model_or_input(command, trained_path, tmp_path):
    spacy.blank("en").to_disk(tmp_path / "blank")
    (tmp_path / "a.txt").write_text(TEXT)
    for arguments, message in [
        (("annotate", tmp_path / "a.txt", "-m", tmp_path / "nowhere"), "Could not load the pipeline"),
        (("annotate", tmp_path / "a.txt", "-m", tmp_path / "blank"), "has no discourse_relation component"),
        (("annotate", tmp_path / "b.txt", "-m", trained_path), "b.txt: No such file"),
        (("annotate", "-m", trained_path), "no text to read"),
        (("annotate", "-t", TEXT, "-m", trained_path, "-f", "spacy"), "Name one with --output"),
        (("annotate", tmp_path / "a.txt", "-m", trained_path, "-o", tmp_path / "a.txt"), "one of the inputs"),
        (("annotate", "-t", TEXT, "-m", trained_path, "--kind", "implicit"), "has ['Implicit']"),
        (("evaluate", trained_path, tmp_path / "a.txt"), "a.txt: this is not a .spacy file"),
    ]:
        status, _, error = command(*arguments)
        assert status == 1
        assert message in error


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("'", "’").encode("cp1252"),
        lambda text: text.replace(" ", "  ").replace("\n", "\r\n").encode(),
        lambda text: text.replace(" a ", "\xa0a\n").replace(". T", ".\nT").encode("utf-16"),
    ],
)
def test_files_as_people_save_them(annotate, trained, tmp_path, save):
    text = f"{TEXT} It isn't 'far'. We went."
    (tmp_path / "saved.txt").write_bytes(save(text))
    _, [record], _ = annotate(tmp_path / "saved.txt")
    assert [each["scores"] for each in record["relations"]] == [
        r.scores for r in trained(text)._.discourse_relations
    ]
    for span in (relation[role] for relation in record["relations"] for role in ("arg1", "arg2")):
        assert record["text"][span["start"] : span["end"]] == span["text"]


def test_unreadable_inputs_are_reported_and_skipped(annotate, tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "MAX_CHARACTERS", 200)
    files = {
        "a.pdf": "%PDF-1.7",
        "b.txt": TEXT,
        "c.txt": TEXT * 2,
        "d.txt": TEXT * 9,
        "e.csv": "arg1,arg2\nx,\ny,z",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    status, lines, error = annotate(tmp_path)
    assert (status, [line["text"] for line in lines]) == (1, [TEXT, "y z"])
    for message in [
        "a.pdf: this is a PDF",
        f"c.txt: {2 * len(TEXT)} characters",
        "d.txt: this is over",
        "e.csv, line 2: an arg",
        "4 of",
    ]:
        assert message in error


def test_tables_keep_ids_and_columns(annotate, trained, tmp_path):
    (tmp_path / "pairs.tsv").write_text("Arg 1\tArg 2\tID\tnote\n" + "\t".join([*TEXT_PAIRS[2], "007", "x"]))
    (tmp_path / "texts.jsonl").write_text(json.dumps({"id": 0, "body": f" {TEXT}", "tags": [1]}))
    _, [pair, text], _ = annotate(tmp_path, "--text-column", "body")
    assert (pair["id"], pair["meta"], text["id"], text["meta"]) == ("007", {"note": "x"}, 0, {"tags": [1]})
    assert text["text"] == f" {TEXT}"
    [relation] = pair["relations"]
    expected = flat_scores(trained.get_pipe(NAME).classify([TEXT_PAIRS[2]]))
    assert [p for level in relation["scores"].values() for p in level.values()] == pytest.approx(
        expected, abs=1e-5
    )


def test_csv_cells_stay_text_and_no_row_is_lost(annotate, tmp_path):
    rows = [
        {"id": "=1+1", "text": "=SUM(A1) went wrong. We left.", "=kind": -5, "kind": "@x"},
        {"id": "b", "text": ""},
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    annotate(tmp_path / "in.jsonl", "-o", tmp_path / "out.csv")
    first, second = csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines())
    cells = [first[name] for name in ("id", "arg1", "'=kind", "input_kind", "kind")]
    assert cells == ["'=1+1", "'=SUM(A1) went wrong.", "-5", "'@x", "Implicit"]
    assert (second["id"], second["sense"]) == ("b", "")


def test_rows_for_pandas(trained):
    rows = to_rows(trained.pipe(["", " ".join(TEXT_PAIRS[2])]))
    assert [(row["id"], row["arg2"], row["arg2_start"], row["label_class"]) for row in rows] == [
        (1, "Ann prefers coffee.", 15, "Comparison")
    ]


def test_its_own_output_can_be_read_again(annotate, trained, tmp_path):
    for name in ("out.spacy", "out.jsonl", "out.rels"):
        assert annotate("-t", TEXT, "-o", tmp_path / name)[0] == 0
    [doc] = DocBin().from_disk(tmp_path / "out.spacy").get_docs(trained.vocab)
    assert records(doc) == records(trained(TEXT))
    assert len((tmp_path / "out.rels").read_text().splitlines()) == 5
    for name in ("out.spacy", "out.jsonl"):
        assert annotate(tmp_path / name)[1] == [json.loads((tmp_path / "out.jsonl").read_text())]


@pytest.mark.parametrize(("second", "redone"), [(1, 2), (5, 3)])
def test_an_interrupted_run_resumes(annotate, tmp_path, monkeypatch, second, redone):
    """What was finished is reused, unless its input has changed."""
    monkeypatch.setattr(annotating, "_BATCH_CHARACTERS", 1)
    seen, predict = [], RelationClassifier.predict

    def interrupted(self, docs):
        seen.append(docs)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return predict(self, docs)

    def texts(*numbers):
        return [word for number in numbers for word in ("-t", " ".join(TEXT_PAIRS[number]))]

    monkeypatch.setattr(RelationClassifier, "predict", interrupted)
    output = tmp_path / "out.jsonl"
    output.write_text("old")
    assert (annotate(*texts(0, 1, 2, 3), "-o", output)[0] != 0, output.read_text()) == (True, "old")
    (tmp_path / ".out.jsonl.partial" / ".killed.tmp").write_bytes(b"half of a shard")
    assert annotate(*texts(0, second, 2, 3), "-o", output)[0] == 0
    assert (len(seen) - 3, list(tmp_path.iterdir())) == (redone, [output])
    assert [json.loads(line) for line in output.read_text().splitlines()] == annotate(
        *texts(0, second, 2, 3)
    )[1]
