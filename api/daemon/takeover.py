"""Taking a daemon's place, and ending one. A process is only ever killed while it holds the lock that names it."""

import os
import signal
import time
from contextlib import closing, suppress

from .client import HUNG_SECONDS, connect
from .paths import DaemonPaths, try_lock

_LEAVING_SECONDS = 2.0


def _answers(paths: DaemonPaths) -> bool:
    with suppress(OSError):
        if connection := connect(paths):
            with closing(connection):
                connection.settimeout(HUNG_SECONDS)
                connection.sendall(b'{"op": "daemon"}\n')
                while piece := connection.recv(4096):
                    if piece.strip():
                        return True
    return False


def _lock_within(handle: int, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not try_lock(handle):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True


def _holder(handle: int) -> int | None:
    written = os.pread(handle, 32, 0)
    return int(written) if written.isdigit() and int(written) > 1 else None


def _signal(pid: int | None, number: int) -> None:
    if pid:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def _take_over(handle: int, pid: int | None) -> bool:
    """Give that process a moment to leave, then kill it."""
    if _lock_within(handle, _LEAVING_SECONDS):
        return True
    if _holder(handle) == pid:
        _signal(pid, signal.SIGKILL)
    return _lock_within(handle, _LEAVING_SECONDS)


def claim(paths: DaemonPaths) -> int | None:
    """The handle of the pid file, locked and naming this process. None if another daemon is to stay."""
    handle = os.open(paths.pid, os.O_RDWR | os.O_CREAT, 0o600)
    if not try_lock(handle) and (_answers(paths) or not _take_over(handle, _holder(handle))):
        return None
    os.ftruncate(handle, 0)
    os.pwrite(handle, str(os.getpid()).encode(), 0)
    return handle


def stop(paths: DaemonPaths) -> int | None:
    """Make the daemon stop listening, hung or not. Returns its process id, or None if there was none."""
    handle = os.open(paths.pid, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if try_lock(handle):
            return None
        pid = _holder(handle)
        _signal(pid, signal.SIGTERM)
        _take_over(handle, pid)
        return pid
    finally:
        os.close(handle)
