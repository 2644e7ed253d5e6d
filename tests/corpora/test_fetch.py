import os
import subprocess

import pytest
from corpora.helpers import run, write, write_gum

from spacy_idrr import IdrrError
from spacy_idrr.corpora import gum_download
from spacy_idrr.corpora.gum_download import content_digest

CONLLU = "dep/GUM_bio_rain.conllu"


def git(folder, *arguments):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(
        ["git", *identity, *arguments], cwd=folder, env=environment, text=True
    ).strip()


@pytest.fixture(scope="module")
def upstream(tmp_path_factory):
    """A repository that has moved on since the wanted commit, the commit, and its digest."""
    folder = write_gum(tmp_path_factory.mktemp("upstream"))
    write(folder / "xml/GUM_bio_rain.xml", "<text/>")
    git(folder, "init", "--quiet")
    git(folder, "config", "uploadpack.allowFilter", "true")
    git(folder, "add", ".")
    git(folder, "commit", "--quiet", "-m", "First")
    commit, digest = git(folder, "rev-parse", "HEAD"), content_digest(folder)
    write(folder / CONLLU, "changed")
    git(folder, "commit", "--quiet", "-am", "Second")
    return folder, commit, digest


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_fetches_the_needed_files_of_the_commit_once(upstream, tmp_path, convert):
    repo, commit, digest = upstream
    dest = tmp_path / "assets/gum"
    assert "Wrote" in run("fetch-gum", dest, "--local", "", "--repo", repo, "--commit", commit)
    assert content_digest(dest) == digest
    assert {name.rpartition("/")[2].removesuffix(".conllu") for name in files(dest)} == {
        *("GUM_news_rain", "GUM_fiction_rain", "GUM_bio_rain", "GUM_vlog_rain"),
        *("splits.md", "LICENSE.txt", ".fetch-gum.json"),
    }
    assert list(dest.parent.iterdir()) == [dest]
    assert sorted(convert(dest)[0]) == ["dev", "test", "train"]
    assert "up to date" in run("fetch-gum", dest, "--repo", tmp_path / "gone", "--commit", commit)


def test_unneeded_files_are_never_downloaded(upstream, tmp_path):
    repo, commit, _ = upstream
    checkout = gum_download._check_out(str(repo), commit, tmp_path / "checkout")
    missing = git(checkout, "rev-list", "--objects", "--missing=print", "HEAD")
    assert f"?{git(repo, 'rev-parse', 'HEAD:xml/GUM_bio_rain.xml')}" in missing.split()
    assert not [name for name in files(checkout) if "GENTLE" in name or "reddit" in name]


def test_a_damaged_download_is_replaced(upstream, tmp_path):
    repo, commit, digest = upstream
    command = ("fetch-gum", tmp_path, "--repo", repo, "--commit", commit, "--digest", digest)
    run(*command)
    write(tmp_path / CONLLU, "damaged")
    run(*command)
    assert content_digest(tmp_path) == digest


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--digest", "0" * 64), "not the expected files of GUM"),
        (("--commit", "1" * 40), "(?s)Could not fetch GUM.*--local"),
        (("--commit", "main"), "Give all 40 digits"),
    ],
)
def test_a_failure_leaves_nothing(upstream, tmp_path, options, message):
    repo, commit, _ = upstream
    with pytest.raises(IdrrError, match=message):
        run("fetch-gum", tmp_path / "gum", "--repo", repo, "--commit", commit, *options)
    assert list(tmp_path.iterdir()) == []


def test_a_missing_git_is_named(upstream, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(IdrrError, match="git is not installed"):
        run("fetch-gum", tmp_path / "gum", "--repo", upstream[0])


def test_a_local_copy_is_verified_whatever_its_line_ends(upstream, tmp_path):
    local, dest = write_gum(tmp_path / "local"), tmp_path / "gum"
    write(local / CONLLU, (local / CONLLU).read_bytes().replace(b"\n", b"\r\n"))
    with pytest.raises(IdrrError, match=f"not {gum_download.DIGEST}"):
        run("fetch-gum", dest, "--local", local)
    assert "Wrote" in run("fetch-gum", dest, "--local", local, "--digest", upstream[2])
    assert "up to date" in run("fetch-gum", dest, "--local", local, "--digest", "none")


@pytest.mark.parametrize("is_ours", [True, False])
def test_other_peoples_files_are_never_deleted(tmp_path, is_ours):
    local, dest = write_gum(tmp_path / "local"), tmp_path / "gum"
    command = ("fetch-gum", dest, "--local", local, "--digest", "none")
    if is_ours:
        run(*command)
        write(dest / CONLLU, "damaged")
    notes = write(dest / "notes.txt", "mine")
    with pytest.raises(IdrrError, match="files that fetch-gum did not write"):
        run(*command)
    assert notes.read_text() == "mine"
