"""Changing a file that others may be writing too, in ways that a crash or a full disk can't tear."""

import errno
import fcntl
import os
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from .patches import line_end

WRITER_PATIENCE = 2.0
"""Seconds to wait for a program that still has a displaced file open for writing."""
_BLIND_WAIT = 0.05


def require_writable(path: Path) -> None:
    """Raise unless the file may be changed, or made. A rename would get past a read-only file, so ask first."""
    nearest = next(place for place in (path, *path.parents) if place.exists())
    if nearest != path and not nearest.is_dir():
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(nearest))
    # Root may write anywhere, and still shouldn't where the owner has said not to.
    if not os.access(nearest, os.W_OK) or not nearest.stat().st_mode & 0o222:
        raise PermissionError(errno.EACCES, "it is read-only", str(nearest))


def sync_folder(folder: Path) -> None:
    """Make renames in the folder outlast a power cut, where the file system can."""
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def append(path: Path, data: bytes, own_line: bool = True) -> None:
    """Add to the end of a file, which is made if need be, in one `O_APPEND` write: all of it, or nothing."""
    existed = path.exists()
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        last = os.pread(file.fileno(), 3, max(size - 3, 0))
        if own_line and last and not last.endswith((b"\n", b"\r")) and (size, last) != (3, b"\xef\xbb\xbf"):
            data = (line_end(data.decode(errors="replace")) or "\n").encode() + data
        written = 0
        try:
            while written < len(data):
                written += file.write(data[written:])
            os.fsync(file.fileno())
        except OSError as error:
            # Take the fragment back, unless someone has written after it.
            if os.fstat(file.fileno()).st_size == size + written:
                file.truncate(size)
                if not existed and not size:
                    path.unlink()
            raise OSError(error.errno, error.strerror, str(path)) from error
    if not existed:
        sync_folder(path.parent)


def finish_append(path: Path, data: bytes, offset: int, own_line: bool = True) -> None:
    """Append what is missing of `data`, which a killed process may have written at `offset` or later."""
    tail = path.read_bytes()[offset:] if path.exists() else b""
    if data in tail:
        return
    begun = tail if data.startswith(tail) else tail.removeprefix(b"\r").removeprefix(b"\n")
    if begun and data.startswith(begun):
        append(path, data[len(begun) :], own_line=False)
    else:
        append(path, data, own_line)


def stage(path: Path, data: bytes) -> None:
    """Write the file that will take a note's place."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path.parent)) from error


def await_writers(file: BinaryIO) -> bool:
    """Wait until no one has the file open for writing. False if someone still has.

    Linux grants a read lease only then. Elsewhere, a short pause has to do.
    """
    deadline = time.monotonic() + WRITER_PATIENCE
    while True:
        try:
            # A broken lease sends a signal, by default a fatal one; this one is ignored.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
        except BlockingIOError:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.002)
        except (OSError, AttributeError):
            time.sleep(_BLIND_WAIT)
            return True
        else:
            return True
