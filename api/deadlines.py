"""Waiting for work only until a deadline, which is a time by `time.monotonic()`.

Late work is never interrupted: it may be writing the index, and what it finishes makes the next call quicker. Only
the waiting stops. This is imported before every reply, so it imports little.
"""

from __future__ import annotations

import json
import os
import select
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    R = TypeVar("R")

_started = [time.monotonic()]


def start_the_clock(began: float) -> None:
    """Set the moment from which a command's time limit counts."""
    _started[0] = began


def started() -> float:
    return _started[0]


def in_a_thread(work: Callable[[], R], deadline: float) -> R:
    """What `work` returns or raises. Raises `TimeoutError` at the deadline. For a process that lives on."""
    from concurrent.futures import ThreadPoolExecutor
    from contextvars import copy_context

    pool = ThreadPoolExecutor(1)
    outcome = pool.submit(copy_context().run, work)
    pool.shutdown(wait=False)
    return outcome.result(max(deadline - time.monotonic(), 0))


def in_a_child(work: Callable[[], Any], deadline: float, grace: float) -> Any:
    """What `work` returns, which must be JSON. For a process that is about to end, or must survive a crash of the work.

    Raises `TimeoutError` at the deadline, and `ChildProcessError` if the child dies. The child prints nothing, and is
    ended `grace` seconds after the deadline.
    """
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            import _signal  # pyright: ignore[reportMissingImports] (`signal` takes milliseconds to import)

            os.close(reading)
            _signal.setitimer(_signal.ITIMER_REAL, max(deadline + grace - time.monotonic(), 0.001))
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            with open(writing, "w") as pipe:
                pipe.write(json.dumps(work()))
        finally:
            _wait_for_threads()
            os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        ready = select.select([pipe], [], [], max(deadline - time.monotonic(), 0))[0]
        if ready and (sent := pipe.read()):
            return json.loads(sent)
    if ready or not grace:
        os.waitpid(child, 0)
    if time.monotonic() < deadline:
        raise ChildProcessError("the work ended without a result")
    raise TimeoutError


def _wait_for_threads() -> None:
    """Let the work that `in_a_thread` stopped waiting for come to its end."""
    import threading

    for thread in threading.enumerate():
        if not thread.daemon and thread is not threading.current_thread():
            thread.join()
