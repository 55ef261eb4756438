"""Keeping MEMORY.md and USER.md within their limits, by moving the least of our own entries to a private archive."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from itertools import groupby
from typing import NamedTuple

from ...language.lexicon import pattern
from ...language.records import State
from ...workspace.notes.blocks import Kind
from ...workspace.notes.dates import find_dates
from ...workspace.notes.stamps import Stamp, bullet_lines
from ...workspace.writing.archive import archive_path
from ...workspace.writing.drafts import Draft
from ...workspace.writing.forgotten import fingerprint
from ...workspace.writing.placing import hidden_lines
from ...workspace.writing.plans import Add, Change, Remove, Update, Write
from ..judging.lines import Line, entries_of
from .material import Material

Build = Callable[[list[Change]], Draft]
"""Drafts a list of changes."""


class Size(NamedTuple):
    lines: float
    chars: float

    def without(self, text: str) -> "Size":
        return Size(self.lines - 1, self.chars - len(text) - 1)

    def is_under(self, limit: "Size") -> bool:
        return self.lines < limit.lines and self.chars < limit.chars


def _size(draft: Draft, path: str, shared_only: bool = False) -> Size:
    text = draft.file(path).text
    hidden = hidden_lines(text.plain()) if shared_only else set()
    lines = [line for number, line in enumerate(text.lines) if number not in hidden]
    return Size(len(lines), sum(map(len, lines)))


def _written(entry: Line | Add) -> str:
    return entry.raw if isinstance(entry, Line) else bullet_lines(Stamp(entry.text, entry.day, None, entry.sources))[0]


def _staying_power(entry: Line | Add) -> int:
    """Rules stay longest, then decisions. Wording tells which is which, and else the section does."""
    heading = entry.heading if isinstance(entry, Line) else " ".join(entry.headings[-1:])
    if any(pattern(name).search(entry.text) for name in ("act.rule", "line.policy", "line.preference")):
        return 2
    if pattern("section.rules").search(heading):
        return 2
    return int(
        pattern("act.decision").search(entry.text) is not None or bool(pattern("section.decisions").search(heading))
    )


@dataclass
class Fitted:
    changes: list[Change]
    archived: int = 0
    notices: tuple[str, ...] = ()


class _Room:
    """One file's limit. In a shared file only shared lines count, or private ones would decide what groups see."""

    def __init__(self, material: Material, path: str, limit: Size) -> None:
        self.material = material
        self.path = path
        self.limit = limit
        self.shared = material.is_shared(path)

    def movable(self, changes: list[Change]) -> list[Line | Add]:
        """Our own entries, in the file or about to be, in the order in which they give way."""
        own = [change for change in changes if change.path == self.path]
        touched = {change.line for change in own if isinstance(change, Update | Remove)}
        lines = self.material.lines(self.path, shared_only=self.shared)
        kept = [line for line in lines if self.material.is_ours(line) and line.number not in touched]
        new = [change for change in own if isinstance(change, Add) and change.origin is None]
        return sorted([*kept, *new], key=lambda entry: (_staying_power(entry), entry.day or date.min))

    def evict(self, changes: list[Change], entries: list[Line | Add]) -> list[Change]:
        gone = {id(entry) for entry in entries}
        lines = [entry for entry in entries if isinstance(entry, Line)]
        removals = [Remove(self.path, line.number, line.raw) for line in lines]
        kept = [change for change in changes if id(change) not in gone]
        return [*removals, *self._emptied(lines, kept), *kept]

    def _emptied(self, lines: list[Line], kept: list[Change]) -> list[Remove]:
        """The date headings that only these lines stood under."""
        gone = {line.number for line in lines}
        needed = {change.headings for change in kept if isinstance(change, Add) and change.path == self.path}
        entries = entries_of(self.material.workspace, self.path) if lines else []
        emptied = []
        for place, heading in enumerate(entries):
            title = heading.headings[-1] if heading.kind is Kind.HEADING else ""
            if [str(found.day) for found in find_dates(title)] == [title] and (title,) not in needed:
                under = [entry.start_line for entry in entries[place + 1 :] if title in entry.headings]
                if under and gone.issuperset(under) and "<!--" not in heading.text:
                    emptied.append(Remove(self.path, heading.start_line, heading.text))
        return emptied

    def fit(self, changes: list[Change], build: Build) -> tuple[list[Change], list[Line | Add], tuple[str, ...]]:
        """The changes that leave the file under its limit, the entries that had to go, and notices."""
        movable, count = self.movable(changes), 0
        own = [change for change in changes if change.path == self.path]
        # Drafting is slow, so the first size is reckoned. Headings and links add to it, which the next round sees.
        size = _size(build([change for change in own if not isinstance(change, Add)]), self.path, self.shared)
        new = [_written(change) for change in own if isinstance(change, Add)]
        size = Size(size.lines + len(new), size.chars + sum(map(len, new)))
        while True:
            while count < len(movable) and not size.is_under(self.limit):
                size, count = size.without(_written(movable[count])), count + 1
            draft = build(self.evict(own, movable[:count]))
            size = _size(draft, self.path, self.shared)
            if size.is_under(self.limit) or count == len(movable):
                moved = movable[:count]
                return self.evict(changes, moved), moved, self._notices(_size(draft, self.path), moved)

    def _notices(self, size: Size, moved: list[Line | Add]) -> tuple[str, ...]:
        notices = []
        if not size.is_under(self.limit):
            by_lines = size.lines >= self.limit.lines
            has, limit = (size.lines, self.limit.lines) if by_lines else (size.chars, self.limit.chars)
            notices.append(
                f"{self.path} has {has:,} {'lines' if by_lines else 'characters'} against a limit of {limit:,}, "
                "and what is left is not memsearch's to move; shorten it by hand"
            )
        if new := sum(isinstance(entry, Add) for entry in moved):
            archive = archive_path(self.material.workspace)
            notices.append(f"{self.path} is full, so new entries ({new}) went to {archive}, where search finds them")
        return tuple(notices)


def _archiving(material: Material, moved: list[Line | Add]) -> list[Change]:
    """What appends the entries to the archive, old ones as they were written, unless a killed run has already."""
    workspace = material.workspace
    path = archive_path(workspace)
    archived = material.lines(path) if moved else []
    there = {fingerprint(line.text) for line in archived if line.record.state is State.LIVE}
    moved = [entry for entry in moved if fingerprint(entry.text) not in there]
    if not moved:
        return []
    lines = []
    for home, entries in groupby((entry for entry in moved if isinstance(entry, Line)), key=lambda entry: entry.path):
        lines += ["", f"## From {home}", *map(_written, entries)]
    old = workspace.read(path) if (workspace.root / path).exists() else None
    text = "\n".join([(old or "# Memory archive").removesuffix("\n"), *lines, ""])
    new = (entry for entry in moved if isinstance(entry, Add))
    added = [replace(entry, path=path, headings=(f"From {entry.path}",), outside=frozenset()) for entry in new]
    return [*([Write(path, text, old)] if lines else []), *added]


def fit(material: Material, changes: list[Change], build: Build) -> Fitted:
    """The changes, with what it takes to keep both files under their limits."""
    settings = material.workspace.settings
    archived: list[Line | Add] = []
    notices: tuple[str, ...] = ()
    for path, limit in (
        (material.user, Size(float("inf"), settings.user_max_chars)),
        (material.memory, Size(settings.memory_max_lines, settings.memory_max_chars)),
    ):
        changes, moved, said = _Room(material, path, limit).fit(changes, build)
        archived += moved
        notices += said
    return Fitted([*_archiving(material, archived), *changes], len(archived), notices)
