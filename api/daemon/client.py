"""The daemon's client. `context` runs before every reply, so this imports next to nothing.

A call is one line of JSON each way. While it works, the daemon sends empty lines to show that it is alive.
"""

from __future__ import annotations

import _socket
import json
import os
import sys
import time

from ..chat_so_far import loaded_paths, recent_turns
from .paths import DaemonPaths, NoDaemonError, find_paths, peer_is_this_user, try_lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

SUSPECT_SECONDS = 2.0
"""After this much silence a successor is started, which takes over only if it gets no answer either."""
HUNG_SECONDS = 8.0
_GIVE_UP_SECONDS = SUSPECT_SECONDS + HUNG_SECONDS + 10
_ATTEMPTS = 3
_OFF = ("0", "off", "false", "no", "f", "n")
# Idle threads of numpy's would spin, and each of glibc's arenas would keep what was freed in it.
_TUNING = {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "2"}


class LateError(Exception):
    """The deadline passed before the answer came."""


def _launch(paths: DaemonPaths) -> bool:
    """Start a daemon, unless one is being started. It holds none of this process's streams, nor its folder."""
    import subprocess
    import threading

    starting = os.open(paths.starting, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        if not try_lock(starting):
            return False
        # The daemon inherits the lock, and lets go of it when it listens.
        command = [sys.executable, "-P", "-X", "utf8", "-m", str(__package__), paths.stem, str(starting)]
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


def _connect_or_start(paths: DaemonPaths, deadline: float) -> _socket.socket:
    launched, give_up = False, time.monotonic() + _GIVE_UP_SECONDS
    while True:
        failed = launched and not _is_starting(paths)
        if connection := connect(paths):
            return connection
        if failed or time.monotonic() > give_up:
            raise NoDaemonError(f"it did not start, and {paths.log} may say why")
        launched = launched or _launch(paths)
        if time.monotonic() > deadline:
            raise LateError
        time.sleep(0.005)


def _exchange(connection: _socket.socket, paths: DaemonPaths, request: bytes, deadline: float) -> dict[str, Any] | None:
    """The reply, or None if the daemon went away without one."""
    received, heard, suspected = b"", time.monotonic(), False
    while not (received.endswith(b"\n") and received.strip()):
        now = time.monotonic()
        late, silent = now >= deadline, now - heard >= SUSPECT_SECONDS
        # A caller whose deadlines are all short must not leave a hung daemon in place for ever.
        if not suspected and (silent or (late and not received)):
            suspected = True
            _launch(paths)
        if late:
            raise LateError
        if now - heard > _GIVE_UP_SECONDS:
            raise NoDaemonError("it does not answer")
        connection.settimeout(min(deadline - now, SUSPECT_SECONDS))
        try:
            if request:
                request = request[connection.send(request) :]
                continue
            piece = connection.recv(1 << 20)
        except TimeoutError:
            continue
        except ConnectionError:
            return None
        if not piece:
            return None
        received, heard = received + piece, time.monotonic()
    return json.loads(received)


def call(
    request: Mapping[str, Any], env: Mapping[str, str], *, start: bool, deadline: float | None = None
) -> dict[str, Any]:
    """The daemon's reply. With `start`, one that is absent, dead or outdated is replaced; one that hangs always is.

    Raises `NoDaemonError`, or `LateError` once `time.monotonic()` passes the deadline.
    """
    line = json.dumps(request).encode() + b"\n"
    end = float("inf") if deadline is None else deadline
    try:
        paths = find_paths(env, create=start)
        for _ in range(_ATTEMPTS):
            connection = _connect_or_start(paths, end) if start else connect(paths)
            if connection is None:
                raise NoDaemonError("it is not running")
            try:
                reply = _exchange(connection, paths, line, end)
            finally:
                connection.close()
            if reply is not None:
                return reply
    except OSError as error:
        raise NoDaemonError(error.strerror or str(error)) from error
    raise NoDaemonError("it keeps stopping")


def read_call(
    request: Mapping[str, Any], env: Mapping[str, str], deadline: float | None, **caller: object
) -> dict[str, Any]:
    """A `Request`, as JSON, with all that the daemon needs to stand in for its caller. `calls.Call` names the rest."""
    variables = {name: value for name, value in env.items() if name.startswith(("MEMSEARCH_", "OPENCLAW_", "HOME"))}
    machine = {"env": variables, "cwd": os.getcwd(), "utc_offset": time.localtime().tm_gmtoff}
    return {"op": "read", "request": request, "deadline": deadline, **machine, **caller}


def daemon_status(env: Mapping[str, str]) -> dict[str, Any] | None:
    """`pid`, `socket`, `uptime_seconds`, `requests` and `memory_bytes`; None if no daemon answers."""
    try:
        return call({"op": "daemon"}, env, start=False, deadline=time.monotonic() + HUNG_SECONDS)["result"]
    except (NoDaemonError, LateError):
        return None


def quick_read(request: Mapping[str, Any], deadline: float | None, **caller: object) -> dict[str, Any]:
    """The reply of a daemon that is running. Warnings go to stderr. If it has no `result`, ask `Memory`."""
    if os.environ.get("MEMSEARCH_DAEMON", "").lower() in _OFF:
        return {}
    try:
        reply = call(read_call(request, os.environ, deadline, **caller), os.environ, start=False, deadline=deadline)
    except (NoDaemonError, OSError):
        return {}
    for warning in reply["warnings"] if "result" in reply else ():
        from ...workspace.text import printable

        print(f"memsearch: {printable(warning)}", file=sys.stderr)
    return reply


def quick_context(
    text: str,
    session: str,
    *,
    workspace: str | None = None,
    today: str | None = None,
    chat: str | None = None,
    conversation: str | None = None,
    budget: int | None = None,
    deep: bool = False,
    timeout: float | None = None,
    job: str | None = None,
    project: str | None = None,
    before: Iterable[str] = (),
    loaded: Iterable[str] = (),
    host_chat: Mapping[str, Any] | None = None,
) -> dict[str, Any] | None:
    """The JSON of `memsearch context` from a daemon that is running. Warnings go to stderr.

    None means that `Memory.context` has to do it: there is no daemon, or something is wrong, which that will explain.
    With `job`, a good run is recorded under that name. With `project`, the block is empty unless that folder is in the
    workspace or one of its `project_dirs`. `before` and `loaded` are as for `Memory.context`. A hook gives
    `host_chat`, the fields of a `HostChat`, in their place.
    """
    deadline = None if timeout is None else time.monotonic() + timeout
    request = {"op": "context", "text": text, "session": session, "conversation": conversation, "deep": deep}
    request |= {"before": recent_turns(before), "loaded": loaded_paths(loaded)}
    request |= {} if budget is None else {"budget": budget}
    caller = {"workspace": workspace, "today": today, "job": job, "project": project, "chat": chat}
    try:
        return quick_read(request, deadline, **caller, host_chat=host_chat).get("result")
    except LateError:
        return {"text": "", "results": [], "pending": 0}
