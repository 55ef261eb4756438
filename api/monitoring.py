"""The methods of `Memory` that keep an eye on projects."""

import difflib
import logging
from collections.abc import Sequence
from typing import Any

from ..upkeep.checking.heartbeat import Heartbeat, heartbeat
from ..upkeep.projects.project import Project, ProjectStatus, is_nothing, parse_status, plain
from ..upkeep.projects.project_file import ProjectFile
from ..upkeep.projects.tracking import current_projects, recent_notes, updated_fields
from ..workspace.conventions import title_key
from ..workspace.errors import InputError
from ..workspace.plans import Report
from .base import MemoryBase, public

log = logging.getLogger("agent_memsearch")


class Monitoring(MemoryBase):
    @public
    def heartbeat(self, *, health: bool = False) -> Heartbeat:
        """Stale, blocked and unarchived projects, open items and failing jobs; on Sundays also memory's health."""
        self.require_main("run the heartbeat")
        return heartbeat(self.workspace, self.now(), health=health)

    @public
    def projects(self, *, archived: bool = False) -> list[Project]:
        """The projects in active_projects.json and the recent daily notes, each as last stated."""
        self.require_main("list projects")
        file = ProjectFile(self.workspace)
        for problem in file.problems:
            log.warning("%s", problem)
        return [project for project in self._projects(file) if archived or project.status is not ProjectStatus.ARCHIVED]

    @public
    def set_project(
        self,
        name: str,
        *,
        status: ProjectStatus | str | None = None,
        last_action: str | None = None,
        next: str | None = None,
        blockers: Sequence[str] | None = None,
        dry_run: bool = False,
    ) -> Report:
        """Add or change a project in active_projects.json, and mark it as touched now.

        What is not given stays, except that a status other than BLOCKED clears the blockers.
        """
        fields: dict[str, Any] = {}
        if status is not None:
            fields["status"] = parse_status(status)
            if fields["status"] is None:
                raise InputError(f"there is no status {status!r}; use {', '.join(ProjectStatus)}")
        given = {"last_action": last_action, "next": next}
        fields |= {field: plain(text) for field, text in given.items() if text is not None}
        if blockers is not None:
            texts = map(plain, [blockers] if isinstance(blockers, str) else blockers)
            fields["blockers"] = [text for text in texts if not is_nothing(text)]
        return self._write_project(name, fields, dry_run, must_exist=False)

    @public
    def archive_project(self, name: str, *, dry_run: bool = False) -> Report:
        """Give a project the status ARCHIVED. Its record stays, and the heartbeat passes over it."""
        return self._write_project(name, {"status": ProjectStatus.ARCHIVED}, dry_run, must_exist=True)

    def _projects(self, file: ProjectFile) -> list[Project]:
        notes, problems = recent_notes(self.workspace, self.today(), self.workspace.settings.project_days)
        for problem in problems:
            log.warning("%s", problem)
        return current_projects(self.workspace, file, notes)

    def _write_project(self, name: str, fields: dict[str, Any], dry_run: bool, must_exist: bool) -> Report:
        self.require_main("change projects")
        if not (name := plain(name)):
            raise InputError("the project's name is empty; give one")
        with self._writer("project", dry_run=dry_run) as writer:
            file = ProjectFile(self.workspace)
            known = {project.key: project for project in self._projects(file)}
            current = known.get(title_key(name))
            if current is None and must_exist:
                close = difflib.get_close_matches(title_key(name), known, n=1)
                remedy = f"did you mean {known[close[0]].name!r}?" if close else "see `memsearch project list`"
                raise InputError(f"there is no project {name!r}; {remedy}")
            fields = updated_fields(current, fields) | {"touched": self.now().isoformat(timespec="seconds")}
            return writer.apply([file.plan(current.name if current else name, fields)])
