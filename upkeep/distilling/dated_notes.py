"""Which notes the two jobs distil: those named by a day, in any folder but one that holds copies."""

from contextlib import suppress
from dataclasses import replace
from datetime import date
from pathlib import PurePosixPath

from ...workspace.layout import Workspace
from ...workspace.notes.dates import find_dates
from ...workspace.privacy.groups import GROUPS_FOLDER
from ...workspace.privacy.layers import COPY_FOLDERS, PUT_AWAY, Layer, Note


def _folders(workspace: Workspace, note: Note) -> list[str]:
    depth = len(workspace.memory_dir.parts) - len(workspace.root.parts)
    return note.path.casefold().split("/")[depth:-1]


def _day_in_path(folders: list[str], stem: str) -> date | None:
    """That of `2026/03/14.md`, `2026-03/14.md`, `2026/03-14.md` and `2026-03-14/notes.md`."""
    for depth in range(min(len(folders), 3) + 1):
        with suppress(IndexError):
            first = find_dates("-".join([*folders[len(folders) - depth :], stem]))[0]
            if first.start == 0:
                return first.day
    return None


def as_dated(workspace: Workspace, note: Note) -> Note | None:
    """The note with the day that it records, if it records one. Its layer and its readers stay as they are."""
    if note.layer is not Layer.OTHER or note.is_chat:
        return note if note.layer is Layer.DAILY else None
    folders = _folders(workspace, note)
    day = _day_in_path(folders, PurePosixPath(note.path).stem) if COPY_FOLDERS.isdisjoint(folders) else None
    return replace(note, date=day) if day else None


def is_current(workspace: Workspace, note: Note) -> bool:
    """Whether `compress` reads it: nobody has put it away, and it is no group's own."""
    folders = _folders(workspace, note)
    return PUT_AWAY.isdisjoint(folders) and folders[:1] != [GROUPS_FOLDER]


def is_filed(workspace: Workspace, note: Note) -> bool:
    """Whether the owner has given it a folder, which it then keeps."""
    return note.layer is not Layer.DAILY or _folders(workspace, note)[:1] not in ([], ["daily"], ["private"])
