"""How each background job last went, so that no failure is silent. Only the main session may be shown this."""

import fcntl
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel

from .errors import MemsearchError, WorkspaceError
from .files.text import printable
from .layout import Workspace
from .secrets.masking import redact
from .state import StateFile, read_state

log = logging.getLogger("agent_memsearch")

SETUP_PATH = ".memsearch/.state/schedule.json"
"""What `schedule install` saves. It is not under memory_dir, since a variable in it may be what names that folder."""

_RUNNING = ".running"
_LOCK_SECONDS = 2
_GRACE = timedelta(hours=5)
_MOST_WARNINGS = 5
_KILLED = "it was killed before it finished; check the free memory, and whether the machine was shut down"


@dataclass(frozen=True)
class JobRuns:
    """A job's last good run with its `counts` and `warnings`, and its last failure with its `error`.

    `failures` counts the runs that have failed since the last good one. `idle_since` is given if a run is overdue.
    """

    job: str
    last_good: datetime | None = None
    counts: dict[str, int] = field(default_factory=dict)
    last_failure: datetime | None = None
    error: str | None = None
    failures: int = 0
    warnings: tuple[str, ...] = ()
    idle_since: datetime | None = None
    scheduled: bool = False

    @property
    def needs_attention(self) -> bool:
        """Nothing is expected of a job that was only ever run by hand."""
        return bool(self.failures or self.warnings or (self.idle_since and self.scheduled))

    def describe(self) -> str:
        """One line for a person, with times in UTC."""
        said = []
        if self.failures and self.last_failure:
            said.append(f"FAILED {self.last_failure:%Y-%m-%d %H:%M} UTC ({self.error})")
        if self.idle_since:
            state = "OVERDUE" if self.scheduled else "not scheduled"
            said.append(f"{state}, and has not run since {self.idle_since:%Y-%m-%d %H:%M} UTC")
        if self.last_good and self.warnings:
            said.append(f"ran {self.last_good:%Y-%m-%d %H:%M} UTC with WARNINGS ({' | '.join(self.warnings)})")
        elif self.failures or not self.idle_since:
            said.append(f"last good run {self.last_good:%Y-%m-%d %H:%M} UTC" if self.last_good else "no good run yet")
        return f"{self.job}: {'; '.join(said)}"


@dataclass
class Run:
    """What a job has to say of a run that ends well."""

    counts: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


class _StoredRuns(BaseModel):
    last_good: datetime | None = None
    counts: dict[str, int] = {}
    warnings: tuple[str, ...] = ()
    last_failure: datetime | None = None
    error: str | None = None
    failures: int = 0


class _RunsFile(StateFile):
    FILE = "runs.json"
    jobs: dict[str, _StoredRuns] = {}


def error_message(error: BaseException | str) -> str:
    """One line about a failure. Of an error that we didn't word, only the type: its text may quote a note."""
    if isinstance(error, OSError):
        error = WorkspaceError.caused_by(error)
    if not isinstance(error, str | MemsearchError):
        return f"unexpected {type(error).__name__}; run the command by hand to see more"
    return " ".join(printable(redact(str(error))).split())[:500]


def record_run(
    workspace: Workspace,
    job: str,
    counts: Mapping[str, int] | None = None,
    *,
    warnings: Sequence[str] = (),
    error: BaseException | str | None = None,
) -> None:
    """Note a good run of the job or, with `error`, a failed one. Where it can't be noted, warn; never raise."""
    now = datetime.now(UTC).replace(microsecond=0)
    try:
        with FileLock(workspace.state_file("runs.lock"), timeout=_LOCK_SECONDS):
            stored = _RunsFile.of(workspace)
            runs = stored.jobs.setdefault(job, _StoredRuns())
            if error is None:
                runs.last_good, runs.counts, runs.failures = now, dict(counts or {}), 0
                runs.warnings = tuple(map(error_message, warnings[:_MOST_WARNINGS]))
            else:
                runs.last_failure, runs.error, runs.failures = now, error_message(error), runs.failures + 1
            stored.save(workspace)
    except (OSError, MemsearchError) as cause:
        log.warning("the run of %s was not recorded: %s", job, error_message(cause))


@contextmanager
def running(workspace: Workspace, job: str) -> Iterator[None]:
    """Keep a locked file for as long as the block runs. A killed process leaves it behind, with no lock on it."""
    with ExitStack() as stack:
        with suppress(OSError):  # `record_run` says that nothing can be noted.
            path = workspace.state_file(job + _RUNNING)
            # Shared, since a scheduled job and the command that it starts both hold it.
            fcntl.flock(stack.enter_context(path.open("wb")), fcntl.LOCK_SH)
            stack.callback(path.unlink, missing_ok=True)
        yield


@contextmanager
def recording(workspace: Workspace, job: str, unless: type[Exception] | None = None) -> Iterator[Run]:
    """Record the block as a run of the job. It may fill in the `Run` that it is given.

    Errors pass through, and count as a failure `unless` they are of that type.
    """
    run = Run()
    with running(workspace, job):
        try:
            yield run
        except Exception as error:
            if not isinstance(error, unless or ()):
                record_run(workspace, job, error=error)
            raise
        record_run(workspace, job, run.counts, warnings=run.warnings)


def _modified(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def _killed(folder: Path) -> Iterator[tuple[str, datetime]]:
    """The jobs whose last run was killed, each with the time at which that began."""
    for path in folder.glob(f"*{_RUNNING}"):
        with suppress(OSError), path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield path.stem, _modified(path)


def _scheduled(workspace: Workspace) -> dict[str, datetime]:
    """The scheduled jobs, each with the time at which it was installed."""
    path = workspace.root / SETUP_PATH
    jobs = read_state(path).get("jobs")
    return dict.fromkeys(map(str, jobs), _modified(path)) if isinstance(jobs, list) else {}


def _with_idleness(runs: JobRuns, workspace: Workspace, installed: datetime | None, now: datetime) -> JobRuns:
    """A scheduler that has stopped records no failure, so only the silence shows it."""
    hours = {"capture": workspace.settings.interval_hours, "consolidate": 24, "index": 24, "compress": 7 * 24}
    last = max(filter(None, (installed, runs.last_good, runs.last_failure)), default=now)
    is_late = runs.job in hours and now - last > timedelta(hours=hours[runs.job]) + _GRACE
    return replace(runs, idle_since=last if is_late else None, scheduled=installed is not None)


def read_runs(workspace: Workspace, today: date = date.min) -> list[JobRuns]:
    """Every job that has run here or is overdue, by name. Creates nothing; where the record can't be read, warns.

    A `today` in the future shows what will be overdue by then.
    """
    folder = workspace.memory_dir / ".state"
    try:
        jobs = {job: JobRuns(job, **dict(runs)) for job, runs in _RunsFile.of(workspace).jobs.items()}
        scheduled = _scheduled(workspace)
    except (OSError, MemsearchError) as cause:
        log.warning("the record of background jobs can't be read: %s", error_message(cause))
        return []
    for job, began in _killed(folder):
        earlier = jobs.get(job, JobRuns(job))
        jobs[job] = replace(earlier, last_failure=began, error=_KILLED, failures=earlier.failures + 1)
    now = datetime.now(UTC) + max(today - workspace.now().date(), timedelta(0))
    every = (
        _with_idleness(jobs.get(job, JobRuns(job)), workspace, scheduled.get(job), now)
        for job in sorted({*jobs, *scheduled})
    )
    return [runs for runs in every if runs.job in jobs or runs.idle_since]
