import subprocess
import sys

import pytest

from agent_memsearch.workspace.errors import ModelError
from agent_memsearch.workspace.layout import Workspace
from agent_memsearch.workspace.runs import read_runs, record_run, recording
from agent_memsearch.workspace.settings import Settings
from support import write

RECORDER = """
import pathlib, sys
from agent_memsearch.workspace import layout, runs, settings
for _ in range(10):
    runs.record_run(layout.Workspace(pathlib.Path(sys.argv[1]), settings.Settings()), "index", error="no")
"""


@pytest.fixture
def workspace(root):
    return Workspace(root, Settings())


def test_a_failure_keeps_the_last_good_run_until_the_next(workspace):
    assert read_runs(workspace) == [] and not list(workspace.memory_dir.iterdir())
    record_run(workspace, "index", {"files": 3})
    record_run(workspace, "index", error=ModelError("no model; fetch it"))
    [runs] = read_runs(workspace)
    assert (runs.failures, runs.counts, runs.error) == (1, {"files": 3}, "no model; fetch it")
    assert "FAILED" in runs.describe() and "last good run 2" in runs.describe()
    record_run(workspace, "index")
    assert "FAILED" not in read_runs(workspace)[0].describe()


def test_an_unexpected_errors_text_is_not_kept(workspace):
    with pytest.raises(KeyError), recording(workspace, "hook"):
        raise KeyError("allergic to penicillin")
    assert read_runs(workspace)[0].error.startswith("unexpected KeyError")
    assert "penicillin" not in workspace.state_file("runs.json").read_text()


def test_no_process_loses_anothers_record(workspace):
    workers = [subprocess.Popen([sys.executable, "-c", RECORDER, workspace.root]) for _ in range(3)]
    assert [worker.wait() for worker in workers] == [0, 0, 0]
    assert read_runs(workspace)[0].failures == 30


@pytest.mark.parametrize("damage", ["{", '{"memsearch_format": 1, "jobs": {"index": {"last_good": 3}}}'])
def test_a_damaged_record_is_kept_aside(workspace, damage):
    workspace.state_file("runs.json").write_text(damage)
    record_run(workspace, "capture")
    assert [runs.job for runs in read_runs(workspace)] == ["capture"]
    assert [path.read_text() for path in workspace.memory_dir.glob(".state/runs.json.kept-*")] == [damage]


def test_where_nothing_can_be_written_it_only_warns(workspace, caplog):
    write(workspace.memory_dir, {".state": "a file in the way, which stops even root"})
    record_run(workspace, "index")
    assert read_runs(workspace) == [] and "was not recorded" in caplog.text
