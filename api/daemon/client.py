"""The daemon's client. `context` runs before every reply, so this imports next to nothing.

A call is one line of JSON each way. While it works, the daemon sends empty lines to show that it is alive.
"""

from __future__ import annotations

import _socket
import json
import os
import sys
import time

from .paths import DaemonPaths, NoDaemonError, find_paths, peer_is_this_user, try_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

SUSPECT_SECONDS = 2.0
"""After this much silence a successor is started, which takes over only if it gets no answer either."""
HUNG_SECONDS = 8.0
_GIVE_UP_SECONDS = SUSPECT_SECONDS + HUNG_SECONDS + 10
_ATTEMPTS = 3
_PROGRAM = "agent_memsearch.cli.daemon_process"
# Idle threads of numpy's would spin, and each of glibc's arenas would keep what was freed in it.
_TUNING = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


def _launch(paths: DaemonPaths) -> bool:
    """Start a daemon, unless one is being started. It holds none of this process's streams, nor its folder."""
    import subprocess
    import threading

    starting = os.open(paths.starting, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if not try_lock(starting):
            return False
        # The daemon inherits the lock, and lets go of it when it listens.
        command = [sys.executable, "-P", "-X", "utf8", "-m", _PROGRAM, paths.stem, str(starting)]
        nowhere = subprocess.DEVNULL
        process = subprocess.Popen(
            command,
            stdin=nowhere,
            stdout=nowhere,
            stderr=nowhere,
            cwd=os.path.dirname(paths.stem),
            env={**_TUNING, **os.environ},
            pass_fds=[starting],
            start_new_session=True,
        )
        threading.Thread(target=process.wait, daemon=True).start()
        return True
    finally:
        os.close(starting)


def _is_starting(paths: DaemonPaths) -> bool:
    with open(paths.starting, "ab") as starting:
        return not try_lock(starting.fileno())


def connect(paths: DaemonPaths) -> _socket.socket | None:
    """A connection, or None if nobody listens."""
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    connection.settimeout(SUSPECT_SECONDS)
    try:
        connection.connect(paths.socket)
        if not peer_is_this_user(connection):
            raise NoDaemonError(f"another user listens on {paths.socket}")
    except (FileNotFoundError, ConnectionError, BlockingIOError, TimeoutError):
        connection.close()
        return None
    except BaseException:
        connection.close()
        raise
    return connection


def _connect_or_start(paths: DaemonPaths) -> _socket.socket:
    launched, give_up = False, time.monotonic() + _GIVE_UP_SECONDS
    while True:
        failed = launched and not _is_starting(paths)
        if connection := connect(paths):
            return connection
        if failed or time.monotonic() > give_up:
            raise NoDaemonError(f"it did not start, and {paths.log} may say why")
        launched = launched or _launch(paths)
        time.sleep(0.005)


def _exchange(connection: _socket.socket, paths: DaemonPaths, request: bytes) -> dict[str, Any] | None:
    """The reply, or None if the daemon went away without one."""
    received, heard, suspected = b"", time.monotonic(), False
    while not (received.endswith(b"\n") and received.strip()):
        try:
            if request:
                request = request[connection.send(request) :]
                continue
            piece = connection.recv(1 << 20)
        except TimeoutError:
            if time.monotonic() - heard > _GIVE_UP_SECONDS:
                raise NoDaemonError("it does not answer") from None
            suspected = suspected or _launch(paths)
            continue
        except ConnectionError:
            return None
        if not piece:
            return None
        received, heard = received + piece, time.monotonic()
    return json.loads(received)


def call(request: Mapping[str, Any], env: Mapping[str, str], *, start: bool) -> dict[str, Any]:
    """The daemon's reply. With `start`, one that is absent, dead or outdated is replaced; one that hangs always is.

    Raises `NoDaemonError` if there is none.
    """
    line = json.dumps(request).encode() + b"\n"
    try:
        paths = find_paths(env, create=start)
        for _ in range(_ATTEMPTS):
            connection = _connect_or_start(paths) if start else connect(paths)
            if connection is None:
                raise NoDaemonError("it is not running")
            try:
                reply = _exchange(connection, paths, line)
            finally:
                connection.close()
            if reply is not None:
                return reply
    except OSError as error:
        raise NoDaemonError(error.strerror or str(error)) from error
    raise NoDaemonError("it keeps stopping")


def ask(request: Mapping[str, Any], env: Mapping[str, str], *, start: bool) -> dict[str, Any] | None:
    """The daemon's reply, or None if there is no daemon or it declines. The caller then does the work itself."""
    try:
        reply = call(request, env, start=start)
    except NoDaemonError:
        return None
    return None if "declined" in reply else reply


def daemon_status(env: Mapping[str, str]) -> dict[str, Any] | None:
    """`pid`, `socket`, `uptime_seconds`, `requests` and `memory_bytes`; None if no daemon answers."""
    reply = ask({"op": "daemon"}, env, start=False)
    return reply and reply["result"]
