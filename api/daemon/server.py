"""The socket: a thread for each caller, signs of life while it works, and knowing when to leave."""

import gc
import json
import os
import resource
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from .activity import activity
from .client import HUNG_SECONDS
from .paths import DaemonPaths, peer_is_this_user

_TICK_SECONDS = 0.25
_FINISHING_SECONDS = 10.0
_LONGEST_REQUEST = 32_000_000  # bytes
# A query lets go of the interpreter at every row that it reads. By default it would wait 5 ms to get it back.
_SWITCH_SECONDS = 0.0002
_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # By default, the collector would run many times within each search.
_ROOMS = ("workspace", "language", "embeddings", "indexer", "retrieval", "upkeep", "adapters", "api", "hosts", "cli")

Handlers = Mapping[str, Callable[[dict[str, Any]], dict[str, Any]]]
"""For each `op` of a call, the function that gives its reply."""


def _stamp(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def _source_stamps() -> dict[str, tuple[int, int] | None]:
    """The files that decide the answers. An upgrade or an edit changes their stamps."""
    package = Path(__file__).parents[2]
    files = (file for room in _ROOMS for pattern in ("*.py", "data/*.*") for file in (package / room).rglob(pattern))
    return {str(file): _stamp(str(file)) for file in files}


def _memory_bytes() -> int:
    if sys.platform == "linux":
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


class Daemon:
    """It listens as soon as it is made. `load_handlers` is called afterwards, since it imports what is heavy."""

    def __init__(self, paths: DaemonPaths, pid_lock: int, load_handlers: Callable[[], Handlers]) -> None:
        self._load_handlers = cache(load_handlers)
        self._paths = paths
        self._pid_lock: int | None = pid_lock
        self._sources = _source_stamps()
        self._started = time.monotonic()
        self._requests = 0
        self._waiting: set[socket.socket] = set()
        self._lock = threading.Lock()
        self._importing = threading.Lock()
        signal.signal(signal.SIGTERM, lambda *_: activity.leaving.set())
        Path(paths.socket).unlink(missing_ok=True)
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(paths.socket)
        Path(paths.socket).chmod(0o600)
        self._socket_stamp = _stamp(paths.socket)
        self._listener.listen(socket.SOMAXCONN)
        self._listener.settimeout(_TICK_SECONDS)

    def serve(self) -> None:
        """Answer until it is idle, outdated or told to stop, or its socket is gone. Then finish what is under way."""
        sys.setswitchinterval(_SWITCH_SECONDS)
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        threading.Thread(target=self._handlers, daemon=True).start()
        threading.Thread(target=self._show_life, daemon=True).start()
        while not (activity.leaving.is_set() or activity.is_idle() or _stamp(self._paths.socket) != self._socket_stamp):
            with suppress(TimeoutError, ConnectionError):
                connection, _ = self._listener.accept()
                threading.Thread(target=self._attend, args=[connection], daemon=True).start()
        self._give_way()
        self._listener.close()
        activity.wait_until_done(_FINISHING_SECONDS)

    def _give_way(self) -> None:
        with self._lock:
            activity.leaving.set()
            if self._pid_lock is not None:
                if _stamp(self._paths.socket) == self._socket_stamp:
                    Path(self._paths.socket).unlink(missing_ok=True)
                os.close(self._pid_lock)
                self._pid_lock = None

    def _handlers(self) -> Handlers:
        with self._importing:
            return self._load_handlers()

    def _show_life(self) -> None:
        while True:
            time.sleep(2 * _TICK_SECONDS)
            with self._lock:
                for connection in self._waiting:
                    with suppress(OSError):
                        connection.send(b"\n", socket.MSG_DONTWAIT)

    def _attend(self, connection: socket.socket) -> None:
        """To hang up without a reply tells the caller to try another daemon."""
        with activity.request(), connection, suppress(OSError):
            if not peer_is_this_user(connection):
                return
            connection.settimeout(HUNG_SECONDS)
            with connection.makefile("rb") as stream:
                line = stream.readline(_LONGEST_REQUEST)
            if activity.leaving.is_set() or any(_stamp(path) != was for path, was in self._sources.items()):
                self._give_way()
                return
            connection.settimeout(None)
            with suppress(OSError):  # A caller who is out of time still wants the next call to be warm.
                connection.send(b"\n")
            with self._lock:
                self._requests += 1
                self._waiting.add(connection)
            try:
                reply = self._reply(line)
            finally:
                with self._lock:
                    self._waiting.remove(connection)
            connection.settimeout(HUNG_SECONDS)
            connection.sendall(json.dumps(reply).encode() + b"\n")

    def _reply(self, line: bytes) -> dict[str, Any]:
        try:
            call = json.loads(line)
            return {"result": self._status()} if call["op"] == "daemon" else self._handlers()[call["op"]](call)
        except Exception as error:
            # The caller does the work itself, and so meets the error itself. Its text may quote a note.
            print(f"declined a request: {type(error).__name__}", file=sys.stderr)
            traceback.print_tb(error.__traceback__)
            return {"declined": True}

    def _status(self) -> dict[str, Any]:
        return {
            "pid": os.getpid(),
            "socket": self._paths.socket,
            "uptime_seconds": round(time.monotonic() - self._started),
            "requests": self._requests,
            "memory_bytes": _memory_bytes(),
        }
