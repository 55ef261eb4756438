"""Jobs that cron skipped while the machine slept or was off. OpenClaw's cron makes up for its own."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from filelock import FileLock
from pydantic import AwareDatetime, BaseModel

from ...adapters.crontab import Crontab, last_due
from ...workspace.layout import Workspace
from ...workspace.runs import SETUP_PATH, read_runs
from ...workspace.state import load_state, save_state
from .setups import JOBS, installed_at, job_keys

# Cron starts the jobs of one minute together, and one that is slow to start was not missed.
_GRACE = timedelta(minutes=5)
_LOCK_SECONDS = 10


class Starts(BaseModel):
    """When each job last set out. It may then wait for hours in the queue, or be killed, and so record no run."""

    started: dict[str, AwareDatetime] = {}


def _starts_path(root: Path) -> Path:
    return (root / SETUP_PATH).with_name("started.json")


def read_starts(root: Path) -> Starts:
    return load_state(Starts, _starts_path(root)) or Starts()


def _last_due(workspace: Workspace, env: Mapping[str, str], now: datetime) -> dict[str, datetime]:
    """By the crontab itself, where the owner may have moved a job or switched it off."""
    lines = [line for line in Crontab(env).jobs() if line.enabled and line.key in job_keys(workspace.root)]
    return {job: due for line in lines if (due := last_due(line.cron, now)) for job in JOBS if job in line.argv}


def claim(jobs: Sequence[str], workspace: Workspace, env: Mapping[str, str], now: datetime) -> list[str]:
    """Note that these jobs start, and so do those that were missed, which are returned.

    A job is missed if it was neither started nor run by hand since it was last due. So it is made up once however
    many times were skipped, and if it fails, it waits for its next time.
    """
    path = _starts_path(workspace.root)
    with FileLock(path.with_suffix(".lock"), timeout=_LOCK_SECONDS):
        starts = read_starts(workspace.root)
        ran = {runs.job: (runs.last_good, runs.last_failure) for runs in read_runs(workspace)}

        def last_try(job: str) -> datetime:
            return max(filter(None, [installed_at(workspace.root), starts.started.get(job), *ran.get(job, ())]))

        due = _last_due(workspace, env, now)
        missed = [job for job in due if job not in jobs and last_try(job) < due[job] < now - _GRACE]
        if jobs or missed:
            starts.started |= dict.fromkeys([*jobs, *missed], now)
            save_state(starts, path)
    return missed
