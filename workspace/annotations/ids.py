"""An entry's id, and finding the entry again by it.

Ids are stored, so what an entry's id is must never change. It is a hash of the note's name followed by a hash of the
entry's headings and words. So it outlasts edits around the entry, a private mark, and a move to `processed/`.
"""

import hashlib
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from ..errors import WorkspaceError
from ..files.text import without_comments
from ..layout import Workspace
from ..notes.blocks import Kind
from ..notes.entries import Entry
from ..privacy.layers import Note
from ..writing.plans import Source

_NOTE_DIGITS, _ENTRY_DIGITS = 6, 10
# What editors and our own moves rewrite: list markers, and the targets of relative links.
_INCIDENTAL = re.compile(r"^\s*(?:[-*+•]|\d+[.)])\s|(?<=\])\((?!\w+:)[^()\n]*\)", re.MULTILINE)
_LABEL = re.compile(r"\*\*[^*\n]+\*\*[:：]?|.{1,80}[:：]\**")


def _hash(text: str, digits: int) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:digits]


def _note_hash(note: Note) -> str:
    may_move = note.date is not None or note.layer.curated
    name = note.path.rpartition("/")[2] if may_move else note.path
    return _hash(f"{note.group or ''}\n{name}".casefold(), _NOTE_DIGITS)


def anchor_of(entry_id: str, offset: int) -> str:
    """A name for the line that stands so far below an entry's first. It outlasts edits around the entry."""
    return f"{entry_id}+{offset}"


def entry_of(anchor: str) -> str:
    return anchor.partition("+")[0]


def _only_leads(entry: Entry) -> bool:
    return entry.kind is Kind.HEADING or (entry.kind is Kind.PARAGRAPH and bool(_LABEL.fullmatch(entry.text.strip())))


class Identified(NamedTuple):
    id: str
    note: Note
    entry: Entry

    @property
    def place(self) -> Source:
        return Source(self.note.path, self.entry.start_line)


class NoteIds:
    """The entries of one note, in order, with their ids."""

    def __init__(self, note: Note, entries: Sequence[Entry]) -> None:
        prefix, times_seen, found = _note_hash(note), Counter[str](), []
        # Equal entries are numbered, the shared ones first, so that no shared id depends on a private entry.
        for entry in sorted(entries, key=lambda entry: entry.private):
            words = " ".join(_INCIDENTAL.sub("", without_comments(entry.text)).split())
            said = "\n".join((*entry.headings, words)).casefold()
            times_seen[said] += 1
            found.append(Identified(prefix + _hash(f"{said}\n{times_seen[said]}", _ENTRY_DIGITS), note, entry))
        self.all: list[Identified] = sorted(found, key=lambda each: each.entry.start_line)
        self.by_id = {each.id: each for each in found}
        self._ends = [each.entry.end_line for each in self.all]

    def between(self, first: int, last: int) -> list[Identified]:
        """Those that have a line from `first` to `last`."""
        onward = self.all[bisect_left(self._ends, first) : bisect_left(self._ends, last) + 1]
        return [each for each in onward if each.entry.start_line <= last]

    def at(self, line: int) -> Identified | None:
        return next(iter(self.between(line, line)), None)

    def named_by(self, line: int) -> Identified | None:
        """The entry that holds the line. A heading or a list's label names the entry below it, if there is one."""
        found = self.at(line)
        if found and _only_leads(found.entry):
            depth = len(found.entry.headings)
            for below in self.all[self.all.index(found) + 1 :]:
                if not _only_leads(below.entry):
                    return below
                if below.entry.kind is Kind.HEADING and len(below.entry.headings) <= depth:
                    break
        return found


class Finder:
    """Finds entries by place and by id. It reads each note once, so make a new one after a write."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._read: dict[str, NoteIds | None] = {}

    @cached_property
    def _notes(self) -> dict[str, Note]:
        return {path: note for path, (note, _) in sorted(self.workspace.scan(outside=True).notes.items())}

    @cached_property
    def _paths(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path, note in self._notes.items():
            paths.setdefault(_note_hash(note), []).append(path)
        return paths

    def of(self, path: str) -> NoteIds | None:
        """None if there is no such note, or it can't be read."""
        if path not in self._read:
            self._read[path] = None
            if note := self.workspace.note(path) or self._notes.get(path):
                with suppress(WorkspaceError):
                    self._read[path] = NoteIds(note, self.workspace.entries(note))
        return self._read[path]

    def at(self, place: Source) -> Identified | None:
        return ids.at(place.line) if (ids := self.of(place.path)) else None

    def named_by(self, place: Source) -> Identified | None:
        return ids.named_by(place.line) if (ids := self.of(place.path)) else None

    def find(self, entry_id: str) -> Identified | None:
        notes = filter(None, map(self.of, self._paths.get(entry_id[:_NOTE_DIGITS], ())))
        return next((ids.by_id[entry_id] for ids in notes if entry_id in ids.by_id), None)

    def anchor(self, place: Source) -> str:
        """Empty if the line is in no entry."""
        found = self.at(place)
        return anchor_of(found.id, place.line - found.entry.start_line) if found else ""

    def follow(self, anchor: str) -> tuple[Identified, int] | None:
        """The entry that an anchor names, and the number of its line now. A bare id names an entry's first line."""
        entry_id, _, offset = anchor.partition("+")
        if found := self.find(entry_id):
            line = found.entry.start_line + (int(offset) if offset.isdecimal() and len(offset) < 10 else 0)
            return found, min(line, found.entry.end_line)
        return None

    def place_of(self, anchor: str) -> Source | None:
        return Source(found[0].note.path, found[1]) if (found := self.follow(anchor)) else None
