"""The component among spaCy's own pipelines and commands."""

import json
import subprocess
import sys

import pandas
import pytest
import spacy
from spacy.cli import app
from spacy.tokens import DocBin
from toy_parser import TEXTS, gold_doc, outline, save_corpus
from toys import NAME, ROOT
from typer.testing import CliRunner

import spacy_idrr

TEXT = "We took a taxi because the bus had gone."


def spacy_command(*arguments):
    result = CliRunner().invoke(app, [str(argument) for argument in arguments])
    assert result.exit_code == 0, (result.output, result.exception)
    return result.output


@pytest.fixture
def expected(english):
    return outline(gold_doc(english, TEXT))


@pytest.fixture
def assembled(weights, tmp_path):
    (tmp_path / "base.cfg").write_text(
        f'[nlp]\nlang = "en"\npipeline = ["rel"]\n[components]\n[components.rel]\nfactory = "{NAME}"\n'
        f"weights = {json.dumps(weights)}\n"
    )
    spacy_command("init", "fill-config", tmp_path / "base.cfg", tmp_path / "full.cfg")
    spacy_command("assemble", tmp_path / "full.cfg", tmp_path / "assembled")
    return tmp_path / "assembled"


def test_after_a_trained_pipeline(weights, expected, tmp_path):
    pytest.importorskip("en_core_web_sm", reason="needs the pipeline en_core_web_sm")
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe(NAME, config={"weights": weights})
    nlp.to_disk(tmp_path)
    for doc in (nlp(TEXT), spacy.load(tmp_path)(TEXT)):
        assert (outline(doc), doc[1].lemma_) == (expected, "take")


def test_another_name_with_select_pipes_and_analysis(weights, expected):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe(NAME, name="rel", config={"weights": weights})
    with nlp.select_pipes(disable="rel"):
        assert outline(nlp(TEXT)) == []
    assert outline(nlp(TEXT)) == expected
    analysis = nlp.analyze_pipes()
    assert (analysis["problems"]["rel"], analysis["attrs"]["doc._.discourse_relations"]["assigns"]) == (
        [],
        ["rel"],
    )


@pytest.mark.parametrize("config", sorted(path.stem for path in (ROOT / "configs").glob("*.cfg")))
def test_fill_config_and_debug_config(config, english, tmp_path):
    corpus = save_corpus(english, tmp_path / "train.spacy")
    spacy_command("init", "fill-config", ROOT / f"configs/{config}.cfg", tmp_path / "full.cfg")
    assert "is valid" in spacy_command(
        "debug", "config", tmp_path / "full.cfg", "--paths.train", corpus, "--paths.dev", corpus
    )


def test_assemble_and_apply(assembled, english, expected, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    spacy_command("apply", assembled, tmp_path / "a.txt", tmp_path / "out.spacy")
    [doc] = DocBin().from_disk(tmp_path / "out.spacy").get_docs(english.vocab)
    assert outline(doc) == expected


def test_package_and_install(assembled, tmp_path):
    (tmp_path / "packages").mkdir()
    spacy_command("package", assembled, tmp_path / "packages", "--build", "wheel", "--name", "toy")
    [wheel] = tmp_path.glob("packages/*/dist/*.whl")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index"]
    subprocess.run([*pip, "--target", tmp_path / "site", wheel], check=True)
    script = f"import spacy; print(spacy.load('en_toy')({TEXT!r})._.discourse_relations[0].sense)"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path / "site", text=True)
    assert output.strip() == "Contingency.Cause.Reason"


def test_records_go_into_pandas(parser):
    frame = pandas.DataFrame(spacy_idrr.to_rows(parser.pipe(TEXTS)))
    assert frame["kind"].value_counts().to_dict() == {"Explicit": 4, "Implicit": 2, "EntRel": 1}
