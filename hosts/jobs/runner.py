"""Running one job for one workspace, in a process of its own, so that even a crash or a hang is only reported."""

import json
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from ...adapters.language_models import configured_model, disclose
from ...api.opening import open_workspace
from ...workspace.errors import BusyError, MemsearchError, ServiceError
from ...workspace.layout import Workspace
from ...workspace.locate import find_workspace
from ...workspace.runs import error_message, read_runs, record_run, running
from ...workspace.settings import Settings, load_settings

# By absolute path, since cron's PATH is bare; -P keeps the current folder's files from being imported.
MEMSEARCH = (sys.executable, "-P", "-m", "agent_memsearch.cli")
DISTILLING = ("consolidate", "compress")
WRITING_JOBS = ("capture", *DISTILLING)
RECORDED_JOBS = ("index", *WRITING_JOBS)
_COUNTED = {
    "index": ("files", "chunks", "embedded", "removed"),
    "capture": ("items",),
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
        root = find_workspace(self.workspace, env)
        return open_workspace(root, load_settings(root, env, self.config), env)


@dataclass(frozen=True)
class Outcome:
    """How a job went. `result` is the command's own JSON; it, `notices` and `error` may quote memory."""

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


def _size(items: list[Any]) -> int:
    """One of the heartbeat's alerts may stand for many."""
    return sum(item.get("count", 1) if isinstance(item, dict) else 1 for item in items)


def _counts(job: str, result: dict[str, Any]) -> dict[str, int]:
    values = result.get("counts") or {name: result.get(name) for name in _COUNTED[job]}
    sized = {name: _size(value) if isinstance(value, list) else value for name, value in values.items()}
    return {name: value for name, value in sized.items() if isinstance(value, int)}


def _run_command(arguments: list[str], env: Mapping[str, str], minutes: float) -> tuple[dict[str, Any], list[str]]:
    """A command's JSON and its notices."""
    try:
        done = subprocess.run(
            [*MEMSEARCH, *arguments, "--json"],
            env=dict(env),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=minutes * 60,
        )
    except subprocess.TimeoutExpired:
        raise BusyError(f"stopped after {minutes:g} minutes; run it by hand, or raise job_timeout_minutes") from None
    notices = [line.removeprefix("memsearch: ") for line in done.stderr.splitlines() if line.startswith("memsearch: ")]
    if done.returncode < 0:
        raise ServiceError(f"ended by a signal ({signal.strsignal(-done.returncode)}); check the free memory")
    if done.returncode == 1 and notices and "Traceback (most recent call last)" not in done.stderr:
        raise ServiceError(notices[-1])
    printed = [line for line in done.stdout.split("\n") if line.startswith("{")]
    if done.returncode or not printed:
        raise ServiceError(f"crashed with status {done.returncode}; run `memsearch {arguments[0]}` by hand to see why")
    return json.loads(printed[-1]), notices


def _failures(workspace: Workspace, job: str) -> int:
    return sum(runs.failures for runs in read_runs(workspace) if runs.job == job)


def _warnings(outcome: Outcome) -> list[str]:
    """The faults that a command worked around: those that it names as such, and the notes that it skipped."""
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


def run_job(
    job: str, member: Member, env: Mapping[str, str], *, today: date | None = None, dry_run: bool = False
) -> Outcome:
    """Run the job, and record the run in the workspace. A failure is in the outcome, not raised."""
    arguments = [job, "--workspace", str(member.workspace)]
    arguments += ["--config", str(member.config)] if member.config else []
    arguments += ["--today", today.isoformat()] if today else []
    arguments += ["--dry-run"] if dry_run else []
    outcome = Outcome(member.label, member.workspace, job)
    record = _record_of(member, env) if job in RECORDED_JOBS and not dry_run else None
    with running(record, job) if record else nullcontext():
        failures = _failures(record, job) if record else 0
        try:
            workspace = member.open(env)
            # What the job's own process says is heard only afterwards, if at all.
            if job in DISTILLING and (model := configured_model(workspace, env)):
                disclose(workspace, model, dry_run=dry_run)
            result, notices = _run_command(arguments, env, workspace.settings.job_timeout_minutes)
            outcome = replace(outcome, counts=_counts(job, result), result=result, notices=tuple(notices))
        except (MemsearchError, OSError, ValueError) as error:
            outcome = replace(outcome, ok=False, error=error_message(error))
        # A command may have recorded its own failure.
        if record and (outcome.ok or _failures(record, job) <= failures):
            record_run(record, job, outcome.counts, warnings=_warnings(outcome), error=outcome.error)
    return outcome
