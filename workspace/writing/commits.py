"""Carrying a journalled plan out on disk, and finishing one that was cut short."""

import logging
import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ..errors import WorkspaceError
from ..layout import Workspace
from ..privacy.layers import chats_folder_of
from .forgotten import Forgotten
from .journal import Action, Journal, JournalRecord, Step
from .notefiles import append, await_writers, finish_append, require_writable, stage, sync_folder
from .patches import Lines, digest
from .review_queue import change_queue

log = logging.getLogger("agent_memsearch")


class Commit:
    """One plan on its way to the disk. The caller holds the writers' lock."""

    def __init__(self, workspace: Workspace, record: JournalRecord) -> None:
        self.workspace = workspace
        self.record = record
        self.journal = Journal(workspace)
        self.file = self.journal.path(record, "staging")

    def _beside(self, number: int, suffix: str) -> Path:
        """A hidden file beside a step's note: its `new` text, or a second name for the `old` one."""
        path = self.workspace.root / self.record.steps[number].path
        return path.with_name(f".memsearch-{self.record.id}-{number}.{suffix}")

    def _advance(self, state: str) -> None:
        self.file = self.file.rename(self.journal.path(self.record, state))

    def run(self) -> None:
        """Stage whatever needs space, then take the steps. A failure before the first has changed nothing."""
        root, steps = self.workspace.root, self.record.steps
        for step in steps:
            require_writable(root / step.path)
            if step.action is not Action.APPEND:
                require_writable((root / step.path).parent)
            if step.to:
                require_writable(root / step.to)
        try:
            self.journal.save(self.record, self.file)
            for number, step in enumerate(steps):
                if step.action in (Action.REPLACE, Action.DELETE):
                    stage(self._beside(number, "new"), step.content)
            self._advance("0.pending")
            sync_folder(self.journal.folder)
            if steps and steps[0].action is Action.APPEND:
                self._take(0, resumed=False)
                done = 1
            else:
                done = 0
        except OSError:
            self.discard()
            raise
        self.finish(done, resumed=False)
        if dropped := self._dropped(len(steps)):
            raise WorkspaceError(f"{dropped} was edited meanwhile, and that edit was kept; run the command again")

    def _dropped(self, count: int) -> str | None:
        """The first file, of so many steps, that someone else's edit kept us from changing."""
        steps = self.record.steps[:count]
        return next((step.path for step in steps if step.action is not Action.MOVE and not step.hunks), None)

    def discard(self) -> None:
        # The record goes back to staging first: in a pending plan, a missing `new` file means a finished step.
        if self.file.exists():
            self._advance("staging")
        for number in range(len(self.record.steps)):
            self._beside(number, "new").unlink(missing_ok=True)
        self.file.unlink(missing_ok=True)

    def finish(self, done: int, resumed: bool) -> None:
        try:
            for number in range(done, len(self.record.steps)):
                self._advance(f"{number}.pending")
                self._take(number, resumed)
            Forgotten(self.workspace).change(self.record.forgets, self.record.recalls)
            change_queue(self.workspace, self.record.withdraws, self.record.restores)
            self._advance("json")
        except OSError as error:
            cause = WorkspaceError.caused_by(error)
            raise WorkspaceError(f"{cause} (nothing is lost: the next command finishes the change)") from error

    def _take(self, number: int, resumed: bool) -> None:
        step = self.record.steps[number]
        path = self.workspace.root / step.path
        if step.action is Action.MOVE:
            target = self.workspace.root / step.to
            if path.exists() and not os.path.lexists(target):
                target.parent.mkdir(parents=True, exist_ok=True)
                path.rename(target)
                sync_folder(target.parent)
        elif step.action is not Action.APPEND:
            self._swap(number, path, resumed)
        else:
            if chats_folder_of(step.path):
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                path.touch(mode=0o600)
            if resumed:
                finish_append(path, _added(step), step.size)
            else:
                append(path, _added(step))

    def _swap(self, number: int, path: Path, resumed: bool) -> None:
        """Put the staged file in the note's place, then carry over what others wrote to the displaced one."""
        new, old = self._beside(number, "new"), self._beside(number, "old")
        if new.exists():
            old.unlink(missing_ok=True)
            # Text may be leaving this note for one that didn't get it, so one dropped step drops those after it.
            if self._dropped(number) or not self._rebase(number, path, force=resumed):
                if resumed:
                    log.warning("an interrupted change was left unfinished, as its note has been edited since")
                self.record.steps[number] = replace(self.record.steps[number], hunks=())
                self.journal.save(self.record, self.file)
                new.unlink()
                return
            shutil.copymode(path, new)
            with suppress(OSError):
                os.chown(new, path.stat().st_uid, path.stat().st_gid)
            # The second name keeps the displaced file through a crash. Not every file system has hard links.
            with suppress(OSError):
                os.link(path, old)
            with (old if old.exists() else path).open("rb") as displaced:
                new.replace(path)
                sync_folder(path.parent)
                self._carry_over(number, path, displaced, resumed=False)
        elif old.exists():
            with old.open("rb") as displaced:
                self._carry_over(number, path, displaced, resumed=True)
        old.unlink(missing_ok=True)
        if self.record.steps[number].action is Action.DELETE:
            self._drop_if_empty(path)

    def _rebase(self, number: int, path: Path, force: bool) -> bool:
        """Stage the step afresh if the note was edited, not only appended to. False if it no longer applies."""
        step = self.record.steps[number]
        if not path.exists():
            return False
        data = path.read_bytes()
        if not force and digest(data[: step.size]) == step.before:
            return True
        try:
            text = Lines.of(data)
        except UnicodeDecodeError:
            return False
        hunks = []
        for hunk in step.hunks:
            if (at := text.locate(hunk)) is None:
                return False
            hunks.append(text.splice(at, len(hunk.removed), hunk.added, hunk.hidden))
        # Undo gives a last line back without its end, which the hunks alone don't say.
        content = text.data()
        content = next((c for c in (content, content.rstrip(b"\r\n")) if digest(c) == step.after), content)
        stage(self._beside(number, "new"), content)
        after = step.after and digest(content)
        self.record.steps[number] = replace(step, hunks=tuple(hunks), size=len(data), before=digest(data), after=after)
        self.journal.save(self.record, self.file)
        return True

    def _carry_over(self, number: int, path: Path, displaced: BinaryIO, resumed: bool) -> None:
        step = self.record.steps[number]
        if not await_writers(displaced):
            log.warning("another program keeps a note open; it must reopen the note, or what it writes next is lost")
        data = displaced.read()
        if digest(data[: step.size]) == step.before:
            late = data[step.size :]
        else:
            known = {line.strip() for line in path.read_bytes().splitlines()}
            known |= {line.encode().strip() for hunk in step.hunks for line in hunk.removed}
            late = b"".join(line for line in data.splitlines(keepends=True) if line.strip() not in known)
        if late and resumed:
            finish_append(path, late, 0)
        elif late:
            append(path, late)

    def _drop_if_empty(self, path: Path) -> None:
        """Delete a note that has been emptied, unless someone writes to it even now."""
        with suppress(FileNotFoundError), path.open("rb") as file:
            if not file.read(1):
                path.unlink()
                await_writers(file)
                if late := file.read():
                    append(path, late)


def _added(step: Step) -> bytes:
    """The bytes that an appending step adds, less the end that the file's last line may lack."""
    lines: list[str] = []
    first = min((hunk.at for hunk in step.hunks), default=0)
    for hunk in step.hunks:
        lines[hunk.at - first : hunk.at - first] = hunk.added
    return "".join(lines).encode()


def finish_interrupted(workspace: Workspace) -> None:
    """Finish each plan that had begun to change notes, and drop each that had not. The caller holds the lock."""
    journal = Journal(workspace)
    for path, done in journal.unfinished():
        if record := journal.load(path):
            commit = Commit(workspace, record)
            commit.file = path
            if done is None:
                commit.discard()
            else:
                commit.finish(done, resumed=True)
