"""`doctor` and `audit`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from ..api.memory import Memory
from ..hosts.doctor.findings import Finding, Level
from ..upkeep.checking.audit import Audit, Flag, ReachedFile
from ..workspace.writing.report_text import on_one_line
from .common import ChatKey, Output, command
from .long_lists import Everything, leading


def _finding_text(finding: Finding) -> str:
    remedy = f"\n{'':<22}-> {finding.remedy}" if finding.remedy else ""
    return f"{finding.level:<8} {finding.check:<12} {finding.message}{remedy}"


@command()
def doctor(memory: Memory, out: Output) -> None:
    """Check the model, index, daemon, permissions, private marks, schedules, hosts, secrets and AGENTS.md.

    Each fault comes with its remedy. Exits 1 if there is an error; warnings alone exit 0.
    """
    from ..hosts.doctor.examination import diagnose

    findings = diagnose(memory)
    ok = all(finding.level is not Level.ERROR for finding in findings)
    out.emit({"ok": ok, "findings": findings}, "\n".join(map(_finding_text, findings)))
    if not ok:
        raise typer.Exit(1)


def _file_lines(file: ReachedFile, entries: bool) -> list[str]:
    hidden = f", and {file.hidden} marked private" if file.hidden else ""
    listed = [f"  {entry.start_line:>5}  {' '.join(entry.text.split())}" for entry in file.entries if entries]
    return [f"  {file.path}: {len(file.entries)}{hidden}", *listed]


def _flag_text(flag: Flag, whole: bool) -> str:
    why = f"resembles {flag.private.path}:{flag.private.line}" if flag.private else "holds a secret"
    why += ", and looks sensitive" * flag.sensitive
    return f"  {flag.path}:{flag.line} {why}\n      {on_one_line(flag.text, whole)}"


def _flags_lines(flags: Sequence[Flag], everything: bool) -> list[str]:
    if not flags:
        return ["Nothing is flagged."]
    credentials = sum(flag.kind == "credential" for flag in flags)
    repeats = len(flags) - credentials
    return [
        f"Flagged: {len(flags):,} (secrets: {credentials:,}; like a private line: {repeats:,}).",
        *leading([_flag_text(flag, everything) for flag in flags], everything, "  "),
        "To hide an entry, end it with <!-- private -->; to hide a note, add it to private_paths.",
    ]


def _audit_text(audit: Audit, entries: bool, everything: bool) -> str:
    lines = _flags_lines(audit.flags, everything) + [f"Not checked: {reason}" for reason in audit.unreadable]
    lines += ["", f"Notes that a {audit.session} can reach: {len(audit.files):,}. Entries: {audit.entries:,}."]
    files = ["\n".join(_file_lines(file, entries)) for file in audit.files]
    return "\n".join([*lines, *leading(files, everything or entries, "  ")])


@command()
def audit(
    memory: Memory,
    out: Output,
    session: Annotated[str, typer.Option(metavar="S", help="Whose reach to show: group or subagent.")] = "group",
    chat: ChatKey = None,
    entries: Annotated[bool, typer.Option("--entries", help="List every entry, not only the notes.")] = False,
    everything: Everything = False,
) -> None:
    """Show what a group can reach, and flag what resembles private memory or holds a secret."""
    found = memory.audit(session, chat=chat)
    out.emit(found, lambda: _audit_text(found, entries, everything))
