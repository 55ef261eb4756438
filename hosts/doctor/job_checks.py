"""What `doctor` checks about scheduled and background jobs."""

from collections.abc import Iterator

from ...adapters.openclaw_cron import OpenClawCron
from ...api.memory import Memory
from ...workspace.runs import read_runs
from ..jobs.missed import read_starts
from ..jobs.schedule import access_warning, dreaming_warning, plan_jobs, schedulers
from ..jobs.setups import JOBS, Setup, installed_at, read_setup
from .findings import Finding, Level

_INSTALL = "run `memsearch schedule install` again, with the same --jobs"


def failed_runs(memory: Memory) -> Iterator[Finding]:
    again = {"notify": "schedule notify"} | {job: f"schedule run {job}" for job in JOBS}
    for runs in read_runs(memory.workspace, memory.today()):
        mend = f"mend that, then run `memsearch {again[runs.job]}`" if runs.job in again else "mend that"
        if not runs.needs_attention:
            yield Finding("jobs", Level.OK, runs.describe())
        elif runs.idle_since and runs.scheduled:
            remedy = f"check that cron or OpenClaw's Gateway runs; try `memsearch {again[runs.job]}`"
            yield Finding("jobs", Level.ERROR, runs.describe(), remedy)
        else:
            level = Level.ERROR if runs.failures else Level.WARNING
            yield Finding("jobs", level, runs.describe(), f"{mend}; the next good run clears this")


def _access(memory: Memory, setup: Setup) -> Iterator[Finding]:
    """A scheduled run that has started since the installation shows that cron gets in."""
    root = memory.workspace.root
    warning = access_warning(root, setup.via, memory.env)
    if warning and not any(start > installed_at(root) for start in read_starts(root).started.values()):
        yield Finding("schedule", Level.ERROR, warning[0], f"{warning[1]}; cron's first run clears this")


def _installed(memory: Memory, setup: Setup) -> Iterator[Finding]:
    member, env = setup.member(memory.workspace.root), {**memory.env, **setup.variables}
    [scheduler] = schedulers(env, setup.via)
    for change in plan_jobs({member: member.open(env)}, setup.jobs, scheduler, env):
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
    yield from _access(memory, setup)
    if warning := dreaming_warning(setup.jobs, memory.env):
        yield Finding("schedule", Level.WARNING, *warning)
    if setup.via == OpenClawCron.name and OpenClawCron(memory.env).skips_missed():
        message = "OpenClaw drops the jobs that fall due while its Gateway is off"
        yield Finding("schedule", Level.WARNING, message, "run `openclaw config unset cron.skipMissedJobs`")
    yield from _installed(memory, setup)
