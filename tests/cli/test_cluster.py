"""`annotate --scheduler`, on a real Dask cluster of local processes."""

import json
import os
import signal
import sys

import pytest
from toy_parser import TEXTS

from spacy_idrr.cli import annotating

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(
        **settings, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}
    ) as cluster:
        yield cluster


@pytest.fixture
def annotate(command, weights, tmp_path, monkeypatch):
    """One shard a document."""
    monkeypatch.setattr(annotating, "_BATCH_CHARACTERS", 1)
    rows = [{"id": number, "text": text, "page": number} for number, text in enumerate([*TEXTS] * 4)]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return lambda name, *more: command(
        "annotate", tmp_path / "in.jsonl", "-m", weights, "-o", tmp_path / name, *more
    )


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_the_output_equals_one_process_s_though_a_worker_is_killed(annotate, cluster, tmp_path):
    marker = tmp_path / "killed"

    class DieHalfway(distributed.WorkerPlugin):
        def transition(self, key, start, finish, **kwargs):
            if finish == "executing" and len(list(marker.parent.glob(".cluster.jsonl.partial/[!.]*"))) >= 10:
                try:
                    marker.touch(exist_ok=False)
                except FileExistsError:
                    return
                os.kill(os.getpid(), signal.SIGKILL)

    with distributed.Client(cluster, set_as_default=False) as client:
        client.register_plugin(DieHalfway())
    assert annotate("cluster.jsonl", "--scheduler", cluster.scheduler_address)[0] == 0
    assert annotate("here.jsonl")[0] == 0
    assert (tmp_path / "cluster.jsonl").read_text() == (tmp_path / "here.jsonl").read_text()
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "cluster.jsonl",
        "here.jsonl",
        "in.jsonl",
        "killed",
    ]


def test_a_rerun_skips_finished_shards(annotate, cluster, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("spacy_idrr.cli.shards.Shards.remove", lambda self: None)
        assert annotate("out.jsonl", "--scheduler", cluster.scheduler_address)[0] == 0
    status, _, error = annotate("out.jsonl", "--scheduler", cluster.scheduler_address)
    assert (status, "24 documents were already done" in error) == (0, True)


def test_a_workers_error_comes_back_plainly(annotate, cluster):
    status, _, error = annotate("out.jsonl", "--scheduler", cluster.scheduler_address, "--kind", "Tacit")
    assert (status, "Error: `kinds` names ['Tacit']" in error) == (1, True)


def test_a_bad_address(annotate):
    status, _, error = annotate("out.jsonl", "--scheduler", "nonsense://")
    assert (status, "Could not reach the Dask scheduler" in error) == (1, True)
