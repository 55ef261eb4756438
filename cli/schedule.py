"""`schedule`: the jobs that run unattended."""

import os
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Annotated

import typer

from ..adapters.schedulers import CronJob
from ..api.json_form import as_json
from ..api.memory import Memory
from ..hosts.jobs import schedule
from ..hosts.jobs.notifications import post
from ..hosts.jobs.runner import DISTILLING, Member
from ..hosts.jobs.setups import JOBS
from ..hosts.jobs.unattended import risks_being_disabled, run_scheduled
from ..workspace.errors import InputError, MemsearchError
from ..workspace.locate import find_workspace
from ..workspace.runs import recording
from .common import DryRun, Output, app, command, notify
from .fleet import Agents, Config, Today, Workspaces, day_of
from .model_offer import chosen_distiller

schedule_app = typer.Typer(help="Set up the hourly, nightly and weekly jobs.", no_args_is_help=True)
app.add_typer(schedule_app, name="schedule")

Via = Annotated[str | None, typer.Option("--via", metavar="NAME", help="The scheduler: openclaw or crontab.")]


def _named(workspace: list[Path] | None, agent: list[str] | None) -> tuple[list[Path], list[str]]:
    if not (workspace or agent) and (variable := os.environ.get("MEMSEARCH_WORKSPACE")):
        workspace = [Path(variable)]
    return workspace or [], agent or []


def _named_members(workspace: list[Path] | None, agent: list[str] | None) -> list[Member] | None:
    named = _named(workspace, agent)
    return schedule.scheduled_members(*named, os.environ) if any(named) else None


def _row(job: CronJob) -> str:
    when = f"{job.cron} ({job.zone or 'machine time'})"
    return f"{job.name:<34} {when:<30} {job.via}{'' if job.enabled else ', disabled'}"


def _finish(installed: schedule.Installed, out: Output, verb: str) -> None:
    rows = "\n".join(verb + _row(job) for job in installed.jobs)
    out.emit(installed, rows or ("" if installed.problems else "No jobs are installed."))
    for name, problem in installed.problems.items():
        notify(f"{name} was left out: {problem}")
    if installed.problems:
        raise typer.Exit(1)


@command(group=schedule_app)
def install(
    out: Output,
    jobs: Annotated[
        list[str] | None, typer.Option(metavar="LIST", help=f"Which jobs, with commas. Default: {','.join(JOBS)}.")
    ] = None,
    distiller: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Your agent's own model, by openclaw, claude-code or codex; llm; or builtin. A model is sent the "
            "notes. Saved as the distiller setting. Default: as it is.",
        ),
    ] = None,
    via: Via = None,
    workspace: Workspaces = None,
    agent: Agents = None,
    config: Config = None,
    dry_run: DryRun = False,
) -> None:
    """Schedule hourly capture, nightly consolidation and reindex, and weekly compression for every agent.

    Uses OpenClaw's cron where there is one, else your crontab. Safe to repeat.

    Example: memsearch schedule install --distiller claude-code --via crontab
    """
    members = schedule.scheduled_members(*_named(workspace, agent), os.environ, config)
    if not (distiller or dry_run) and set(schedule.parse_jobs(jobs or JOBS)) & set(DISTILLING):
        with suppress(MemsearchError):  # `install` reports a workspace that doesn't open.
            distiller = chosen_distiller([Memory(each.workspace, config=each.config) for each in members], out)
    changes = schedule.install(members, os.environ, via=via, jobs=jobs or JOBS, distiller=distiller, dry_run=dry_run)
    would = "would " if dry_run else ""
    out.emit(
        {"jobs": [{"op": change.op, **as_json(change.job)} for change in changes]},
        "\n".join(f"{would}{change.op:<7}{_row(change.job)}" for change in changes),
    )


@command("list", schedule_app)
def list_jobs(out: Output, via: Via = None, workspace: Workspaces = None, agent: Agents = None) -> None:
    """List our jobs in OpenClaw's cron and your crontab."""
    _finish(schedule.list_jobs(_named_members(workspace, agent), os.environ, via=via), out, "")


@command(group=schedule_app)
def uninstall(
    out: Output, via: Via = None, workspace: Workspaces = None, agent: Agents = None, dry_run: DryRun = False
) -> None:
    """Remove our jobs, and no others."""
    removed = schedule.uninstall(_named_members(workspace, agent), os.environ, via=via, dry_run=dry_run)
    _finish(removed, out, "would remove " if dry_run else "removed ")


@command(group=schedule_app)
def run(
    out: Output,
    jobs: Annotated[list[str] | None, typer.Argument(metavar="JOB...", help=f"Any of {', '.join(JOBS)}.")] = None,
    missed: Annotated[bool, typer.Option("--missed", help="With no JOB: run only what cron skipped.")] = False,
    workspace: Annotated[Path | None, typer.Option("--workspace", "-w", help="The workspace folder.")] = None,
    today: Today = None,
) -> None:
    """Run jobs as the scheduler does: print counts only, record the runs, and notify.

    Jobs in your crontab that were skipped while the machine slept are run too.
    """
    if not (jobs or missed):
        raise InputError(f"no job was named; pick among {', '.join(JOBS)}, or pass --missed")
    root = find_workspace(workspace, os.environ).resolve()
    outcomes = run_scheduled(schedule.parse_jobs(jobs) if jobs else (), root, today=day_of(today))
    runs = [outcome.brief() for outcome in outcomes]
    out.emit({"runs": runs}, "\n".join(outcome.summary() for outcome in outcomes))
    if failed := [outcome.job for outcome in outcomes if not outcome.ok]:
        notify(f"{' and '.join(failed)} failed; run `memsearch status` in {root} to see why")
        raise typer.Exit(0 if risks_being_disabled(failed, root) else 1)


@command("notify", schedule_app)
def notify_test(memory: Memory, out: Output) -> None:
    """Send a test message to the webhook in the notify_url setting."""
    memory.require_main("send notifications")
    settings = memory.workspace.settings
    with recording(memory.workspace, "notify") if settings.notify_url else nullcontext():
        post(settings, "this is a test, and notifications work")
    out.emit({"sent": True}, "Sent.")
