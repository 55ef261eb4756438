"""Locks, and the seals that tell whether an index's files are as we left them.

A seal records the size and times of the files when we last wrote them. If they differ, the files were damaged,
copied, or left halfway by a killed process, and are rebuilt instead of trusted.
"""

import fcntl
import json
import os
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..workspace.errors import BusyError

_BUSY = "the index is busy; try again, or stop the other memsearch process"


class Lock:
    """Excludes other threads and other processes. The thread that holds it may take it again.

    A search enters these a dozen times, which through `filelock` would be a tenth of its time.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._threads = threading.RLock()
        self._taken = False

    @contextmanager
    def held(self, timeout: float) -> Iterator[None]:
        deadline = time.monotonic() + timeout
        if not self._threads.acquire(timeout=min(max(timeout, 0), threading.TIMEOUT_MAX)):
            raise BusyError(_BUSY)
        handle = None
        try:
            if not self._taken:
                handle = os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600)
                _lock_by(handle, deadline)
                self._taken = True
            yield
        finally:
            if handle is not None:
                self._taken = False
                fcntl.flock(handle, fcntl.LOCK_UN)  # Closing alone would leave it to a child that was forked meanwhile.
                os.close(handle)
            self._threads.release()


def _lock_by(handle: int, deadline: float) -> None:
    while True:
        with suppress(BlockingIOError):
            return fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if time.monotonic() >= deadline:
            raise BusyError(_BUSY)
        time.sleep(0.003)


def stamp_of(path: Path) -> list[list[Any]]:
    """The name, size and times of a file, or of every file under a folder."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return []
    if stat.S_ISDIR(status.st_mode):
        return [stamp for name in sorted(os.listdir(path)) for stamp in stamp_of(path / name)]  # noqa: PTH208
    return [[path.name, status.st_size, status.st_mtime_ns, status.st_ctime_ns]]


def read_seal(path: Path) -> dict[str, Any]:
    """The seal's fields; none if it is absent or damaged."""
    try:
        seal = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return seal if isinstance(seal, dict) else {}


def write_seal(path: Path, seal: dict[str, Any]) -> None:
    # Over the old one: emptying a file first makes ext4 flush it, which takes longer than the commit that it seals.
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        file.write(json.dumps(seal).encode())
        file.truncate()
