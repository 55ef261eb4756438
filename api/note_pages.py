"""A stretch of one note as its owner reads it, and finding a line again after its note has changed."""

from dataclasses import dataclass, replace
from datetime import date
from pathlib import PurePosixPath

from ..upkeep.checking.visibility import Visibility, visibility_of
from ..upkeep.editing.passages import Passage, Passages
from ..upkeep.judging.copies import Copies
from ..workspace.errors import InputError
from ..workspace.layout import Workspace
from ..workspace.secrets.masking import redact
from ..workspace.writing.patches import bare
from ..workspace.writing.plans import Source
from ..workspace.writing.writer import version_of


@dataclass(frozen=True)
class NotePage:
    """`lines` is the length of the whole note. `version` is what `as_seen` takes.

    A note in `extra_paths` is not `editable`.
    """

    path: str
    version: str
    lines: int
    passages: tuple[Passage, ...]
    visibility: Visibility
    editable: bool = True


def _placed(passage: Passage, path: str, copies: Copies) -> Passage:
    """With its id, and with its sources where they stand now."""
    place = Source(path, passage.start_line)
    entry = copies.finder.at(place) if passage.sources else None
    sources = tuple(tie.source.place for tie in copies.sources_of(entry)) if entry else ()
    return replace(passage, id=copies.finder.anchor(place), sources=sources or passage.sources)


def note_page(workspace: Workspace, path: str, first: int, last: int | None, today: date) -> NotePage:
    note = workspace.outside().note(path) or workspace.note(path)
    if note is None or not (workspace.root / note.path).is_file():
        raise InputError(f"there is no note {path!r}; it may have been moved, so search for it again")
    path = note.path
    version = version_of(workspace, path)  # First, so that it is never newer than the text.
    passages = Passages(note, workspace.read(path))
    copies = Copies(workspace)
    shown = tuple(
        _placed(each, path, copies) for each in passages.between(first, len(passages.lines) if last is None else last)
    )
    visibility = visibility_of(workspace, note, today)
    return NotePage(path, version, len(passages.lines), shown, visibility, editable=not note.outside)


def locate(workspace: Workspace, path: str, text: str, near: int) -> Source | None:
    name = PurePosixPath(path).name
    namesakes = [note.path for note in workspace.notes(chats=True) if PurePosixPath(note.path).name == name]
    for each in [path] if path in namesakes else namesakes:
        lines = enumerate(redact(workspace.read(each)).split("\n"), 1)
        if numbers := [number for number, line in lines if bare(line) == bare(text)]:
            return Source(each, min(numbers, key=lambda number: abs(number - near)))
    return None
