"""The nearest vectors of one index: an exact scan while that is quick, else Chroma and a scan of what it lacks."""

import logging
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from ..embeddings.encoder import Vectors
from ..workspace.errors import BusyError, MemsearchError
from .chroma import Chroma
from .store import Store, as_matrix

log = logging.getLogger("agent_memsearch")

SCAN_UP_TO = 20_000
"""Up to this many chunks a scan takes about a millisecond, and saves the time that importing Chroma takes."""
MAX_LAG = 1000

Scored = list[tuple[float, bytes]]


def best_of(keys: Sequence[bytes], scores: Vectors, count: int) -> Scored:
    places = np.argpartition(-scores, count)[:count] if len(scores) > count else np.arange(len(scores))
    return [(score, keys[place]) for score, place in zip(scores[places].tolist(), places.tolist(), strict=True)]


def _decoded(stored: Mapping[bytes, bytes]) -> dict[bytes, Vectors]:
    return {key: np.frombuffer(vector, np.float32) for key, vector in stored.items()}


def scan(vectors: Mapping[bytes, Vectors], queries: Vectors, count: int) -> list[Scored]:
    if not vectors:
        return [[] for _ in queries]
    keys, matrix = list(vectors), np.array(list(vectors.values()))
    return [best_of(keys, matrix @ query, count) for query in queries]


class Nearest:
    def __init__(self, store: Store, chroma: Chroma) -> None:
        self._store = store
        self._chroma = chroma
        self._serial = 0
        self._keys: list[bytes] = []
        self._rows: dict[bytes, int] = {}
        self._matrix: Vectors = np.zeros((0, 0), np.float32)
        self.stale = 0

    @property
    def wants_chroma(self) -> bool:
        return self._chroma.url is not None or self._store.size > SCAN_UP_TO

    def note_dropped(self, count: int) -> None:
        """Dropped vectors stay in the matrix, where they match no chunk, until there are many."""
        self.stale += count
        if self.stale > 50:
            self._forget()

    def _forget(self) -> None:
        self._serial, self._keys, self._rows, self.stale = 0, [], {}, 0
        self._matrix = np.zeros((0, 0), np.float32)

    def vectors(self, keys: Collection[bytes]) -> dict[bytes, Vectors]:
        """The vectors of those keys that have one. The matrix is quicker than the store, where it has them all."""
        if self._rows and not self.wants_chroma:
            self._load_new()
            return {key: self._matrix[self._rows[key]] for key in keys if key in self._rows}
        return _decoded(self._store.vectors(list(keys)))

    def search(self, queries: Vectors, count: int) -> list[Scored]:
        """For each query, at least the `count` nearest keys with their cosines, in no order."""
        if self.wants_chroma and (found := self._ask_chroma(queries, count)) is not None:
            self._forget()
            return found
        self._load_new()
        if not self._keys:
            return [[] for _ in queries]
        matrix = self._matrix[: len(self._keys)]
        return [best_of(self._keys, matrix @ query, count + self.stale) for query in queries]

    def _load_new(self) -> None:
        while rows := self._store.vectors_after(self._serial, 5000):
            added = as_matrix([vector for _, _, vector in rows])
            start, end = len(self._keys), len(self._keys) + len(rows)
            if end > len(self._matrix):
                grown = np.empty((max(end, self._store.size) * 5 // 4, added.shape[1]), np.float32)
                if start:
                    grown[:start] = self._matrix[:start]
                self._matrix = grown
            self._matrix[start:end] = added
            self._keys += [key for _, key, _ in rows]
            self._rows.update(zip(self._keys[start:], range(start, end), strict=True))
            self._serial = rows[-1][0]

    def _ask_chroma(self, queries: Vectors, count: int) -> list[Scored] | None:
        """None if Chroma is busy, far behind or failing, or can't give so many."""
        store = self._store
        try:
            with self._chroma.lock.held(0):
                serial, dropped = self._chroma.holds(store.generation), len(store.dropped())
                if not serial or store.vector_count(after=serial) + dropped > MAX_LAG:
                    return None
                if not self._chroma.can_give(count + dropped):
                    return None
                found = self._chroma.nearest(queries, count + dropped)
                if not all(found):  # The server has lost the collection. It now lags, and so will be refilled.
                    self._chroma.discard()
                    return None
        except BusyError:
            return None
        except MemsearchError as error:
            log.warning("searched the local cache, because %s", error)
            return None
        lacking = {key: vector for _, key, vector in store.vectors_after(serial)}
        pairs = zip(queries, found, strict=True)
        return [scan(_decoded(store.vectors(keys) | lacking), query[None], count)[0] for query, keys in pairs]
