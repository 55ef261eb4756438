"""active_projects.json, read in the shapes that people give it and edited in place."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from ...language.lexicon import words
from ...workspace.errors import WorkspaceError
from ...workspace.files.jsonedit import set_value
from ...workspace.files.jsonfiles import parse_json
from ...workspace.layout import Workspace
from ...workspace.notes.conventions import title_key
from ...workspace.notes.dates import find_dates
from ...workspace.writing.plans import Write
from .project import Project, ProjectStatus, field_of, is_nothing, parse_status, plain

FILE_NAME = "active_projects.json"
_EMPTY = '{\n  "projects": [\n  ]\n}\n'
_OUR_KEYS = {"touched": "last_updated"}
_LISTS, _ARCHIVES = words("project_lists"), words("project_archives")
_NOT_PROJECTS = {"meta", "metadata", "config", "settings"}

JsonPath = tuple[str | int, ...]


@dataclass(frozen=True)
class _Record:
    """`value` is an object of fields or, in the short forms, a string: a name in a list, a status under a name."""

    place: JsonPath
    value: Any
    archived: bool

    @property
    def fields(self) -> dict[str, Any]:
        if not isinstance(self.value, dict):
            return {"status" if isinstance(self.place[-1], str) else "name": self.value}
        return {name: value for key, value in reversed(self.value.items()) if (name := field_of(key))}

    @property
    def name(self) -> str:
        in_list = isinstance(self.place[-1], int)
        unnamed = (self.value.get("id") if isinstance(self.value, dict) else None) if in_list else self.place[-1]
        return _text(self.fields.get("name") or unnamed)


def _text(value: Any) -> str:
    if isinstance(value, dict | list):
        return "; ".join(filter(None, map(_text, value.values() if isinstance(value, dict) else value)))
    return "" if value is None else plain(str(value))


def _collections(data: Any) -> Iterator[tuple[JsonPath, Any, bool]]:
    """Each list or map of projects, with its place and whether it is an archive."""
    keys = {key: title_key(key) for key in data if isinstance(data[key], dict | list)} if isinstance(data, dict) else {}
    by_status = {key for key in keys if isinstance(data[key], list) and parse_status(key)}
    named = [key for key in keys if keys[key] in _LISTS | _ARCHIVES or key in by_status]
    for key in named:
        yield (key,), data[key], keys[key] in _ARCHIVES
    if not named:
        yield (), data, False


def _records(data: Any) -> Iterator[_Record]:
    for place, collection, archived in _collections(data):
        for key, value in collection.items() if isinstance(collection, dict) else enumerate(collection):
            # Beside the projects of a map stand keys such as "version" and "last_updated".
            is_project = isinstance(value, dict) or (isinstance(value, str) and parse_status(value, leading=True))
            if isinstance(key, int) or (is_project and title_key(key) not in _NOT_PROJECTS):
                yield _Record((*place, key), value, archived)


class ProjectFile:
    """The file at the workspace's root, else in the memory folder. Where there is none, it is empty."""

    def __init__(self, workspace: Workspace) -> None:
        self.zone = workspace.zone
        places = [workspace.root / workspace.root_file(FILE_NAME), workspace.memory_dir / FILE_NAME]
        found = next((place for place in places if place.exists()), None)
        self.path = workspace.relative(found or places[0])
        self.saved = datetime.fromtimestamp(int(found.stat().st_mtime), self.zone) if found else None
        self._old = workspace.read(self.path) if found else None
        self._text = self._old if self._old and self._old.strip() else _EMPTY
        self._data = parse_json(self._text, self.path)
        if not isinstance(self._data, dict | list):
            raise WorkspaceError(f'{self.path} holds no projects; write it as {{"projects": [{{"name": "..."}}]}}')
        self.problems: list[str] = []
        self.projects = [project for record in _records(self._data) if (project := self._project(record))]
        if not self.projects and not self.problems and _has_objects(self._data):
            self.problems.append(f'no project was found in {self.path}; list them under "projects", each with a "name"')

    def _project(self, record: _Record) -> Project | None:
        if not record.name:
            self.problems.append(f'a project in {self.path} has no name; give it a "name"')
            return None
        fields = record.fields
        list_name = record.place[0] if len(record.place) > 1 else ""
        status = parse_status(_text(fields.get("status")) or str(list_name))
        if record.archived or (isinstance(record.value, dict) and record.value.get("archived") is True):
            status = ProjectStatus.ARCHIVED
        stated = fields.get("blockers")
        blockers = [_text(blocker) for blocker in (stated if isinstance(stated, list) else [stated])]
        return Project(
            record.name,
            ProjectStatus.BLOCKED if stated is True else status,
            self._moment(record.name, _text(fields.get("touched"))),
            self.path,
            last_action=_text(fields.get("last_action")),
            next=_text(fields.get("next")),
            blockers=() if stated is True else tuple(text for text in blockers if not is_nothing(text)),
        )

    def _moment(self, name: str, written: str) -> datetime | None:
        """A time in ISO form or in Unix seconds or milliseconds, or the end of a day given by its date."""
        with suppress(ValueError, OverflowError):
            if re.fullmatch(r"\d{10}(?:\d{3})?(?:\.\d+)?", written):
                return datetime.fromtimestamp(int(written[:10]), self.zone)
            if ":" in written:
                moment = datetime.fromisoformat(re.sub(r" ?(?:UTC|GMT|z)$", "Z", written))
                return moment.astimezone(self.zone) if moment.tzinfo else moment.replace(tzinfo=self.zone)
        if dates := find_dates(written):
            return datetime.combine(dates[0].day, time(23, 59, 59), self.zone)
        if not is_nothing(written):
            self.problems.append(f"{self.path}: the date of {name}, {written[:60]!r}, is unclear; write YYYY-MM-DD")
        return None

    def plan(self, name: str, fields: Mapping[str, Any]) -> Write:
        """The change that gives the named project these fields of `Project`, under the keys that it already uses."""
        ours = {_OUR_KEYS.get(field, field): value for field, value in fields.items()}
        same = (record for record in _records(self._data) if title_key(record.name) == title_key(name))
        record = next((record for record in same if not record.archived), None)
        if record is None:
            text = self._with_new(name, ours)
        elif not isinstance(record.value, dict):
            text = set_value(self._text, record.place, record.fields | ours)
        else:
            text = self._text
            theirs = {field_of(key): key for key in reversed(record.value)}
            for (field, value), key in zip(fields.items(), ours, strict=True):
                text = set_value(text, (*record.place, theirs.get(field, key)), value)
            for flag in ("archived", "blocked"):
                if "status" in fields and record.value.get(flag) is True:
                    text = set_value(text, (*record.place, flag), fields["status"] == flag.upper())
        return Write(self.path, text, self._old)

    def _with_new(self, name: str, fields: dict[str, Any]) -> str:
        record = {"name": name, **fields}
        if self._text == _EMPTY:
            return set_value(_EMPTY.replace("[\n", "[\n    0\n"), ("projects", 0), record)
        place, collection = next(((p, c) for p, c, archived in _collections(self._data) if not archived), ((), None))
        if collection is None:
            return set_value(self._text, ("projects",), [record])
        if isinstance(collection, list):
            return set_value(self._text, (*place, len(collection)), record)
        return set_value(self._text, (*place, name), fields)


def _has_objects(data: Any) -> bool:
    """Whether some list in the data holds an object, as a list of projects under a key unknown to us would."""
    lists = [value for value in data.values() if isinstance(value, list)] if isinstance(data, dict) else []
    return any(isinstance(item, dict) for items in lists for item in items)
