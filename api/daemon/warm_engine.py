"""The engine as the daemon runs it: it hears of edits from file events, and leaves long work to the background."""

import sys
from collections.abc import Callable, Mapping
from datetime import date
from pathlib import Path

from ...embeddings.encoder import Encoder
from ...indexer.indexes import Indexes
from ...retrieval.results import SearchResults
from ...workspace.layout import Workspace
from ...workspace.scans import Scan
from ...workspace.sessions import Audience
from ..engine import Engine
from ..requests import Request
from .activity import activity
from .background import catch_up_later

WAITED_FOR = 1000
"""A caller waits for up to this many vectors, a few seconds' work, and so gets what it would get with no daemon."""


class UnpreparedError(Exception):
    """A model is still to be downloaded, and the caller, who will wait for that, can show its progress."""


class _WatchedIndexes(Indexes):
    def scan(self, *, outside: bool) -> Scan:
        if sys.platform != "linux":
            return super().scan(outside=outside)
        from .file_events import current_scan

        return current_scan(self.workspace, outside=outside)


def _anchored(workspace: Workspace, cwd: Path) -> Workspace:
    """The workspace, with a model's folder found from the caller's working folder."""
    settings = workspace.settings
    names = {"model": settings.model, "reranker": settings.reranker}
    folders = {key: str(cwd / name) for key, name in names.items() if (cwd / name).is_dir()}
    return Workspace(workspace.root, settings.model_copy(update=folders), workspace.group) if folders else workspace


class WarmEngine(Engine):
    def __init__(self, workspace: Workspace, env: Mapping[str, str], cwd: Path, today: date, warned: set[str]) -> None:
        super().__init__(_WatchedIndexes(_anchored(workspace, cwd), env), today, warned)
        self._behind = False
        activity.idle_seconds = workspace.settings.daemon_idle_minutes * 60

    def _search(
        self, request: Request, deadline: float | None, stop_reading: Callable[[], bool] = lambda: False
    ) -> SearchResults:
        if deadline is None and not all(model.prepared for model in self._models(request)):
            raise UnpreparedError
        try:
            return super()._search(request, deadline, stop_reading)
        finally:
            if self._behind:
                catch_up_later(self.indexes, self.indexes.audiences_of(request.session))

    def _catch_up(self, audiences: tuple[Audience, ...], deadline: float | None) -> Encoder | None:
        indexes = self.indexes
        self._behind = True
        if deadline is not None and not self._has_time_to_load(deadline):
            return None
        indexes.encoder.load()
        pending = indexes.pending(audiences)
        if 0 < pending <= WAITED_FOR:
            self._embed(audiences, deadline)
            pending = indexes.pending(audiences)
        self._behind = bool(pending) or indexes.chroma_lags(audiences)
        return indexes.encoder

    def _search_by(self, request: Request, aim: float, deadline: float) -> SearchResults:
        # The client keeps the time. What is done after it has left helps the next call.
        return self._search(request, aim)
