"""Real commands in forked processes, which start with the code imported and the model loaded."""

import gc
import importlib
import os
import select
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm

from agent_memsearch.api import Memory
from agent_memsearch.cli.main import main
from agent_memsearch.workspace.layout import Workspace

from . import notes

PATIENCE = 120.0
"""Seconds after which a command counts as deadlocked."""


class Ended(NamedTuple):
    code: int
    stdout: str
    stderr: str


def stop_the_clock() -> None:
    """Entries carry the time of day, and two runs must write the same bytes."""
    Workspace.now = lambda self: datetime.fromisoformat(f"{notes.TODAY}T12:00").replace(tzinfo=UTC)


def warm_up(folder: Path) -> None:
    """Do once what every command would do first. Chroma is imported but not opened: its threads wouldn't fork."""
    tqdm.monitor_interval = 0
    tqdm.set_lock(threading.RLock())  # Its own would be shared by all forks, and a killed one may hold it.
    for module in ("chromadb.api.rust", "agent_memsearch.cli.app", "agent_memsearch.api.daemon.reads"):
        importlib.import_module(module)
    memory = Memory(notes.lay_out(folder))
    memory.search("the boiler", session="main")
    memory.remember(notes.FACT, session="main", dry_run=True)
    memory.capture(messages=notes.CHAT, dry_run=True)
    memory.consolidate(dry_run=True)
    gc.freeze()


def command(root: Path, arguments: Sequence[str], env: Mapping[str, str] | None = None) -> Callable[[], None]:
    """The work of `memsearch ARGUMENTS` in that workspace."""

    def work() -> None:
        os.environ.update({"MEMSEARCH_WORKSPACE": str(root), **(env or {})})
        sys.argv = ["memsearch", *arguments]
        main()

    return work


class Fork:
    """A process that does `work`, with standard streams of its own."""

    def __init__(self, work: Callable[[], object], stdin: str = "") -> None:
        self._streams = [tempfile.TemporaryFile() for _ in range(3)]  # noqa: SIM115 (`wait` closes them)
        self._streams[0].write(stdin.encode())
        self._streams[0].seek(0)
        self._alive, held = os.pipe()
        self.started = time.monotonic()
        self.pid = os.fork()
        if not self.pid:
            self._run(work)
        os.close(held)

    def _run(self, work: Callable[[], object]) -> None:
        code = 0
        try:
            for number, stream in enumerate(self._streams):
                os.dup2(stream.fileno(), number)
            sys.stdin, sys.stdout, sys.stderr = (os.fdopen(n, mode, closefd=False) for n, mode in enumerate("rww"))
            work()
        except SystemExit as ending:
            code = int(ending.code or 0)
        except BaseException:
            traceback.print_exc()
            code = os.EX_SOFTWARE
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(code)

    def fileno(self) -> int:
        """For `select`: readable once the process has ended."""
        return self._alive

    def wait(self, seconds: float | None = PATIENCE) -> Ended:
        """How it ended. It gets SIGKILL if it runs for so many seconds more."""
        if not select.select([self], [], [], seconds)[0]:
            os.kill(self.pid, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        os.close(self._alive)
        texts = []
        for stream in self._streams:
            with stream:
                stream.seek(0)
                texts.append(stream.read().decode(errors="replace"))
        return Ended(code, *texts[1:])


def succeed(work: Callable[[], object], stdin: str = "") -> str:
    """What the work prints. Anything but a clean end is an `AssertionError`."""
    ended = Fork(work, stdin).wait()
    assert ended.code == 0, f"exit {ended.code}: {ended.stderr[-1500:]}"
    return ended.stdout
