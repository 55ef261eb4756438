"""`memsearch context` without Typer, which takes ten times as long to import as a warm daemon takes to answer.

Only a plain call is taken. Anything unusual or wrong is left to the full command line, and prints the same.
"""

from __future__ import annotations

import io
import json
import os
import sys
import time

from ..api.daemon.client import quick_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

_VALUED = "--session --chat --budget --conversation --timeout --workspace --today --config --agent".split()
_SWITCHES = ("--json", "--deep", "--reset")
_NOT_QUICK = ("--config", "--agent", "--reset")
_LONGEST_TIMEOUT = 86_400
_HANDING_BACK_SECONDS = 0.05
_LINGERING_SECONDS = 30


def _parse(arguments: list[str]) -> tuple[dict[str, str], list[str], list[str]] | None:
    """The flags, the earlier turns and the words of a plain call."""
    flags: dict[str, str] = {}
    before: list[str] = []
    words: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        name, equals, value = ("--workspace" if argument == "-w" else argument).partition("=")
        if argument == "--":
            words += rest
        elif name == "--before":
            if (turn := value if equals else next(rest, None)) is None:
                return None
            before.append(turn)
        elif name in _VALUED:
            flags[name] = value if equals else next(rest, "")
        elif argument in _SWITCHES:
            flags[argument] = "on"
        elif argument.startswith("-") and argument != "-":
            return None
        else:
            words.append(argument)
    slip = len(words) > 1 and any(word.startswith("--") for word in words)
    return (flags, before, words) if words and "--session" in flags and all(flags.values()) and not slip else None


def _read_stdin() -> str:
    """The lines of stdin, joined. They are put back for the full command line to read."""
    from ..workspace.streams import MAX_INPUT_BYTES

    data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    if len(data) > MAX_INPUT_BYTES:
        _finish("", f"memsearch: standard input is over the limit of {MAX_INPUT_BYTES // 10**6} MB; give a part\n", 1)
    sys.stdin = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline="\n")
    return "\n".join(line.rstrip("\r") for line in data.decode("utf-8-sig").removesuffix("\n").split("\n"))


def _printed(block: dict[str, Any], flags: dict[str, str]) -> str:
    if "--json" not in flags:
        return block["text"] and block["text"] + "\n"
    line = json.dumps(block, ensure_ascii=False)
    return (line if line.isprintable() else json.dumps(block)) + "\n"


def _finish(out: str, err: str = "", code: int = 0) -> NoReturn:
    """Print, and end the process without the milliseconds that Python takes to tidy up."""
    try:
        for text, stream in ((err, sys.stderr), (out, sys.stdout)):
            print(text, end="", file=stream, flush=True)
    except BrokenPipeError:
        code = 1
    except OSError as error:
        code = 1
        os.write(2, f"memsearch: can't print ({error.strerror}); check where the output goes\n".encode())
    os._exit(code)


def _run_and_report(flags: dict[str, str], before: list[str], words: list[str], deadline: float, pipe: int) -> NoReturn:
    """In the child: run the full command with the time that is left, and send back what it printed."""
    import signal
    import traceback

    signal.alarm(int(deadline - time.monotonic()) + _LINGERING_SECONDS)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    sys.stdout, sys.stderr = out, err = io.StringIO(), io.StringIO()
    code = 1
    try:
        from .app import run

        left = max(deadline - time.monotonic() - _HANDING_BACK_SECONDS, 0)
        given = [name if name in _SWITCHES else f"{name}={value}" for name, value in flags.items()]
        given += [f"--before={turn}" for turn in before]
        run(["context", *given, f"--timeout={left}", "--", *words])
    except SystemExit as stop:
        code = stop.code
    except Exception:
        traceback.print_exc()
    with open(pipe, "w") as report:
        json.dump([code, out.getvalue(), err.getvalue()], report)
    sys.exit(0)


def _run_in_time(flags: dict[str, str], before: list[str], words: list[str], deadline: float) -> NoReturn:
    """Loading a model can't be interrupted, not even by a thread. So a child does it, and this process keeps time.

    A child that is late isn't killed in the middle of a write: it stops at its next look at the clock.
    """
    import select

    reading, writing = os.pipe()
    if os.fork() == 0:
        os.close(reading)
        _run_and_report(flags, before, words, deadline, writing)
    os.close(writing)
    if not select.select([reading], [], [], max(deadline - time.monotonic(), 0))[0]:
        _finish(_printed({"text": "", "results": [], "pending": 0}, flags))
    with open(reading) as report:
        sent = report.read()
    code, out, err = json.loads(sent) if sent else (1, "", "memsearch: the search crashed; run `memsearch doctor`\n")
    _finish(out, err, code or 0)


def context(arguments: list[str]) -> None:
    """Run `context` with these arguments and exit. It returns only if that is left to the full command line."""
    started = time.monotonic()
    if (parsed := _parse(arguments)) is None:
        return
    flags, before, words = parsed
    try:
        budget = int(flags["--budget"]) if "--budget" in flags else None
        timeout = float(flags["--timeout"]) if "--timeout" in flags else None
        if timeout is not None and not 0 <= timeout <= _LONGEST_TIMEOUT:
            return
        text = _read_stdin() if words == ["-"] else " ".join(words)
    except ValueError:
        return
    block = None
    if flags.keys().isdisjoint(_NOT_QUICK):
        block = quick_context(
            text,
            flags["--session"],
            workspace=flags.get("--workspace"),
            today=flags.get("--today"),
            chat=flags.get("--chat"),
            conversation=flags.get("--conversation"),
            budget=budget,
            deep="--deep" in flags,
            timeout=None if timeout is None else started + timeout - time.monotonic(),
            before=before,
        )
    if block is not None:
        _finish(_printed(block, flags))
    if timeout is not None and hasattr(os, "fork"):
        _run_in_time(flags, before, words, started + timeout)
