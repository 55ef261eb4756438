"""The `memsearch` entry point. It imports as little as it can, because an agent waits for some commands."""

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

    from .quick import run_quickly

    run_quickly(sys.argv[1:])

    from .app import run

    sys.exit(run(sys.argv[1:]))
