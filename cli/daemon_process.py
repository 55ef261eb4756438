"""Become the daemon, unless there is one that answers. The client starts this.

Usage: python -m agent_memsearch.cli.daemon_process STEM HANDLE, where HANDLE is the start lock, inherited and held.
"""

import faulthandler
import os
import sys

from ..api.daemon.paths import DaemonPaths
from ..api.daemon.server import Daemon, Handlers
from ..api.daemon.takeover import claim


def _handlers() -> Handlers:
    from ..api.daemon.callers import route_to_callers
    from ..api.daemon.reads import serve_read
    from ..api.daemon.shared_model import serve_embedding
    from .app import serve_command

    route_to_callers()
    return {"command": serve_command, "read": serve_read, "embed": serve_embedding}


def main(paths: DaemonPaths, start_lock: int) -> None:
    os.set_inheritable(start_lock, False)
    pid_lock = claim(paths)
    if pid_lock is None:
        return
    os.dup2(os.open(paths.log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND, 0o600), sys.stderr.fileno())
    faulthandler.enable()
    server = Daemon(paths, pid_lock, _handlers)
    os.close(start_lock)
    server.serve()
    os._exit(0)  # An ordinary exit would wait for a download, or for a request that is stuck.


if __name__ == "__main__":
    main(DaemonPaths(sys.argv[1]), int(sys.argv[2]))
