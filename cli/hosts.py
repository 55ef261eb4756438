"""The commands that plug memory into an agent's host."""

import shlex
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..api.memory import Memory
from ..workspace.files.text import printable
from .common import ChatKey, DryRun, Output, SessionName, app, command, stdin_text
from .model_offer import chosen_distiller
from .time_limit import HOOK_SECONDS

if TYPE_CHECKING:
    from ..hosts.connect.wiring import Connection


@command()
def mcp(
    memory: Memory,
    session: SessionName,
    chat: ChatKey = None,
    text_only: Annotated[
        bool, typer.Option("--text-only", help="Send no JSON, for a client that would show it in place of the text.")
    ] = False,
) -> None:
    """Serve memory to an MCP client on standard input and output.

    The session and chat are fixed here: no tool can change them.
    """
    from ..hosts.mcp.server import serve

    serve(memory, session, chat, text_only=text_only)


def _offer(folders: Sequence[Path]) -> str:
    return "\n".join(["Your agents keep memories of their own in:", *(f"    {folder}" for folder in folders)])


def _accepts_agent_memories(memory: Memory) -> bool:
    from ..hosts.connect.agent_memories import unsearched_memories

    memory.require_main("connect a host")
    folders = unsearched_memories(memory.workspace, memory.env)
    question = printable(f"{_offer(folders)}\nSearch them too? Only you would see them, and they are never written.")
    return bool(folders) and typer.confirm(question, err=True)


def _describe(done: "Connection") -> str:
    lines = [f"{done.host} and {done.workspace}" + (" (dry run: nothing was changed)" if done.dry_run else "")]
    for change in done.changes:
        lines += [f"{change.op} {change.path}", *(f"    {detail}" for detail in change.details)]
    if done.paste:
        lines += ["Put this in the client's MCP settings:", "", done.paste, ""]
    elif not done.changes:
        lines.append("Nothing to change.")
    if reach := done.group_reach:
        lines.append(
            f"Within reach of a group: entries {reach.entries}, notes {reach.files}. `memsearch audit` lists them."
        )
    if done.offered:
        lines += [_offer(done.offered), "To search them too, run this again with --agent-memories."]
    return "\n".join([*lines, *done.notices])


@command()
def connect(
    memory: Memory,
    out: Output,
    host: Annotated[
        str,
        typer.Argument(
            metavar="openclaw|claude-code|codex|gemini|mcp", help="The host; mcp is for any other MCP client."
        ),
    ],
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
    agent_memories: Annotated[
        bool | None, typer.Option(help="Search Claude Code's and Codex's own memory folders too. Asked at a terminal.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take the connection out again.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Make an agent recall before it replies.

    Fetches the model, builds the index, then changes the host's settings and shows each change. Safe to repeat.
    For any other MCP client, prints the lines to paste.
    """
    from ..hosts.connect import wiring

    named = wiring.Host.named(host)
    if remove:
        done = wiring.disconnect(memory, named, project=project, dry_run=dry_run)
    else:
        if named == "openclaw" and not owner and sys.stdin.isatty() and not wiring.known_owners(memory):
            question = "Your own id on each channel, such as telegram:123456789 (Enter for none)"
            owner = [typer.prompt(question, default="", show_default=False, err=True)]
        asked = agent_memories is not None or (sys.stdin.isatty() and not out.json)
        wanted = _accepts_agent_memories(memory) if asked and agent_memories is None else bool(agent_memories)
        done = wiring.connect(
            memory, named, project=project, owners=owner or (), agent_memories=wanted, dry_run=dry_run
        )
        done = replace(done, offered=()) if asked else done
    out.emit(done, lambda: _describe(done))
    if not (remove or dry_run) and (distiller := chosen_distiller([memory.reopened()], out, named)):
        from ..hosts.connect.model_offer import save_distiller

        save_distiller(memory, distiller)
        install = shlex.join(["memsearch", "schedule", "install", "-w", str(done.workspace)])
        print(printable(f"The distiller is now {distiller}. To run it every night: {install}"))


@app.command()
def hook(
    host: Annotated[
        Literal["claude-code", "codex", "gemini", "openclaw"], typer.Argument(help="The host that is calling.")
    ],
    workspace: Annotated[Path | None, typer.Option("--workspace", "-w", help="The workspace folder.")] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="Give up after this long.")] = HOOK_SECONDS,
    json_output: Annotated[bool, typer.Option("--json", hidden=True)] = False,
) -> None:
    """Answer a host's hook, which `connect` sets up. Reads JSON on stdin, and always exits 0."""
    from ..hosts.hooks import coding_agents
    from ..hosts.hooks.call import HookCall
    from ..hosts.openclaw import hooks as openclaw

    with HookCall(host, workspace, timeout) as call:
        call.read(stdin_text())
        if answer := (openclaw if host == "openclaw" else coding_agents).answer(call):
            print(answer)
