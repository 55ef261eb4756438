"""What a group can reach, and what in it should perhaps be private."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from ...workspace.blocks import Kind
from ...workspace.entries import Entry, shared_lines
from ...workspace.errors import WorkspaceError
from ...workspace.layers import Layer
from ...workspace.layout import Workspace
from ...workspace.plans import Source
from ...workspace.secrets import find_secrets, redact
from ...workspace.sessions import Audience, Session
from ...workspace.stamps import read_stamp

if TYPE_CHECKING:
    from ...indexer.chunks import Chunk
    from ...indexer.indexes import Indexes

_NEIGHBOURS = 3
_LEAST_BYTES = 20
# The judge calls a free rewording distinct, to be safe from dropping a fact. Here that would hide a leak.
_SAME_MEANING = 0.95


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
    """`entries` is the total over `files`. `unreadable` says why any file within reach could not be checked."""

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


def _is_copy(private: Chunk, shared: Chunk, entries_of: Callable[[str], list[Entry]]) -> bool:
    """Whether the private text was made from the shared note, which then gives nothing away."""
    path = PurePosixPath(private.path)
    if "dreaming" in path.parts or path.stem == f"{PurePosixPath(shared.path).stem}-compressed":
        return True
    holders = (entry for entry in entries_of(private.path) if entry.start_line <= private.start_line <= entry.end_line)
    return any(
        entry.managed or any(source.path == shared.path for source in read_stamp(entry.text).sources)
        for entry in holders
    )


def _repeats(workspace: Workspace, indexes: Indexes, files: Sequence[ReachedFile]) -> Iterator[Flag]:
    from ...language.records import Record
    from ..judging.comparisons import Verdict
    from ..judging.judge import Judge

    @cache
    def entries_of(path: str) -> list[Entry]:
        note = workspace.note(path)
        return workspace.entries(note) if note else []

    paths = {file.path for file in files}
    view = indexes.seen_by(workspace.group)
    reached = [chunk for chunk in view.chunks(view.audiences_of(Session.GROUP)) if chunk.path in paths]
    own = {(chunk.path, chunk.start_line) for chunk in reached}  # The owner's index has a separate group's too.
    chunks = [chunk for chunk in reached if len(chunk.record.text.encode()) >= _LEAST_BYTES]
    nearest = indexes.similar([chunk.record.text for chunk in chunks], [Audience.PRIVATE], _NEIGHBOURS)
    pairs = [
        (near.chunk, chunk)
        for chunk, neighbours in zip(chunks, nearest, strict=True)
        for near in neighbours[: 2 * _NEIGHBOURS]
        if (near.chunk.path, near.chunk.start_line) not in own and not _is_copy(near.chunk, chunk, entries_of)
    ]
    if not pairs:
        return
    # Out of their settings: a private fact gives itself away under any heading, on any day.
    texts = [(Record(private.record.text), Record(shared.record.text)) for private, shared in pairs]
    judge = Judge(indexes.encoder, workspace.settings.dedup_threshold)
    # Both ways, since a shared line that holds a private fact and more gives as much away as a copy.
    compared = judge.compare_many([*texts, *((shared, private) for private, shared in texts)])
    flagged = set()
    for (private, shared), forward, backward in zip(pairs, compared, compared[len(pairs) :], strict=False):
        alike = forward.verdict is not Verdict.DISTINCT or forward.may_disagree or backward.verdict is Verdict.DUPLICATE
        if (alike or forward.similarity >= _SAME_MEANING) and shared not in flagged:
            flagged.add(shared)
            yield Flag("repeat", shared.path, shared.start_line, shared.text, Source(private.path, private.start_line))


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
