"""Bringing what earlier releases stored up to date. Nothing else knows their formats, and no note is changed."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from ..workspace.errors import WorkspaceError
from ..workspace.layout import Workspace
from ..workspace.privacy.layers import Layer
from ..workspace.writing.forgotten import fingerprint
from .distilling.checkpoints import Ledger
from .distilling.statements import Statement, statements_of


def _daily_statements(workspace: Workspace, today: date) -> Iterator[Statement]:
    for note in workspace.notes():
        if note.layer is Layer.DAILY:
            with suppress(WorkspaceError):  # The job that reads the note reports it.
                yield from statements_of(note, workspace.entries(note), today)


def migrated_ledger(workspace: Workspace, today: date) -> Ledger:
    """The ledger, with each statement known together with its subject. Commit 07a0505 hashed the bare statement."""
    ledger = Ledger.of(workspace)
    if ledger.settled and not ledger.has_subjects:
        for statement in _daily_statements(workspace, today):
            bare = [fingerprint(statement.text)]
            for section in ledger.settled:
                if (day := ledger.settled_on(section, bare)) and statement.date <= day:
                    ledger.settle(section, [fingerprint(statement.entry)], day)
    ledger.has_subjects = True
    return ledger


def migrated_receipt(added: dict[str, Any]) -> dict[str, Any]:
    """What `connect` added to OpenClaw's config. Commit b38a0fb kept one of the settings in a field of its own."""
    if added.pop("dm_scope", False):
        setting = {"keys": ["session", "dmScope"], "was": None, "set": "per-channel-peer"}
        added["settings"] = [setting, *added.get("settings", [])]
    return added
