"""Listening on the loopback address, and serving the page until the process is told to stop."""

import signal
import socket
import threading
import webbrowser
from collections.abc import Callable

import uvicorn

from ...api.memory import Memory
from ...workspace.errors import InputError
from .app import make_app
from .guard import Guard, Keys
from .indexing import Indexing

_HOST = "127.0.0.1"


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        why = (error.strerror or "").partition(" (")[0].lower()
        raise InputError(f"port {port} can't be used ({why}); give another with --port, or leave it out") from None


def serve(memory: Memory, port: int, announce: Callable[[str], None], *, browse: bool) -> None:
    """`announce` gets the page's address once it takes connections. Port 0 is any that is free."""
    memory.require_main("open the owner's page")
    listener, keys, indexing = _listen(port), Keys(), Indexing(memory)
    address = f"http://{_HOST}:{listener.getsockname()[1]}"
    config = uvicorn.Config(
        Guard(make_app(memory, indexing, keys.root), keys),
        ws="none",
        lifespan="off",
        log_level="error",
        access_log=False,  # It would print the token, and what the owner asks.
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=3,
    )
    announce(f"{address}{keys.root}/?token={keys.token}")
    indexing.start()
    if browse:
        threading.Thread(target=webbrowser.open, args=[f"{address}/?token={keys.ticket}"], daemon=True).start()
    # Uvicorn lets requests finish and then raises the signal again, which must not wait for the indexing thread.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    uvicorn.Server(config).run([listener])
