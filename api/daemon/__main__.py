"""Become the daemon, unless there is one that answers.

Usage: python -m agent_memsearch.api.daemon STEM HANDLE, where HANDLE is the start lock, inherited and held.
"""

import faulthandler
import os
import sys

from .paths import DaemonPaths
from .server import Server
from .takeover import claim


def main(paths: DaemonPaths, start_lock: int) -> None:
    os.set_inheritable(start_lock, False)
    pid_lock = claim(paths)
    if pid_lock is None:
        return
    os.dup2(os.open(paths.log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND, 0o600), sys.stderr.fileno())
    faulthandler.enable()
    server = Server(paths, pid_lock)
    os.close(start_lock)
    server.serve()
    os._exit(0)  # An ordinary exit would wait for a download, or for a request that is stuck.


if __name__ == "__main__":
    main(DaemonPaths(sys.argv[1]), int(sys.argv[2]))
