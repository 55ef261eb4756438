"""What `memsearch` says when it is given no command: what it found, and the next step."""

import os
import shlex
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..api.memory import Memory
from ..workspace.errors import MemsearchError
from ..workspace.locate import NoWorkspaceError
from ..workspace.privacy.sessions import Session, ceiling

_HELP = ("memsearch --help", "list every command")


def import_steps(workspace: Path | None) -> list[tuple[str, str]]:
    """An import for each host that has past chats."""
    from ..adapters.past_chats import folders_of_transcripts

    with suppress(MemsearchError):
        return [
            (f"memsearch import {shlex.quote(str(folder))}", "make these past chats searchable")
            for folder in folders_of_transcripts(os.environ, workspace)
        ]
    return []


def _text(found: Iterable[str], steps: Iterable[tuple[str, str]]) -> str:
    return "\n".join([*found, "", "Next:", *(f"  {command:<32}  {purpose}" for command, purpose in (*steps, _HELP))])


def welcome() -> str:
    from ..hosts.doctor.next_step import progress

    if (session := ceiling(os.environ)) is not Session.MAIN:
        return _text([f"This is a {session} session."], [('memsearch query "a question"', "search the shared notes")])
    try:
        found = progress(Memory())
    except NoWorkspaceError:
        steps = [
            ("cd FOLDER && memsearch", "if you have notes: the folder with MEMORY.md or memory/"),
            ("memsearch init FOLDER", "if you have none: start a workspace"),
            *((command, f"and then {purpose}") for command, purpose in import_steps(None)),
        ]
        return _text(["There is no workspace in this folder or above it."], steps)
    steps = [*found.steps, *([] if found.has_imported else import_steps(found.workspace))]
    facts = {
        "Workspace": found.workspace,
        "Notes": f"{found.notes:,}",
        "Connected": ", ".join(found.hosts) or "no host",
        "Scheduled": ", ".join(found.jobs) or "no job",
    }
    return _text((f"{name:<10} {value}" for name, value in facts.items()), steps)
