"""The methods of `Memory` with which its owner changes one line, and makes sure that it is the line they saw."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Literal, Self

from ..workspace.errors import InputError
from ..workspace.plans import Report, Source
from ..workspace.sessions import Session
from ..workspace.settings import load_settings
from .base import MemoryBase, public
from .opening import open_workspace
from .writing import as_source

if TYPE_CHECKING:
    from ..workspace.writer import Writer


class Revising(MemoryBase):
    _seen: Mapping[str, str] | None = None

    @public
    def reopened(self) -> Self:
        """This memory with its settings read again, for a program that outlives an edit of them."""
        view, root = copy.copy(self), self.workspace.root
        view.workspace = open_workspace(root, load_settings(root, self.env, self.config), self.env)
        return view

    @public
    def versions(self, paths: Iterable[str]) -> dict[str, str]:
        """For each note, a text that changes whenever the note does."""
        from .note_pages import version_of

        self.require_main("compare versions")
        return {path: version_of(self.workspace, path) for path in paths}

    def as_seen(self, versions: Mapping[str, str]) -> Self:
        """This memory, with every write refused by a `ChangedError` unless the notes still have those `versions`."""
        self.require_main("compare versions")
        view = copy.copy(self)
        view._seen = dict(versions)
        return view

    def _writer(self, command: str, session: Session | str = Session.MAIN, dry_run: bool = False) -> Writer:
        if self._seen is None:
            return super()._writer(command, session, dry_run)
        from .note_pages import WatchfulWriter

        writer = WatchfulWriter(self.workspace, command, self.now(), self.session(session), dry_run)
        writer.versions = self._seen
        return writer

    @public
    def correct(self, place: Source | str, text: str, *, dry_run: bool = False) -> Report:
        """Put the text in place of the passage at `PATH:LINE`. A private passage stays private.

        A daily note is a record: there the old words are struck out, and the new ones are appended.
        """
        from ..upkeep.editing.revisions import correct

        self.require_main("correct a line")
        return correct(self._writer("correct", dry_run=dry_run), as_source(place), text)

    @public
    def forget_line(self, place: Source | str, *, dry_run: bool = False) -> Report:
        """Remove the passage at `PATH:LINE` with all that it heads, so that no job brings it back. Copies stay."""
        from ..upkeep.editing.revisions import forget_line

        self.require_main("forget")
        return forget_line(self._writer("forget", dry_run=dry_run), as_source(place))

    @public
    def make_private(self, place: Source | str, *, dry_run: bool = False) -> Report:
        """Mark the passage at `PATH:LINE`, which hides its whole entry, or a heading's section, from groups."""
        from ..upkeep.editing.revisions import make_private

        self.require_main("make a line private")
        return make_private(self._writer("make private", dry_run=dry_run), as_source(place))

    @public
    def settle(self, conflict: str, *, keep: Literal["older", "newer", "both"], dry_run: bool = False) -> Report:
        """Say which line of the pair with this id is true. The other is taken out."""
        from ..upkeep.editing.revisions import settle
        from ..upkeep.judging.conflicts import keep_both

        self.require_main("settle a conflict")
        if keep not in ("older", "newer", "both"):
            raise InputError(f"keep is {keep!r}; use older, newer or both")
        writer = self._writer("settle", dry_run=dry_run)
        if keep != "both":
            return settle(writer, conflict, keep_newer=keep == "newer")
        keep_both(writer, [conflict])
        return Report(dry_run=dry_run)
