"""What the jobs remember between runs. docs/formats.md gives the formats."""

import json
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from ...workspace.layout import Workspace
from ...workspace.state import StateFile, load_state
from ...workspace.syncing import is_in_git

_COMPRESSION = ".compression_state.json"


class ConsolidationState(StateFile):
    """`unread` is the notes that couldn't be read, to be tried again however old they get."""

    FILE = "consolidation.json"
    last_run: datetime | None = None
    unread: list[str] = []


class CompressionState(BaseModel):
    """`stayed` holds a hash of each note that was distilled but not moved."""

    last_run: datetime | None = None
    stayed: list[str] = []

    @classmethod
    def of(cls, workspace: Workspace) -> "CompressionState":
        path, usual = compression_path(workspace), workspace.memory_dir / _COMPRESSION
        if path != usual and not path.exists():
            # What was written before git came is read, and left as it is, even if a merge has spoiled it.
            with suppress(OSError, ValidationError):
                return cls() if _is_foreign(usual) else cls.model_validate_json(usual.read_bytes())
        return load_state(cls, path) or cls()


def _is_foreign(path: Path) -> bool:
    with suppress(FileNotFoundError, ValueError, RecursionError):
        state = json.loads(path.read_bytes())
        return not (isinstance(state, dict) and "memsearch_format" in state)
    return False


def compression_path(workspace: Workspace) -> Path:
    """memory/.compression_state.json, unless git would sync that file or another tool keeps its own state there."""
    usual = workspace.memory_dir / _COMPRESSION
    return workspace.memory_dir / ".state/compression.json" if is_in_git(workspace) or _is_foreign(usual) else usual


def last_consolidation(workspace: Workspace) -> datetime | None:
    return ConsolidationState.of(workspace).last_run


class Backlog(StateFile):
    """Until a consolidation has succeeded there is no last run to read back to, so the first try notes its start."""

    FILE = "backlog.json"
    since: date | None = None

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        return cls() if last_consolidation(workspace) else super().of(workspace)

    @classmethod
    def hold(cls, workspace: Workspace, since: date) -> None:
        if not last_consolidation(workspace):
            cls(since=min(since, cls.of(workspace).since or since)).save(workspace)

    @classmethod
    def clear(cls, workspace: Workspace) -> None:
        cls.path(workspace).unlink(missing_ok=True)
