"""The lines of a note as a writer sees them: each with its place, its record, and whether it may be changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from ...indexer.chunks import Chunk
from ...language.chats import is_generated
from ...language.items import items_of
from ...language.lexicon import pattern
from ...language.records import Act, Record
from ...language.surroundings import Setting, settings_of
from ...workspace.errors import WorkspaceError
from ...workspace.layout import Workspace
from ...workspace.notes.blocks import Kind
from ...workspace.notes.entries import Entry
from ...workspace.notes.stamps import read_stamp
from ...workspace.privacy.layers import Note
from ...workspace.privacy.mark_spellings import without_marks
from ...workspace.privacy.sessions import Audience
from ...workspace.writing.plans import Source

NOT_YET_WRITTEN = 10**9
"""From here on, numbers are of lines that a plan is about to add."""


@dataclass(frozen=True)
class Line:
    """One statement. `raw` is its lines as they are written, and `text` has no secret in it.

    `editable` means that it can be swapped or taken out with no harm to anything else: it has no children, and no
    other tool keeps it. `promoted` means that it bears the stamp of a job of ours.
    """

    path: str
    number: int
    raw: str
    text: str
    record: Record
    private: bool = False
    heading: str = ""
    editable: bool = False
    promoted: bool = False

    @property
    def day(self) -> date | None:
        return self.record.written

    @property
    def place(self) -> Source:
        return Source(self.path, self.number)

    @property
    def is_written(self) -> bool:
        return self.number < NOT_YET_WRITTEN

    @property
    def is_owners_rule(self) -> bool:
        """Whether it is a rule that no job wrote. No model may outdate it without the owner."""
        is_rule = self.record.act is Act.RULE or pattern("trait.rules").search(self.heading) is not None
        return is_rule and not self.promoted

    @classmethod
    def of_chunk(cls, chunk: Chunk) -> "Line":
        private = chunk.audience is Audience.PRIVATE
        return cls(chunk.path, chunk.start_line, chunk.text, chunk.record.text, chunk.record, private)

    @classmethod
    def of_entry(cls, path: str, setting: Setting) -> "Line":
        """A whole entry, children included."""
        entry = setting.entry
        record = setting.around.read(setting.masked)
        return cls(path, entry.start_line, entry.text, record.text, record, entry.private)


def entries_of(workspace: Workspace, path: str, *, for_its_readers: bool = False) -> list[Entry]:
    """The file's entries, or none if it is absent. `for_its_readers` leaves out what a shared file hides."""
    if not (workspace.root / path).exists():
        return []
    note = workspace.note(path)
    if note is None:
        raise WorkspaceError(f"{path} is a link out of the workspace; copy the file in")
    return [entry for entry in workspace.entries(note) if not (for_its_readers and note.shared and entry.private)]


def _lines(path: str, setting: Setting) -> Iterator[Line]:
    entry, items = setting.entry, items_of(setting)
    masked = setting.masked.split("\n")
    heading = entry.headings[-1] if entry.headings else ""
    comments = without_marks(entry.text).replace("<!-- memsearch ", "")
    free = entry.kind is not Kind.ROW and not is_generated(entry) and "<!--" not in comments and "```" not in comments
    for item, following in zip(items, [*items[1:], None], strict=False):
        stamp = read_stamp("\n".join(masked[number - entry.start_line] for number in item.lines))
        text = stamp.text if stamp.day or stamp.sources else item.text
        leaf = following is None or item not in following.parents
        promoted = free and len(items) == 1 and bool(stamp.sources) and stamp.origin is None
        yield Line(path, item.lines[0], item.raw, text, item.record, entry.private, heading, free and leaf, promoted)


def lines_in(note: Note, entries: list[Entry], *, wholes: bool = False) -> list[Line]:
    """With `wholes`, an entry of several lines also stands as one."""
    lines: list[Line] = []
    for setting in settings_of(note, entries):
        if setting.entry.kind in (Kind.BULLET, Kind.PARAGRAPH, Kind.ROW):
            found = list(_lines(note.path, setting))
            lines += [*found, Line.of_entry(note.path, setting)] if wholes and len(found) > 1 else found
    return lines


def lines_of(workspace: Workspace, path: str, *, wholes: bool = False) -> list[Line]:
    entries, note = entries_of(workspace, path), workspace.note(path)
    return lines_in(note, entries, wholes=wholes) if note else []
