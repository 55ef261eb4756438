"""The full command line: every command, and the one place where errors become messages."""

import logging
import sys
from importlib import import_module
from typing import Annotated

import typer

from ..workspace.errors import MemsearchError, WorkspaceError
from ..workspace.text import printable
from .common import app, notify
from .welcome import welcome

# Importing a module registers its commands.
_COMMAND_MODULES = (
    "reading",
    "writing",
    "capturing",
    "distilling",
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


def run(arguments: list[str]) -> None:
    """Run one command, and exit."""
    log = logging.getLogger("agent_memsearch")
    log.addHandler(_Notices())
    log.propagate = False
    try:
        app(arguments, prog_name="memsearch")
    except (MemsearchError, OSError) as error:
        notify(str(WorkspaceError.caused_by(error) if isinstance(error, OSError) else error))
        sys.exit(1)
