"""Running one job for one workspace, in a process of its own, so that even a crash or a hang is only reported."""

import logging
import os
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

from ...adapters.language_models import configured_model, disclose
from ...api.access import open_workspace
from ...api.daemon.client import daemon_status
from ...api.deadlines import in_a_child
from ...api.json_form import as_json
from ...api.memory import Memory
from ...workspace.errors import MemsearchError
from ...workspace.layout import Workspace
from ...workspace.runs import error_message, read_runs, record_run, running
from ...workspace.settings import Settings

# By absolute path, since cron's PATH is bare; -P keeps the current folder's files from being imported.
MEMSEARCH = (sys.executable, "-P", "-m", "agent_memsearch.cli")
DISTILLING = ("consolidate", "compress")
WRITING_JOBS = ("capture", *DISTILLING)
RECORDED_JOBS = ("index", *WRITING_JOBS)
_CALLS: dict[str, Callable[[Memory, bool], object]] = {
    "index": lambda memory, dry_run: memory.index(),
    "capture": lambda memory, dry_run: memory.capture(dry_run=dry_run),
    "consolidate": lambda memory, dry_run: _night(memory, dry_run),
    "compress": lambda memory, dry_run: memory.compress(dry_run=dry_run),
    "heartbeat": lambda memory, dry_run: memory.heartbeat(),
    "status": lambda memory, dry_run: memory.status(session="main"),
}
_COUNTED = {
    "index": ("files", "chunks", "embedded", "removed"),
    "capture": ("items", "turns"),
    "consolidate": ("changes",),
    "compress": ("changes",),
    "heartbeat": ("alerts",),
    "status": ("files", "chunks"),
}


@dataclass(frozen=True)
class Member:
    """A workspace and the OpenClaw agents that use it, if any do."""

    workspace: Path
    agents: tuple[str, ...] = ()
    config: Path | None = None

    @property
    def label(self) -> str:
        return "+".join(self.agents) or self.workspace.name

    def open(self, env: Mapping[str, str]) -> Workspace:
        return open_workspace(self.workspace, env, self.config)


@dataclass(frozen=True)
class JobOutcome:
    """How a job went. `result` is what `Memory` returned, as JSON; it, `notices` and `error` may quote memory."""

    agent: str
    workspace: Path
    job: str
    ok: bool = True
    counts: dict[str, int] = field(default_factory=dict)
    result: dict[str, Any] | None = None
    notices: tuple[str, ...] = ()
    error: str | None = None

    def brief(self) -> dict[str, Any]:
        """What `summary` says, as fields."""
        return {"agent": self.agent, "job": self.job, "ok": self.ok, "counts": self.counts}

    def summary(self) -> str:
        """The status and the counts, and nothing from memory."""
        counts = "".join(f", {name} {count}" for name, count in self.counts.items())
        return f"{self.agent}: {self.job} {'ok' if self.ok else 'FAILED'}{counts}"


def _night(memory: Memory, dry_run: bool) -> object:
    """Annotating comes first, so that consolidation knows what is outdated. It records a failure as its own."""
    if not dry_run and configured_model(memory.workspace, memory.env):
        try:
            memory.annotate()
        except MemsearchError as error:
            logging.getLogger("agent_memsearch").warning("annotate failed: %s", error_message(error))
    return memory.consolidate(dry_run=dry_run)


def _size(items: list[Any]) -> int:
    """One of the heartbeat's alerts may stand for many."""
    return sum(item.get("count", 1) if isinstance(item, dict) else 1 for item in items)


def _counts(job: str, result: dict[str, Any]) -> dict[str, int]:
    values = result.get("counts") or {name: result.get(name) for name in _COUNTED[job]}
    sized = {name: _size(value) if isinstance(value, list) else value for name, value in values.items()}
    return {name: value for name, value in sized.items() if isinstance(value, int)}


def _call(job: str, member: Member, env: Mapping[str, str], today: date | None, dry_run: bool) -> dict[str, Any]:
    """In the job's own process: the `result`, `notices` and `error` of its `JobOutcome`."""
    os.environ.update(env)
    warnings = BufferingHandler(sys.maxsize)
    logging.getLogger("agent_memsearch").handlers = [warnings]
    result = error = None
    try:
        # A job uses the daemon's model if one is running. It starts none, which would outlive it.
        memory = Memory(member.workspace, config=member.config, today=today, env=env, daemon=bool(daemon_status(env)))
        result = as_json(_CALLS[job](memory, dry_run))
    except Exception as cause:
        error = error_message(cause)
    notices = [*(record.getMessage() for record in warnings.buffer), *(result or {}).get("notices", ())]
    return {"result": result, "notices": notices, "error": error}


def _failures(workspace: Workspace, job: str) -> int:
    return sum(runs.failures for runs in read_runs(workspace) if runs.job == job)


def _warnings(outcome: JobOutcome) -> list[str]:
    """The faults that a job worked around: those that it names as such, and the notes that it skipped."""
    result = outcome.result or {}
    return [*result.get("warnings", ()), *(result["skipped"].values() if outcome.job == "index" and result else ())]


def _record_of(member: Member, env: Mapping[str, str]) -> Workspace | None:
    """Where the run is recorded. A bad setting is a failure to record too, so then it is where earlier runs were."""
    with suppress(MemsearchError, OSError):
        return member.open(env)
    earlier = (path.parents[1] for path in sorted(member.workspace.glob("*/.state/runs.json")))
    folder = next(earlier, member.workspace / "memory")
    with suppress(MemsearchError):
        settings = Settings.model_validate({"memory_dir": folder.name})
        return Workspace(member.workspace, settings) if folder.is_dir() else None
    return None


def _finished(
    begun: JobOutcome, member: Member, env: Mapping[str, str], today: date | None, dry_run: bool
) -> JobOutcome:
    job, minutes = begun.job, 0.0
    try:
        workspace = member.open(env)
        # The job's own warnings are heard only afterwards, if at all.
        if job in DISTILLING and (model := configured_model(workspace, env)):
            disclose(workspace, model, dry_run=dry_run)
        minutes = workspace.settings.job_timeout_minutes
        done = in_a_child(lambda: _call(job, member, env, today, dry_run), time.monotonic() + 60 * minutes, grace=0)
    except TimeoutError:
        error = f"stopped after {minutes:g} minutes; run it by hand, or raise job_timeout_minutes"
    except ChildProcessError:
        error = f"it crashed or was killed; check the free memory, and run `memsearch {job}` by hand"
    except (MemsearchError, OSError, ValueError) as cause:
        error = error_message(cause)
    else:
        if (error := done["error"]) is None:
            return replace(
                begun, counts=_counts(job, done["result"]), result=done["result"], notices=(*done["notices"],)
            )
    return replace(begun, ok=False, error=error)


def run_job(
    job: str, member: Member, env: Mapping[str, str], *, today: date | None = None, dry_run: bool = False
) -> JobOutcome:
    """Run the job, and record the run in the workspace. A failure is in the outcome, not raised."""
    outcome = JobOutcome(member.label, member.workspace, job)
    record = _record_of(member, env) if job in RECORDED_JOBS and not dry_run else None
    with running(record, job) if record else nullcontext():
        failures = _failures(record, job) if record else 0
        outcome = _finished(outcome, member, env, today, dry_run)
        # The API may have recorded its own failure.
        if record and (outcome.ok or _failures(record, job) <= failures):
            record_run(record, job, outcome.counts, warnings=_warnings(outcome), error=outcome.error)
    return outcome
