"""The indexes as the daemon keeps them."""

import sys
from collections.abc import Mapping, Sequence

from ...embeddings.encoder import Encoder, Reranker
from ...indexer.indexes import Indexes
from ...workspace.layout import Workspace
from ...workspace.notes.scans import Scan
from ...workspace.privacy.sessions import Audience
from .activity import activity
from .background import catch_up_later
from .callers import DeclinedError


class ResidentIndexes(Indexes):
    """They hear of edits from file events, and leave long work to a background thread."""

    has_background = True

    def __init__(self, workspace: Workspace, env: Mapping[str, str]) -> None:
        super().__init__(workspace, env)
        activity.idle_seconds = workspace.settings.daemon_idle_minutes * 60

    def scan(self, *, outside: bool) -> Scan:
        if sys.platform != "linux":
            return super().scan(outside=outside)
        from .file_events import current_scan

        return current_scan(self.workspace, outside=outside)

    def prepare(self, model: Encoder | Reranker) -> None:
        """A download is left to the caller, who waits for it and can show its progress."""
        if not model.prepared:
            raise DeclinedError

    def catch_up_later(self, audiences: Sequence[Audience]) -> None:
        catch_up_later(self, audiences)
