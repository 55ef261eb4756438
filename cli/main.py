"""The `memsearch` entry point. It imports as little as it can, because `context` and `query` must be quick."""

import io
import os
import sys


def main() -> None:
    # Everything is UTF-8, whatever the locale says.
    for stream, encoding, errors in (
        (sys.stdin, "utf-8-sig", "strict"),
        (sys.stdout, "utf-8", "replace"),
        (sys.stderr, "utf-8", "replace"),
    ):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors=errors)
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])

    # Desktop proxy tools write socks://, which HTTP clients know only as socks5://.
    for name, address in os.environ.items():
        if name.lower().endswith("_proxy") and address.startswith("socks://"):
            os.environ[name] = address.replace("socks://", "socks5://", 1)

    # A hook must never exit 2, as Typer does on a usage error: Claude Code would erase the user's prompt.
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] not in (["--help"], ["-h"]):
        from ..hosts.hooks import entry_point

        entry_point.main(sys.argv[2:])

    if sys.argv[1:2] in (["context"], ["query"]):
        from . import quick

        (quick.context if sys.argv[1] == "context" else quick.query)(sys.argv[2:])

    from .app import run

    run(sys.argv[1:])
