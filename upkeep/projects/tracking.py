"""Where each project and open item stands, by active_projects.json and the recent daily notes together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from ...language.lexicon import pattern, source
from ...language.markup import split_time
from ...workspace.blocks import BULLET, Kind
from ...workspace.conventions import title_key
from ...workspace.entries import Entry, parse_entries
from ...workspace.errors import WorkspaceError
from ...workspace.layers import Layer
from ...workspace.layout import Workspace
from ...workspace.plans import Origin
from ...workspace.stamps import read_stamp
from ...workspace.text import without_comments
from .project import Project, ProjectStatus, is_nothing, plain
from .project_file import ProjectFile
from .project_notes import projects_in

DailyNotes = dict[str, list[Entry]]

_OPEN_HEADING = re.compile(f"{source('project.open')}+")
_OPEN_LABEL = re.compile(rf"\W*{source('project.open')}\s*[:：]\s*(.*)", re.IGNORECASE)
_DONE = source("project.done")
_CLOSED = re.compile(rf"^~~|[✅✔✓]|^{_DONE}\s*[:：]|[(（\[—-] ?{_DONE}\W*$", re.IGNORECASE)
_BOX = re.compile(r"\[([ xX-])\]\s*")


@dataclass(frozen=True)
class OpenItem:
    text: str
    path: str
    line: int


def _live_entries(text: str, day: date) -> list[Entry]:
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


def _items(entry: Entry) -> Iterator[tuple[int, str, bool]]:
    """The entry's lines that are items: each with its number, its text, and whether it stands where open ones do."""
    title = title_key(entry.headings[-1]) if entry.headings else ""
    label_depth = None
    for number, line in enumerate(entry.text.split("\n"), entry.start_line):
        text, depth = plain(split_time(read_stamp(line).text)[1]), len(line) - len(line.lstrip())
        box = _BOX.match(text)
        if label := _OPEN_LABEL.match(text[box.end() :] if box else text):
            label_depth = None if label[1] else depth - (entry.kind is Kind.PARAGRAPH)
            yield number, (box[0] if box else "") + label[1], True
        elif BULLET.match(line):
            label_depth = label_depth if label_depth is not None and depth > label_depth else None
            listed = _OPEN_HEADING.fullmatch(title) and (box or number == entry.start_line)
            yield (
                number,
                text,
                bool(listed or label_depth is not None or (box and pattern("project.next_session").search(title))),
            )


def _with_lead_ins(entries: Sequence[Entry]) -> Iterator[Entry]:
    """The entries, a paragraph such as `Pending:` counting as the heading of the bullets that follow it."""
    lead_in = None
    for entry in entries:
        if entry.kind is not Kind.BULLET:
            label = _OPEN_LABEL.match(plain(entry.text.rpartition("\n")[2]))
            lead_in = "Pending" if label and not label[1] else None
        yield replace(entry, headings=(lead_in,)) if lead_in else entry


def open_items(notes: DailyNotes, since: date) -> list[OpenItem]:
    """The Pending and Follow-up items since that day that no later line has ticked off, each once."""
    found: dict[str, OpenItem] = {}
    for path, entries in notes.items():
        for entry in _with_lead_ins(entries):
            recent = entry.date is not None and entry.date >= since
            if not recent or entry.kind not in (Kind.BULLET, Kind.PARAGRAPH):
                continue
            for line, text, listed in _items(entry):
                box = _BOX.match(text)
                text = text[box.end() :] if box else text
                key = title_key(_CLOSED.sub("", text))
                if (box and box[1] != " ") or _CLOSED.search(text):
                    found.pop(key, None)
                # A heartbeat's report is acted on, so what someone else said in a group stays out of it.
                elif listed and not is_nothing(text) and read_stamp(entry.text).origin is not Origin.OTHER:
                    found[key] = OpenItem(text, path, line)
    return list(found.values())
