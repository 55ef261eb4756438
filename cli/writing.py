"""The commands that write on request, and those that take writing back."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from ..api.memory import Memory
from ..upkeep.editing.dedup_report import DedupReport, Duplicate
from ..workspace.errors import InputError
from ..workspace.files.text import printable
from ..workspace.files.tilde import expanded
from ..workspace.privacy.sessions import ceiling, require_main
from ..workspace.writing.plans import Event, Op, Report
from ..workspace.writing.report_text import change_line, conflict_text, on_one_line, report_text
from .common import (
    ChatKey,
    DryRun,
    Output,
    SessionName,
    command,
    notify,
    open_memory,
    print_report,
    stdin_lines,
    stdin_text,
)
from .long_lists import Everything, leading
from .welcome import import_steps

_NEXT_STEPS = """\
Next steps, in that folder:
  1. Fill in USER.md. Group chats can read it; MEMORY.md stays private.
  2. memsearch remember "a fact worth keeping"
  3. memsearch query "a question about it"
  4. memsearch     says what is left to set up"""
_DIRECT_CHATS = {
    "private": "What comes from direct chats is kept in {memory}/private/, where groups can't see it. "
    'To have it in the plain daily note, set "direct_chats": "shared" in .memsearch/config.json.',
    "shared": "direct_chats is shared: what comes from direct chats goes into the plain daily note, which groups read.",
}


def _text(words: list[str]) -> str:
    return stdin_text() if words == ["-"] else " ".join(words)


def _folder_to_set_up(named: Path | None) -> Path:
    """Unlike other commands, `init` looks upward only from inside a memory folder."""
    if chosen := named or os.environ.get("MEMSEARCH_WORKSPACE"):
        return expanded(chosen)
    here = Path.cwd()
    above = (folder.parent for folder in (here, *here.parents) if folder.name == "memory")
    return next((folder for folder in above if (folder / "MEMORY.md").exists()), here)


@contextmanager
def _made(folder: Path, dry_run: bool) -> Iterator[Path]:
    """The folder, made if need be. A dry run gets an empty stand-in instead."""
    if dry_run and not folder.exists():
        with tempfile.TemporaryDirectory() as empty:
            yield Path(empty)
    else:
        folder.mkdir(parents=True, exist_ok=True)
        yield folder


def _init_text(memory: Memory, report: Report) -> str:
    if report.dry_run:
        return report_text(report)
    lines = [f"{'Created' if change.op is Op.ADD else 'Added a block to'} {change.path}" for change in report.changes]
    lines += [f"Left {skipped.text} as it is ({skipped.reason})" for skipped in report.skipped]
    workspace = memory.workspace
    chats = _DIRECT_CHATS[workspace.settings.direct_chats].format(memory=workspace.relative(workspace.memory_dir))
    imports = (f"To {purpose}: {command}" for command, purpose in import_steps(workspace.root))
    return "\n".join([f"Workspace: {workspace.root}", *lines, "", _NEXT_STEPS, *imports, "", chats])


@command()
def init(
    out: Output,
    folder: Annotated[Path | None, typer.Argument(help="The folder to set up. Default: this one.")] = None,
    language: Annotated[str | None, typer.Option(metavar="en|zh", help="Default: that of the notes there.")] = None,
    dry_run: DryRun = False,
    workspace: Annotated[Path | None, typer.Option("--workspace", "-w", help="The same as FOLDER.")] = None,
    agent: Annotated[str | None, typer.Option(metavar="ID", help="Use this OpenClaw agent's workspace.")] = None,
    config: Annotated[Path | None, typer.Option(help="Read settings from this file.")] = None,
    today: Annotated[str | None, typer.Option(metavar="YYYY-MM-DD", help="Take this as today's date.")] = None,
) -> None:
    """Set a workspace up: MEMORY.md, USER.md, AGENTS.md, HEARTBEAT.md and today's note.

    Nothing is overwritten. An AGENTS.md or HEARTBEAT.md that exists gets a marked block, once.
    """
    require_main(ceiling(os.environ), "set up a workspace")
    if folder and workspace:
        raise InputError("FOLDER and --workspace both name a workspace; pass one")
    named = folder or workspace
    with _made(_folder_to_set_up(named) if named or not agent else Path.cwd(), dry_run) as root:
        memory = open_memory(None if agent and not named else root, agent, config, today)
        report = memory.init(language=language, dry_run=dry_run)
        out.emit(report, lambda: _init_text(memory, report))


@command()
def remember(
    memory: Memory,
    out: Output,
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="The fact, or - to read it from stdin.")],
    to: Annotated[
        str,
        typer.Option(
            metavar="PLACE", help="memory, private (today's private note), or daily or user, which groups read."
        ),
    ] = "memory",
    category: Annotated[
        str | None,
        typer.Option(help="preference, project, decision, pattern, skill, or any heading. Default: guessed."),
    ] = None,
    replaces: Annotated[str | None, typer.Option(metavar="PATH:LINE", help="The line that the fact outdates.")] = None,
    cue: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A message for which a reply needs the fact. Repeatable.")
    ] = None,
    session: SessionName = "main",
    chat: ChatKey = None,
    dry_run: DryRun = False,
) -> None:
    """File a dated fact in MEMORY.md, unless it is known. If it announces a change, it replaces the old line.

    Otherwise similar lines stay, and are listed.
    From a group it goes to that group's note for today, or with no --chat to the private one.
    """
    options = {"to": to, "category": category, "replaces": replaces, "cues": cue or ()}
    report = memory.remember(_text(text), session=session, chat=chat, in_doubt=False, dry_run=dry_run, **options)
    print_report(out, report)


@command()
def log(
    memory: Memory,
    out: Output,
    text: Annotated[list[str] | None, typer.Argument(metavar="TEXT", help="The details; - reads stdin.")] = None,
    kind: Annotated[str, typer.Option("--type", help="The kind of session, for the heading.")] = "note",
    request: Annotated[str, typer.Option(help="What was asked.", show_default=False)] = "",
    action: Annotated[str, typer.Option(help="What was done.", show_default=False)] = "",
    details: Annotated[str, typer.Option(help="Anything more.", show_default=False)] = "",
    follow_up: Annotated[str, typer.Option(help="What is still to do.", show_default=False)] = "",
    session: SessionName = "main",
    chat: ChatKey = None,
    dry_run: DryRun = False,
) -> None:
    """Append a session entry, `## HH:MM - type`, to the day's note: the private one in a main session."""
    details = "\n".join([_text(text or []), details])
    fields = {"kind": kind, "action": action, "details": details, "follow_up": follow_up}
    report = memory.log(request, session=session, chat=chat, in_doubt=False, dry_run=dry_run, **fields)
    print_report(out, report)


def _matches_text(report: Report) -> str:
    lines = [f"{change.path}:{change.sources[0].line}  {change.text}" for change in report.changes]
    rest = Report(skipped=report.skipped, reached=report.reached)
    return "\n".join([*lines, report_text(rest)] if report.skipped or report.reached else lines)


def _confirmed(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return next(stdin_lines(), "").strip().lower() in ("y", "yes", "是")


@command()
def forget(
    memory: Memory,
    out: Output,
    text: Annotated[list[str], typer.Argument(metavar="WORDS", help="Words of what to forget.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Remove the matches without asking.")] = False,
    only: Annotated[list[str] | None, typer.Option(metavar="PATH:LINE", help="Just this match. Repeatable.")] = None,
    purge: Annotated[bool, typer.Option("--purge", help="Scrub the undo history and the index too, for good.")] = False,
    session: SessionName = "main",
    dry_run: DryRun = False,
) -> None:
    """Show the lines that hold or restate these words, with sources and copies, and remove them once you confirm."""
    words, places = " ".join(text), only or None
    if not (yes or dry_run):
        found = memory.forget(words, session=session, only=places, dry_run=True)
        if found.changes or purge:
            print(printable(_matches_text(found)) or "No note holds it, but the history may.", file=sys.stderr)
            if not _confirmed("Purge for good?" if purge else "Remove?"):
                notify("nothing was removed; pass --yes to confirm")
                out.emit(found, "")
                return
            places = found.changes
    report = memory.forget(words, session=session, only=places, purge=purge, dry_run=dry_run)
    print_report(out, report)
    if purge and not dry_run:
        notify("purged from the history and the index; copies in git, backups or chat transcripts are untouched")


def _duplicate_text(found: Duplicate, whole: bool) -> str:
    stays = f"; stays: {found.kept}" if found.kept else ""
    repeats = f"repeats {found.of.path}:{found.of.line} ({found.similarity:.2f}){stays}"
    return f"{found.path}:{found.line}  {on_one_line(found.text, whole)}\n    {repeats}"


def _duplicates_text(report: DedupReport, everything: bool) -> str:
    if not report.duplicates:
        return "No duplicates."
    can_go = f"`memsearch dedup --remove` takes out {len(report.changes):,} of them."
    summary = f"Duplicates: {len(report.duplicates):,}. {can_go if report.changes else 'Each has a reason to stay.'}"
    found = sorted(report.duplicates, key=lambda duplicate: duplicate.urgency)
    return "\n".join([summary, *leading([_duplicate_text(each, everything) for each in found], everything)])


@command()
def dedup(
    memory: Memory,
    out: Output,
    remove: Annotated[bool, typer.Option("--remove", help="Take out those that no reader would miss.")] = False,
    everything: Everything = False,
    session: SessionName = "main",
    dry_run: DryRun = False,
) -> None:
    """List the entries that repeat another, within and across layers.

    The only copy that a group can see is never removed.
    """
    report = memory.dedup(session=session, remove=remove, dry_run=dry_run)
    out.emit(report, lambda: report_text(report) if remove else _duplicates_text(report, everything))


@command()
def conflicts(
    memory: Memory,
    out: Output,
    keep_both: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="Both lines of this pair are true. Repeatable.")
    ] = None,
    session: SessionName = "main",
    dry_run: DryRun = False,
) -> None:
    """List the lines in MEMORY.md and USER.md that may disagree, each pair with the commands that settle it."""
    found = memory.conflicts(session=session, keep_both=keep_both or (), dry_run=dry_run)
    out.emit({"conflicts": found}, "\n\n".join(map(conflict_text, found)) or "No lines disagree.")


def _event_text(event: Event, brief: bool) -> str:
    notes = [f"takes back {event.undoes}"] if event.undoes else []
    notes += [f"taken back by {event.undone_by}"] if event.undone_by else []
    notes += ["purged"] if event.purged else []
    title = f"{event.id}  {event.time}  {event.command}" + (f"  ({', '.join(notes)})" if notes else "")
    body = [*map(change_line, event.changes)] if brief or not event.diff else event.diff.splitlines()
    body += (f"{each.reason.capitalize()}: {on_one_line(each.text)}" for each in event.reached)
    return "\n".join([title, *(f"    {line}" for line in body)])


@command()
def history(
    memory: Memory,
    out: Output,
    change: Annotated[int | None, typer.Argument(metavar="[ID]", help="Show just this change.")] = None,
    limit: Annotated[int, typer.Option("--limit", "-n", help="How many changes to list.")] = 10,
    brief: Annotated[bool, typer.Option("--brief", help="A line for each change, and no diffs.")] = False,
    session: SessionName = "main",
) -> None:
    """List what memsearch wrote in the last 30 days, newest first, with diffs."""
    events = memory.history(change, session=session, limit=limit)
    out.emit({"history": events}, lambda: "\n\n".join(_event_text(e, brief) for e in events) or "No changes yet.")


@command()
def undo(
    memory: Memory,
    out: Output,
    change: Annotated[int | None, typer.Argument(metavar="[ID]", help="Default: the newest that stands.")] = None,
    session: SessionName = "main",
    dry_run: DryRun = False,
) -> None:
    """Take back a change, and keep what was edited since. Undoing an undo brings the change back."""
    print_report(out, memory.undo(change, session=session, dry_run=dry_run))
