"""`import`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from ..api.memory import Memory
from ..workspace.errors import InputError
from .common import DryRun, Output, command, notify
from .distilling import DistillerName

if TYPE_CHECKING:
    from ..upkeep.capturing.results import Imported


def _summary(done: "Imported", has_daemon: bool) -> str:
    lines = [f"{'Would add' if done.dry_run else 'Added'}: chats {done.chats:,}, turns {done.turns:,}."]
    if done.pending:
        how = (
            "The daemon makes them, newest first" if has_daemon else "The next search, or `memsearch index`, makes them"
        )
        lines.append(f"Their words can be searched now, and {done.pending:,} entries wait for vectors. {how}.")
    if done.id is not None:
        lines.append("To have a language model pick out what lasts: memsearch import --read")
        lines.append(f"To take it back: memsearch undo {done.id}")
    return "\n".join(lines)


def _read(memory: Memory, out: Output, distiller: str | None, yes: bool, dry_run: bool) -> None:
    from ..adapters.language_models import configured_model

    planned = memory.read_chats(distiller=distiller, dry_run=True)
    model = configured_model(memory.workspace, memory.env, distiller)
    terms = (
        f"Reading the saved chats takes about {planned.prompts:,} prompts. They hold your turns with the end of each "
        f"reply, and your notes, with secrets masked{f', and go to {model.destination}' if model else ''}."
    )
    if dry_run or not planned.prompts:
        out.emit(planned, f"{terms} Nothing was sent." if planned.prompts else "Nothing is left to read.")
        return
    notify(terms)
    if model and not (yes or (sys.stdin.isatty() and typer.confirm("Send them?", err=True))):
        raise InputError("nothing was sent; to agree, answer yes at a terminal, or pass --yes")
    done = memory.read_chats(distiller=distiller)
    out.emit(done, f"prompts {done.prompts}, cues {done.cues}, links {done.links}, changes {done.changes}")


@command("import")
def import_chats(
    memory: Memory,
    out: Output,
    path: Annotated[str | None, typer.Argument(help="An export's zip or folder, or a host's transcripts.")] = None,
    read: Annotated[bool, typer.Option("--read", help="With no PATH: have a model read the saved chats.")] = False,
    distiller: DistillerName = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="With --read: send the prompts without asking.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Save past chats: a ChatGPT or Claude export, or transcripts of OpenClaw, Claude Code, Codex or Gemini CLI.

    They are private, out of git, and dated when they took place. A second import adds only what is new. No language
    model sees them until you pass --read, which first says how many prompts that takes.
    """
    if (path is None) != read or (distiller and not read):
        raise InputError("give a PATH to import, and afterwards --read alone if a language model is to read the chats")
    if path is None:
        _read(memory, out, distiller, yes, dry_run)
        return
    done = memory.import_chats(path, dry_run=dry_run)
    for damaged in done.skipped:
        notify(f"skipped {damaged}")
    out.emit(done, _summary(done, memory.workspace.settings.daemon))
