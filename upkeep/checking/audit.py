"""What a group can reach, and what in it should perhaps be private."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from ...workspace.blocks import Kind
from ...workspace.entries import shared_lines
from ...workspace.errors import WorkspaceError
from ...workspace.layers import Layer
from ...workspace.layout import Workspace
from ...workspace.plans import Source
from ...workspace.secrets import find_secrets, redact
from ...workspace.sessions import Session

if TYPE_CHECKING:
    from ...indexer.chunks import Chunk
    from ...indexer.indexes import Indexes


@dataclass(frozen=True)
class ReachedEntry:
    start_line: int
    end_line: int
    text: str


@dataclass(frozen=True)
class ReachedFile:
    """`hidden` counts the entries that are marked private, which are not among `entries`."""

    path: str
    layer: Layer
    entries: tuple[ReachedEntry, ...]
    hidden: int


@dataclass(frozen=True)
class Flag:
    """A line within reach. `kind` is `credential`, or `repeat` with the `private` line that it resembles."""

    kind: str
    path: str
    line: int
    text: str
    private: Source | None = None


@dataclass(frozen=True)
class Audit:
    """`entries` is the total over `files`. `unreadable` says why any file within reach could not be checked.

    `flags` has the gravest first: credentials, repeats of what was made private, of MEMORY.md, and of other notes.
    """

    session: Session
    files: tuple[ReachedFile, ...]
    entries: int
    flags: tuple[Flag, ...]
    unreadable: tuple[str, ...]


def _credentials(path: str, text: str) -> Iterator[Flag]:
    visible = {number for number, _ in shared_lines(text)}
    masked = redact(text).split("\n")
    for line in sorted({secret.line for secret in find_secrets(text)} & visible):
        yield Flag("credential", path, line, masked[line - 1].strip())


def _repeats(workspace: Workspace, indexes: Indexes, files: Sequence[ReachedFile]) -> list[Flag]:
    """First those of what the owner has made private or keeps in MEMORY.md, then those of any other note."""
    from .leaks import repeats

    def order(pair: tuple[Chunk, Chunk]) -> tuple[int, bool, int, str, int]:
        shared, private = pair
        note = workspace.note(private.path)
        on_purpose = bool(note and note.shared) or "private" in PurePosixPath(private.path.casefold()).parts
        weight = 0 if on_purpose else 1 if private.layer is Layer.LONG_TERM else 2
        return weight, not shared.record.lasts, -(shared.date or date.max).toordinal(), shared.path, shared.start_line

    found = sorted(repeats(workspace, indexes, {file.path for file in files}), key=order)
    return [
        Flag("repeat", shared.path, shared.start_line, shared.text, Source(private.path, private.start_line))
        for shared, private in found
    ]


def audit(workspace: Workspace, session: Session, today: date, indexes: Indexes | None) -> Audit:
    """What the session reaches today. With `indexes`, that is also compared with private memory."""
    files, flags, unreadable = [], [], []
    for note in workspace.notes():
        if not workspace.sees(session, note, today):
            continue
        try:
            text, entries = workspace.read(note.path), workspace.entries(note)
        except WorkspaceError as error:
            unreadable.append(str(error))
            continue
        entries = [entry for entry in entries if entry.kind not in (Kind.HEADING, Kind.TABLE_HEADER)]
        masked = redact(text).split("\n")
        shown = tuple(
            ReachedEntry(entry.start_line, entry.end_line, "\n".join(masked[entry.start_line - 1 : entry.end_line]))
            for entry in entries
            if not entry.private
        )
        files.append(ReachedFile(note.path, note.layer, shown, len(entries) - len(shown)))
        flags += _credentials(note.path, text)
    if indexes:
        flagged = {(flag.path, flag.line) for flag in flags}
        flags += [flag for flag in _repeats(workspace, indexes, files) if (flag.path, flag.line) not in flagged]
    return Audit(session, tuple(files), sum(len(file.entries) for file in files), tuple(flags), tuple(unreadable))
