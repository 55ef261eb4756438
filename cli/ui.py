"""`ui`: the owner's page."""

import sys
from typing import Annotated

import typer

from ..api.memory import Memory
from .common import Output, command, notify


@command()
def ui(
    memory: Memory,
    out: Output,
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, show_default=False, help="The port. By default, a free one.")
    ] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Print the address, and open no browser.")] = False,
) -> None:
    """Open a local web page on which to search, review, correct and undo the agent's memory.

    It listens on 127.0.0.1 only, until Ctrl-C. The address that it prints holds a token, and whoever has that can read
    private memory. On a server, add --port 8765 --no-open, and from your own machine run:
    ssh -N -L 8765:127.0.0.1:8765 SERVER
    """
    from ..hosts.web.server import serve

    def announce(address: str) -> None:
        out.emit({"url": address}, address)
        sys.stdout.flush()
        notify("the page is at that address, which is for you alone; Ctrl-C stops it")

    serve(memory, port, announce, browse=not no_open)
