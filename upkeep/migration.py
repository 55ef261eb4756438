"""Bringing what earlier releases stored up to date. Nothing else knows their formats, and no note is changed."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from ..workspace.annotations.ledger import BOTH_TRUE, WRITTEN, Ledger
from ..workspace.errors import WorkspaceError
from ..workspace.layout import Workspace
from ..workspace.privacy.layers import Layer
from ..workspace.state import StateFile
from ..workspace.writing.forgotten import fingerprint
from .distilling.statements import Statement, statements_of


def _daily_statements(workspace: Workspace) -> Iterator[Statement]:
    for note in workspace.notes():
        if note.layer is Layer.DAILY:
            with suppress(WorkspaceError):  # The job that reads the note reports it.
                yield from statements_of(note, workspace.entries(note), workspace.now().date())


class _Promoted(StateFile):
    FILE = "promoted.json"
    settled: dict[str, dict[str, date]] = {}
    written: list[str] = []
    has_subjects: bool = False


class _Conflicts(StateFile):
    FILE = "conflicts.json"
    both_true: list[str] = []


class MigratedLedger(Ledger):
    """The ledger, with what format 1 kept in two state files. Saving it takes their place."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        old = _Promoted.of(workspace)
        self.settle(WRITTEN, old.written)
        self.settle(BOTH_TRUE, _Conflicts.of(workspace).both_true)
        for section, days in old.settled.items():
            for key, day in days.items():
                self.settle(section, [key], day)
        # Commit 07a0505 hashed a statement without its subject.
        for statement in _daily_statements(workspace) if old.settled and not old.has_subjects else ():
            for section, days in old.settled.items():
                if (day := days.get(fingerprint(statement.text))) and statement.date <= day:
                    self.settle(section, [fingerprint(statement.entry)], day)

    def save(self) -> None:
        super().save()
        for old in (_Promoted, _Conflicts):
            old.path(self.workspace).unlink(missing_ok=True)


def migrated_receipt(added: dict[str, Any]) -> dict[str, Any]:
    """What `connect` added to OpenClaw's config. Commit b38a0fb kept one of the settings in a field of its own."""
    if added.pop("dm_scope", False):
        setting = {"keys": ["session", "dmScope"], "was": None, "set": "per-channel-peer"}
        added["settings"] = [setting, *added.get("settings", [])]
    return added
