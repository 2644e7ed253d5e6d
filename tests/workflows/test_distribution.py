"""The package as users get it: a wheel that is built from the sdist, run outside the checkout."""

import os
import subprocess
import sys

import pytest
from toys import ROOT

from spacy_idrr.project_files import project_files


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("distribution")
    subprocess.run([sys.executable, "-m", "build", "-q", "--no-isolation", "-o", folder, ROOT], check=True)
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index"]
    subprocess.run([*pip, "--target", folder / "site", *folder.glob("*.whl")], check=True)
    return folder / "site"


def files(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in found if "__pycache__" not in path.parts}


def test_the_wheel_holds_every_file(site):
    installed = {path for path in files(site / "spacy_idrr") if path.parts[0] != "project"}
    assert installed == files(ROOT / "spacy_idrr")
    assert (site / "spacy_idrr/py.typed").is_file()
    assert files(site / "spacy_idrr/project") == set(project_files())


def test_a_project_without_the_checkout(site, tmp_path):
    script = f"import spacy_idrr.cli as cli; assert cli.__file__.startswith({str(site)!r}); cli.main()"
    environment = {**os.environ, "PYTHONPATH": str(site)}
    subprocess.run([sys.executable, "-c", script, "init-project"], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "configs/cpu.cfg").read_bytes() == (ROOT / "configs/cpu.cfg").read_bytes()
    assert files(tmp_path) == set(project_files())


def test_changed_files_are_not_replaced(command, tmp_path):
    (tmp_path / "project.yml").write_text("mine")
    status, _, error = command("init-project", tmp_path)
    assert (status, "project.yml would be replaced" in error, len(files(tmp_path))) == (1, True, 1)
    assert command("init-project", tmp_path, "--force")[0] == 0
    assert (tmp_path / "project.yml").read_text() != "mine"
