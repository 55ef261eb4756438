"""Reading JSON that people edit, and writing small files of our own."""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import json5

from ..errors import MemsearchError, WorkspaceError


def parse_json(text: str, name: str, error: type[MemsearchError] = WorkspaceError, *, strict: bool = False) -> Any:
    """Parse JSON as people type it: comments and trailing commas are fine, a repeated key is not.

    That takes seconds for a long text. One that only a program would write can be read as `strict` JSON.
    """
    try:
        return json.loads(text) if strict else json5.loads(text, allow_duplicate_keys=False)
    except (ValueError, RecursionError) as cause:
        detail = "it is nested too deeply" if isinstance(cause, RecursionError) else str(cause)
        raise error(f"{name} is not valid JSON ({detail.replace('<string>:', 'line ')}); correct it") from None


def private_folder(path: Path) -> Path:
    """Make a folder that only its owner can open and that git ignores."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.stat().st_mode & 0o077:
        path.chmod(0o700)
    ignore = path / ".gitignore"
    if not is_ignored(path):
        ignore.unlink(missing_ok=True)
        ignore.write_bytes(b"*\n")
    return path


def is_ignored(folder: Path) -> bool:
    """Whether the folder's .gitignore is as we write it. Git doesn't follow one that is a link."""
    ignore = folder / ".gitignore"
    try:
        return not ignore.is_symlink() and ignore.read_bytes() == b"*\n"
    except OSError:
        return False


def scratch_of(path: Path) -> Path:
    """Where the file's next version is written. One name, so what a killed process left goes with the next write."""
    return path.with_name(f".{path.name}.tmp")


@contextmanager
def _alone_with(scratch: Path) -> Iterator[BinaryIO]:
    """The scratch file, open and locked."""
    while True:
        with os.fdopen(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600), "wb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            try:
                ours = os.path.samestat(os.fstat(file.fileno()), scratch.stat())
            except FileNotFoundError:
                ours = False
            if ours:  # Otherwise the process that we waited for has renamed it.
                yield file
                return


def replace_file(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Write a file whole or not at all. Not for notes, which others may be appending to."""
    scratch = scratch_of(path)
    with _alone_with(scratch) as file:
        try:
            file.truncate()
            file.write(data)
            file.flush()
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
            scratch.replace(path)
        except OSError:
            scratch.unlink(missing_ok=True)
            raise
