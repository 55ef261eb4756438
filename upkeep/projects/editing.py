"""Listing the projects, and changing one in active_projects.json."""

import difflib
import logging
from collections.abc import Sequence
from datetime import date
from typing import Any

from ...workspace.errors import InputError
from ...workspace.layout import Workspace
from ...workspace.notes.conventions import title_key
from ...workspace.writing.plans import Report
from ...workspace.writing.writer import Writer
from .project import Project, ProjectStatus, is_nothing, parse_status, plain
from .project_file import ProjectFile
from .tracking import current_projects, recent_notes, updated_fields

log = logging.getLogger("agent_memsearch")


def _projects(workspace: Workspace, file: ProjectFile, today: date) -> list[Project]:
    notes, problems = recent_notes(workspace, today, workspace.settings.project_days)
    for problem in problems:
        log.warning("%s", problem)
    return current_projects(workspace, file, notes)


def list_projects(workspace: Workspace, today: date, archived: bool) -> list[Project]:
    file = ProjectFile(workspace)
    for problem in file.problems:
        log.warning("%s", problem)
    return [each for each in _projects(workspace, file, today) if archived or each.status is not ProjectStatus.ARCHIVED]


def given_fields(
    status: ProjectStatus | str | None, last_action: str | None, next: str | None, blockers: Sequence[str] | None
) -> dict[str, Any]:
    """Those of a project's fields that are not None, checked and cleaned."""
    texts = {"last_action": last_action, "next": next}
    fields: dict[str, Any] = {field: plain(text) for field, text in texts.items() if text is not None}
    if status is not None:
        if (known := parse_status(status)) is None:
            raise InputError(f"there is no status {status!r}; use {', '.join(ProjectStatus)}")
        fields = {"status": known} | fields
    if blockers is not None:
        named = map(plain, [blockers] if isinstance(blockers, str) else blockers)
        fields["blockers"] = [text for text in named if not is_nothing(text)]
    return fields


def write_project(writer: Writer, name: str, fields: dict[str, Any], *, must_exist: bool) -> Report:
    if not (name := plain(name)):
        raise InputError("the project's name is empty; give one")
    with writer:
        file = ProjectFile(writer.workspace)
        known = {project.key: project for project in _projects(writer.workspace, file, writer.now.date())}
        current = known.get(title_key(name))
        if current is None and must_exist:
            close = difflib.get_close_matches(title_key(name), known, n=1)
            remedy = f"did you mean {known[close[0]].name!r}?" if close else "see `memsearch project list`"
            raise InputError(f"there is no project {name!r}; {remedy}")
        fields = updated_fields(current, fields) | {"touched": writer.now.isoformat(timespec="seconds")}
        return writer.apply([file.plan(current.name if current else name, fields)])
