"""What a writer asks for, and what it is told.

A plan is a list of changes. Paths are relative to the workspace, and lines count from 1 in the file as it was
before the plan. `writer.Writer` checks and applies it.
"""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from ..errors import InputError
from ..privacy.sessions import Audience


class Op(StrEnum):
    ADD = "add"
    UPDATE = "update"
    REMOVE = "remove"
    MOVE = "move"


class Origin(StrEnum):
    """Whose words an entry holds. Those of `OTHER` are never promoted out of the daily notes."""

    OWNER = "owner"
    AGENT = "agent"
    OTHER = "other"


@dataclass(frozen=True)
class Source:
    path: str
    line: int


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """Where a change's text comes from.

    `audience` is who could read it there, for text that comes from a chat; sources that are notes are judged
    anyway, and any other source counts as private unless `audience` says otherwise. `approved` means that the
    owner named this target or accepted this change, which lets private text into a shared file and any edit into
    SOUL.md or IDENTITY.md.
    """

    sources: tuple[Source, ...] = ()
    audience: Audience | None = None
    approved: bool = False


@dataclass(frozen=True)
class Add(Provenance):
    """One bullet at the end of the section `headings`, which is made if need be, as is the note.

    `text` has no marker; further lines become the bullet's children. It is written as text, never as structure.
    It never comes to stand below a heading that has one of the titles in `outside`. `passing` goes in its stamp.
    """

    path: str
    text: str
    headings: tuple[str, ...] = ()
    day: date | None = None
    origin: Origin | None = None
    outside: frozenset[str] = frozenset()
    passing: bool = False


@dataclass(frozen=True)
class Update(Provenance):
    """Swap the entry `old` (its `Entry.text`), which starts at `line`, for a bullet. Not for daily notes.

    The old entry goes to the archive. It is outdated, unless the new one only `extends` it.
    One that `corrects` it keeps its comments.
    """

    path: str
    line: int
    old: str
    text: str
    day: date | None = None
    origin: Origin | None = None
    extends: bool = False
    corrects: bool = False


@dataclass(frozen=True)
class Remove(Provenance):
    """Take out the lines `old` (an `Entry.text`, or some of its lines), which start at `line`.

    Lines that are `retired` go to the archive, with the place of their `successor` if they have one.
    """

    path: str
    line: int
    old: str
    retired: bool = False
    successor: Source | None = None


@dataclass(frozen=True)
class Move(Provenance):
    """Rename a note. `to` must be free and have the same audience."""

    path: str
    to: str


@dataclass(frozen=True)
class Write(Provenance):
    """A whole Markdown or JSON file whose structure is our own. Pass users' text through `stamps.as_text` first.

    With `old` None the file must not exist. Otherwise `old` is what `Workspace.read` gave, and only the lines that
    differ are touched.
    """

    path: str
    text: str
    old: str | None = None


Change = Add | Update | Remove | Move | Write


@dataclass(frozen=True)
class Written:
    """A change as it was made, with secrets masked.

    A move has its destination as `text` and as `to`. An update has what it replaced as `old`.
    """

    op: Op
    path: str
    text: str
    sources: tuple[Source, ...] = ()
    heading: str = ""
    to: str | None = None
    old: str | None = None


@dataclass(frozen=True)
class Skipped:
    """Something that a writer left alone, why, and the lines that show it."""

    text: str
    reason: str
    sources: tuple[Source, ...] = ()


@dataclass(frozen=True)
class Quoted:
    path: str
    line: int
    text: str
    heading: str = ""
    day: date | None = None


@dataclass(frozen=True)
class Conflict:
    """Two lines that may disagree, and both stay.

    `command` takes the older one out; it is empty if that has to be done by hand. `id` is what says that both are true.
    """

    id: str
    older: Quoted
    newer: Quoted
    command: str


@dataclass(frozen=True)
class Report:
    """What a command wrote, or with `dry_run` would write. `id` is what `undo` takes.

    `nearest` are the lines most like a remembered fact, which stay beside it. `reached` is what the change does that
    no diff shows, such as marking a source as outdated. Only the main session gets those, `id`, `diff` and `conflicts`,
    which depend on private memory.
    """

    changes: tuple[Written, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    dry_run: bool = False
    id: int | None = None
    diff: str = ""
    conflicts: tuple[Conflict, ...] = field(default=(), kw_only=True)
    nearest: tuple[Quoted, ...] = field(default=(), kw_only=True)
    reached: tuple[Skipped, ...] = field(default=(), kw_only=True)

    @property
    def can_be_undone(self) -> bool:
        """Whether there is anything to take back. An idle night has an id too, for the entry in its log."""
        return self.id is not None and bool(self.changes or self.reached)


@dataclass(frozen=True)
class Event:
    """One past plan. `undone_by` is the id of the undo that took it back; `purged` means that text was scrubbed.

    `reached` is what it did to proposals.
    """

    id: int
    time: str
    command: str
    changes: tuple[Written, ...]
    diff: str
    undoes: int | None = None
    undone_by: int | None = None
    purged: bool = False
    reached: tuple[Skipped, ...] = ()


def as_source(place: Source | str) -> Source:
    """The line that `PATH:LINE` names."""
    if isinstance(place, Source):
        return place
    path, _, line = place.rpartition(":")
    if not path or not (line.isascii() and line.isdigit() and len(line) < 10):
        raise InputError(f"{place[:200]!r} names no line; write it like MEMORY.md:12")
    return Source(path.replace("\\", "/").removeprefix("./"), int(line))
