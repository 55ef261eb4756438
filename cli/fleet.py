"""`fleet`: one command for every agent."""

import os
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from ..hosts.jobs.fleet import FleetHits, find_members, query_fleet, run_fleet
from ..hosts.jobs.runner import WRITING_JOBS, JobOutcome
from ..workspace.notes.dates import parse_date
from .common import DryRun, Output, app, command, notify

fleet_app = typer.Typer(help="Run a job for every agent, or ask which agent knows something.", no_args_is_help=True)
app.add_typer(fleet_app, name="fleet")

Workspaces = Annotated[
    list[Path] | None, typer.Option("--workspace", "-w", help="Only this workspace. Repeat it for more.")
]
Agents = Annotated[
    list[str] | None, typer.Option("--agent", metavar="ID", help="Only this OpenClaw agent. Repeat it for more.")
]
Config = Annotated[Path | None, typer.Option("--config", help="Read every workspace's settings from this file.")]
Today = Annotated[str | None, typer.Option("--today", metavar="YYYY-MM-DD", help="Take this as today's date.")]

_HELP = {
    "index": "Bring every agent's index up to date.",
    "capture": "Save what matters from every agent's recent chats.",
    "consolidate": "Promote what lasts to every agent's MEMORY.md.",
    "compress": "Distil and file away every agent's older notes.",
    "heartbeat": "Report what needs attention, for every agent.",
    "status": "Say what every agent has indexed, and whether its jobs are failing.",
}


def day_of(today: str | None) -> date | None:
    return None if today is None else parse_date(today, "--today")


def _details(outcome: JobOutcome, dry_run: bool) -> list[str]:
    result = outcome.result or {}
    failing = [f"{run['job']} is failing: {run['error']}" for run in result.get("jobs", ()) if run["failures"]]
    alerts = [alert["message"] for alert in result.get("alerts", ())]
    changes = result.get("changes", ()) if dry_run else ()
    planned = [f"would {change['op']} {change['path']}: {' '.join(change['text'].split())}" for change in changes]
    return [*([outcome.error] if outcome.error else []), *outcome.notices, *failing, *alerts, *planned]


def _register(job: str) -> None:
    def run(
        out: Output,
        workspace: Workspaces = None,
        agent: Agents = None,
        config: Config = None,
        today: Today = None,
        dry_run: DryRun = False,
    ) -> None:
        def report(outcome: JobOutcome) -> None:
            if not out.json:
                out.emit(None, "\n  ".join([outcome.summary(), *_details(outcome, dry_run)]))

        members = find_members(workspace or [], agent or [], os.environ, config)
        outcomes = run_fleet(job, members, os.environ, today=day_of(today), dry_run=dry_run, report=report)
        out.emit({"agents": outcomes}, "")
        if not all(outcome.ok for outcome in outcomes):
            raise typer.Exit(1)

    def run_reading(
        out: Output, workspace: Workspaces = None, agent: Agents = None, config: Config = None, today: Today = None
    ) -> None:
        run(out, workspace, agent, config, today)

    command(job, fleet_app, help=_HELP[job])(run if job in WRITING_JOBS else run_reading)


for _job in _HELP:
    _register(_job)


def _hits_text(found: FleetHits) -> str:
    passages = [
        f"[{hit['agent']}] {hit['path']}:{hit['start_line']}  {hit['date'] or ''}".rstrip()
        + "".join(f"\n  {line}" for line in hit["text"].split("\n"))
        for hit in found.results
    ]
    return "\n\n".join(passages if found.relevant else ["No agent seems to know of it.", *passages])


@command(group=fleet_app)
def query(
    out: Output,
    text: Annotated[str, typer.Argument(help="What to look for.")],
    k: Annotated[int, typer.Option("-k", min=1, metavar="N", help="The most results for each agent.")] = 3,
    workspace: Workspaces = None,
    agent: Agents = None,
    config: Config = None,
    today: Today = None,
) -> None:
    """Ask which agent knows something. Each result is labelled with its agent.

    Example: memsearch fleet query "who renews the domain?"
    """
    members = find_members(workspace or [], agent or [], os.environ, config)
    found = query_fleet(text, members, os.environ, k=k, today=day_of(today))
    out.emit(found, lambda: _hits_text(found))
    for failure in found.failures:
        notify(f"{failure.agent} was not searched: {failure.error}")
    if found.failures:
        raise typer.Exit(1)
