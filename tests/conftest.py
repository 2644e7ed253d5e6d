import sys

import hypothesis
import pytest
import spacy
import torch
from toys import make_pipeline, paragraph_encoder, save_toy_encoder

from spacy_idrr.cli import main

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis.settings.load_profile("seeded")
# Toy models only lose time to more threads.
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def roberta(tmp_path_factory):
    return save_toy_encoder(tmp_path_factory.mktemp("roberta"), "roberta")


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    return save_toy_encoder(tmp_path_factory.mktemp("bert"), "bert")


@pytest.fixture(scope="session")
def english():
    """A blank pipeline that tests must not change."""
    return spacy.blank("en")


@pytest.fixture(scope="session")
def trained(roberta):
    """A pipeline that has learnt `toys.PAIRS`. Tests must not change it."""
    return make_pipeline(paragraph_encoder(roberta), steps=80)


@pytest.fixture(scope="session")
def trained_path(trained, tmp_path_factory):
    path = tmp_path_factory.mktemp("trained")
    trained.to_disk(path)
    return path


@pytest.fixture
def command(monkeypatch, capsys):
    """Run `spacy-idrr` in this process, and return its exit status, output and error output."""

    def run(*args):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["spacy-idrr", *map(str, args)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
