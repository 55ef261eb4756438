"""Jobs that fall due while the machine sleeps."""

import os
import re
from datetime import UTC, datetime, timedelta

import pytest

from agent_memsearch.adapters.crontab import last_due, machine_zone
from agent_memsearch.api import Memory
from agent_memsearch.hosts.jobs import schedule
from agent_memsearch.hosts.jobs.missed import claim
from agent_memsearch.hosts.jobs.runner import Member
from agent_memsearch.hosts.jobs.setups import SETUP_PATH
from agent_memsearch.workspace.runs import read_runs, record_run
from machine import Machine


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path / "bin").with_crontab()


def install(root, machine, jobs, *, slept=True, **variables):
    """The jobs' times were twelve hours ago, and the machine has been asleep for weeks."""
    when = f"{datetime.now(UTC) - timedelta(hours=12):%H:%M}"
    times = {"MEMSEARCH_TIMEZONE": "UTC", "MEMSEARCH_NIGHTLY_TIME": when, "MEMSEARCH_COMPRESS_TIME": when}
    changes = schedule.install([Member(root)], machine.variables() | times | variables, jobs=jobs)
    if slept:
        os.utime(root / SETUP_PATH, (0, 0))
    return [change.job.name for change in changes if change.op != "remove"]


def missed(root, machine, *jobs, later=timedelta()):
    return claim(jobs, Memory(root).workspace, machine.variables(), datetime.now(UTC) + later)


def test_any_choice_of_jobs_has_a_line_that_comes_each_hour(root, machine):
    assert "memsearch_missed_workspace" in install(root, machine, ["compress"])
    assert "memsearch_missed_workspace" in install(root, machine, ["capture"], MEMSEARCH_INTERVAL_HOURS="6")
    assert install(root, machine, ["capture"]) == ["memsearch_capture_workspace"]
    assert "missed" not in machine.table.read_text()


def test_a_missed_job_runs_once_even_if_it_fails(root, machine):
    install(root, machine, ["index"], MEMSEARCH_MODEL="/no/such-model")
    assert [machine.fire("memsearch_missed_workspace").returncode for _ in range(2)] == [1, 0]
    assert [(runs.job, runs.failures) for runs in read_runs(Memory(root).workspace)] == [("index", 1)]


def test_the_hourly_capture_makes_up_for_the_rest_until_they_are_due_again(root, machine):
    install(root, machine, ["capture,consolidate,index,compress"])
    assert missed(root, machine, "capture") == ["consolidate", "index", "compress"]
    assert missed(root, machine, "capture", later=timedelta(hours=11)) == []
    # At its own time, a job is cron's to start.
    assert missed(root, machine, "capture", later=timedelta(hours=12, minutes=1)) == []
    assert missed(root, machine, "capture", later=timedelta(hours=13))[:2] == ["consolidate", "index"]


def test_what_is_new_disabled_queued_or_done_by_hand_was_not_missed(root, machine):
    install(root, machine, ["consolidate,index,compress"], slept=False)
    assert missed(root, machine) == []
    os.utime(root / SETUP_PATH, (0, 0))
    machine.table.write_text(re.sub(r"(?m)^(?=.*per_agent_compression)", "# ", machine.table.read_text()))
    record_run(Memory(root).workspace, "index")
    assert missed(root, machine, "consolidate") == [] and missed(root, machine) == []


@pytest.mark.parametrize(
    ("cron", "due"),
    [
        ("0 2 * * *", (18, 2, 0)),
        ("10 3 * * 0", (15, 3, 10)),
        ("10 3 * * 7", (15, 3, 10)),
        ("0 */6 * * *", (18, 6, 0)),
        ("5,35 20-22 * * 1-5", (17, 22, 35)),
        ("0 2 1 * *", (1, 2, 0)),
        ("0 2 * * sun", (15, 2, 0)),
        ("@reboot", None),
    ],
)
def test_when_a_line_was_last_due(cron, due):
    def march(*when):
        return datetime(2026, 3, *when, tzinfo=machine_zone())

    assert last_due(cron, march(18, 9, 41)) == (due and march(*due))
