"""A hook's account of its chat, as `before` and `loaded`.

The readers take longer to import than a warm daemon takes to answer, so a hook sends what it has to the daemon, which
reads it with these. With no daemon the hook does.
"""

from dataclasses import dataclass, field
from typing import Any

from ..adapters.earlier_turns import earlier_turns
from ..workspace.layout import Workspace
from .chat_so_far import loaded_paths, recent_turns
from .loaded_notes import still_loaded


@dataclass(frozen=True)
class HostChat:
    """`transcript` is a file's path, or the last records. `loaded` are the notes that the host says it has put whole
    into the prompt, and `started` is the conversation whose start-up hook has recorded its own.
    """

    transcript: str | list[Any] = field(default_factory=list)
    loaded: list[str] = field(default_factory=list)
    started: str | None = None

    def arguments(self, workspace: Workspace, message: str) -> dict[str, tuple[str, ...]]:
        loaded = [*self.loaded, *(still_loaded(workspace, self.started) if self.started else ())]
        return {"before": recent_turns(earlier_turns(self.transcript, message)), "loaded": loaded_paths(loaded)}
