"""The lines of a file that an agent always loads: MEMORY.md, USER.md, SOUL.md or IDENTITY.md."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from ...language.chats import is_generated
from ...workspace.blocks import Kind
from ...workspace.entries import Entry
from ...workspace.errors import WorkspaceError
from ...workspace.layout import Workspace
from ...workspace.marks import MARK
from ...workspace.secrets import redact
from ...workspace.stamps import read_stamp
from .statements import items_of


@dataclass(frozen=True)
class Line:
    """One statement of a standing file. `raw` is its lines as they are written.

    `editable` means that it can be swapped or taken out with no harm to anything else: it has no children, and no
    other tool keeps it. `promoted` means that it bears the stamp of a job of ours.
    """

    path: str
    number: int
    raw: str
    text: str
    day: date | None
    private: bool
    heading: str
    editable: bool = False
    promoted: bool = False


def entries_of(workspace: Workspace, path: str) -> list[Entry]:
    """The file's entries, or none if it is absent."""
    if not (workspace.root / path).exists():
        return []
    note = workspace.note(path)
    if note is None:
        raise WorkspaceError(f"{path} is a link out of the workspace; copy the file in")
    return workspace.entries(note)


def _lines(path: str, entry: Entry) -> Iterator[Line]:
    written, items = entry.text.split("\n"), items_of(entry)
    heading = entry.headings[-1] if entry.headings else ""
    comments = MARK.sub("", entry.text).replace("<!-- memsearch ", "")
    free = entry.kind is not Kind.ROW and not is_generated(entry) and "<!--" not in comments and "```" not in comments
    for item, following in zip(items, [*items[1:], None], strict=False):
        raw = "\n".join(written[number - entry.start_line] for number in item.lines)
        stamp = read_stamp(raw)
        text = redact(stamp.text if stamp.sources else item.text)
        leaf = following is None or following.depth <= item.depth
        promoted = free and len(items) == 1 and bool(stamp.sources) and stamp.origin is None
        day = stamp.day or entry.date
        yield Line(path, item.lines[0], raw, text, day, entry.private, heading, free and leaf, promoted)


def lines_of(workspace: Workspace, path: str) -> list[Line]:
    kinds = (Kind.BULLET, Kind.PARAGRAPH, Kind.ROW)
    return [line for entry in entries_of(workspace, path) if entry.kind in kinds for line in _lines(path, entry)]
