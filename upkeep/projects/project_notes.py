"""Projects as daily notes list them under Active Projects: as subsections, bullets or table rows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, time, tzinfo

from ...language.lexicon import source
from ...workspace.notes.blocks import BULLET, Kind
from ...workspace.notes.conventions import title_key
from ...workspace.notes.dates import find_dates
from ...workspace.notes.entries import Entry
from .project import Project, ProjectStatus, cells, field_of, is_nothing, parse_status, plain

_LABEL = re.compile(r"([^:：]{1,30})[:：]\s*(.*)")
_NAME_END = re.compile(r"\s[-–—|]+\s|—+|:\s|[：(（\[【]")
_NEXT_FIELD = re.compile(r"\s*[|;；]\s*|(?<=[.,，。])\s*(?=[\w ]{2,12}[:：])")
_LONGEST_NAME = 300
_BOX = re.compile(r"\[([ xX])\]\s*")


@dataclass
class _Mention:
    """A project's fields, as they are gathered line by line."""

    name: str
    entry: Entry
    fields: dict[str, list[str]] = field(default_factory=dict)
    continued: list[str] | None = None
    depth: int = 0

    @classmethod
    def from_title(cls, title: str, entry: Entry) -> "_Mention":
        """From `Name`, `Name: status`, `Name (status)` and the like."""
        box = _BOX.match(title)
        title = title[box.end() :] if box else title
        title = re.sub(rf"^(?:\d+[.)] |{source('project.label')} ?[:：] ?)", "", title, flags=re.IGNORECASE)
        title = re.sub(r"^\[\[(.+?)\]\]|^\[(.+?)\]\(.*?\)", r"\1\2", title)
        mention = cls(title, entry)
        for end in _NAME_END.finditer(title, 1, _LONGEST_NAME):
            rest = title[end.end() :]
            if _has_label(rest) or parse_status(rest, leading=True):
                mention.name = title[: end.start()]
                mention.read(rest if _has_label(rest) else f"status: {rest}")
                break
        else:
            if entry.kind is not Kind.HEADING and (end := re.compile(r"\s[-–—]+\s|:\s|：").search(title, 1)):
                mention.name = title[: end.start()]
        mention.continued = None
        signs = re.sub(r"\w", "", mention.name)
        if status := ProjectStatus.COMPLETE if box and box[1] != " " else parse_status(signs):
            mention.fields.setdefault("status", [status])
        return mention

    def read(self, text: str) -> None:
        """Take the fields in a bullet or paragraph. What is nested under a label continues it."""
        for line in text.split("\n"):
            # A bullet lies deeper than a plain line of the same indent.
            depth = 2 * (len(line) - len(line.lstrip())) + bool(BULLET.match(line))
            for place, part in enumerate(_NEXT_FIELD.split(_bare(line))):
                if (label := _LABEL.match(part)) and (name := field_of(label[1])):
                    self.continued, self.depth = self.fields.setdefault(name, []), depth
                    self.continued.append(label[2])
                elif self.continued is not None and (place or depth > self.depth):
                    self.continued.append(part)
                else:
                    self.continued = None

    def values(self, name: str) -> list[str]:
        return [value for value in self.fields.get(name, ()) if not is_nothing(value)]

    def project(self, path: str, zone: tzinfo) -> Project | None:
        """None for a template's blank, and for a line that only says that there are no projects."""
        stated = " ".join(self.fields.get("status", ()))
        choices = {parse_status(choice) for choice in (*self.fields.get("status", ()), *stated.split("/"))}
        empty = is_nothing(self.name) or re.match(rf"\W*{source('project.none')}", self.name, re.IGNORECASE)
        if empty or len(choices - {None}) > 3 or self.entry.date is None:
            return None
        last_action = "; ".join(self.values("last_action"))
        dates = [found.day for found in find_dates(" ".join(self.values("touched")))]
        dates += [found.day for found in find_dates(last_action) if not re.search(r"\w", last_action[: found.start])]
        # A note gives no hour, so the project counts as touched until its day ends.
        touched = datetime.combine(min([self.entry.date, *dates[:1]]), time(23, 59, 59), zone)
        name = re.sub(r"^[^\w.#@(]+|(?<![^\w+#)）])[^\w+#)）]+$", "", self.name)
        following, blockers = "; ".join(self.values("next")), tuple(self.values("blockers"))
        return Project(
            name, parse_status(stated), touched, path, self.entry.start_line, last_action, following, blockers
        )


def _bare(line: str) -> str:
    marker = BULLET.match(line)
    return plain(line[marker.end() :] if marker else line)


def _has_label(text: str) -> bool:
    label = _LABEL.match(text)
    return label is not None and field_of(label[1]) not in (None, "name")


def _from_row(entry: Entry) -> _Mention:
    row = cells(entry.text)
    columns = [field_of(title) for title in cells(entry.table_header)]
    fields = {name: [cell] for name, cell in zip(columns, row, strict=False) if name}
    return _Mention(fields.get("name", row)[0], entry, fields)


def _mentions(entries: Iterable[Entry]) -> Iterator[_Mention]:
    """Each is yielded when it opens, and goes on gathering fields."""
    current: _Mention | None = None
    for entry in entries:
        places = [
            place
            for place, title in enumerate(entry.headings)
            if re.match(rf"\d*{source('project.section')}", title_key(title))
        ]
        if not places or entry.kind in (Kind.CODE, Kind.TABLE_HEADER):
            continue
        depth = len(entry.headings) - 1 - places[-1]
        first, _, rest = entry.text.partition("\n")
        if entry.kind is Kind.HEADING:
            if depth == 0:
                current = None
            elif depth == 1:
                yield (current := _Mention.from_title(plain(entry.headings[-1]), entry))
        elif entry.kind is Kind.ROW and depth == 0:
            yield _from_row(entry)
        elif depth or _has_label(_bare(first)):
            if current:
                current.read(entry.text)
        elif entry.kind is Kind.BULLET or first.startswith("**") or _LABEL.match(first):
            yield (current := _Mention.from_title(_bare(first), entry))
            current.read(rest)


def projects_in(entries: Iterable[Entry], path: str, zone: tzinfo) -> list[Project]:
    """The projects that a daily note lists, in order."""
    return [project for mention in list(_mentions(entries)) if (project := mention.project(path, zone))]
