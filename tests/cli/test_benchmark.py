"""That the benchmarks run and report. How fast anything is, no test asks."""

import json
import os
from functools import partial

import pytest
from toy_parser import save_corpus
from turns import note_turns

from spacy_idrr.benchmarks.inference import count_words, scaled_inputs
from spacy_idrr.benchmarks.processes import take_turns
from spacy_idrr.cli import benchmark


@pytest.fixture
def run(command, english, roberta, tmp_path):
    corpus = save_corpus(english, tmp_path / "dev.spacy")

    def run(*arguments):
        status, output, error = command(
            "benchmark", corpus, "--baseline", roberta, "-o", tmp_path / "out.json", *arguments
        )
        assert status == 0, error
        return output, json.loads((tmp_path / "out.json").read_text())

    return run


def test_inference(run, weights):
    output, (baseline, ours) = run("-m", weights, "--words", 100)
    assert (baseline["ratio"], ours["words"], ours["type_accuracy"], ours["raw_f"]) == (
        1,
        baseline["words"],
        1,
        1,
    )
    assert ours["ratio"] == pytest.approx(baseline["seconds"] / ours["seconds"])
    assert (100 <= ours["words"] < 115, 0 < ours["encoder_share"] < 1, "Peak MB" in output) == (
        True,
        True,
        True,
    )


def test_the_job_that_is_furthest_behind_runs_next(tmp_path):
    jobs = [partial(note_turns, tmp_path / "turns", *job) for job in (("a", 2), ("b", 4))]
    names, processes = zip(*take_turns(jobs), strict=True)
    assert ((tmp_path / "turns").read_text(), names) == ("abbabb", ("a", "b"))
    assert len({*processes, os.getpid()}) == 3


def test_training(run, monkeypatch):
    monkeypatch.setattr(benchmark, "in_new_process", lambda function, *args: function(*args))
    _, (baseline, *ours) = run("--training", "--steps", 2)
    assert [each["name"] for each in ours] == ["Every layer", "Adapters", "Adapters, int8"]
    for each in ours:
        assert each["ratio"] == pytest.approx(each["speed"] / baseline["speed"])
        assert 0 < each["optimizer_share"] < 1


def test_scaled_inputs_come_in_two_sizes():
    sizes = [(len(texts), count_words(texts)) for _, texts in scaled_inputs(["It rained hard. We all left."])]
    assert sizes == [(100, 1500), (1000, 15000), (1, 1500), (1, 15000), (1, 200), (1, 2000)]
