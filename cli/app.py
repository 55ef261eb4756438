"""The full command line: every command, and the one place where errors become messages."""

import logging
from datetime import timedelta, timezone
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from ..api.daemon.callers import Caller, DeclinedError, Screen, serving
from ..workspace.errors import MemsearchError, WorkspaceError
from ..workspace.files.text import printable
from .common import app, notify
from .quick import QUICK_COMMANDS, as_stdin, umask
from .welcome import welcome

_UMASK = umask()

# Importing a module registers its commands.
_COMMAND_MODULES = (
    "reading",
    "writing",
    "capturing",
    "importing",
    "distilling",
    "annotating",
    "monitoring",
    "fleet",
    "schedule",
    "checking",
    "hosts",
    "ui",
    "daemon",
)
for _module in _COMMAND_MODULES:
    import_module(f".{_module}", __package__)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        notify(record.getMessage())


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"memsearch {version('agent-memsearch')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _options(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    if context.invoked_subcommand is None:
        print(printable(welcome()))


_command_line = cache(lambda: typer.main.get_command(app))


def _exit_status(arguments: list[str]) -> int:
    try:
        _command_line()(arguments, prog_name="memsearch")
    except SystemExit as stop:
        return int(stop.code or 0)
    except (MemsearchError, OSError) as error:
        notify(str(WorkspaceError.caused_by(error) if isinstance(error, OSError) else error))
        return 1
    return 0


def run(arguments: list[str]) -> int:
    """Run one command in this process, and return its exit status."""
    log = logging.getLogger("agent_memsearch")
    log.addHandler(_Notices())
    log.propagate = False
    return _exit_status(arguments)


def serve_command(call: dict[str, Any]) -> dict[str, Any]:
    """In the daemon, run the command that `quick.py` has sent, and reply with all that it printed."""
    arguments = call["arguments"]
    # The modes of a new note would follow the daemon's umask.
    if arguments[0] not in QUICK_COMMANDS or (arguments[0] == "remember" and call["umask"] != _UMASK):
        raise DeclinedError
    out, err = Screen(call["terminal"]), Screen(False)
    streams = {"stdin": as_stdin(call["stdin"]), "stdout": out, "stderr": err}
    zone = timezone(timedelta(seconds=call["utc_offset"]))
    with serving(Caller(call["env"], Path(call["folder"]), call["started"], zone, streams)) as caller:
        status = _exit_status(arguments)
    warnings = "".join(f"memsearch: {printable(warning)}\n" for warning in caller.warnings)
    return {"status": status, "stdout": out.getvalue(), "stderr": warnings + err.getvalue()}
