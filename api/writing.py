"""The methods of `Memory` that write on request, and those that take writing back."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from itertools import islice

from ..upkeep.editing.dedup_report import DedupReport
from ..workspace.errors import InputError
from ..workspace.plans import Conflict, Event, Report, Source, Written
from ..workspace.sessions import Session, narrowest
from .base import MemoryBase, public


def as_source(place: Source | str) -> Source:
    if isinstance(place, Source):
        return place
    path, _, line = place.rpartition(":")
    if not path or not (line.isascii() and line.isdigit() and len(line) < 10):
        raise InputError(f"{place[:200]!r} names no line; write it like MEMORY.md:12")
    return Source(path.replace("\\", "/").removeprefix("./"), int(line))


class Writing(MemoryBase):
    def _adding_as(self, session: Session | str, in_doubt: bool) -> tuple[Session, bool]:
        """The session, and whether it is in doubt, as it is if groups are separate and it names none."""
        actual = narrowest(self.session(session), Session.GROUP if in_doubt else Session.MAIN)
        return actual, in_doubt or self.workspace.audience_of(actual) is None

    @public
    def init(self, *, language: str | None = None, dry_run: bool = False) -> Report:
        """Create the files that a workspace starts with, in `en` or `zh`. Nothing that exists is overwritten."""
        from ..upkeep.editing.init import init

        self.require_main("set up a workspace")
        return init(self._writer("init", dry_run=dry_run), language)

    @public
    def remember(
        self,
        text: str,
        *,
        session: Session | str,
        chat: str | None = None,
        to: str = "memory",
        category: str | None = None,
        replaces: Source | str | None = None,
        in_doubt: bool = False,
        dry_run: bool = False,
    ) -> Report:
        """File a dated fact, unless it is known already.

        `to` is `memory`, `private` (the day's private note), or one of the files that groups read: `daily`, `user`.
        `category` is `preference`, `project`, `decision`, `pattern`, `skill`, or any heading. A group or subagent
        always writes to its note for today. With `in_doubt`, for a session whose kind can't be proved, or for a group
        with no `chat`, the fact goes to the private note with no duplicate check.

        `replaces`, as `PATH:LINE`, names the line that the fact takes the place of, whatever the judge would say.
        """
        from ..upkeep.editing.remember import parse_destination, remember, replace_line

        view = self._in(chat)
        actual, in_doubt = view._adding_as(session, in_doubt)
        writer = view._writer("remember", actual, dry_run)
        if replaces is not None:
            self.require_main("replace a line", actual)
            if category or parse_destination(to) in ("daily", "private"):
                raise InputError("a fact that replaces a line goes where that line is; leave out --to and --category")
            return replace_line(writer, text, as_source(replaces))
        return remember(writer, view._readers(actual), text, parse_destination(to), category, in_doubt)

    @public
    def log(
        self,
        request: str = "",
        *,
        session: Session | str,
        chat: str | None = None,
        kind: str = "note",
        action: str = "",
        details: str = "",
        follow_up: str = "",
        in_doubt: bool = False,
        dry_run: bool = False,
    ) -> Report:
        """Append a session entry to the day's note: the private one for the main session, or with `in_doubt`."""
        from ..upkeep.editing.session_log import log_session

        fields = {"Request": request, "Action": action, "Details": details, "Follow-up": follow_up}
        view = self._in(chat)
        actual, in_doubt = view._adding_as(session, in_doubt)
        return log_session(view._writer("log", actual, dry_run), kind, fields, in_doubt)

    @public
    def forget(
        self,
        text: str,
        *,
        session: Session | str,
        only: Iterable[Written | Source | str] | None = None,
        purge: bool = False,
        dry_run: bool = False,
    ) -> Report:
        """Remove the lines that hold every word of `text`, or repeat it in other words.

        A dry run lists them, each with its place as its source. Pass some of its changes, or their places, as
        `only` to remove just those. `skipped` names what matches and has to be edited by hand.
        `purge` also scrubs them from the undo history and from the bytes of the index, and can't be undone.
        """
        from ..upkeep.editing.forget import forget

        self.require_main("forget", session)
        given = [only] if isinstance(only, str) else only or ()
        places = None if only is None else {each if isinstance(each, Written) else as_source(each) for each in given}
        return forget(self._writer("forget", dry_run=dry_run), self._readers(), text, places, purge)

    @public
    def dedup(self, *, session: Session | str, remove: bool = False, dry_run: bool = False) -> DedupReport:
        """List the entries that repeat another. With `remove`, take out those that no reader would miss."""
        from ..upkeep.editing.dedup import dedup

        self.require_main("look for duplicates", session)
        readers = self._readers()
        readers.prepare(self.workspace.long_term_path())
        return dedup(self._writer("dedup", dry_run=dry_run or not remove), readers.judge)

    @public
    def conflicts(
        self, *, session: Session | str, keep_both: Iterable[str] = (), dry_run: bool = False
    ) -> list[Conflict]:
        """The pairs of lines in MEMORY.md and USER.md that may disagree. It loads no model.

        `remember` with `replaces` settles one. Those whose ids are in `keep_both` are true, and aren't listed again.
        """
        from ..upkeep.judging import conflicts

        self.require_main("list conflicts", session)
        if ids := [keep_both] if isinstance(keep_both, str) else list(keep_both):
            return list(conflicts.keep_both(self._writer("conflicts", dry_run=dry_run), ids))
        return list(conflicts.conflicts(self.workspace))

    @public
    def history(
        self, change: int | None = None, *, session: Session | str, limit: int = 10, before: int | None = None
    ) -> list[Event]:
        """The latest changes with their diffs, newest first, or just the one whose id is `change`.

        With `before`, only those with a lower id.
        """
        from ..workspace.history import events, unknown_id
        from ..workspace.journal import Journal
        from ..workspace.writer import recover

        self.require_main("see the history", session)
        if limit < 1:
            raise InputError(f"the limit is {limit}; ask for 1 or more")
        recover(self.workspace)
        earlier = (event for event in events(Journal(self.workspace)) if before is None or event.id < before)
        wanted = (event for event in earlier if change in (None, event.id))
        found = list(islice(wanted, min(limit, sys.maxsize) if change is None else 1))
        if change is not None and not found:
            raise unknown_id(change)
        return found

    @public
    def undo(self, change: int | None = None, *, session: Session | str, dry_run: bool = False) -> Report:
        """Take back the change with this id, by default the newest that still stands. Later edits are kept."""
        from ..workspace.history import undo

        self.require_main("undo", session)
        with self._writer("undo", dry_run=dry_run) as writer:
            return undo(writer, change)
