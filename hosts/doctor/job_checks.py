"""What `doctor` checks about scheduled and background jobs."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from ...adapters.openclaw_cron import OpenClawCron
from ...api.memory import Memory
from ...workspace.runs import read_runs
from ..jobs.schedule import dreaming_warning, plan_jobs, schedulers
from ..jobs.setups import JOBS, Setup, installed_at, read_setup
from .findings import Finding, Level

_INSTALL = "run `memsearch schedule install` again, with the same --jobs"
_GRACE = timedelta(hours=5)


def failed_runs(memory: Memory) -> Iterator[Finding]:
    for runs in read_runs(memory.workspace):
        if runs.failures:
            again = {"notify": "schedule notify"} | {job: f"schedule run {job}" for job in JOBS}
            remedy = f"mend that, then run `memsearch {again[runs.job]}`" if runs.job in again else "mend that"
            yield Finding("jobs", Level.ERROR, runs.describe(), f"{remedy}; the next good run clears this")
        else:
            yield Finding("jobs", Level.OK, runs.describe())


def _overdue(memory: Memory, setup: Setup) -> Iterator[Finding]:
    """A scheduler that has stopped records no failure, so only the silence shows it."""
    workspace = memory.workspace
    installed = installed_at(workspace.root)
    hours = {"capture": workspace.settings.interval_hours, "consolidate": 24, "index": 24, "compress": 7 * 24}
    ran = {runs.job: [runs.last_good, runs.last_failure] for runs in read_runs(workspace)}
    for job in setup.jobs:
        last = max(filter(None, [installed, *ran.get(job, ())]))
        if datetime.now(UTC) - last > timedelta(hours=hours[job]) + _GRACE:
            scheduler = "OpenClaw's Gateway" if setup.via == "openclaw" else "cron"
            remedy = f"check that {scheduler} runs; try `memsearch schedule run {job}`"
            yield Finding("schedule", Level.WARNING, f"{job} has not run since {last:%Y-%m-%d %H:%M} UTC", remedy)


def _installed(memory: Memory, setup: Setup) -> Iterator[Finding]:
    member, env = setup.member(memory.workspace.root), {**memory.env, **setup.variables}
    [scheduler] = schedulers(env, setup.via)
    for change in plan_jobs({member: member.open(env).settings}, setup.jobs, scheduler, env):
        job = change.job
        if change.op == "add" and "--missed" in job.argv:
            yield Finding("schedule", Level.WARNING, "a job that is missed during sleep may not be made up", _INSTALL)
        elif change.op == "add":
            remedy = f"{_INSTALL}, or to go without, `memsearch schedule uninstall --workspace .` here"
            yield Finding("schedule", Level.ERROR, f"{job.name} is missing from {setup.via}", remedy)
        elif change.op != "keep":
            message = f"{job.name} no longer matches the settings, the clock or this installation of memsearch"
            yield Finding("schedule", Level.WARNING, message, _INSTALL)
        elif not job.enabled:
            yield Finding("schedule", Level.WARNING, f"{job.name} is disabled", f"enable it in {setup.via}")
        else:
            yield Finding("schedule", Level.OK, f"{job.name} runs at `{job.cron}` in {setup.via}")


def schedule(memory: Memory) -> Iterator[Finding]:
    setup = read_setup(memory.workspace.root)
    if setup is None:
        yield Finding("schedule", Level.OK, "no jobs are scheduled; `memsearch schedule install` sets them up")
        return
    yield from _overdue(memory, setup)
    if warning := dreaming_warning(setup.jobs, memory.env):
        yield Finding("schedule", Level.WARNING, *warning)
    if setup.via == OpenClawCron.name and OpenClawCron(memory.env).skips_missed():
        message = "OpenClaw drops the jobs that fall due while its Gateway is off"
        yield Finding("schedule", Level.WARNING, message, "run `openclaw config unset cron.skipMissedJobs`")
    yield from _installed(memory, setup)
