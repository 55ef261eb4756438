"""The rules that every change must pass, whoever planned it."""

import os
from datetime import date
from pathlib import Path, PurePosixPath

from ..errors import AccessError, InputError, WorkspaceError
from ..layout import Workspace
from ..notes.entries import Entry
from ..notes.stamps import read_stamp
from ..privacy.layers import INDEX_FOLDER, NOTE_SUFFIXES, Layer, Note
from ..privacy.sessions import Audience, Session
from .plans import Add, Change, Move, Origin, Remove, Source, Update, Write

_CHARACTER_FILES = ("soul.md", "identity.md")


def refuse_outside(workspace: Workspace, path: str) -> None:
    if workspace.outside().holds(path):
        raise InputError(f"{path} is in a folder of extra_paths, which memsearch only reads; edit it by hand")


class Checker:
    """Judges changes against the files as they were before the plan."""

    def __init__(self, workspace: Workspace, session: Session, today: date) -> None:
        self.workspace = workspace
        self.session = session
        self.today = today
        self._entries: dict[str, list[Entry]] = {}

    def check(self, change: Change) -> None:
        """Raise `InputError` for a target that can't be written, and `AccessError` for a change that isn't allowed."""
        note = self._target(change.path, notes_only=not isinstance(change, Write))
        if self.session is not Session.MAIN:
            self._check_guest(change, note)
        if isinstance(change, Move):
            self.check_move(change.path, change.to)
        elif not isinstance(change, Remove):
            self._check_text(change, note)
        is_new = isinstance(change, Write) and change.old is None
        if change.path.casefold() in _CHARACTER_FILES and not (change.approved or is_new):
            raise AccessError(f"an edit of {change.path} needs the owner's approval; see `memsearch review`")
        if isinstance(change, Update) and note and note.layer is Layer.DAILY:
            raise InputError(f"{change.path} is a daily note, which is a record; add the new fact instead")

    def _target(self, path: str, notes_only: bool = True) -> Note | None:
        # A file at the root, such as AGENTS.md, is the workspace's own even if `extra_paths` takes it in.
        if self.session is Session.MAIN and "/" in path:
            refuse_outside(self.workspace, path)
        parts = PurePosixPath(path).parts
        if not parts or path != "/".join(parts) or "\0" in path or any(part.startswith((".", "/")) for part in parts):
            raise InputError(f"{path!r} is not a plain path inside the workspace; write it like memory/notes.md")
        real = Path(os.path.realpath(self.workspace.root / path))
        if not real.is_relative_to(self.workspace.root):
            raise InputError(f"{path} is a link out of the workspace; copy the file in")
        note = self.workspace.note(path)
        ours = path.casefold().endswith((*NOTE_SUFFIXES, ".json")) and not notes_only
        if real.is_relative_to(self.workspace.memory_dir / INDEX_FOLDER) or not (note or ours):
            raise InputError(f"{path} is no part of memory; name MEMORY.md, USER.md or a note in the memory folder")
        return note

    def _check_guest(self, change: Change, note: Note | None) -> None:
        if not (isinstance(change, Add) and note and note.plain and note.date == self.today):
            raise AccessError(f"a {self.session} session may only add to today's note; ask in a direct chat")
        own = note.group is not None and note.group == self.workspace.group
        if self.workspace.rules.separate_groups and note.for_groups and not own:
            raise AccessError(f"groups are separate, and others read {change.path}; name the chat with --chat")

    def check_move(self, path: str, to: str) -> None:
        source, target = self._target(path), self._target(to)
        assert source and target
        if (self.workspace.root / path).is_symlink():
            raise InputError(f"{path} is a link; move the note that it points to")
        # `group_days` goes by the date in a note's name, so a new date is a new audience too.
        redated = source.shared and source.date != target.date and self.workspace.settings.group_days is not None
        if (source.shared, source.group) != (target.shared, target.group) or redated:
            raise AccessError(f"moving {path} to {to} would change who can read it; see shared_paths and private_paths")

    def _check_text(self, change: Add | Update | Write, note: Note | None) -> None:
        promoted = note is not None and note.layer.curated
        if promoted and not change.approved and self._is_hearsay(change):
            raise AccessError(f"someone else's words stay in the daily notes; they may not go into {change.path}")
        # Hosts load AGENTS.md and the like in every kind of session.
        shared = note.for_groups if note else "/" not in change.path and change.path.casefold().endswith(NOTE_SUFFIXES)
        if not shared or change.approved:
            return
        by_setting = (
            self.workspace.settings.direct_chats == "shared" and note is not None and note.plain and not note.group
        )
        from_one_group = change.audience is Audience.GROUP and not (note and note.group)
        from_private_chat = from_one_group or (change.audience is Audience.PRIVATE and not by_setting)
        cited = [source for source in change.sources if change.audience is None or self.workspace.note(source.path)]
        if from_private_chat or not all(map(self.is_shared, cited)):
            raise AccessError(f"private text may not go into {change.path}, which groups read, without approval")

    def _is_hearsay(self, change: Add | Update | Write) -> bool:
        origins = [read_stamp(entry.text).origin for entry in map(self.entry_at, change.sources) if entry]
        return Origin.OTHER in (*origins, None if isinstance(change, Write) else change.origin)

    def is_shared(self, source: Source) -> bool:
        """Whether the line is known to be one that groups may read."""
        entry, note = self.entry_at(source), self.workspace.note(source.path)
        return bool(entry and note and not entry.private and self.workspace.sees(Session.GROUP, note, self.today))

    def entry_at(self, source: Source) -> Entry | None:
        if source.path not in self._entries:
            note = self.workspace.note(source.path)
            try:
                self._entries[source.path] = self.workspace.entries(note) if note else []
            except WorkspaceError:
                self._entries[source.path] = []
        return next((e for e in self._entries[source.path] if e.start_line <= source.line <= e.end_line), None)
