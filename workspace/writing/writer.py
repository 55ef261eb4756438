"""The one way that memory is written: lock, plan, check, journal, apply."""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Self

from filelock import FileLock, Timeout

from ..annotations.store import is_annotation_file, prepare_folder
from ..errors import BusyError, ChangedError, MemsearchError
from ..files.jsonfiles import private_folder
from ..layout import Workspace
from ..privacy.layers import chats_folder_of
from ..privacy.sessions import Session
from .annotating import record_relations
from .checks import Checker
from .commits import Commit, finish_interrupted
from .drafts import Draft
from .forgotten import Forgotten
from .journal import Journal, JournalRecord, diff
from .notefiles import require_writable
from .patches import digest
from .plans import Change, Report, Skipped

LOCK_PATIENCE = 300.0


def _lock(workspace: Workspace) -> FileLock:
    folder = Journal(workspace).folder
    require_writable(folder)
    # One object for each path, so that a thread which holds the lock may take it again.
    return FileLock(private_folder(folder) / "lock", is_singleton=True)


def recover(workspace: Workspace) -> None:
    """Finish a plan that was cut short, if there is one and it can be done at once. For commands that only read."""
    with suppress(Timeout, OSError, MemsearchError):
        if Journal(workspace).unfinished() and not (lock := _lock(workspace)).is_locked:
            with lock.acquire(blocking=False):
                finish_interrupted(workspace)


def version_of(workspace: Workspace, path: str) -> str:
    """A text that changes whenever the note does. Empty for what is absent, or is outside the workspace."""
    file = None if "\0" in path else (workspace.root / path).resolve()
    if file is None or not file.is_relative_to(workspace.root) or not os.path.isfile(file):  # noqa: PTH113
        return ""
    return digest(file.read_bytes())


class Writer:
    """A turn at writing. Read and plan inside the `with` block, so that two writers never add the same line.

    A dry run takes no lock and writes nothing at all. Entering raises `ChangedError` unless the notes in `versions`
    still have those versions.
    """

    def __init__(
        self,
        workspace: Workspace,
        command: str,
        now: datetime,
        session: Session = Session.MAIN,
        dry_run: bool = False,
        versions: Mapping[str, str] | None = None,
    ) -> None:
        self._versions = versions or {}
        self.workspace = workspace
        self.command = command
        self.now = now
        self.session = session
        self.dry_run = dry_run
        self.journal = Journal(workspace)
        self._held: FileLock | None = None

    def __enter__(self) -> Self:
        if not self.dry_run:
            lock = _lock(self.workspace)
            try:
                lock.acquire(timeout=LOCK_PATIENCE, poll_interval=0.02)
            except Timeout:
                raise BusyError("another memsearch has been writing to this workspace for minutes; try later") from None
            self._held = lock
        try:
            if self._held:
                self.workspace.guard_own_folders()
                finish_interrupted(self.workspace)
            self._check_versions()
        except BaseException:
            self.__exit__()
            raise
        return self

    def _check_versions(self) -> None:
        for path, version in self._versions.items():
            if (now := version_of(self.workspace, path)) != version:
                happened = "has changed" if now else "was moved or deleted"
                raise ChangedError(f"{path} {happened} since it was shown, so nothing was done; look at it again")

    def __exit__(self, *_: object) -> None:
        if self._held:
            self._held.release()
            self._held = None

    def draft(self, changes: Iterable[Change] = ()) -> Draft:
        draft = Draft(self.workspace, Checker(self.workspace, self.session, self.now.date()))
        for change in changes:
            draft.include(change)
        return draft

    def objection(self, change: Change) -> str | None:
        """Why this change would be refused, if it would."""
        try:
            self.draft([change]).steps()
        except MemsearchError as error:
            return str(error)
        return None

    def apply(self, changes: Iterable[Change], skipped: Iterable[Skipped] = ()) -> Report:
        """Make all of the changes, or raise and make none. `skipped` is passed on to the report."""
        return self.commit(self.draft(changes), skipped)

    def commit(
        self,
        draft: Draft,
        skipped: Iterable[Skipped] = (),
        *,
        undoes: int | None = None,
        forgets: Collection[str] = (),
        recalls: Collection[str] = (),
    ) -> Report:
        """Carry a draft out. `forgets` and `recalls` are fingerprints for the list of what is forgotten."""
        record_relations(draft)
        steps, changes, number = draft.steps(), tuple(draft.written), None
        record = JournalRecord(0, self.now.isoformat(timespec="seconds"), self.command, changes, steps, undoes)
        record.withdraws, record.restores = tuple(draft.withdrawn), tuple(draft.restored)
        record.kin = [sorted(each) for each in draft.kin]
        if (steps or undoes or draft.withdrawn) and not self.dry_run:
            assert self._held, "a Writer writes only inside its `with` block"
            record.id = number = self.journal.next_id()
            listed = Forgotten(self.workspace).fingerprints if forgets or recalls else set()
            record.forgets, record.recalls = sorted(set(forgets) - listed), sorted(listed.intersection(recalls))
            if any(is_annotation_file(step.path) for step in steps):
                prepare_folder(self.workspace)
            for folder in filter(None, {chats_folder_of(step.to or step.path) for step in steps}):
                private_folder(self.workspace.root / folder)
            Commit(self.workspace, record).run()
            with suppress(OSError):
                self.journal.prune()
        if self.session is not Session.MAIN:
            return Report(changes, tuple(skipped), self.dry_run)
        return Report(
            changes, tuple(skipped), self.dry_run, number, diff(steps), reached=(*draft.reached, *record.reached)
        )
