"""`context` and `query` without Typer, which takes ten times as long to import as a warm daemon takes to answer.

Only a plain call is taken. Anything unusual or wrong is left to the full command line, and prints the same.
"""

from __future__ import annotations

import io
import json
import os
import re
import sys
import time

from ..api.daemon.client import quick_context, quick_read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

_SHORT = {"-w": "--workspace", "-k": "--limit"}
_REPEATED = ("--before", "--layer")
_CONTEXT_VALUED = "--session --chat --budget --conversation --timeout --workspace --today --config --agent --before"
_CONTEXT_SWITCHES = "--json --deep --reset"
_QUERY_VALUED = "--session --chat --limit --layer --since --until --workspace --today"
_QUERY_SWITCHES = "--json --deep --explain"
_NOT_QUICK = ("--config", "--agent", "--reset")
_LONGEST_TIMEOUT = 86_400
_HANDING_BACK_SECONDS = 0.05
_LINGERING_SECONDS = 30


def _parse(arguments: list[str], valued: str, switches: str) -> tuple[dict[str, str], list[str], list[str]] | None:
    """The flags, the values of the one that may be repeated, and the words of a plain call."""
    flags: dict[str, str] = {}
    repeated: list[str] = []
    words: list[str] = []
    rest = iter(arguments)
    for argument in rest:
        name, equals, value = _SHORT.get(argument, argument).partition("=")
        if argument == "--":
            words += rest
        elif name in valued.split() and name in _REPEATED:
            if (item := value if equals else next(rest, None)) is None:
                return None
            repeated.append(item)
        elif name in valued.split():
            flags[name] = value if equals else next(rest, "")
        elif argument in switches.split():
            flags[argument] = "on"
        elif argument.startswith("-") and argument != "-":
            return None
        else:
            words.append(argument)
    slip = len(words) > 1 and any(word.startswith(("--", "-session")) or word == "-s" for word in words)
    return (flags, repeated, words) if words and all(flags.values()) and not slip else None


def _read_stdin() -> str:
    """The lines of stdin, joined. They are put back for the full command line to read."""
    from ..workspace.streams import MAX_INPUT_BYTES

    data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
    if len(data) > MAX_INPUT_BYTES:
        _finish("", f"memsearch: standard input is over the limit of {MAX_INPUT_BYTES // 10**6} MB; give a part\n", 1)
    sys.stdin = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline="\n")
    return "\n".join(line.rstrip("\r") for line in data.decode("utf-8-sig").removesuffix("\n").split("\n"))


def _json_line(data: dict[str, Any]) -> str:
    line = json.dumps(data, ensure_ascii=False)
    return (line if line.isprintable() else json.dumps(data)) + "\n"


def _printed(block: dict[str, Any], flags: dict[str, str]) -> str:
    return _json_line(block) if "--json" in flags else block["text"] and block["text"] + "\n"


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
        given = [name if name in _CONTEXT_SWITCHES.split() else f"{name}={value}" for name, value in flags.items()]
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
    if (parsed := _parse(arguments, _CONTEXT_VALUED, _CONTEXT_SWITCHES)) is None or "--session" not in parsed[0]:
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


def query(arguments: list[str]) -> None:
    """Have a running daemon answer `query`, and exit. It returns only if that is left to the full command line."""
    from .painter import in_colour
    from .results_text import NO_RESULTS, pending_notice, results_text

    if (parsed := _parse(arguments, _QUERY_VALUED, _QUERY_SWITCHES)) is None:
        return
    flags, layers, words = parsed
    days = {name: flags[f"--{name}"] for name in ("since", "until") if f"--{name}" in flags}
    if not all(re.fullmatch(r"(?:19|20)\d\d-\d\d-\d\d", day) for day in days.values()):
        return
    try:
        request = {"op": "search", "session": flags.get("--session", "main"), "k": int(flags.get("--limit", "10"))}
        request |= {"text": _read_stdin() if words == ["-"] else " ".join(words), "layers": layers, **days}
    except ValueError:
        return
    request |= {"deep": "--deep" in flags, "explain": "--explain" in flags}
    caller = {name: flags.get(f"--{name}") for name in ("workspace", "today", "chat")}
    reply = quick_read(request, None, **caller, pieces="--json" not in flags and in_colour())
    if (found := reply.get("result")) is None:
        return
    notices = [pending_notice(found["pending"])] if found["pending"] else []
    notices += [NO_RESULTS] if not found["results"] and "--json" not in flags else []
    out = _json_line(found) if "--json" in flags else results_text(found["results"], reply["pieces"])
    _finish(out, "".join(f"memsearch: {notice}\n" for notice in notices))
