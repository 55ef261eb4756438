"""Where each project and task stands, by active_projects.json, task files and the recent daily notes together."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from ...language.records import Voice
from ...language.surroundings import settings_of
from ...workspace.errors import WorkspaceError
from ...workspace.files.text import without_comments
from ...workspace.layout import Workspace
from ...workspace.notes.entries import Entry, parse_entries
from ...workspace.privacy.layers import Layer, Note
from .project import Project, ProjectStatus
from .project_file import ProjectFile
from .project_notes import projects_in
from .task_files import names_tasks, pages_with_tasks
from .tasks import Task, tasks_in

DailyNotes = dict[str, list[Entry]]


def _live_entries(text: str, day: date | None) -> list[Entry]:
    """A note's entries, without those that are commented out or that another tool manages."""
    lines = without_comments(text).split("\n")
    entries = parse_entries(text, day, private=True)
    return [entry for entry in entries if lines[entry.start_line - 1].strip() and not entry.managed]


def recent_notes(workspace: Workspace, today: date, days: int) -> tuple[DailyNotes, list[str]]:
    """The entries of the last days' daily notes, oldest note first, and why any could not be read."""
    notes, problems = {}, []
    for note in sorted(workspace.notes(), key=lambda note: note.date or date.min):
        if note.layer is Layer.DAILY and note.date and timedelta(0) <= today - note.date <= timedelta(days):
            try:
                notes[note.path] = _live_entries(workspace.read(note.path), note.date)
            except WorkspaceError as error:
                problems.append(str(error))
    return notes, problems


def _merged(older: Project, newer: Project) -> Project:
    """A project's latest statement. One that gives no status only shows that the project was touched."""
    if newer.status is None:
        stated = {"next": newer.next or older.next, "blockers": newer.blockers or older.blockers}
        return replace(newer, name=older.name, status=older.status, **stated)
    # Notes go on listing a project as complete for a while after it is archived.
    if older.status is ProjectStatus.ARCHIVED and newer.status is ProjectStatus.COMPLETE:
        return older
    return replace(newer, name=older.name)


def current_projects(workspace: Workspace, file: ProjectFile | None, notes: DailyNotes) -> list[Project]:
    """Each project once, as last stated. On one day, the file wins over a note."""
    listed = file.projects if file else []
    noted = [project for path, entries in notes.items() for project in projects_in(entries, path, workspace.zone)]
    # A record in an archive yields to a live one of the same name and day.
    stated = [*noted, *sorted(listed, key=lambda project: project.status is not ProjectStatus.ARCHIVED)]
    latest: dict[str, Project] = {}
    for project in sorted(stated, key=lambda project: project.touched.date() if project.touched else date.min):
        latest[project.key] = _merged(latest[project.key], project) if project.key in latest else project
    # An undated record is at least as old as its file.
    saved = file.saved if file else None
    return [replace(project, touched=project.touched or saved) for _, project in sorted(latest.items())]


def updated_fields(current: Project | None, given: dict[str, Any]) -> dict[str, Any]:
    """What to write to the file, which then wins: the given fields, and what only a note has said so far."""
    if current is None:
        return {"status": ProjectStatus.BLOCKED if given.get("blockers") else ProjectStatus.IN_PROGRESS} | given
    noted = {name: getattr(current, name) for name in ("status", "last_action", "next", "blockers")}
    fields = {name: value for name, value in noted.items() if value} if current.line else {}
    unblocked = given.get("status") not in (None, ProjectStatus.BLOCKED, ProjectStatus.ARCHIVED)
    if current.line or (unblocked and current.blockers):
        fields["blockers"] = [] if unblocked else list(current.blockers)
    return fields | given


def _own(path: str, entries: list[Entry], day: date | None) -> list[Entry]:
    """Without what a pasted mail or page asks for."""
    settings = settings_of(Note(path, Layer.DAILY, day, shared=False), entries)
    pasted = {setting.entry.start_line for setting in settings if setting.around.voice is Voice.QUOTED}
    return [entry for entry in entries if entry.start_line not in pasted]


def open_tasks(workspace: Workspace, notes: DailyNotes, now: datetime) -> tuple[list[Task], list[str]]:
    """The tasks that no later line has closed, each once, and why any file could not be read.

    They are those of task files and other pages, then those of the last `pending_days` of daily notes.
    """
    stated: list[Task] = []
    problems = []
    for path, named in pages_with_tasks(workspace, now):
        try:
            entries = _live_entries(workspace.read(path), None)
        except WorkspaceError as error:
            problems += [str(error)] if named else []
            continue
        titled = any(entry.text.startswith("# ") and names_tasks(entry.headings[0]) for entry in entries[:1])
        stated += tasks_in(entries, path, is_task_file=named or titled)
    # The page on which a task is kept has the last word on whether it is done.
    closed = {task.key for task in stated if not task.is_open} - {task.key for task in stated if task.is_open}
    found = {task.key: task for task in stated if task.is_open}
    since = now.date() - timedelta(workspace.settings.pending_days)
    for path, entries in notes.items():
        recent = [entry for entry in entries if entry.date and entry.date >= since]
        for task in tasks_in(_own(path, recent, since), path):
            if not task.is_open:
                found.pop(task.key, None)
            elif task.key not in closed and (task.status or not (task.key in found and found[task.key].status)):
                found[task.key] = task
    return list(found.values()), problems
