"""What runs when a schedule fires, in cron's bare environment and with nobody watching."""

import logging
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, date, datetime
from pathlib import Path

from filelock import FileLock

from ...adapters.crontab import Crontab
from ...adapters.openclaw_cron import OpenClawCron
from ...embeddings.cache import cache_dir
from ...workspace.errors import MemsearchError
from ...workspace.privacy.sessions import ceiling, require_main
from ...workspace.runs import error_message, read_runs
from .missed import claim
from .notifications import announce
from .runner import DISTILLING, JobOutcome, Member, run_job
from .setups import JOBS, read_setup

log = logging.getLogger("agent_memsearch")

_QUEUE_SECONDS = 4 * 3600
_DREAMING_SECONDS = 30 * 60
_POLL_SECONDS = 5
_MOST_FAILURES_REPORTED = 5


@contextmanager
def _turn() -> Iterator[None]:
    """One scheduled job at a time: every agent's fires at the same minute, and each may load a model."""
    with ExitStack() as held:
        # The queue only spares memory, so a job that can't join it runs all the same.
        with suppress(OSError):
            held.enter_context(FileLock(cache_dir() / "scheduled.lock").acquire(_QUEUE_SECONDS, poll_interval=0.5))
        yield


def _wait_for_dreaming(env: Mapping[str, str]) -> None:
    """Dreaming writes MEMORY.md from what it read at its start, under locks that we can't take."""
    cron = OpenClawCron(env)
    deadline = time.monotonic() + _DREAMING_SECONDS
    # A Gateway that doesn't answer isn't dreaming.
    with suppress(MemsearchError):
        while cron.dreaming_schedule() and cron.is_dreaming() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)


def _with_missed(jobs: Sequence[str], member: Member, env: Mapping[str, str]) -> Sequence[str]:
    try:
        missed = claim(jobs, member.open(env), env, datetime.now(UTC))
    except (MemsearchError, OSError) as error:
        log.warning("missed jobs were not looked for: %s", error_message(error))
        return jobs
    return [job for job in JOBS if job in (*jobs, *missed)]


def run_scheduled(jobs: Sequence[str], root: Path, *, today: date | None = None) -> list[JobOutcome]:
    """Run the jobs in order, with any that cron missed, even past a failure, then notify.

    The saved variables become this process's own.
    """
    require_main(ceiling(os.environ), "run scheduled jobs")
    setup = read_setup(root)
    member = setup.member(root) if setup else Member(root)
    if setup:
        os.environ.update(setup.environment())
    env = dict(os.environ)
    if setup and setup.via == Crontab.name and today is None:
        jobs = _with_missed(jobs, member, env)
    if not jobs:
        return []
    outcomes = []
    with _turn():
        for job in jobs:
            if job in DISTILLING:
                _wait_for_dreaming(env)
            outcomes.append(run_job(job, member, env, today=today))
    announce([(member, outcome) for outcome in outcomes], env)
    return outcomes


def risks_being_disabled(failed: Sequence[str], root: Path) -> bool:
    """OpenClaw disables a job for good at its tenth error in a row, though the model may be back the night after."""
    with suppress(MemsearchError, OSError):
        if (setup := read_setup(root)) and setup.via == OpenClawCron.name:
            runs = read_runs(setup.member(root).open(os.environ))
            return any(found.job in failed and found.failures > _MOST_FAILURES_REPORTED for found in runs)
    return False
