"""The commands that judge text: compare, capture and flush."""

import json
import sys
from typing import Annotated, Any

import typer

from ..api.memory import Memory
from ..upkeep.capturing.results import Captured, Flushed
from ..workspace.errors import InputError
from ..workspace.files.streams import MAX_TRANSCRIPT_BYTES, read_within
from ..workspace.writing.report_text import report_text
from .common import Batch, ChatKey, DryRun, Output, command, print_json, stdin_lines

Transcript = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="FILE",
        help='A transcript, or - for stdin: JSON lines of {"role", "text"}, or one of OpenClaw, a coding agent.',
    ),
]


def _pair(line: str, number: int) -> tuple[str, str]:
    try:
        record = json.loads(line)
        return record["a"], record["b"]
    except (ValueError, RecursionError, KeyError, TypeError):
        raise InputError(f'line {number} is not a pair; write each as {{"a": "old text", "b": "new text"}}') from None


@command(needs_notes=False)
def compare(
    memory: Memory,
    out: Output,
    a: Annotated[str | None, typer.Argument(metavar="A", help="The text that is known.")] = None,
    b: Annotated[str | None, typer.Argument(metavar="B", help="The new text.")] = None,
    batch: Batch = False,
) -> None:
    """Say whether B is a duplicate of A, an update of it, or distinct.

    With --batch, each line of stdin is {"a": ..., "b": ...}.
    """
    if batch and a is None:
        for number, line in enumerate(stdin_lines(), 1):
            if line.strip():
                print_json(memory.compare(*_pair(line, number)))
    elif batch or a is None or b is None:
        raise InputError("give two texts, each in quotes, or --batch alone")
    else:
        found = memory.compare(a, b)
        out.emit(
            found,
            f"{found.verdict} (similarity {found.similarity:.2f})" + ", and they may disagree" * found.may_disagree,
        )


def _print(out: Output, report: Captured | Flushed, counts_only: bool = False) -> None:
    turns = f"Turns of chat {'to save' if report.dry_run else 'saved'}: {report.turns}.\n" * bool(report.turns)
    out.emit(report, lambda: turns + report_text(report, counts_only))


def _transcript(source: str | None) -> dict[str, Any]:
    """The arguments that name a transcript."""
    if source != "-":
        return {"source": source}
    from ..adapters.chat_files import parse_records

    data = read_within(sys.stdin.buffer, "standard input", MAX_TRANSCRIPT_BYTES)
    return {"messages": [record for _, record in parse_records(data, "standard input")]}


@command()
def capture(
    memory: Memory, out: Output, source: Transcript = None, chat: ChatKey = None, dry_run: DryRun = False
) -> None:
    """Save chats, and add their decisions, tasks, progress, issues, conclusions and preferences to the day's note.

    Reads this workspace's chats in every host since the last capture, and prints counts only.
    With --from it reads that whole transcript instead, and prints what it added.
    """
    report = memory.capture(**_transcript(source), chat=chat, dry_run=dry_run)
    _print(out, report, counts_only=not (source or dry_run))


@command()
def flush(
    memory: Memory,
    out: Output,
    source: Transcript = None,
    session: Annotated[
        str, typer.Option(metavar="S", help="Whose chat it is: main, group, subagent or unknown.")
    ] = "main",
    chat: ChatKey = None,
    session_id: Annotated[str | None, typer.Option(metavar="ID", help="Read this OpenClaw session.")] = None,
    used: Annotated[int | None, typer.Option(metavar="N", help="Tokens in the context window.")] = None,
    limit: Annotated[int | None, typer.Option(metavar="N", help="The window's size. Acts from 80% full.")] = None,
    dry_run: DryRun = False,
) -> None:
    """Save a chat before its context window is compacted.

    The chat is kept, and what you plainly mean to last goes to MEMORY.md. A summary and the open items go to Context
    for Next Session in the day's note. A group writes only to its own chat and note for today.
    """
    asked = None if session.strip().lower() == "unknown" else session
    report = memory.flush(
        **_transcript(source), session=asked, chat=chat, session_id=session_id, used=used, limit=limit, dry_run=dry_run
    )
    if report.acted:
        _print(out, report)
    else:
        out.emit(report, "The context window is under 80% full, so nothing was saved.")
