"""`heartbeat` and `project`."""

from typing import Annotated

import typer

from ..api.memory import Memory
from ..upkeep.checking.heartbeat import OLD_DAYS, Health, Heartbeat
from ..upkeep.projects.project import Project
from .common import DryRun, Output, app, command, print_report

project_app = typer.Typer(help="List, set and archive the projects that the heartbeat watches.", no_args_is_help=True)
app.add_typer(project_app, name="project")

Name = Annotated[str, typer.Argument(help="The project's name. Case and punctuation don't matter.")]


def _health_lines(health: Health) -> list[str]:
    last = f"{health.last_consolidation:%Y-%m-%d %H:%M}" if health.last_consolidation else "never"
    return [
        f"Daily notes: {health.daily_files:,}, of which {health.old_files:,} over {OLD_DAYS} days old",
        f"MEMORY.md: {health.memory_size()}",
        f"Last consolidation: {last}",
    ]


def _heartbeat_text(beat: Heartbeat) -> str:
    alerts = [
        f"[{alert.kind}] {alert.message}" + (f" ({alert.path}:{alert.line})" if alert.line else "")
        for alert in beat.alerts
    ]
    health = _health_lines(beat.health) if beat.health else []
    return "\n".join([*alerts, *health, *([] if alerts else ["HEARTBEAT_OK"])])


@command()
def heartbeat(
    memory: Memory,
    out: Output,
    health: Annotated[bool, typer.Option("--health", help="Add the health of memory, as on Sundays.")] = False,
) -> None:
    """Report stale, blocked and unarchived projects and open items, or HEARTBEAT_OK."""
    beat = memory.heartbeat(health=health)
    out.emit(beat, _heartbeat_text(beat))


def _project_text(project: Project) -> str:
    touched = f"{project.touched:%Y-%m-%d}" if project.touched else ""
    details = [("last", project.last_action), ("next", project.next), *(("blocker", text) for text in project.blockers)]
    lines = "".join(f"\n{'':<25}{label}: {text}" for label, text in details if text)
    return f"{project.status or '?':<12} {touched:<11} {project.name}{lines}"


@command("list", project_app)
def list_projects(
    memory: Memory,
    out: Output,
    archived: Annotated[bool, typer.Option("--all", help="Include archived projects.")] = False,
) -> None:
    """List the projects in active_projects.json and the recent daily notes."""
    projects = memory.projects(archived=archived)
    out.emit({"projects": projects}, "\n".join(map(_project_text, projects)) or "No projects.")


@command("set", project_app)
def set_project(
    memory: Memory,
    out: Output,
    name: Name,
    status: Annotated[
        str | None, typer.Option(metavar="S", help="planning, in-progress, blocked, review, complete or paused.")
    ] = None,
    last_action: Annotated[str | None, typer.Option(metavar="TEXT", help="What was done last.")] = None,
    next_step: Annotated[str | None, typer.Option("--next", metavar="TEXT", help="What comes next.")] = None,
    blocker: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="What is in the way. Repeat it for more; `none` clears.")
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Add or change a project in active_projects.json, and mark it as touched now.

    Example: memsearch project set "New website" --status blocked --blocker "No logo yet"
    """
    report = memory.set_project(
        name, status=status, last_action=last_action, next=next_step, blockers=blocker or None, dry_run=dry_run
    )
    print_report(out, report)


@command(group=project_app)
def archive(memory: Memory, out: Output, name: Name, dry_run: DryRun = False) -> None:
    """Archive a project, so that the heartbeat passes over it."""
    print_report(out, memory.archive_project(name, dry_run=dry_run))
