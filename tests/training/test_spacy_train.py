"""Whole runs of spaCy's training loop, on the shipped configs."""

import json
import shutil
from collections import Counter

import pytest
import spacy
from spacy.cli.train import train
from toys import NAME, PAIRS, ROOT, TEXT, save_corpus
from typer.testing import CliRunner

from spacy_idrr import IdrrError
from spacy_idrr.pipeline.relation import RelationClassifier

# The others are trained in test_weights.py and test_project.py.
CONFIGS = ["cpu", "ldsgm", "quick", "sgcn", "sgcn_zh"]


class Killed(Exception):
    pass


@pytest.fixture
def run(english, roberta, tmp_path):
    corpus = save_corpus(english, tmp_path / "corpus")

    def run(output, config="quick", **overrides):
        settings = {f"paths.{split}": str(corpus / f"{split}.spacy") for split in ("train", "dev")}
        settings |= {"training.max_steps": 12, "training.eval_frequency": 3, "training.batcher.size": 4}
        settings["paths.checkpoints"] = str(tmp_path / output / "checkpoints")
        if "sgcn" not in config:
            settings[f"components.{NAME}.model.encoder.name"] = str(roberta)
            settings[f"components.{NAME}.model.head.hidden_width"] = 8
        train(ROOT / f"configs/{config}.cfg", tmp_path / output, overrides=settings | overrides)
        return tmp_path / output

    return run


def saved(folder, model):
    """The checksums of all the component's files."""
    return json.loads((folder / model / NAME / "manifest.json").read_text())["files"]


@pytest.mark.parametrize("config", CONFIGS)
def test_every_config_trains(run, config):
    nlp = spacy.load(run("out", config, **{"training.max_steps": 3}) / "model-best")
    scores = nlp.meta["performance"]
    levels = nlp.get_pipe(NAME).hierarchy.levels
    assert scores["discourse_acc"] == pytest.approx(
        sum(scores[f"discourse_{n}_acc"] for n in levels) / len(levels)
    )
    assert tuple(nlp(TEXT)._.discourse_relations[0].labels) == levels


def test_a_seed_reproduces(run):
    first, again, other = run("first"), run("again"), run("other", **{"system.seed": 1})
    assert saved(first, "model-last") == saved(again, "model-last") != saved(other, "model-last")


@pytest.mark.parametrize(("config", "patience"), [("quick", 0), ("sgcn", 7)])
@pytest.mark.parametrize("best_step", [6, 12])
def test_a_killed_run_ends_as_if_it_had_not_been(run, monkeypatch, config, patience, best_step):
    """The dev score is scripted, to put the best step before the kill or after it."""
    calls, update = Counter(), RelationClassifier.update

    def counted_update(self, *args, **kwargs):
        calls["updates"] += 1
        if calls["updates"] == calls["kill at"]:
            raise Killed
        return update(self, *args, **kwargs)

    def scripted_score(self, *args, **kwargs):
        step = (
            int(max(value for name, value in self.model.optimizer_state.items() if name.startswith("step")))
            - 1
        )
        return {"discourse_acc": 1 - abs(step - best_step) / 20}

    monkeypatch.setattr(RelationClassifier, "update", counted_update)
    monkeypatch.setattr(RelationClassifier, "score", scripted_score)
    settings = {"training.patience": patience, "training.optimizer.average_steps": 3 * bool(patience)}
    whole = run("whole", config, **settings)
    calls.update({"kill at": calls["updates"] + 12})
    with pytest.raises(Killed):
        run("resumed", config, **settings)
    calls.clear()
    resumed = run("resumed", config, **settings)
    # Steps 9 to 12, and the best step if it came before them.
    assert calls["updates"] == 4 + (best_step == 6)
    for model in ("model-best", "model-last"):
        assert saved(resumed, model) == saved(whole, model)
        assert spacy.load(resumed / model).pipe_names == [NAME]
    assert (saved(whole, "model-best") == saved(whole, "model-last")) == (best_step == 12)


def test_checkpoints_of_another_run_are_not_used(run):
    run("out", "sgcn")
    changed = {"training.optimizer.learn_rate": 0.02}
    assert saved(run("out", "sgcn", **changed), "model-last") == saved(
        run("new", "sgcn", **changed), "model-last"
    )


def test_a_damaged_checkpoint(run):
    folder = run("out", "sgcn") / "checkpoints"
    (folder / "step-12.safetensors").write_bytes(b"cut short")
    with pytest.raises(IdrrError, match=r"step-12\.safetensors: this checkpoint is damaged\. Delete"):
        run("out", "sgcn")
    shutil.rmtree(folder)
    assert spacy.load(run("out", "sgcn") / "model-best").pipe_names == [NAME]


def test_a_spreadsheet_with_flat_labels(run, command, tmp_path):
    rows = [f"{arg1};{arg2};{sense.split('.')[0].lower()}" for arg1, arg2, sense, _ in PAIRS]
    (tmp_path / "pairs.csv").write_text("\n".join(["Arg1;Arg2;Sense", *rows]))
    assert command("convert", tmp_path / "pairs.csv", tmp_path / "own")[0] == 0
    output = run("out", **{f"paths.{split}": str(tmp_path / "own/all.spacy") for split in ("train", "dev")})
    labels = spacy.load(output / "model-best").get_pipe(NAME).hierarchy.labels
    assert labels == {"class": ("comparison", "contingency", "expansion", "temporal")}


def test_spacy_assemble_with_labels_in_the_config(tmp_path):
    config = spacy.util.load_config(ROOT / "configs/sgcn.cfg")
    config["initialize"]["components"][NAME] = {"labels": {"top": ["A", "B"], "fine": ["A.x", "B.y"]}}
    config.to_disk(tmp_path / "config.cfg")
    result = CliRunner().invoke(
        spacy.cli.app, ["assemble", str(tmp_path / "config.cfg"), str(tmp_path / "out")]
    )
    assert result.exit_code == 0, result.output
    assert spacy.load(tmp_path / "out").get_pipe(NAME).hierarchy.levels == ("top", "fine")
