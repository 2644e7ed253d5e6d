"""Getting a verified copy of the files of GUM that GDTB needs."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from ..errors import IdrrError
from .folders import walk
from .readers.gum import SPLITS_FILE, document_files, is_usable, read_splits, require_file

REPOSITORY = "https://github.com/amir-zeldes/gum.git"
COMMIT = "72ce5ac14978a324c2fd18d49484e65292cbe316"  # The tag V11.1.0.
DIGEST = "42f0ef4c40e9e514907a3757ed568811a175fe359117cdce76f2b7e0ee9d3f74"
NO_DIGEST = "none"

_LICENSE_FILE = "LICENSE.txt"
# Marks a folder as one that this module made, and so may replace.
_RECEIPT_FILE = ".fetch-gum.json"
_GIT_SETTINGS = {
    "core.sparseCheckout": "true",
    "core.sparseCheckoutCone": "false",
    "core.autocrlf": "false",
    "http.lowSpeedLimit": "1000",
    "http.lowSpeedTime": "60",
}
# Git sets these for its hooks. They would aim our commands at the caller's repository.
_GIT_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


def fetch_gum(
    dest: Path,
    *,
    local: Path | None = None,
    repo: str = REPOSITORY,
    commit: str = COMMIT,
    digest: str | None = None,
) -> bool:
    """Make `dest` hold GUM, from `local` or else from `repo`. Returns False if it already did.

    `digest` defaults to the pinned one for the pinned commit, and to no check for any other.
    """
    commit = commit.lower()
    if not re.fullmatch("[0-9a-f]{40}", commit):
        raise IdrrError(f"{commit!r} is not a commit. Give all 40 digits of its hash.")
    expected = digest or (DIGEST if commit == COMMIT else NO_DIGEST)
    if _is_current(dest, local, commit, expected):
        return False
    _check_replaceable(dest)
    dest = dest.resolve()
    dest.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{dest.name}.", dir=dest.parent) as scratch:
        source = local or _check_out(repo, commit, Path(scratch, "checkout"))
        found = content_digest(source)
        if expected not in (found, NO_DIGEST):
            raise IdrrError(
                f"{local or repo}: these are not the expected files of GUM: their digest is {found}, "
                f"not {expected}. Use an unchanged copy of commit {commit}, or accept this one with --digest."
            )
        _copy(source, Path(scratch, "new"), {"commit": commit, "digest": found})
        if dest.exists():
            dest.rename(Path(scratch, "old"))
        Path(scratch, "new").rename(dest)
    return True


def content_digest(folder: Path) -> str:
    """SHA-256 of what the converter reads. Other files, and the kind of line end, do not change it."""
    digest = hashlib.sha256()
    for name, split in _usable_splits(folder).items():
        for file in document_files(name):
            content = require_file(folder / file).read_bytes().replace(b"\r\n", b"\n")
            digest.update(f"{split} {file} {len(content)}\n".encode() + content)
    return digest.hexdigest()


def _usable_splits(folder: Path) -> dict[str, str]:
    return {name: split for name, split in sorted(read_splits(folder).items()) if is_usable(name)}


def _read_receipt(dest: Path) -> dict[str, str]:
    try:
        return dict(json.loads((dest / _RECEIPT_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _is_current(dest: Path, local: Path | None, commit: str, expected: str) -> bool:
    try:
        found = content_digest(dest)
    except IdrrError:
        return False
    if expected != NO_DIGEST:
        return found == expected
    if local:
        return found == content_digest(local)
    receipt = _read_receipt(dest)
    return (receipt.get("commit"), receipt.get("digest")) == (commit, found)


def _check_replaceable(dest: Path) -> None:
    if not dest.exists() or (dest.is_dir() and not any(dest.iterdir())):
        return
    ours = {dest / file for file in _read_receipt(dest).get("files", ())}
    if not ours or any(path.is_file() and path not in ours for path in walk(dest)):
        raise IdrrError(
            f"{dest}: this is not the expected copy of GUM, and it holds files that fetch-gum did not write. "
            "Move it away, or give another folder."
        )


def _copy(source: Path, target: Path, receipt: dict[str, str]) -> None:
    files = [SPLITS_FILE, *(file for name in _usable_splits(source) for file in document_files(name))]
    if (source / _LICENSE_FILE).is_file():
        files.append(_LICENSE_FILE)
    for file in files:
        (target / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / file, target / file)
    (target / _RECEIPT_FILE).write_text(json.dumps({**receipt, "files": files}), encoding="utf-8")


def _check_out(repo: str, commit: str, folder: Path) -> Path:
    patterns = [f"/{SPLITS_FILE}", f"/{_LICENSE_FILE}"]
    patterns += [f"/{file}" for file in document_files("GUM_*")]
    patterns += [f"!/{file}" for file in document_files("GUM_reddit_*")]
    (folder / ".git/info").mkdir(parents=True)
    (folder / ".git/info/sparse-checkout").write_bytes("\n".join(patterns).encode())
    address = str(Path(repo).resolve()) if os.path.isdir(repo) else repo
    try:
        _git(folder, "init", "--quiet")
        _git(folder, "remote", "add", "--", "origin", address)
        _git(folder, "fetch", "--quiet", "--depth=1", "--filter=blob:none", "--no-tags", "origin", commit)
        _git(folder, "checkout", "--quiet", "--detach", "FETCH_HEAD")
        head = _git(folder, "rev-parse", "HEAD")
    except (FileNotFoundError, subprocess.CalledProcessError) as error:
        cause = "git is not installed" if isinstance(error, OSError) else f"git says: {error.stderr.strip()}"
        raise IdrrError(
            f"Could not fetch GUM from {repo}: {cause}\nCheck the connection and try again. Or get commit "
            f"{commit} another way, such as the repository's ZIP download, and give its folder with --local."
        ) from None
    if head != commit:
        raise IdrrError(f"{repo} gave the commit {head}, not {commit}. Check --repo and --commit.")
    return folder


def _git(folder: Path, *arguments: str) -> str:
    settings = [word for key, value in _GIT_SETTINGS.items() for word in ("-c", f"{key}={value}")]
    environment = {name: value for name, value in os.environ.items() if name not in _GIT_LOCATIONS}
    return subprocess.run(
        ["git", *settings, *arguments],
        cwd=folder,
        env={**environment, "GIT_TERMINAL_PROMPT": "0"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=True,
    ).stdout.strip()
