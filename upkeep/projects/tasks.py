"""The tasks in one note: open boxes, items under a to-do heading, table rows with a state, and sections with one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from itertools import groupby

from ...language.lexicon import pattern, source, words
from ...language.markup import label_alone, split_label, split_time, undated, without_decoration
from ...workspace.notes.blocks import BULLET, Kind
from ...workspace.notes.conventions import title_key
from ...workspace.notes.dates import find_dates
from ...workspace.notes.entries import Entry
from ...workspace.notes.stamps import read_stamp
from ...workspace.writing.plans import Origin
from .project import ProjectStatus, cells, field_of, is_nothing, parse_status, plain

_OPEN_HEADING = re.compile(f"{source('project.open')}+")
_OPEN_LABEL = re.compile(rf"\W*{source('project.open')}\s*[:：]\s*(.*)", re.IGNORECASE)
_DONE = source("project.done")
_CLOSED = re.compile(rf"^~~|[✅✔✓]|^{_DONE}\s*[:：]|[(（\[—-] ?{_DONE}\W*$", re.IGNORECASE)
_BOX = re.compile(r"\[([ xX/-])\]\s*")
_TICKET = re.compile(r"[A-Za-z]{1,5}[ #-]{0,2}\d+")
_AT_REST = (ProjectStatus.COMPLETE, ProjectStatus.ARCHIVED, ProjectStatus.PAUSED)
_READ = 500  # characters of a line


@dataclass(frozen=True)
class Task:
    """`status` is None for a plain open item. `day` is when it was last written of, and `detail` what holds it up."""

    text: str
    path: str
    line: int
    status: ProjectStatus | None = None
    day: date | None = None
    detail: str = ""
    urgent: bool = False

    @property
    def key(self) -> str:
        return title_key(_CLOSED.sub("", self.text[:_READ]))

    @property
    def is_open(self) -> bool:
        return self.status not in _AT_REST


def _is_urgent(*texts: str) -> bool:
    return any(pattern("task.urgent").search(text[:_READ]) for text in texts)


def _state(text: str) -> ProjectStatus | None:
    """A tick outweighs the words beside it, as in "✅ running"."""
    return ProjectStatus.COMPLETE if _CLOSED.match(text) else parse_status(text)


@lru_cache(maxsize=1024)
def _column_state(title: str) -> ProjectStatus | None:
    """The state that a heading gives all that is under it, as on a board: `Blocked`, `Done (3)`."""
    said = re.sub(r"[\W\d_]+", " ", pattern("task.noun").sub("", undated(title)[:_READ])).strip()
    return next((status for status in ProjectStatus if pattern(f"status.{status.lower()}").fullmatch(said)), None)


@lru_cache(maxsize=1024)
def _is_to_do(titles: tuple[str, ...]) -> bool:
    return any(pattern("task.heading").search(title) or _OPEN_HEADING.fullmatch(title_key(title)) for title in titles)


def _with_lead_ins(entries: Sequence[Entry]) -> Iterator[Entry]:
    """The entries, a paragraph such as `Pending:` counting as the heading of the bullets that follow it."""
    lead_in = ""
    for entry in entries:
        if entry.kind is not Kind.BULLET:
            lead_in = label_alone(entry.text.rpartition("\n")[2]) if entry.kind is Kind.PARAGRAPH else ""
        yield replace(entry, headings=(*entry.headings, lead_in)) if lead_in else entry


class _Note:
    def __init__(self, path: str, is_task_file: bool) -> None:
        self.path = path
        self.is_task_file = is_task_file

    def _task(self, entry: Entry, text: str, line: int, status: ProjectStatus | None) -> Task:
        return Task(text, self.path, line, status, entry.date, urgent=_is_urgent(text, *entry.headings[-2:]))

    def _with_fields(self, task: Task, fields: Sequence[tuple[str, str]]) -> Task:
        named = {field_of(label) or title_key(label): text for label, text in fields if not is_nothing(text)}
        priority = [text for label, text in named.items() if label in words("task.priority")]
        days = [found.day for found in find_dates(named.get("touched", "")[:_READ])]
        blockers = named.get("blockers", "")
        status = ProjectStatus.BLOCKED if blockers and task.is_open else task.status
        stated = named.get("status", "")
        following = f"next: {named['next']}" if "next" in named else ""
        # A status that is more than a state's name gives its own reason.
        detail = blockers or (stated if re.search(r"\w", stated) and not _column_state(stated) else following)
        urgent = task.urgent or any(pattern("task.high").search(text) for text in priority)
        return replace(task, status=status, day=next(iter(days), task.day), detail=detail, urgent=urgent)

    def row(self, entry: Entry) -> Iterator[Task]:
        titles, row = cells(entry.table_header), cells(entry.text)
        fields = list(zip(titles, row, strict=False))
        named = [text for title, text in fields if pattern("task.noun").fullmatch(title_key(title))]
        if not (named or self.is_task_file or _is_to_do(entry.headings)):
            return
        signed = (text for title, text in fields if title_key(title) not in words("task.priority"))
        stated = [text for title, text in fields if field_of(title) == "status"]
        stated = stated or [text for text in signed if without_decoration(text) != text or _column_state(text)]
        names = [text for text in dict.fromkeys([*named, *row]) if text not in stated and any(map(str.isalpha, text))]
        if stated and names and not is_nothing(names[0]) and (status := _state(stated[0])):
            status = ProjectStatus.COMPLETE if names[0].startswith("~~") else status
            name = " ".join(names[: 2 if _TICKET.fullmatch(names[0]) else 1])
            yield self._with_fields(self._task(entry, name, entry.start_line, status), fields)

    def stated(self, entry: Entry, title: str, lines: Sequence[str]) -> Task | None:
        """The task that a title makes with a `Status` among the lines under it."""
        fields = [split_label(plain(line[:_READ])) for line in lines if ":" in line or "：" in line]
        status = next((_state(text) for label, text in fields if field_of(label) == "status"), None)
        name = without_decoration(undated(title))
        if status is None or is_nothing(name):
            return None
        task = self._with_fields(self._task(entry, name, entry.start_line, status), fields)
        # Any page may say that something is active or done.
        listed = self.is_task_file or _is_to_do(entry.headings)
        return task if listed or task.status is ProjectStatus.BLOCKED or not task.is_open else None

    def items(self, entry: Entry) -> Iterator[Task]:
        """The lines that are open where they stand, and any that is ticked off."""
        title = entry.headings[-1] if entry.headings else ""
        column = next(filter(None, map(_column_state, reversed(entry.headings))), None)
        board = column is not None and (self.is_task_file or _is_to_do(entry.headings))
        any_box = self.is_task_file or _is_to_do(entry.headings)
        any_bullet = _OPEN_HEADING.fullmatch(title_key(title)) or (board and _column_state(title))
        label_depth, boxes_below = None, False
        for number, line in enumerate(entry.text.split("\n"), entry.start_line):
            text, depth = plain(split_time(read_stamp(line).text)[1]), len(line) - len(line.lstrip())
            box = _BOX.match(text)
            text = text[box.end() :] if box else text
            if label := _OPEN_LABEL.match(text):
                label_depth = None if label[1] else depth - (entry.kind is Kind.PARAGRAPH)
                text, listed = label[1], True
            elif BULLET.match(line):
                label_depth = label_depth if label_depth is not None and depth > label_depth else None
                first = number == entry.start_line
                boxes_below = not box and _is_to_do((text[:_READ],)) if first else boxes_below
                listed = label_depth is not None or (any_box or boxes_below if box else any_bullet and first)
            else:
                continue
            if (box and box[1] not in " /") or _CLOSED.search(text):
                yield self._task(entry, text, number, ProjectStatus.COMPLETE)
            elif listed and not is_nothing(text):
                yield self._task(entry, text, number, column if board else None)

    def section(self, entries: list[Entry]) -> Iterator[Task]:
        """A section with a status is one task, whatever steps it lists."""
        head = entries[0]
        lines = [line for entry in entries[1:] for line in entry.text.split("\n") if not line[:1].isspace()]
        if head.kind is Kind.HEADING and (task := self.stated(head, head.headings[-1], lines)):
            yield task
            if self.is_task_file:
                return
        for entry in _with_lead_ins(entries):
            first, *rest = entry.text.split("\n")
            if entry.kind is Kind.ROW:
                yield from self.row(entry)
            elif entry.kind is Kind.BULLET and rest and (task := self.stated(entry, _title(first), rest)):
                yield task
            elif entry.kind in (Kind.BULLET, Kind.PARAGRAPH):
                yield from self.items(entry)


def _title(bullet: str) -> str:
    return _BOX.sub("", plain(read_stamp(bullet).text), count=1)


def tasks_in(entries: Sequence[Entry], path: str, *, is_task_file: bool = False) -> list[Task]:
    """In order, the closed ones too. In a task file every box counts, whatever its heading."""
    note = _Note(path, is_task_file)
    # A heartbeat's report is acted on, so what someone else said in a group stays out of it.
    own = (
        entry for entry in entries if entry.kind is not Kind.CODE and read_stamp(entry.text).origin is not Origin.OTHER
    )
    sections = (list(section) for _, section in groupby(own, key=lambda entry: entry.headings))
    return [task for section in sections for task in note.section(section)]
