"""What a group can reach, and what in it should perhaps be private."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from ...workspace.errors import WorkspaceError
from ...workspace.layout import Workspace
from ...workspace.notes.blocks import Kind
from ...workspace.notes.entries import shared_lines
from ...workspace.privacy.layers import Layer, Note
from ...workspace.privacy.sessions import Audience, Session
from ...workspace.secrets.masking import find_secrets, redact
from ...workspace.writing.plans import Source

if TYPE_CHECKING:
    from ...indexer.chunks import Chunk
    from ...indexer.indexes import Indexes

_KEPT_PRIVATE = 0.5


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
    """A line within reach. `kind` is `credential`, or `repeat` with the `private` line that it resembles.

    `sensitive` is a guess that a repeat is about health, money, family or the like.
    """

    kind: str
    path: str
    line: int
    text: str
    private: Source | None = None
    sensitive: bool = False


@dataclass(frozen=True)
class Audit:
    """`entries` is the total over `files`. `unreadable` says why any file within reach could not be checked.

    `flags` has the gravest first: credentials, then sensitive repeats, then the others.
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
    """The most sensitive first. What the owner made private on purpose, or keeps in MEMORY.md, counts for more."""
    from .leaks import Repeat, repeats
    from .sensitivity import sensitivity

    reached = {
        (file.path, line)
        for file in files
        for entry in file.entries
        for line in range(entry.start_line, entry.end_line + 1)
    }

    def is_reached(chunk: Chunk) -> bool:
        return (chunk.path, chunk.start_line) in reached

    found = repeats(indexes, is_reached, lambda chunk: chunk.audience is Audience.PRIVATE and not is_reached(chunk))
    said = sorted({repeat.said for repeat in found})
    scores = dict(zip(said, sensitivity(said, indexes.encoder), strict=True))

    def gravity(repeat: Repeat) -> float:
        private, note = repeat.private, workspace.note(repeat.private.path)
        on_purpose = bool(note and note.for_groups) or "private" in PurePosixPath(private.path.casefold()).parts
        return scores[repeat.said] + _KEPT_PRIVATE * (on_purpose or private.layer.curated)

    flags: dict[tuple[str, int], Flag] = {}
    for repeat in sorted(found, key=lambda repeat: -round(gravity(repeat), 3)):
        shared, source = repeat.shared, Source(repeat.private.path, repeat.private.start_line)
        flag = Flag("repeat", shared.path, shared.start_line, shared.text, source, scores[repeat.said] > 0)
        flags.setdefault((flag.path, flag.line), flag)
    return sorted(flags.values(), key=lambda flag: not flag.sensitive)


def _reached_notes(workspace: Workspace, session: Session, today: date) -> Iterator[Note]:
    """With no group named, what any group reaches. Each note is as its readers see it."""
    for note in workspace.notes(chats=True):
        view = workspace.seen_by(note.group) if session is Session.GROUP and not workspace.group else workspace
        seen = view.note(note.path) if note.group else note
        if seen and view.sees(session, seen, today):
            yield seen


def audit(workspace: Workspace, session: Session, today: date, indexes: Indexes | None) -> Audit:
    """What the session reaches today. With `indexes`, that is also compared with private memory."""
    files, flags, unreadable = [], [], []
    for note in _reached_notes(workspace, session, today):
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
