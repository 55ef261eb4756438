"""`annotate`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..api.memory import Memory
from ..workspace.errors import InputError
from ..workspace.files.text import read_text
from ..workspace.files.tilde import expanded
from ..workspace.writing.report_text import on_one_line
from .common import DryRun, Output, command, notify, print_report, stdin_text
from .distilling import DistillerName

if TYPE_CHECKING:
    from ..upkeep.annotating import results


def _entry_text(entry: "results.AnnotatedEntry") -> str:
    lines = [f"{entry.path}:{entry.line}  {on_one_line(entry.text)}"]
    if entry.outdated:
        new = entry.successor
        by = f"{new.path}:{new.line}  {on_one_line(new.text)}" if new else "a line that is no longer there"
        lines.append(f"    {entry.outdated} by {by}")
    return "\n".join([*lines, *(f"    cue: {cue}" for cue in entry.cues)])


def _summary(done: "results.Annotated", asked_a_model: bool) -> str:
    left = f"about {done.prompts_left:,} prompts, of {done.characters_left:,} characters in all"
    if asked_a_model and done.dry_run:
        return f"Reading what is new takes {left}. Nothing was sent." if done.prompts_left else "Nothing is new."
    lines = [", ".join(f"{name} {count}" for name, count in done.counts.items())]
    lines += [f"Still to read: {left}. Run it again, or leave it to the nights."] * bool(done.prompts_left)
    lines += ["Proposals wait for you: memsearch review"] * bool(done.proposed and not done.dry_run)
    lines += ["Dry run: nothing was changed."] * done.dry_run
    return "\n".join([*lines, *[f"To take it back: memsearch undo {done.id}"] * (done.id is not None)])


@command()
def annotate(
    memory: Memory,
    out: Output,
    place: Annotated[str | None, typer.Argument(metavar="[PATH[:LINE]]", help="For --list and --remove.")] = None,
    source: Annotated[
        str | None, typer.Option("--from", metavar="FILE", help="Take them from this file of JSON lines (-: stdin).")
    ] = None,
    brief: Annotated[bool, typer.Option("--brief", help="Print the next prompt for an agent, and stop.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="List the entries that have any.")] = False,
    remove: Annotated[
        Literal["cues", "link", "all"] | None,
        typer.Option(metavar="cues|link|all", help="Remove these from the entry at PATH:LINE."),
    ] = None,
    distiller: DistillerName = None,
    dry_run: DryRun = False,
) -> None:
    """Have a language model say which lines are outdated, and for which messages a line matters.

    Search then uses that with no model. It reads each line once, and changes no note. A dry run counts the prompts
    and sends nothing.

    For --from, write lines of {"old": "PATH:LINE", "new": "PATH:LINE"} or {"at": "PATH:LINE", "cues": ["..."]}.
    """
    if sum(map(bool, (source is not None, brief, listing, remove))) > 1:
        raise InputError("--from, --brief, --list and --remove each do one thing; pass one of them")
    if listing:
        found = memory.annotations(place)
        out.emit({"annotations": found}, "\n".join(map(_entry_text, found)) or "No annotations.")
    elif (place is None) != (remove is None):
        raise InputError("a place goes with --list or --remove, as in: memsearch annotate MEMORY.md:3 --remove link")
    elif place and remove:
        print_report(out, memory.unannotate(place, only=None if remove == "all" else remove, dry_run=dry_run))
    elif brief:
        out.emit({"brief": (text := memory.brief("annotate"))}, text)
    else:
        given = None if source is None else stdin_text() if source == "-" else read_text(expanded(source))
        done = memory.annotate(given, distiller=distiller, dry_run=dry_run)
        for fault in done.faults:
            notify(f"skipped {fault}")
        out.emit(done, lambda: _summary(done, given is None))
