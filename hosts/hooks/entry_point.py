"""`memsearch hook HOST`: one JSON request on stdin, one answer on stdout.

A host waits for this before it replies, and a coding agent erases the user's prompt if it exits 2. So whatever goes
wrong, it exits 0 within its time limit, and the failure is kept for `status`.
"""

import json
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

from ...workspace.errors import BusyError, InputError, MemsearchError
from ...workspace.streams import read_within
from .call import HookCall
from .coding_agents import EVENTS

_HANDLERS = dict.fromkeys(EVENTS, ".coding_agents") | {"openclaw": "..openclaw.hooks"}
_USAGE = f"use `memsearch hook {'|'.join(_HANDLERS)} [--workspace FOLDER] [--timeout SECONDS]`, with JSON on stdin"
_DEFAULT_SECONDS = 8.0
_RECORDING_SECONDS = 1.5


def _parse(arguments: list[str], call: HookCall) -> None:
    """Fill in the call from the arguments. No argparse here: it exits 2."""
    parts = (argument.split("=", 1) if argument.startswith("--") else [argument] for argument in arguments)
    words = [word for part in parts for word in part if word != "--json"]
    flags = dict(zip(words[1::2], words[2::2], strict=False))
    call.workspace = flags.pop("--workspace", None) or flags.pop("-w", None)
    with suppress(ValueError):
        seconds = float(flags.pop("--timeout", _DEFAULT_SECONDS))
        if len(words) % 2 and words[0] in _HANDLERS and not flags and 0 < seconds <= 3600:
            call.host, call.deadline = words[0], time.monotonic() + seconds
            return
    raise InputError(f"bad arguments; {_USAGE}")


def _answer(call: HookCall) -> str:
    try:
        call.request = json.loads(read_within(sys.stdin.buffer, "standard input").decode("utf-8-sig"))
    except (ValueError, RecursionError):
        raise InputError(f"standard input is not JSON in UTF-8; {_USAGE}") from None
    return import_module(_HANDLERS[call.host], __package__).answer(call)


def _within(seconds: float, work: Callable[[], str | None]) -> str | BaseException | None:
    """What `work` returns or raises. It runs in a thread, which is left behind if it is late."""
    outcomes: list[str | BaseException | None] = []

    def attempt() -> None:
        try:
            outcomes.append(work())
        except BaseException as error:
            outcomes.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(seconds)
    return outcomes[0] if outcomes else BusyError("the hook ran out of time; run `memsearch doctor`")


def _run(arguments: list[str]) -> None:
    call = HookCall()
    try:
        _parse(arguments, call)
        outcome = _within(call.seconds_left(), lambda: _answer(call))
    except InputError as error:
        outcome = error
    failure = outcome if isinstance(outcome, BaseException) else None
    if failure:
        cause = failure if isinstance(failure, MemsearchError | OSError | ImportError) else type(failure).__name__
        print(f"memsearch: {cause}", file=sys.stderr, flush=True)
    elif outcome:
        print(outcome, flush=True)
    _within(_RECORDING_SECONDS, lambda: call.record(failure))


def main(arguments: list[str]) -> None:
    """Answer one hook, and end the process."""
    try:
        _run(arguments)
    finally:
        # An ordinary exit would wait for the threads of a model that is still loading.
        os._exit(0)
