"""Importing past chats. They are written out of sight, and come into memory by one journalled move of their folder."""

import shutil
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from ...workspace.errors import BusyError
from ...workspace.files.jsonfiles import private_folder
from ...workspace.writing.forgotten import Forgotten
from ...workspace.writing.plans import Op, Written
from ...workspace.writing.writer import Writer
from .capture import forgotten_in
from .dialogue import messages_of
from .results import Imported
from .saved_chats import SavedChats
from .turns import Turn


def _write_out(writer: Writer, chats: Iterable[Sequence[Turn]], staging: Path) -> tuple[Imported, list[str]]:
    """What is new, and the folders that it is for. Each has a numbered one in `staging`, unless it is a dry run."""
    workspace, is_forgotten = writer.workspace, forgotten_in(writer.workspace)
    saved = SavedChats(workspace, writer.now, is_forgotten, importing=True)
    folders: dict[str, int] = {}
    new_chats = new_turns = 0
    for turns in chats:
        found = saved.new_turns(messages_of(turns, workspace.settings, is_forgotten), lambda _: True)
        new_chats += bool(found)
        new_turns += sum(new.count for new in found.values())
        for path, new in found.items() if not writer.dry_run else ():
            folder, _, name = path.rpartition("/")
            file = staging / str(folders.setdefault(folder, len(folders))) / name
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            lines = new.lines if file.exists() else new.head + new.lines
            file.touch(mode=0o600)
            with file.open("a", encoding="utf-8") as out:
                out.writelines(f"{line}\n" for line in lines)
    return Imported(new_chats, new_turns, dry_run=writer.dry_run), list(folders)


def _move_in(writer: Writer, staging: Path, folders: Sequence[str], done: Imported) -> int | None:
    workspace, draft, number = writer.workspace, writer.draft(), writer.journal.next_id()
    kept = writer.journal.chats_folder(number)
    shutil.rmtree(kept, ignore_errors=True)
    staging.rename(kept)
    for place, folder in enumerate(folders):
        names = (f"{folder}/import-{each}" for each in count(number))
        to = next(name for name in names if not (workspace.root / name).exists())
        draft.move_folder(workspace.relative(kept / str(place)), to)
    draft.written.append(Written(Op.ADD, folders[0], f"chats {done.chats}, turns {done.turns}"))
    return writer.commit(draft).id


def import_chats(writer: Writer, chats: Iterable[Sequence[Turn]]) -> Imported:
    """`writer` is not yet entered. Other writers wait only for the move."""
    staging = writer.journal.chats_folder("unfinished")
    if writer.dry_run:
        return _write_out(writer, chats, staging)[0]
    try:
        lock = FileLock(private_folder(writer.journal.folder) / "import.lock").acquire(blocking=False)
    except Timeout:
        raise BusyError("another import is running in this workspace; wait for it") from None
    with lock:
        with writer:  # This finishes a move that was cut short.
            shutil.rmtree(staging, ignore_errors=True)
            forgotten = Forgotten(writer.workspace).fingerprints
        try:
            done, folders = _write_out(writer, chats, staging)
            with writer:
                if Forgotten(writer.workspace).fingerprints - forgotten:
                    raise BusyError("something was forgotten during the import, so nothing was added; run it again")
                number = _move_in(writer, staging, folders, done) if folders else None
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    return Imported(done.chats, done.turns, id=number)
