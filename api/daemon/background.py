"""What no caller waits for: fetching and loading the model, a large backlog of vectors, and filling Chroma."""

import threading
import time
from collections.abc import Iterable
from pathlib import Path

from ...indexer.indexes import Indexes, mending
from ...workspace.privacy.sessions import Audience
from ...workspace.runs import record_run
from .activity import activity

JOB = "background indexing"
_EMBED_AT_ONCE = 48
# Embedded Chroma holds the interpreter's lock for the whole of a write, so every query waits for this many vectors.
_STORE_AT_ONCE = 100
_SLICE_SECONDS = 0.05
_GIVE_WAY_SECONDS = 0.25
_RETRY_SECONDS = 20.0

_lock = threading.Lock()
_Key = tuple[Path, str | None]
_wanted: dict[_Key, tuple[Indexes, set[Audience]]] = {}
_running: set[_Key] = set()
_cores = threading.Lock()  # Workspaces take turns, and leave the machine room for queries.


class _StoppedError(Exception):
    """The daemon is leaving, or the index is no longer the one that the work was meant for."""


def catch_up_later(indexes: Indexes, audiences: Iterable[Audience]) -> None:
    """Each workspace and separate group has at most one thread, which works with the latest caller's settings."""
    key = (indexes.folder, indexes.workspace.group)
    with _lock:
        _, earlier = _wanted.get(key, (None, set()))
        _wanted[key] = (indexes, {*earlier, *audiences})
        if key not in _running:
            _running.add(key)
            threading.Thread(target=_work_off, args=[key], daemon=True).start()


def _work_off(key: _Key) -> None:
    while True:
        with _lock:
            if key not in _wanted:
                _running.remove(key)
                return
            indexes, audiences = _wanted.pop(key)
        with activity.job():
            good = _Job(indexes, tuple(audiences)).run()
        if not good:
            time.sleep(_RETRY_SECONDS)


class _Job:
    def __init__(self, indexes: Indexes, audiences: tuple[Audience, ...]) -> None:
        self._indexes = indexes
        self._audiences = audiences
        self._counts = {"embedded": 0, "stored": 0}

    def run(self) -> bool:
        """Whether it went well. `status` shows how it went, since nobody is there to be told."""
        workspace = self._indexes.workspace
        try:
            mending(self._catch_up)
            record_run(workspace, JOB, self._counts)
        except _StoppedError:
            pass
        except Exception as error:
            if workspace.memory_dir.is_dir():
                record_run(workspace, JOB, error=error)
            return False
        return True

    def _pause(self) -> None:
        activity.wait_for_requests(_GIVE_WAY_SECONDS)
        time.sleep(0.005)  # Whoever waits for one of our locks, in any process, gets it now.
        if activity.leaving.is_set() or not all(index.is_current() for index in self._indexes.each(self._audiences)):
            raise _StoppedError

    def _stored(self, count: int) -> None:
        self._counts["stored"] += count
        self._pause()

    def _catch_up(self) -> None:
        indexes, audiences = self._indexes, self._audiences
        self._pause()
        indexes.encoder.prepare()
        indexes.encoder.load()
        self._pause()
        if Audience.CHATS in audiences:
            indexes.sync_chats()
        while indexes.pending(audiences):
            with _cores:
                self._counts["embedded"] += indexes.embed(audiences, time.monotonic() + _SLICE_SECONDS, _EMBED_AT_ONCE)
            self._pause()
        for index in indexes.each(audiences):
            if index.chroma_lags():
                index.fill_chroma(self._stored, _STORE_AT_ONCE)
                with index.opened():  # Filling closes Chroma, and opening it takes a second that no caller should pay.
                    index.nearest.search(indexes.encoder.encode(["warm up"]), 1)
