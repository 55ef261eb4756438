"""The periodic look at what needs attention. It writes nothing and loads no model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from ...workspace.errors import WorkspaceError
from ...workspace.files.text import shortened
from ...workspace.layout import Workspace
from ...workspace.privacy.layers import Layer
from ...workspace.runs import read_runs
from ...workspace.writing.plans import Conflict
from ..distilling.checkpoints import last_consolidation
from ..projects.project import Project, ProjectStatus
from ..projects.project_file import ProjectFile
from ..projects.tasks import Task
from ..projects.tracking import current_projects, open_tasks, recent_notes

OLD_DAYS = 30
_SUNDAY = 6
_SHOWN_CHARACTERS = 200
_MOST_OF_A_KIND = 10
_FROM_A_FILE_AT_A_TIME = 3
_FILES_NAMED = 3


@dataclass(frozen=True)
class Alert:
    """`kind` is `stale`, `blocked`, `unarchived`, `pending`, `unreadable`, `job`, `oversize`, `conflict` or `more`.

    One of kind `more` stands for `count` alerts that are left out.
    """

    kind: str
    message: str
    project: str | None = None
    path: str | None = None
    line: int | None = None
    count: int = 1


@dataclass(frozen=True)
class Health:
    """The size of memory. `old_files` are the daily files over 30 days old; the `memory_` fields are MEMORY.md's."""

    daily_files: int
    old_files: int
    memory_lines: int
    memory_max_lines: int
    memory_chars: int
    memory_max_chars: int
    memory_bytes: int
    last_consolidation: datetime | None
    conflicts: tuple[Conflict, ...] = ()

    @property
    def oversize(self) -> bool:
        return self.memory_lines > self.memory_max_lines or self.memory_chars > self.memory_max_chars

    def memory_size(self) -> str:
        return (
            f"{self.memory_lines:,} of {self.memory_max_lines:,} lines, "
            f"{self.memory_chars:,} of {self.memory_max_chars:,} characters ({self.memory_bytes:,} bytes)"
        )


@dataclass(frozen=True)
class Heartbeat:
    """`active` is false outside the user's active hours, when there are no alerts."""

    alerts: tuple[Alert, ...] = ()
    health: Health | None = None
    active: bool = True


def is_active(hours: tuple[time, time] | None, now: time) -> bool:
    """The hours may span midnight; equal ends mean all day."""
    if hours is None:
        return True
    start, end = hours
    return start <= now < end if start < end else not end <= now < start


def measure_health(workspace: Workspace, now: datetime) -> Health:
    from ..judging.conflicts import conflicts

    days = [note.date for note in workspace.notes() if note.layer is Layer.DAILY and note.date]
    path = workspace.long_term_path()
    exists = (workspace.root / path).exists()
    text = workspace.read(path) if exists else ""
    return Health(
        daily_files=len(days),
        old_files=sum(now.date() - day > timedelta(OLD_DAYS) for day in days),
        memory_lines=len(text.removesuffix("\n").split("\n")) if text else 0,
        memory_max_lines=workspace.settings.memory_max_lines,
        memory_chars=len(text),
        memory_max_chars=workspace.settings.memory_max_chars,
        memory_bytes=(workspace.root / path).stat().st_size if exists else 0,
        last_consolidation=last_consolidation(workspace),
        conflicts=conflicts(workspace),
    )


def _project_alerts(project: Project, now: datetime, stale_hours: float) -> Iterator[Alert]:
    def alert(kind: str, news: str) -> Alert:
        return Alert(kind, f"{project.name} {news}", project.name, project.path, project.line)

    if project.status is ProjectStatus.COMPLETE:
        yield alert("unarchived", "is complete but not archived; see `memsearch project archive`")
    if project.status in (ProjectStatus.COMPLETE, ProjectStatus.ARCHIVED, ProjectStatus.PAUSED):
        return
    if project.blockers or project.status is ProjectStatus.BLOCKED:
        reasons = shortened("; ".join(project.blockers), _SHOWN_CHARACTERS)
        yield alert("blocked", f"is blocked: {reasons or 'no reason is given'}")
    # In UTC, since a difference within one zone ignores a change of the clocks.
    if project.touched and now.astimezone(UTC) - project.touched > timedelta(hours=stale_hours):
        following = f"; next: {shortened(project.next, _SHOWN_CHARACTERS)}" if project.next else ""
        yield alert("stale", f"has been untouched since {project.touched.date()}{following}")


def _by_weight(tasks: Sequence[Task]) -> list[Task]:
    """The urgent first. Then a few from each file in turn, latest first, so that no long list hides the rest."""
    taken: Counter[tuple[str, bool, ProjectStatus | None]] = Counter()
    weights = {}
    for task in sorted(tasks, key=lambda task: task.day or date.min, reverse=True):
        turn = taken[task.path, task.urgent, task.status] // _FROM_A_FILE_AT_A_TIME
        taken[task.path, task.urgent, task.status] += 1
        weights[task] = (not task.urgent, turn)
    few = len(tasks) <= _MOST_OF_A_KIND
    return sorted(tasks, key=lambda task: not task.urgent) if few else sorted(weights, key=weights.__getitem__)


def _task_alert(task: Task, now: datetime, stale_hours: float) -> Alert:
    name, detail = shortened(task.text, _SHOWN_CHARACTERS), shortened(task.detail, _SHOWN_CHARACTERS)
    if task.status is ProjectStatus.BLOCKED:
        return Alert("blocked", f"{name} is blocked{detail and ': '}{detail}", name, task.path, task.line)
    begun = task.status in (ProjectStatus.IN_PROGRESS, ProjectStatus.REVIEW)
    if begun and task.day and now - datetime.combine(task.day, time.max, now.tzinfo) > timedelta(hours=stale_hours):
        return Alert("stale", f"{name} has been untouched since {task.day}", name, task.path, task.line)
    return Alert("pending", f"Open: {name}", None, task.path, task.line)


def _few_of_a_kind(alerts: Sequence[Alert]) -> Iterator[Alert]:
    """The first few of each kind, and then a count of the rest."""
    seen: Counter[str] = Counter()
    left_out: dict[str, Counter[str | None]] = {}
    for alert in alerts:
        seen[alert.kind] += 1
        if seen[alert.kind] <= _MOST_OF_A_KIND:
            yield alert
        else:
            left_out.setdefault(alert.kind, Counter())[alert.path] += 1
    for kind, paths in left_out.items():
        places = ", ".join(f"{count:,} in {path}" for path, count in paths.most_common(_FILES_NAMED) if path)
        others = f", and in {len(paths) - _FILES_NAMED:,} other file(s)" if len(paths) > _FILES_NAMED else ""
        yield Alert("more", f"{paths.total():,} more {kind}{places and ': '}{places}{others}", count=paths.total())


def _alerts(workspace: Workspace, now: datetime) -> Iterator[Alert]:
    settings = workspace.settings
    notes, problems = recent_notes(workspace, now.date(), settings.project_days)
    file = None
    try:
        file = ProjectFile(workspace)
        problems += file.problems
    except WorkspaceError as error:
        problems.append(str(error))
    projects = current_projects(workspace, file, notes)
    for project in projects:
        yield from _project_alerts(project, now, settings.stale_hours)
    tasks, unread = open_tasks(workspace, notes, now)
    problems += unread
    tracked = {project.key for project in projects}
    tasks = [task for task in tasks if not (task.status and task.key in tracked)]
    alerts = [_task_alert(task, now, settings.stale_hours) for task in _by_weight(tasks)]
    yield from sorted(alerts, key=lambda alert: ("blocked", "stale", "pending").index(alert.kind))
    yield from (Alert("unreadable", problem) for problem in problems)
    yield from (Alert("job", runs.describe()) for runs in read_runs(workspace) if runs.needs_attention)


def heartbeat(workspace: Workspace, now: datetime, *, health: bool = False) -> Heartbeat:
    """What needs attention at `now`, with the health of memory on Sundays or if asked for."""
    active = is_active(workspace.settings.active_hours, now.time())
    alerts = list(_few_of_a_kind(list(_alerts(workspace, now)))) if active else []
    measured = None
    if health or (active and now.weekday() == _SUNDAY):
        try:
            measured = measure_health(workspace, now)
        except WorkspaceError as error:
            alerts.append(Alert("unreadable", str(error)))
    if active and measured and measured.oversize:
        alerts.append(Alert("oversize", f"MEMORY.md has {measured.memory_size()}; consolidate it, or trim it by hand"))
    if active and measured and measured.conflicts:
        first, count = measured.conflicts[0].older, len(measured.conflicts)
        message = f"Pairs of lines that may disagree: {count}; `memsearch conflicts` lists them"
        alerts.append(Alert("conflict", message, None, first.path, first.line))
    return Heartbeat(tuple(alerts), measured, active)
