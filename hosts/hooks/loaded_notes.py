"""Which notes a start-up hook gave each conversation whole. Losing the record costs only some length in a block."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ...workspace.errors import WorkspaceError
from ...workspace.jsonfiles import read_state, write_state
from ...workspace.layout import Workspace

_FILE = "loaded-notes.json"
_MOST_CONVERSATIONS = 50


def _stamp(workspace: Workspace, path: str) -> list[int] | None:
    with suppress(OSError, ValueError):
        status = (workspace.root / path).stat()
        return [status.st_mtime_ns, status.st_size]
    return None


def _conversations(workspace: Workspace) -> dict[str, Any]:
    known = read_state(workspace.memory_dir / ".state" / _FILE).get("conversations")
    return known if isinstance(known, dict) else {}


def record_loaded(workspace: Workspace, conversation: str, paths: Iterable[str] = (), read_at_ns: int = 0) -> None:
    """From now on the conversation holds just these notes, as they were at that time."""
    notes = {path: stamp for path in paths if (stamp := _stamp(workspace, path)) and stamp[0] <= read_at_ns}
    with suppress(OSError, WorkspaceError):
        known = _conversations(workspace)
        if known.pop(conversation, None) or notes:
            latest = [*known.items(), (conversation, notes)][-_MOST_CONVERSATIONS:]
            write_state(workspace.state_file(_FILE), {"conversations": dict(latest)})


def still_loaded(workspace: Workspace, conversation: str) -> list[str]:
    """The notes that the conversation was given, less those that have changed since."""
    with suppress(OSError, WorkspaceError):
        if isinstance(notes := _conversations(workspace).get(conversation), dict):
            return [path for path, stamp in notes.items() if stamp and stamp == _stamp(workspace, path)]
    return []
