import sys

import hypothesis
import pytest
import spacy
import torch
from toy_parser import train_extractor, train_parser
from toys import make_pipeline, paragraph_encoder, save_toy_encoder

from spacy_idrr.cli import main
from spacy_idrr.cli.export import export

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


@pytest.fixture(scope="session")
def extractor_path(tmp_path_factory):
    """A pipeline whose `discourse_arguments` has learnt `toy_parser.TEXTS`."""
    path = tmp_path_factory.mktemp("extractor")
    train_extractor().to_disk(path)
    return path


@pytest.fixture(scope="session")
def parser(roberta, extractor_path):
    """A pipeline that has learnt the kinds and senses of `toy_parser.TEXTS`. Tests must not change it."""
    return train_parser(roberta, extractor_path)


@pytest.fixture(scope="session")
def weights(parser, tmp_path_factory):
    """That model, exported."""
    folder = tmp_path_factory.mktemp("weights")
    parser.to_disk(folder / "pipeline")
    export(str(folder / "pipeline"), folder / "weights")
    return str(folder / "weights")
