"""Runs a writer again and again in forked processes, each meeting a mishap at another moment.

    python mishaps.py kill|full WORK FOLDER

FOLDER/start is the workspace to copy. Each copy is left as the mishap left it, in FOLDER/0, FOLDER/1 and so on; the
last one met none. It is a program of its own because forking a test run, with its threads, isn't safe.
"""

import itertools
import logging
import os
import resource
import shutil
import signal
import sys
from datetime import datetime
from pathlib import Path

from agent_memsearch.api import Memory, WorkspaceError
from agent_memsearch.api.memory import public
from agent_memsearch.workspace.writing.plans import Add, Move, Remove, Write
from agent_memsearch.workspace.writing.writer import Writer

WRITING_CALLS = {"write", "flush", "fsync", "rename", "replace", "link", "unlink", "truncate", "chmod", "chown", "open"}
FULL = 3


def remember(memory):
    memory.remember("The boiler is serviced in May.", session="main", category="People")


def undo(memory):
    memory.undo(session="main")


@public
def plan(memory):
    with Writer(memory.workspace, "test", datetime(2026, 3, 15)) as writer:
        writer.apply(
            [
                Remove("memory/2026-03-01.md", 2, "- promote me"),
                Add("MEMORY.md", "promote me", ("People",)),
                Add("memory/2026-03-15.md", "long " * 2000),
                Move("memory/2026-03-01.md", "memory/archive/2026-03-01.md"),
                Write("memory/2026-03-01.md", "# Summary\n"),
            ]
        )


def kill_at(moment):
    """SIGKILL this process just before its n-th call that may write."""
    calls = itertools.count()

    def watch(frame, event, function):
        if event == "c_call" and function.__name__ in WRITING_CALLS:
            ours = getattr(function, "__module__", None) == "posix" or hasattr(function.__self__, "fileno")
            if ours and next(calls) == moment:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(watch)


def fill_at(moment):
    """Let no file grow past a size: writes are cut short and then fail, as on a full disk."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (moment * 3700, resource.RLIM_INFINITY))


def main(mishap, work, folder):
    logging.disable()
    shutil.copytree(folder / "start", folder / "warm-up")
    work(Memory(folder / "warm-up", today="2026-03-15"))
    for moment in itertools.count():
        memory = Memory(shutil.copytree(folder / "start", folder / str(moment)), today="2026-03-15")
        if not os.fork():
            mishap(moment)
            try:
                work(memory)
            except WorkspaceError:
                os._exit(FULL)
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.wait()[1])
        if status not in (FULL, -signal.SIGKILL):
            sys.exit(status)


if __name__ == "__main__":
    main({"kill": kill_at, "full": fill_at}[sys.argv[1]], globals()[sys.argv[2]], Path(sys.argv[3]))
