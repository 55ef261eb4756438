"""Which notes a start-up hook gave each conversation whole. Losing the record costs only some length in a block."""

from collections.abc import Iterable
from contextlib import suppress

from ...workspace.errors import WorkspaceError
from ...workspace.layout import Workspace
from ...workspace.state import StateFile

_MOST_CONVERSATIONS = 50


def _stamp(workspace: Workspace, path: str) -> list[int] | None:
    with suppress(OSError, ValueError):
        status = (workspace.root / path).stat()
        return [status.st_mtime_ns, status.st_size]
    return None


class _Loaded(StateFile):
    """For each conversation, the time and size of each note that it was given."""

    FILE = "loaded-notes.json"
    conversations: dict[str, dict[str, list[int]]] = {}


def record_loaded(workspace: Workspace, conversation: str, paths: Iterable[str] = (), read_at_ns: int = 0) -> None:
    """From now on the conversation holds just these notes, as they were at that time."""
    notes = {path: stamp for path in paths if (stamp := _stamp(workspace, path)) and stamp[0] <= read_at_ns}
    with suppress(OSError, WorkspaceError):
        known = _Loaded.of(workspace).conversations
        if known.pop(conversation, None) or notes:
            latest = [*known.items(), (conversation, notes)][-_MOST_CONVERSATIONS:]
            _Loaded(conversations=dict(latest)).save(workspace)


def still_loaded(workspace: Workspace, conversation: str) -> list[str]:
    """The notes that the conversation was given, less those that have changed since."""
    with suppress(OSError, WorkspaceError):
        notes = _Loaded.of(workspace).conversations.get(conversation, {})
        return [path for path, stamp in notes.items() if stamp == _stamp(workspace, path)]
    return []
