"""What one read may see, across the indexes that are open to it. Every count and statistic is of that alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..embeddings.encoder import Vectors
from ..workspace.privacy.layers import Note
from ..workspace.privacy.sessions import Audience
from .chunks import Chunk
from .cues import CueTable
from .nearest import Nearest, Scored, scan
from .store import AUDIENCE_BITS, AUDIENCE_SHIFT, PLACE_BITS, FileRecord, Ids, Key, Row, Store

_NONE = np.zeros(0, np.int64)


def among(ids: Ids, members: Ids) -> NDArray[np.bool_]:
    """Which of the ids are in the sorted array `members`."""
    if not len(members):
        return np.zeros(ids.shape, bool)
    return members[np.minimum(members.searchsorted(ids), len(members) - 1)] == ids


class Corpus:
    """Valid while its indexes are locked. The parts come in the order of their ids, so joined ids stay sorted.

    `cued` are the stores whose cues count, if those aren't its own.
    """

    def __init__(
        self, parts: Sequence[tuple[Store, Nearest]], scope: Ids | None = None, cued: Sequence[Store] = ()
    ) -> None:
        self._parts = parts
        self._stores = [store for store, _ in parts]
        self._by_bits = {AUDIENCE_BITS[store.audience]: store for store in self._stores}
        self._scope = scope
        self._cued = cued or self._stores

    def apart(self) -> list["Corpus"]:
        """The notes, and then the owner's saved chats, leaving out whichever is empty."""
        halves = []
        for of_chats in (False, True):
            parts = [part for part in self._parts if (part[0].audience is Audience.CHATS) == of_chats]
            scope = self._scope
            if scope is not None:
                scope = scope[(scope >> AUDIENCE_SHIFT == AUDIENCE_BITS[Audience.CHATS]) == of_chats]
            halves.append(Corpus(parts, scope, self._stores))
        return [half for half in halves if half.size]

    def narrowed(self, keep: Callable[[Note], bool] | None, since: date | None, until: date | None) -> "Corpus":
        """The corpus of the chunks in those notes and between those days, both included."""
        scope = self._scope
        if keep is not None:
            records = sorted((r.id, r.chunks) for store in self._stores for r in store.files.values() if keep(r.note))
            kept = np.concatenate([_NONE, *((file_id << PLACE_BITS) + np.arange(n) for file_id, n in records)])
            scope = self.visible(kept)
        if since or until:
            first, last = (since or date.min).toordinal(), (until or date.max).toordinal()
            dated = np.concatenate([store.ids_between(first, last) for store in self._stores])
            scope = dated if scope is None else dated[among(dated, scope)]
        return Corpus(self._parts, scope, self._cued)

    def only(self, ids: Ids) -> "Corpus":
        return Corpus(self._parts, self.visible(np.unique(ids)), self._cued)

    def some_ids(self, count: int) -> Ids:
        """The first chunks of a narrowed corpus."""
        return _NONE if self._scope is None else self._scope[:count]

    def visible(self, ids: Ids) -> Ids:
        return ids if self._scope is None else ids[among(ids, self._scope)]

    def _store_of(self, chunk_id: int) -> Store:
        return self._by_bits[chunk_id >> AUDIENCE_SHIFT]

    @property
    def size(self) -> int:
        return sum(store.size for store in self._stores) if self._scope is None else len(self._scope)

    def file(self, chunk_id: int) -> FileRecord:
        return self._store_of(chunk_id).files_by_id[chunk_id >> PLACE_BITS]

    def chunk(self, row: Row) -> Chunk:
        return self._store_of(row.id).chunk(row)

    def postings(self, column: str, term: str) -> Ids:
        return self.visible(np.concatenate([store.postings(column, term) for store in self._stores]))

    def terms_starting(self, prefix: str) -> list[str]:
        """Terms that may be in the corpus. Their postings tell."""
        return sorted({term for store in self._stores for term in store.terms_starting(prefix)})

    def rows(self, ids: Ids | None = None) -> list[Row]:
        """The rows of those ids that are visible, in the order of their ids."""
        wanted = self._scope if ids is None else self.visible(np.unique(ids))
        return sorted(row for store in self._stores for row in store.rows(wanted))

    def twins_of(self, ids: Ids) -> dict[int, bytes]:
        return {chunk_id: twin for store in self._stores for chunk_id, twin in store.column("twin", ids)}

    def entries_of(self, ids: Ids) -> dict[int, str]:
        return {chunk_id: entry for store in self._stores for chunk_id, entry in store.column("entry", ids)}

    def cues(self) -> list[CueTable]:
        """Those of each index that has any. A cue's entry may not be visible."""
        return [table for store in self._cued for table in store.cues.tables()]

    def ids_by(self, column: str, values: Iterable[Key]) -> dict[Key, list[int]]:
        """The visible chunks that have each `key`, `twin` or `entry`."""
        wanted = list(set(values))
        found = [pair for store in self._stores for pair in store.ids_by(column, wanted)]
        visible = set(self.visible(np.array([chunk_id for _, chunk_id in found], np.int64)).tolist())
        groups: dict[Key, list[int]] = defaultdict(list)
        for value, chunk_id in sorted(found):
            if chunk_id in visible:
                groups[value].append(chunk_id)
        return groups

    def vectors(self, keys: Iterable[bytes]) -> dict[bytes, Vectors]:
        """The vectors of those keys that have one yet."""
        wanted = set(keys)
        found: dict[bytes, Vectors] = {}
        for _, nearest in self._parts:
            found |= nearest.vectors(wanted - found.keys())
        return found

    @cached_property
    def _scope_keys(self) -> list[bytes]:
        assert self._scope is not None
        return sorted({key for store in self._stores for _, key in store.column("key", self._scope)})

    def sample_keys(self, count: int) -> list[bytes]:
        """The keys of a fair sample, which depends on the visible notes alone."""
        if self._scope is not None:
            return sorted(self.vectors(self._scope_keys[:count]))
        return sorted({key for store in self._stores for key in store.lowest_keys(count)})[:count]

    def matrix(self, keys: Sequence[bytes], blank: Vectors) -> Vectors:
        """A row for each key, which is `blank` if its vector isn't ready."""
        found = self.vectors(keys)
        return np.array([found.get(key, blank) for key in keys], np.float32).reshape(len(keys), len(blank))

    def nearest(self, queries: Vectors, count: int) -> list[list[tuple[float, list[int]]]]:
        """For each query, the nearest `count` vectors, best first: the score and the chunks that have it."""
        if self._scope is not None:
            found: list[Scored] = scan(self.vectors(self._scope_keys), queries, count)
        else:
            answers = [nearest.search(queries, count) for _, nearest in self._parts]
            found = [[pair for answer in each for pair in answer] for each in zip(*answers, strict=True)]
        # A vector that was dropped a moment ago may be among them, and has no chunk.
        found = [_best_distinct(scored, count + sum(nearest.stale for _, nearest in self._parts)) for scored in found]
        chunks = self.ids_by("key", (key for scored in found for _, key in scored))
        return [[(score, chunks[key]) for score, key in scored if key in chunks][:count] for scored in found]


def _best_distinct(scored: Scored, count: int) -> Scored:
    """Both indexes may hold the same vector."""
    scores = {key: score for score, key in sorted(scored, reverse=True)}
    return [(score, key) for key, score in list(scores.items())[:count]]
