"""The commands that start, stop and describe the background process."""

import os
from typing import Any

import typer

from ..api.daemon.client import call, daemon_status
from ..api.daemon.paths import NoDaemonError, find_paths
from ..workspace.errors import ServiceError
from ..workspace.privacy.sessions import ceiling, require_main
from .common import Output, app, command

daemon_app = typer.Typer(help="Control the daemon, which keeps searches quick.", no_args_is_help=True)
app.add_typer(daemon_app, name="daemon")


def _require_main() -> None:
    """It serves every session, and its counts follow what is done in private."""
    require_main(ceiling(os.environ), "manage the daemon")


def _report(out: Output, status: dict[str, Any] | None) -> None:
    if status is None:
        out.emit({"running": False}, "not running; the next search starts it")
        return
    facts = f"up {status['uptime_seconds']} s, {status['requests']} requests, {status['memory_bytes'] / 1e6:.0f} MB"
    out.emit({"running": True, **status}, f"running as process {status['pid']}: {facts}, at {status['socket']}")


@command(group=daemon_app)
def start(out: Output) -> None:
    """Start it, unless it is running. Searches do this themselves."""
    _require_main()
    try:
        _report(out, call({"op": "daemon"}, os.environ, start=True)["result"])
    except NoDaemonError as error:
        raise ServiceError(
            f"the daemon can't run ({error}); set MEMSEARCH_RUNTIME_DIR to a private folder, or do without it"
        ) from None


@command(group=daemon_app)
def stop(out: Output) -> None:
    """Stop it. The next search starts it again, unless the `daemon` setting is off."""
    from ..api.daemon import takeover as succession

    _require_main()
    try:
        pid = succession.stop(find_paths(os.environ, create=False))
    except NoDaemonError:
        pid = None
    out.emit({"running": False, "stopped": pid}, f"stopped process {pid}" if pid else "not running")


@command(group=daemon_app)
def status(out: Output) -> None:
    """Say whether it is running, and how much memory it takes."""
    _require_main()
    _report(out, daemon_status(os.environ))
