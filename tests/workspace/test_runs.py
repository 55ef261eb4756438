import subprocess
import sys
from datetime import date, timedelta

import pytest

from agent_memsearch.workspace.errors import ModelError
from agent_memsearch.workspace.layout import Workspace
from agent_memsearch.workspace.runs import SETUP_PATH, read_runs, record_run, recording
from agent_memsearch.workspace.settings import Settings
from support import TODAY, run, write

RECORDER = """
import pathlib, sys
from agent_memsearch.workspace import layout
from agent_memsearch.workspace import runs
from agent_memsearch.workspace import settings
for _ in range(10):
    runs.record_run(layout.Workspace(pathlib.Path(sys.argv[1]), settings.Settings()), "index", error="no")
"""
WAITER = """
import pathlib, sys
from agent_memsearch.workspace import layout
from agent_memsearch.workspace import runs
from agent_memsearch.workspace import settings
with runs.recording(layout.Workspace(pathlib.Path(sys.argv[1]), settings.Settings()), "consolidate"):
    print(flush=True)
    sys.stdin.read()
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


@pytest.mark.parametrize("damage", ["{", '{"memsearch_format": 1, "jobs": {"index": {"last_good": []}}}'])
def test_a_damaged_record_is_kept_aside(workspace, damage):
    workspace.state_file("runs.json").write_text(damage)
    record_run(workspace, "capture")
    assert [runs.job for runs in read_runs(workspace)] == ["capture"]
    assert [path.read_text() for path in workspace.memory_dir.glob(".state/runs.json.kept-*")] == [damage]


def test_where_nothing_can_be_written_it_only_warns(workspace, caplog):
    write(workspace.memory_dir, {".state": "a file in the way, which stops even root"})
    record_run(workspace, "index")
    assert read_runs(workspace) == [] and "was not recorded" in caplog.text


def test_a_run_that_was_killed_is_a_failure_and_one_under_way_is_not(workspace):
    record_run(workspace, "consolidate")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WAITER, workspace.root], **pipes) as job:
        job.stdout.readline()
        assert not read_runs(workspace)[0].needs_attention
        job.kill()
    assert "it was killed" in run(workspace.root, "status").stdout
    run(workspace.root, "consolidate")
    assert not read_runs(workspace)[0].needs_attention


def test_a_bad_setting_is_recorded_as_the_nights_failure(root):
    run(write(root, {"MEMORY.md": "- Likes tea.\n"}), "schedule", "run", "consolidate")
    run(root, "schedule", "run", "consolidate", env={"MEMSEARCH_INTERVAL_HOURS": "often"}, check=False)
    said = run(root, "status").stdout
    assert "FAILED" in said and "interval_hours" in said.lower()


def test_a_night_with_a_broken_model_or_an_unreadable_note_is_not_shown_as_good(root):
    notes = {"memory/2026-03-14.md": "- We decided to move the invoices.\n", "memory/2026-03-13.md": b"caf\xe9\0"}
    write(root, notes)
    for env, said in (({"MEMSEARCH_LLM_COMMAND": "false"}, "FAILED"), ({}, "WARNINGS")):
        run(root, "schedule", "run", "consolidate", "--today", TODAY, env=env, check=False)
        assert said in run(root, "status").stdout


def test_a_scheduled_job_that_has_not_run_for_days_is_overdue(workspace):
    record_run(workspace, "consolidate")
    later = date.today() + timedelta(days=12)
    assert "not scheduled" in read_runs(workspace, later)[0].describe()
    write(workspace.root, {SETUP_PATH: '{"memsearch_format": 1, "via": "crontab", "jobs": ["consolidate"]}'})
    assert [read_runs(workspace, day)[0].needs_attention for day in (date.today(), later)] == [False, True]
    assert "OVERDUE" in run(workspace.root, "status", "--today", later).stdout
