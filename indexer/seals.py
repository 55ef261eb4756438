"""Locks, and the seals that tell whether an index's files are as we left them.

A seal records the size and times of the files when we last wrote them. If they differ, the files were damaged,
copied, or left halfway by a killed process, and are rebuilt instead of trusted.
"""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..workspace.errors import BusyError


class Lock:
    """Excludes other threads and other processes. The thread that holds it may take it again."""

    def __init__(self, path: Path) -> None:
        self._threads = threading.RLock()
        self._processes = FileLock(path, thread_local=False, mode=0o600)

    @contextmanager
    def held(self, timeout: float) -> Iterator[None]:
        busy = BusyError("the index is busy; try again, or stop the other memsearch process")
        if not self._threads.acquire(timeout=max(timeout, 0)):
            raise busy
        try:
            try:
                self._processes.acquire(timeout=max(timeout, 0), poll_interval=0.003)
            except Timeout:
                raise busy from None
            try:
                yield
            finally:
                self._processes.release()
        finally:
            self._threads.release()


def stamp_of(path: Path) -> list[list[Any]]:
    """The name, size and times of a file, or of every file under a folder."""
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    found = [(file.name, file.stat()) for file in files if file.is_file()]
    return [[name, status.st_size, status.st_mtime_ns, status.st_ctime_ns] for name, status in found]


def read_seal(path: Path) -> dict[str, Any]:
    """The seal's fields; none if it is absent or damaged."""
    try:
        seal = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return seal if isinstance(seal, dict) else {}


def write_seal(path: Path, seal: dict[str, Any]) -> None:
    path.write_text(json.dumps(seal))
