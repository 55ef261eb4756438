"""The commands that an agent waits for. A running daemon runs them whole, so this process imports next to nothing.

Typer alone takes ten times as long to import as a warm daemon takes to answer.
"""

from __future__ import annotations

import io
import os
import sys
import time

from ..api.daemon.client import ask
from ..api.deadlines import in_a_child, start_the_clock, started
from ..workspace.files.streams import MAX_INPUT_BYTES
from .time_limit import time_limit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

QUICK_COMMANDS = ("context", "query", "about", "load", "show", "remember", "hook")
_NOT_QUICK = {"--batch", "--agent", "--help", "-h"}
_OFF = ("0", "off", "false", "no", "f", "n")
_GRACE_SECONDS = 600  # Long enough for late work to read a large workspace for the first time.


def umask() -> int:
    os.umask(mask := os.umask(0o077))
    return mask


def as_stdin(sent: str) -> io.TextIOWrapper:
    """A call carries the bytes of stdin as Latin-1, which can hold any."""
    return io.TextIOWrapper(io.BytesIO(sent.encode("latin-1")), "utf-8-sig", newline="\n")


def _in_the_daemon(arguments: list[str]) -> dict[str, Any] | None:
    """The `status`, `stdout` and `stderr` of the command, if a daemon is running and takes it."""
    if os.environ.get("MEMSEARCH_DAEMON", "").lower() in _OFF:
        return None
    stdin = ""
    if arguments[0] == "hook" or "-" in arguments:
        stdin = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1).decode("latin-1")
        sys.stdin = as_stdin(stdin)  # In case the command runs here after all.
    try:
        process = {"env": dict(os.environ), "folder": os.getcwd(), "umask": umask(), "terminal": sys.stdout.isatty()}
    except FileNotFoundError:
        return None
    clock = {"started": started(), "utc_offset": time.localtime().tm_gmtoff}
    return ask({"op": "command", "arguments": arguments, "stdin": stdin, **process, **clock}, os.environ, start=False)


def _here(arguments: list[str]) -> dict[str, Any]:
    """As `_in_the_daemon`, for a child process, whose own streams lead nowhere."""
    sys.stdout, sys.stderr = out, err = io.StringIO(), io.StringIO()
    from .app import run

    return {"status": run(arguments), "stdout": out.getvalue(), "stderr": err.getvalue()}


def _failure(cause: str) -> dict[str, Any]:
    return {"status": 1, "stdout": "", "stderr": f"memsearch: {cause}; run `memsearch doctor`\n"}


def _in_time(arguments: list[str], seconds: float) -> dict[str, Any]:
    try:
        return in_a_child(lambda: _in_the_daemon(arguments) or _here(arguments), started() + seconds, _GRACE_SECONDS)
    except ChildProcessError:
        return _failure(f"{arguments[0]} crashed")
    except TimeoutError:
        if arguments[0] == "hook":
            return _failure("the hook ran out of time")
        empty_block = '{"text": "", "results": [], "pending": 0}\n' if "--json" in arguments else ""
        return {"status": 0, "stdout": empty_block, "stderr": ""}


def _finish(printed: dict[str, Any], *, may_fail: bool) -> NoReturn:
    """Print, and end the process without the milliseconds that Python takes to tidy up."""
    status = printed["status"]
    try:
        print(printed["stderr"], end="", file=sys.stderr, flush=True)
        print(printed["stdout"], end="", flush=True)
    except BrokenPipeError:
        status = 1
    except OSError as error:
        status = 1
        os.write(2, f"memsearch: can't print ({error.strerror}); check where the output goes\n".encode())
    os._exit(status if may_fail else 0)


def run_quickly(arguments: list[str], began: float) -> None:
    """Run the command and exit. It returns if the command is to run in this process, as any other does."""
    start_the_clock(began)
    if not arguments or arguments[0] not in QUICK_COMMANDS or _NOT_QUICK.intersection(arguments):
        return
    seconds = time_limit(arguments)
    if printed := _in_the_daemon(arguments) if seconds is None else _in_time(arguments, seconds):
        # A coding agent erases the user's prompt if a hook exits 2, as Typer does on a usage error.
        _finish(printed, may_fail=arguments[0] != "hook")
