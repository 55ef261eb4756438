"""How each background job last went, so that no failure is silent. Only the main session may be shown this."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from .errors import MemsearchError, WorkspaceError
from .jsonfiles import keep_aside, read_state, write_state
from .layout import Workspace
from .secrets import redact
from .text import printable

log = logging.getLogger("agent_memsearch")

_FILE = "runs.json"
_LOCK_SECONDS = 2


@dataclass(frozen=True)
class JobRuns:
    """A job's last good run with its `counts`, and its last failure with its `error`.

    `failures` counts the runs that have failed since the last good one.
    """

    job: str
    last_good: datetime | None = None
    counts: dict[str, int] = field(default_factory=dict)
    last_failure: datetime | None = None
    error: str | None = None
    failures: int = 0

    def describe(self) -> str:
        """One line for a person, with times in UTC."""
        good = f"last good run {self.last_good:%Y-%m-%d %H:%M} UTC" if self.last_good else "no good run yet"
        if not (self.failures and self.last_failure):
            return f"{self.job}: {good}"
        return f"{self.job}: FAILED {self.last_failure:%Y-%m-%d %H:%M} UTC ({self.error}); {good}"


def error_message(error: BaseException | str) -> str:
    """One line about a failure. Of an error that we didn't word, only the type: its text may quote a note."""
    if isinstance(error, OSError):
        error = WorkspaceError.caused_by(error)
    if not isinstance(error, str | MemsearchError):
        return f"unexpected {type(error).__name__}; run the command by hand to see more"
    return " ".join(printable(redact(str(error))).split())[:500]


def record_run(
    workspace: Workspace, job: str, counts: Mapping[str, int] | None = None, *, error: BaseException | str | None = None
) -> None:
    """Note a good run of the job or, with `error`, a failed one. Where it can't be noted, warn; never raise."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    try:
        path = workspace.state_file(_FILE)
        with FileLock(path.with_suffix(".lock"), timeout=_LOCK_SECONDS):
            jobs = _read_jobs(path)
            earlier = jobs.get(job, {})
            if error is None:
                news = {"last_good": now, "counts": dict(counts or {}), "failures": 0}
            else:
                failures = int(earlier.get("failures", 0)) + 1
                news = {"last_failure": now, "error": error_message(error), "failures": failures}
            write_state(path, {"jobs": {**jobs, job: earlier | news}})
    except (OSError, MemsearchError) as cause:
        log.warning("the run of %s was not recorded: %s", job, error_message(cause))


@contextmanager
def recording(workspace: Workspace, job: str, unless: type[Exception] | None = None) -> Iterator[dict[str, int]]:
    """Record the block as a run of the job. It may fill in the counts that it is given.

    Errors pass through, and count as a failure `unless` they are of that type.
    """
    counts: dict[str, int] = {}
    try:
        yield counts
    except Exception as error:
        if not isinstance(error, unless or ()):
            record_run(workspace, job, error=error)
        raise
    record_run(workspace, job, counts)


def read_runs(workspace: Workspace) -> list[JobRuns]:
    """Every job that has run here, by name. Creates nothing; where the record can't be read, warns."""
    try:
        jobs = _read_jobs(workspace.memory_dir / ".state" / _FILE)
    except (OSError, MemsearchError) as cause:
        log.warning("the record of background jobs can't be read: %s", error_message(cause))
        return []
    return [_parse(job, fields) for job, fields in sorted(jobs.items())]


def _parse(job: str, fields: dict[str, Any]) -> JobRuns:
    good, failure = (
        datetime.fromisoformat(fields[key]) if key in fields else None for key in ("last_good", "last_failure")
    )
    return JobRuns(job, good, dict(fields.get("counts", {})), failure, fields.get("error"), int(fields["failures"]))


def _read_jobs(path: Path) -> dict[str, dict[str, Any]]:
    jobs = read_state(path).get("jobs", {})
    try:
        for job, fields in jobs.items():
            _parse(job, fields)
    except (AttributeError, KeyError, TypeError, ValueError):
        keep_aside(path)
        return {}
    return jobs
