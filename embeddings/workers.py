"""Downloading and converting a model in a process of its own, which dies with its caller.

Usage: python -m agent_memsearch.embeddings.workers download|export ARGUMENT...
"""

import importlib
import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal, NamedTuple

# How Python, the loader, torch, Rust and OpenBLAS each say it.
NO_MEMORY = re.compile(
    r"MemoryError|bad_alloc|failed to map segment|can(?:'t|not) allocate|memory allocation|can't start new thread",
    re.IGNORECASE,
)


class Failure(NamedTuple):
    cause: str
    out_of_memory: bool


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0][:200]


def run_worker(task: Literal["download", "export"], *arguments: str, shows_progress: bool = False) -> Failure | None:
    """Call `main` of the module named `task`, and wait for it."""
    command = [sys.executable, "-P", "-m", __name__, task, *arguments]
    with TemporaryFile() as printed:
        stderr = None if shows_progress else printed
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=printed, stderr=stderr) as worker:
            status = worker.wait()
        printed.seek(0)
        said = printed.read().decode(errors="replace")
    if status == 0:
        return None
    # The kernel kills a process with no word when memory runs out.
    out_of_memory = status == -signal.SIGKILL or NO_MEMORY.search(said) is not None
    cause = said.strip().rpartition("\n")[2][:300] if status == 1 else f"it ended with status {status}"
    return Failure(cause, out_of_memory)


def give_up(cause: str) -> None:
    """In the worker: end at once, whatever its threads are doing."""
    print(f"\n{cause}", flush=True)
    os._exit(1)


def _end_with_the_caller() -> None:
    os.read(sys.stdin.fileno(), 1)  # Nothing is ever written, so this returns when the caller has gone.
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_caller, daemon=True).start()
    with suppress(OSError):  # If memory runs out, Linux is to kill this process, and not the user's agent.
        Path("/proc/self/oom_score_adj").write_text("1000")
    try:
        importlib.import_module(f"{__package__}.{sys.argv[1]}").main(*sys.argv[2:])
    except Exception as error:
        give_up(f"{type(error).__name__}: {first_line(error)}")
    os._exit(0)
