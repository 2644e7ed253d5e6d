"""The workflows of project.yml, each in a copy of the project, with toy data and a toy encoder."""

import json
import shutil
import subprocess
import zipfile

import pytest
import spacy
from corpora.helpers import annotator_row, pdtb2_row, spans, write, write_conll_folder, write_gum
from toys import NAME, ROOT, TEXT
from weasel.cli.run import project_run

SHORT = "--training.max_steps 1 --training.eval_frequency 1"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    folder = tmp_path / "project"
    shutil.copytree(ROOT / "configs", folder / "configs")
    shutil.copy(ROOT / "project.yml", folder)
    (folder / "assets").mkdir()
    for sample in (ROOT / "assets").glob("sample.*"):
        shutil.copy(sample, folder / "assets")
    return folder


@pytest.fixture
def toy(roberta):
    model = f"--components.{NAME}.model"
    return f"{SHORT} {model}.encoder.name {roberta.as_posix()} {model}.head.hidden_width 8"


def run(project, name, **variables):
    project_run(project, name, overrides={f"vars.{key}": value for key, value in variables.items()})


def table(project, plan):
    return (project / f"training/experiments/{plan}.md").read_text(encoding="utf-8")


def row(text, variant):
    """The cells of a variant's row in the last table that has one."""
    return [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith(f"| {variant} |")][
        -1
    ]


@pytest.fixture
def gum(tmp_path):
    upstream = write_gum(tmp_path / "upstream")
    git = ["git", "-C", str(upstream), "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for arguments in ["init -q", "add .", "commit -q --no-gpg-sign -m Corpus"]:
        subprocess.run([*git, *arguments.split()], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    return {"gum_repo": str(upstream), "gum_commit": commit}


def test_from_the_download_to_weights(project, toy, gum, roberta):
    embeddings = f"--initialize.components.discourse_arguments.embeddings {roberta.as_posix()}"
    run(project, "weights", **gum, overrides=toy, extractor_overrides=f"{SHORT} {embeddings}")
    run(project, "fast-weights", **gum, overrides=toy, teacher="training/weights/en_gdtb")
    for name in ("en_gdtb", "en_gdtb_fast"):
        weights = str(project / "training/weights" / name)
        component = spacy.blank("en").add_pipe(NAME, config={"weights": weights})
        assert component.hierarchy.levels == ("class", "type", "subtype", "connective")
        assert component.extractor is not None


def test_from_the_download_to_a_wheel(project, toy, gum):
    run(project, "all", **gum, overrides=toy)
    relation = spacy.load(project / "training/cpu/model-best")(TEXT)._.discourse_relations[0]
    assert relation.labels == {"class": "Contingency", "type": "Contingency.Cause", "connective": "so"}
    assert json.loads((project / "metrics/cpu-dev.json").read_text())["discourse_acc"] == 1
    [wheel] = project.glob("packages/*/dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        [metadata] = [name for name in archive.namelist() if name.endswith("METADATA")]
        assert "Requires-Dist: spacy-idrr" in archive.read(metadata).decode().replace(
            "spacy_idrr", "spacy-idrr"
        )
        assert any(name.endswith(f"{NAME}/weights.safetensors") for name in archive.namelist())


def test_the_demo(project, toy, capfd):
    run(project, "demo", overrides=toy)
    assert "assets/sample.txt: 6 relations" in capfd.readouterr().out


def test_pdtb2(project, toy, tmp_path):
    senses = ["Comparison.Contrast", "Contingency.Cause.Result", "Expansion.List", "Temporal.Synchrony"]
    for section in ("00", "02", "21"):
        rows = "".join(pdtb2_row(sense, section=section) for sense in senses)
        write(tmp_path / f"my pdtb/{section}/wsj_{section}07.pipe", rows)
    run(project, "pdtb2-ldsgm", pdtb2=str(tmp_path / "my pdtb"), seeds=1, overrides=toy)
    # The four pairs have one text and four senses, so any model gets exactly one right.
    assert row(table(project, "pdtb2_ldsgm"), "CRF")[3] == "25.0 (70.53)"
    run(project, "pdtb2-sgcn-tables", en_vectors="null", seeds=1, overrides=SHORT)
    assert row(table(project, "pdtb2_sgcn"), "Bi-LSTM") == ["Bi-LSTM", "1", "10.0 (36.79)", "25.0 (54.09)"]
    assert row(table(project, "pdtb2_sgcn_one_versus_all"), "Temporal, SGCN")[2] in (
        "0.0 (43.80)",
        "40.0 (43.80)",
    )


def test_pdtb3(project, toy, tmp_path):
    text = ".START \n\nThe mill shut. Workers left."
    arguments = spans(text, "The mill shut."), spans(text, "Workers left.")
    for section in ("00", "02", "21"):
        write(tmp_path / f"pdtb3/raw/{section}/wsj_{section}01", text)
        gold = annotator_row("Implicit", *arguments, "Contingency.Cause.Result", "so")
        write(tmp_path / f"pdtb3/gold/{section}/wsj_{section}01", gold)
    run(project, "pdtb3", pdtb3=str(tmp_path / "pdtb3"), seeds=1, overrides=toy)
    assert row(table(project, "pdtb3_ldsgm"), "LDSGM") == ["LDSGM", "1", *["100.0"] * 6]


def test_cdtb(project, tmp_path):
    rows = [("Implicit", ["Causation"], "天 下雨 了", "比赛 取消 了", "")]
    for split in ("train", "dev", "test", "blind-test"):
        write_conll_folder(
            tmp_path / f"zh/conll16st-zh-{split}", "chtb_0001", "天 下雨 了 ， 比赛 取消 了 。", rows
        )
    run(project, "cdtb", cdtb=str(tmp_path / "zh"), zh_vectors="null", seeds=1, overrides=SHORT)
    assert row(table(project, "cdtb_sgcn"), "SGCN") == ["SGCN", "1", "100.0 (66.02)"]
