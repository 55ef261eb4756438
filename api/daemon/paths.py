"""Where this user's daemon listens, and who is at the other end of a socket. As light to import as the client."""

from __future__ import annotations

import _socket
import os
import stat
import sys
import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# What is fixed for a whole process. Callers that differ in any of it can't share a daemon.
_PROCESS_VARIABLES = ("HOME", "HF_HOME", "HF_HUB_CACHE", "CUDA_VISIBLE_DEVICES")
_LONGEST_SOCKET_PATH = 103  # bytes, on macOS


class NoDaemonError(Exception):
    """No daemon can answer. The message says why."""


class DaemonPaths:
    """The paths of one daemon's files, in a folder that only this user can open."""

    def __init__(self, stem: str) -> None:
        self.stem = stem
        self.socket = f"{stem}.sock"
        self.log = f"{stem}.log"
        self.pid = f"{stem}.pid"
        """Locked by the daemon for as long as it listens."""
        self.starting = f"{stem}.start"
        """Locked by whoever is starting one."""


def _identity() -> int:
    variable = os.environ.get
    caches = variable("XDG_CACHE_HOME") or f"{variable('HOME')}/.cache"
    mounts = os.readlink("/proc/self/ns/mnt") if os.path.exists("/proc/self/ns/mnt") else ""
    facts = [sys.prefix, __file__, mounts, caches, variable("MEMSEARCH_CACHE_DIR"), *map(variable, _PROCESS_VARIABLES)]
    return zlib.crc32(ascii(facts).encode())


def find_paths(env: Mapping[str, str], *, create: bool) -> DaemonPaths:
    """Raises `NoDaemonError` if the folder is absent, or if anyone else could have put a socket in it."""
    if sys.platform not in ("linux", "darwin"):
        raise NoDaemonError("it needs Linux or macOS")
    # Not XDG_RUNTIME_DIR: cron, a gateway and a terminal disagree about that, and should share one model.
    named = env.get("MEMSEARCH_RUNTIME_DIR") or os.environ.get("MEMSEARCH_RUNTIME_DIR")
    folder = os.path.abspath(os.path.expanduser(named or f"/tmp/memsearch-{os.geteuid()}"))
    try:
        if create:
            os.makedirs(folder, 0o700, exist_ok=True)
        status = os.lstat(folder)
    except OSError as error:
        raise NoDaemonError(f"{folder} can't be used: {error.strerror}") from None
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise NoDaemonError(f"{folder} is not a folder of yours with mode 700")
    paths = DaemonPaths(f"{folder}/{_identity():08x}")
    if len(os.fsencode(paths.socket)) > _LONGEST_SOCKET_PATH:
        raise NoDaemonError(f"the path of {folder} is too long for a socket")
    return paths


def peer_is_this_user(connection: _socket.socket) -> bool:
    # Linux's `ucred` and macOS's `xucred` both have the user's id as their second field.
    level, option = (_socket.SOL_SOCKET, _socket.SO_PEERCRED) if sys.platform == "linux" else (0, 1)
    return int.from_bytes(connection.getsockopt(level, option, 128)[4:8], sys.byteorder) == os.geteuid()


def try_lock(handle: int) -> bool:
    import fcntl

    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
