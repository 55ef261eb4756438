"""The `memsearch` entry point. It imports as little as it can, because an agent waits for some commands."""

import io
import os
import sys
import time


def _hooks_request(deadline: float) -> bytes:
    """If the host hasn't written all of it by the deadline, the hook ends and lets the host go on."""
    from select import select

    from ..workspace.files.streams import MAX_INPUT_BYTES

    request = bytearray()
    while select([sys.stdin], [], [], max(deadline - time.monotonic(), 0))[0]:
        piece = os.read(sys.stdin.fileno(), min(2**16, MAX_INPUT_BYTES + 1 - len(request)))
        request += piece
        if not piece:
            return bytes(request)
    print("memsearch: the hook ran out of time while it waited for its request", file=sys.stderr, flush=True)
    os._exit(0)


def _let_a_free_call_go(began: float) -> None:
    """A hook runs before every tool call, and for nearly all of them it has nothing to say."""
    from ..hosts.hooks.tool_calls import is_plainly_free
    from .time_limit import time_limit

    request = _hooks_request(began + (time_limit(sys.argv[1:]) or 0))
    if is_plainly_free(request, sys.argv):
        os._exit(0)
    sys.stdin = io.TextIOWrapper(io.BytesIO(request), "utf-8-sig", newline="\n")


def main() -> None:
    began = time.monotonic()
    if sys.platform == "win32":
        sys.exit("memsearch doesn't run on native Windows; install it in WSL (`wsl --install`)")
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

    if sys.argv[1:2] == ["hook"] and not {"--help", "-h"}.intersection(sys.argv):
        _let_a_free_call_go(began)

    from .quick import run_quickly

    run_quickly(sys.argv[1:], began)

    from .app import run

    sys.exit(run(sys.argv[1:]))
