"""Changing annotations as a part of a plan, so that they are journalled with it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from ..annotations.ids import Finder, Identified, NoteIds
from ..annotations.store import (
    OWNER,
    A,
    Annotation,
    Copy,
    Cues,
    How,
    Link,
    as_line,
    file_for,
    parse_line,
    shelves_of,
    stored,
    version_of,
)
from ..files.text import without_comments
from ..notes.entries import parse_entries
from ..notes.stamps import read_stamp
from ..syncing import ignored_by_git
from .drafts import Draft, NewEntry
from .journal import Step
from .plans import Source

_ABOUT_AS_LONG = 0.6


def add_annotations(draft: Draft, added: Iterable[Annotation], shelf: str = OWNER, *, local: bool = False) -> None:
    lines: dict[str, list[str]] = {}
    for annotation in dict.fromkeys(added):
        path = file_for(draft.workspace, type(annotation), shelf, draft.checker.today.year, local=local)
        lines.setdefault(path, []).append(as_line(annotation))
    for path, new in lines.items():
        file = draft.file(path)
        file.splice(len(file.text.lines), 0, new)
        file.deleted = False  # The same plan may have emptied it.


def add_cues(draft: Draft, added: Sequence[tuple[str, Cues]], shelf: str = OWNER) -> None:
    """Each comes with the path of its note. If git ignores that, it ignores the cues too."""
    ignored = ignored_by_git(draft.workspace, {path for path, _ in added})
    for local in (False, True):
        add_annotations(draft, (cues for path, cues in added if (path in ignored) == local), shelf, local=local)


def change_annotations(draft: Draft, kind: type[A], change: Callable[[A], A | None]) -> list[A]:
    """Put what `change` gives in the place of each annotation, or remove it for None. Returns those that changed."""
    workspace, changed = draft.workspace, []
    for name, *_ in version_of(workspace, kind, shelves_of(workspace)):
        file = draft.file(workspace.relative(Path(name)))
        for number, line in reversed(list(enumerate(file.text.lines))):
            if (old := parse_line(kind, line)) and (new := change(old)) != old:
                file.splice(number, 1, [as_line(new)] if new else [])
                changed.append(old)
        draft.delete_if_empty(file.path)
    return changed


def drop_annotations(draft: Draft, ids: Collection[str]) -> list[Cues]:
    """Remove all that is known of these entries, and return their cues. What they replaced stays outdated."""

    def spared(each: Link) -> Link | None:
        return None if each.old in ids else Link(each.old, "", each.how) if each.new in ids else each

    change_annotations(draft, Link, spared)
    change_annotations(draft, Copy, lambda each: None if each.copy in ids or each.source in ids else each)
    return change_annotations(draft, Cues, lambda each: None if each.at in ids else each)


def take_back(draft: Draft, step: Step) -> None:
    """Undo a step on a file of annotations. The order of its lines doesn't matter, so this can't fail."""
    file = draft.file(step.path)
    for hunk in reversed(step.hunks):
        added = {line.strip() for line in hunk.added}
        for number, line in reversed(list(enumerate(file.text.lines))):
            if line.strip() in added:
                file.splice(number, 1, [])
        file.splice(len(file.text.lines), 0, [line.strip() for line in hunk.removed])
    draft.delete_if_empty(step.path)


def link(old: str, new: Identified | None, how: How = How.REPLACED) -> Link:
    return Link(old, new.id, how, new.note.path, new.entry.date) if new else Link(old, "", how)


def copy(made: Identified, source: Identified) -> Copy:
    shorter, longer = sorted(len(read_stamp(each.entry.text).text) for each in (made, source))
    return Copy(made.id, source.id, whole=shorter >= _ABOUT_AS_LONG * longer)


class _Drafted:
    """Finds the entries that a draft names: those on disk by their places, and its own by their words."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._on_disk = Finder(draft.workspace)
        self._notes: dict[str, NoteIds | None] = {}

    def _note(self, path: str) -> NoteIds | None:
        if path not in self._notes:
            note = self._draft.workspace.note(path)
            text = "\n".join(self._draft.file(path).text.plain()) if note else ""
            self._notes[path] = note and NoteIds(note, parse_entries(text, note.date, private=not note.shared))
        return self._notes[path]

    def find(self, wanted: Source | NewEntry | None) -> Identified | None:
        if isinstance(wanted, Source):  # `flush` cites lines that the same plan appends.
            return self._on_disk.at(wanted) or (ids.at(wanted.line) if (ids := self._note(wanted.path)) else None)
        if wanted is None or not (ids := self._note(wanted.path)):
            return None
        words = without_comments(wanted.text).strip()
        holders = [each for each in reversed(ids.all) if words in each.entry.text]
        return min(holders, key=lambda each: len(without_comments(each.entry.text)), default=None)


def record_relations(draft: Draft) -> None:
    """Add to a finished draft which entries it has made from which, which it has outdated, and its cues."""
    if not (draft.copied or draft.outdated or draft.cued):
        return
    draft.steps()  # So that the notes are written first.
    entries, found = _Drafted(draft), list[Annotation]()
    for new, sources in draft.copied:
        if made := entries.find(new):
            found += (copy(made, source) for source in filter(None, map(entries.find, sources)) if source.id != made.id)
    sources_now = {each.source for each in found if isinstance(each, Copy)}
    copies = stored(draft.workspace, Copy, [OWNER])
    for old, successor, stays in draft.outdated:
        if gone := entries.find(old):
            new = entries.find(successor)
            ids = [gone.id] if stays else [each.source for each in copies if each.copy == gone.id]
            found += (link(each, new) for each in ids if each not in sources_now and (not new or each != new.id))
    add_annotations(draft, found)
    cued = ((entries.find(wanted), cues) for wanted, cues in draft.cued)
    add_cues(draft, [(entry.note.path, Cues(entry.id, cues)) for entry, cues in cued if entry and cues])
