"""The methods of `Memory` that show its owner a note, who can see what, and how memory has grown."""

from __future__ import annotations

from datetime import date
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from ..workspace.errors import InputError
from ..workspace.layers import Note
from .base import MemoryBase, public

if TYPE_CHECKING:
    from ..upkeep.checking.growth import Growth
    from ..upkeep.checking.visibility import MaskedSecret, Visibility
    from ..workspace.doubts import Doubt
    from ..workspace.plans import Source
    from .note_pages import NotePage


class Inspecting(MemoryBase):
    def _note(self, path: str) -> Note:
        note = self.workspace.note(path)
        if note is None or not (self.workspace.root / path).is_file():
            raise InputError(f"there is no note {path!r}; it may have been moved, so search for it again")
        return note

    @public
    def note(self, path: str, *, first: int = 1, last: int | None = None) -> NotePage:
        """The note's passages that have a line from `first` to `last`, with secrets masked."""
        from ..upkeep.checking.visibility import visibility_of
        from ..upkeep.editing.passages import Passages
        from .note_pages import NotePage, version_of

        self.require_main("read a note whole")
        note = self._note(path)
        version = version_of(self.workspace, path)  # First, so that it is never newer than the text.
        passages = Passages(note, self.workspace.read(path))
        shown = tuple(passages.between(first, len(passages.lines) if last is None else last))
        return NotePage(path, version, len(passages.lines), shown, visibility_of(self.workspace, note, self.today()))

    @public
    def locate(self, path: str, text: str, *, near: int = 1) -> Source | None:
        """Where a line of a diff stands now: the copy nearest to line `near`, also if its note was put away since."""
        from ..workspace.patches import bare
        from ..workspace.plans import Source
        from ..workspace.secrets import redact

        self.require_main("look for a line")
        name = PurePosixPath(path).name
        namesakes = [note.path for note in self.workspace.notes() if PurePosixPath(note.path).name == name]
        for each in [path] if path in namesakes else namesakes:
            lines = enumerate(redact(self.workspace.read(each)).split("\n"), 1)
            if numbers := [number for number, line in lines if bare(line) == bare(text)]:
                return Source(each, min(numbers, key=lambda number: abs(number - near)))
        return None

    @public
    def visibility(self) -> list[Visibility]:
        """Every note with who can see it and why: MEMORY.md and the profile first, then the newest."""
        from ..upkeep.checking.visibility import visibility_of

        self.require_main("see who reads what")
        notes = sorted(
            self.workspace.notes(),
            key=lambda note: (not note.layer.curated, -(note.date.toordinal() if note.date else 0)),
        )
        today = self.today()
        return [visibility_of(self.workspace, note, today) for note in notes]

    @public
    def groups(self) -> list[str]:
        """The groups that have notes of their own, each by a name that `chat` takes. None unless they are separate."""
        self.require_main("list groups")
        return self.workspace.groups()

    @public
    def secrets(self) -> list[MaskedSecret]:
        """The lines of the notes that hold a credential, masked, and first those that groups reach."""
        from ..upkeep.checking.visibility import masked_secrets

        self.require_main("list secrets")
        return sorted(masked_secrets(self.workspace, self.today()), key=lambda secret: not secret.shared)

    @public
    def doubts(self) -> list[Doubt]:
        """The marks, front matter and globs that may not do what was meant, as `doctor` reports them."""
        from ..workspace.doubts import doubts

        self.require_main("list doubts")
        return list(doubts(self.workspace))

    @public
    def growth(self) -> Growth:
        """The notes and entries of each day, week or month. It loads no model."""
        from ..indexer.indexes import BOTH, mending
        from ..upkeep.checking.growth import growth

        self.require_main("measure memory")
        indexes = self._indexes

        def run() -> Growth:
            indexes.sync(BOTH)
            sizes: dict[str, tuple[date | None, int]] = {}
            for index in indexes.each(BOTH):
                with index.opened() as store:
                    for path, record in store.files.items():
                        if not record.problem:
                            sizes[path] = (record.note.date, sizes.get(path, (None, 0))[1] + record.chunks)
            return growth(sizes.values(), self.today())

        return mending(run)
