"""The commands that plug memory into an agent's host."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..api.memory import Memory
from .common import ChatKey, DryRun, Output, SessionName, app, command

if TYPE_CHECKING:
    from ..hosts.connect.wiring import Connection


@command()
def mcp(memory: Memory, session: SessionName, chat: ChatKey = None) -> None:
    """Serve memory to an MCP client on standard input and output.

    The session and chat are fixed here: no tool can change them.
    Example: memsearch mcp --session main -w ~/notes
    """
    from ..hosts.mcp.server import serve

    serve(memory, session, chat)


def _describe(done: "Connection") -> str:
    lines = [f"{done.host} and {done.workspace}" + (" (dry run: nothing was changed)" if done.dry_run else "")]
    for change in done.changes:
        lines += [f"{change.op} {change.path}", *(f"    {detail}" for detail in change.details)]
    if not done.changes:
        lines.append("Nothing to change.")
    if reach := done.group_reach:
        lines.append(
            f"Within reach of a group: entries {reach.entries}, files {reach.files}. `memsearch audit` lists them."
        )
    return "\n".join([*lines, *done.notices])


@command()
def connect(
    memory: Memory,
    out: Output,
    host: Annotated[Literal["openclaw", "claude-code", "codex"], typer.Argument(help="The host to wire up.")],
    owner: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CHANNEL:ID", help="OpenClaw: a sender whose direct chats see private memory. Repeatable."
        ),
    ] = None,
    project: Annotated[
        Path | None,
        typer.Option(help="The project that uses this workspace. For Claude Code, the current folder by default."),
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take the connection out again.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Make an agent recall before it replies.

    Fetches the model, builds the index, then changes the host's settings and shows each change. Safe to repeat.
    Example: memsearch connect openclaw --owner telegram:123456789
    """
    from ..hosts.connect import wiring

    if remove:
        done = wiring.disconnect(memory, wiring.Host(host), project=project, dry_run=dry_run)
    else:
        if host == "openclaw" and not owner and sys.stdin.isatty() and not wiring.known_owners(memory):
            question = "Your own id on each channel, such as telegram:123456789 (Enter for none)"
            owner = [typer.prompt(question, default="", show_default=False, err=True)]
        done = wiring.connect(memory, wiring.Host(host), project=project, owners=owner or (), dry_run=dry_run)
    out.emit(done, lambda: _describe(done))


# Registered for --help alone: `cli.main` sends every real call straight to `hosts.hooks`.
@app.command()
def hook(
    host: Annotated[Literal["claude-code", "openclaw"], typer.Argument(help="The host that is calling.")],
    workspace: Annotated[Path | None, typer.Option("--workspace", "-w", help="The workspace folder.")] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="Give up after this long.")] = 8,
) -> None:
    """Answer a host's hook, which `connect` sets up. Reads JSON on stdin, and always exits 0."""
    from ..hosts.hooks.entry_point import main

    main([host, "--timeout", str(timeout), *(["--workspace", str(workspace)] if workspace else [])])
