"""A workspace's indexes, kept level with its notes: shared, private, saved chats, and each separate group's."""

import copy
import logging
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from ..embeddings.encoder import Encoder, Reranker, load_encoder
from ..workspace.annotations.store import shelf_for
from ..workspace.errors import BusyError, ServiceError
from ..workspace.layout import Workspace
from ..workspace.notes.scans import Scan
from ..workspace.privacy.groups import GROUPS_FOLDER
from ..workspace.privacy.layers import Note
from ..workspace.privacy.sessions import Audience, Session
from .chroma import ChromaServer
from .chunks import Chunk
from .corpus import Corpus
from .index import LOCK_SECONDS, DamagedIndexError, Index
from .index_report import IndexReport, LayerCount
from .location import index_folder
from .registry import index_at
from .rule_table import write_rule_table

log = logging.getLogger("agent_memsearch")
R = TypeVar("R")

BOTH = (Audience.SHARED, Audience.PRIVATE)
WITH_CHATS = (*BOTH, Audience.CHATS)
_CHATS_IN_A_HURRY = 20
"""A read that has a time limit takes in no more new chats than this."""
_CHATS_AT_ONCE = 100
# About two seconds of work on a CPU, which is how often the bar moves and the most that an interruption loses.
_EMBED_AT_ONCE = {"onnx": 512, "torch": 64}
_WAIT_FOR_ANOTHERS_BATCH = 10.0  # seconds


@dataclass(frozen=True)
class Neighbour:
    chunk: Chunk
    cosine: float


class Indexes:
    """Cheap to make. An audience's index is never opened unless a call names that audience."""

    has_background = False
    """Whether `catch_up_later` does anything, as it does in the daemon."""

    def __init__(self, workspace: Workspace, env: Mapping[str, str], progress: bool = False) -> None:
        self.workspace = workspace
        self.folder = index_folder(workspace)
        self.encoder: Encoder = load_encoder(workspace.settings.model, workspace.settings.backend)
        settings, token = workspace.settings, env.get("MEMSEARCH_CHROMA_TOKEN")
        self._server = ChromaServer(settings.chroma_url, settings.chroma_tenant, settings.chroma_database, token)
        self._progress = progress
        self._unfollowed: dict[str, str] = {}

    def seen_by(self, group: str | None) -> "Indexes":
        view = copy.copy(self)
        view.workspace = self.workspace.seen_by(group)
        return view

    def audiences_of(self, session: Session) -> tuple[Audience, ...]:
        if self.workspace.group:
            return Audience.SHARED, Audience.GROUP
        return BOTH if session is Session.MAIN else (Audience.SHARED,)

    def searched_by(self, session: Session) -> tuple[Audience, ...]:
        """A search reads the owner's saved chats too. A writer never compares with those."""
        return WITH_CHATS if (audiences := self.audiences_of(session)) == BOTH else audiences

    def folder_of(self, audience: Audience) -> Path:
        group = self.workspace.group
        assert audience is Audience.SHARED or (audience is Audience.GROUP) == bool(group)
        return self.folder / GROUPS_FOLDER / str(group) if audience is Audience.GROUP else self.folder / audience

    def each(self, audiences: Sequence[Audience]) -> list[Index]:
        built_with = (self.encoder.fingerprint, self._server)
        return [index_at(self.folder_of(each), each, *built_with) for each in Audience if each in audiences]

    def _bar(self, label: str, total: int, unit: str = " entries") -> tqdm:
        quiet = not self._progress or not total
        pace = 0.1 if sys.stderr and sys.stderr.isatty() else 10
        return tqdm(desc=label, total=total, unit=unit, delay=2, mininterval=pace, leave=False, disable=quiet)

    def prepare(self, model: Encoder | Reranker) -> None:
        model.prepare(self._progress)

    def scan(self, *, outside: bool) -> Scan:
        return self.workspace.scan(outside=outside)

    def sync(self, audiences: Sequence[Audience]) -> int:
        """Make the text and keywords equal to the notes. Returns how many chunks went."""
        with self._locked(audiences, LOCK_SECONDS) as indexes:
            return self._sync(indexes)

    def sync_chats(self) -> None:
        """As `sync` does, but in steps, between which a search can have its turn."""
        total, done = len(self.scan(outside=False).chats), -1
        with self._bar("indexing", total, " files") as bar:
            while True:
                with self._locked([Audience.CHATS], LOCK_SECONDS) as indexes, indexes[0].opened() as store:
                    self._sync(indexes, _CHATS_AT_ONCE)
                    before, done = done, len(store.files)
                if done in (before, total):
                    return
                bar.update(done - bar.n)
                time.sleep(0.05)

    @contextmanager
    def _locked(self, audiences: Sequence[Audience], timeout: float) -> Iterator[list[Index]]:
        indexes, warn_once = self.each(audiences), cache(log.warning)
        with ExitStack() as stack:
            for index in indexes:
                stack.enter_context(index.opened(timeout, warn_once))
            yield indexes

    def _sync(self, indexes: list[Index], most_new_chats: int | None = None) -> int:
        # Under the lock, or a slow process could bring back what a quick one has removed.
        scan = self.scan(outside=any(index.audience is Audience.PRIVATE for index in indexes))
        self._unfollowed = scan.skipped
        removed, spare = 0, {}
        for index in indexes:
            if index.audience is Audience.CHATS:
                removed += index.sync(scan.chats, self.workspace.read, {}, most_new_chats).removed
                continue
            # A note that has turned private brings its vectors along. Nothing goes the other way.
            shared, own = index.audience is Audience.SHARED, index.audience is Audience.GROUP
            notes = scan.shared if shared else scan.of_the_group if own else scan.without_chats
            gone, spare = index.sync(notes, self.workspace.read, spare)
            removed += gone
            index.sync_cues(self.workspace, shelf_for(index.audience, self.workspace))
        if tuple(index.audience for index in indexes[:2]) == BOTH:
            self._list_rules(indexes[:2])
        return removed

    def _list_rules(self, indexes: list[Index]) -> None:
        with ExitStack() as stack:
            parts = [(stack.enter_context(index.opened()), index.nearest) for index in indexes]
            write_rule_table(Corpus(parts), self.folder, " ".join(store.version_of_rules() for store, _ in parts))

    def pending(self, audiences: Sequence[Audience]) -> int:
        """How many texts still wait for their vectors."""
        count = 0
        for index in self.each(audiences):
            with index.opened() as store:
                count += store.pending_count()
        return count

    def embed(self, audiences: Sequence[Audience], deadline: float | None = None, batch: int | None = None) -> int:
        """Embed what is pending, shared text first and outside the locks, until done or `time.monotonic()` passes
        the deadline. Each batch is stored at once, so an interrupted run resumes. Returns how many were embedded.
        """
        embedded, batch = 0, batch or _EMBED_AT_ONCE[self.encoder.backend]
        if not (total := self.pending(audiences)):
            return 0
        self.prepare(self.encoder)
        with self._bar("embedding", total if deadline is None else 0) as bar:
            for index in self.each(audiences):
                while (stored := self._embed_batch(index, deadline, batch)) is not None:
                    embedded += stored
                    if not bar.disable:  # Another process may be doing a share.
                        bar.update(max(total - self.pending(audiences) - bar.n, 0))
        return embedded

    def _embed_batch(self, index: Index, deadline: float | None, batch: int) -> int | None:
        """How many vectors were stored. None if nothing is pending, or the time is up."""
        left = LOCK_SECONDS if deadline is None else deadline - time.monotonic()
        with ExitStack() as stack:
            with suppress(BusyError):  # Its holder may be stuck, and doing a batch twice harms nothing.
                stack.enter_context(index.embedding.held(min(left, _WAIT_FOR_ANOTHERS_BATCH)))
            if deadline is not None and time.monotonic() >= deadline:
                return None
            with index.opened() as store:
                waiting = store.pending(batch)
            return self._embed_these(index, waiting) if waiting else None

    def _embed_these(self, index: Index, waiting: Sequence[tuple[bytes, str]]) -> int:
        keys, texts = zip(*waiting, strict=True)
        vectors = self.encoder.encode(texts)
        with index.opened() as store:
            return store.put_vectors(zip(keys, map(np.ndarray.tobytes, vectors), strict=True))

    def embed_at(self, audiences: Sequence[Audience], places: Sequence[tuple[str, int]]) -> None:
        """Embed, out of turn, the chunks that start at these paths and lines and have no vector yet."""
        for index in self.each(audiences):
            with index.opened() as store:
                waiting = [found for place in places for found in store.pending_at(*place)]
            if waiting:
                self._embed_these(index, waiting[: 2 * len(places)])

    def _fill_chroma(self, index: Index) -> None:
        with index.opened() as store:
            size = store.size
        with self._bar("storing", size) as bar:
            index.fill_chroma(bar.update)

    def chroma_lags(self, audiences: Sequence[Audience]) -> bool:
        return any(index.chroma_lags() for index in self.each(audiences))

    def catch_up_chroma(self, audiences: Sequence[Audience]) -> None:
        """Fill Chroma where reads want it and it has fallen behind. They can do without, so a failure only warns."""
        for index in self.each(audiences):
            try:
                if index.chroma_lags():
                    self._fill_chroma(index)
            except ServiceError as error:
                log.warning("%s", error)

    def catch_up_later(self, audiences: Sequence[Audience]) -> None:
        """Have the model loaded, what is pending embedded, and Chroma filled, with no caller waiting."""

    def build(self, audiences: Sequence[Audience] = BOTH, *, rebuild: bool = False) -> IndexReport:
        """Index everything, and wait for it."""

        def run() -> IndexReport:
            for index in self.each(audiences) if rebuild else ():
                index.reset(keep_vectors=False)
            removed, embedded = self.sync(audiences), self.embed(audiences)
            for index in self.each(audiences):
                self._fill_chroma(index)
            counts = self.counts(audiences).values()
            files, chunks = sum(count.files for count in counts), sum(count.chunks for count in counts)
            return IndexReport(files, chunks, embedded, removed, self.skipped(audiences))

        report = mending(run)
        if Audience.PRIVATE in audiences:
            if rebuild:
                self._empty_those_of_groups()
            for group in self.workspace.groups():
                self.seen_by(group).build([Audience.GROUP])
        return report

    def _empty_those_of_groups(self) -> None:
        """Also those that are left from a group that has gone, or from when groups were separate."""
        for folder in sorted((self.folder / GROUPS_FOLDER).glob("*/")):
            index_at(folder, Audience.GROUP, self.encoder.fingerprint, self._server).reset(keep_vectors=False)

    def purge(self) -> None:
        """Rewrite every index, so that no byte of text that has left the notes remains in any."""
        self._empty_those_of_groups()
        for index in self.each(WITH_CHATS):
            index.reset(keep_vectors=True)
        self.sync_chats()
        self.build()

    def counts(
        self, audiences: Sequence[Audience], session: Session = Session.MAIN, today: date = date.min
    ) -> dict[str, LayerCount]:
        """For each layer, the files and chunks that are indexed and that the session sees."""
        files: dict[str, set[str]] = {}
        chunks: Counter[str] = Counter()
        for index in self.each(audiences):
            with index.opened() as store:
                for record in store.files.values():
                    if not record.problem and self.workspace.sees(session, record.note, today):
                        files.setdefault(record.note.layer, set()).add(record.note.path)
                        chunks[record.note.layer] += record.chunks
        return {layer: LayerCount(len(paths), chunks[layer]) for layer, paths in sorted(files.items())}

    def sizes(self) -> dict[Note, int]:
        """How many chunks each readable note has now, in both indexes together."""

        def run() -> dict[Note, int]:
            self.sync(BOTH)
            chunks: Counter[Note] = Counter()
            for index in self.each(BOTH):
                with index.opened() as store:
                    chunks.update({record.note: record.chunks for record in store.files.values() if not record.problem})
            return chunks

        return mending(run)

    def skipped(
        self, audiences: Sequence[Audience], session: Session = Session.MAIN, today: date = date.min
    ) -> dict[str, str]:
        """Why each file that the session would see isn't indexed, as of the last sync."""
        reasons = dict(self._unfollowed) if Audience.PRIVATE in audiences else {}
        for index in self.each(audiences):
            with index.opened() as store:
                for record in store.files.values():
                    if record.problem and self.workspace.sees(session, record.note, today):
                        reasons[record.note.path] = record.problem
        return dict(sorted(reasons.items()))

    @contextmanager
    def corpus(
        self,
        audiences: Sequence[Audience],
        timeout: float = LOCK_SECONDS,
        *,
        sync: bool = True,
        in_a_hurry: bool = False,
    ) -> Iterator[Corpus]:
        """What those audiences' indexes hold, level with the notes, and locked for as long as it is in use."""
        with self._locked(audiences, timeout) as indexes, ExitStack() as stack:
            # A store that was found damaged just now is empty, whatever the caller did before.
            if sync or not all(index.synced for index in indexes):
                self._sync(indexes, _CHATS_IN_A_HURRY if in_a_hurry else None)
            yield Corpus([(stack.enter_context(index.opened()), index.nearest) for index in indexes])

    def chunks(self, audiences: Sequence[Audience]) -> list[Chunk]:
        """Every chunk, by path and line."""

        def run() -> list[Chunk]:
            with self.corpus(audiences) as corpus:
                return sorted(map(corpus.chunk, corpus.rows()), key=lambda chunk: (chunk.path, chunk.start_line))

        return mending(run)

    def similar(self, texts: Sequence[str], audiences: Sequence[Audience], k: int = 5) -> list[list[Neighbour]]:
        """For each text, the chunks that have one of the `k` nearest vectors, nearest first."""

        def run() -> list[list[Neighbour]]:
            self.sync(audiences)
            self.embed(audiences)
            with self.corpus(audiences) as corpus:
                if not corpus.size:
                    return [[] for _ in texts]
            self.prepare(self.encoder)
            vectors = self.encoder.encode(texts)
            with self.corpus(audiences) as corpus:
                return [_neighbours(corpus, found) for found in corpus.nearest(vectors, k)]

        return mending(run) if texts else []


def _neighbours(corpus: Corpus, found: list[tuple[float, list[int]]]) -> list[Neighbour]:
    cosines = {chunk_id: cosine for cosine, ids in found for chunk_id in ids}
    rows = corpus.rows(np.array(list(cosines), np.int64))
    neighbours = [Neighbour(corpus.chunk(row), cosines[row.id]) for row in rows]
    return sorted(neighbours, key=lambda near: (-round(near.cosine, 5), near.chunk.path, near.chunk.start_line))


def mending(work: Callable[[], R]) -> R:
    """Do the work, again if it met a damaged index: once for each that a session has."""
    for _ in WITH_CHATS:
        try:
            return work()
        except DamagedIndexError:
            continue
    return work()
