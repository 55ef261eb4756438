"""The index of one audience: its folder, its lock, and keeping it sound and equal to the notes."""

import hashlib
import logging
import os
import sqlite3
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from ..workspace.annotations.ids import NoteIds
from ..workspace.annotations.in_notes import MAY_HAVE_CUES, cues_in
from ..workspace.errors import BusyError, WorkspaceError
from ..workspace.files.jsonfiles import private_folder
from ..workspace.files.text import regular
from ..workspace.layout import Workspace
from ..workspace.notes.blocks import Kind
from ..workspace.notes.conventions import is_log
from ..workspace.notes.entries import with_front_matter
from ..workspace.privacy.layers import Note
from ..workspace.privacy.sessions import Audience
from ..workspace.writing.placing import hidden_lines
from .chroma import BATCH, Chroma, ChromaServer
from .chunks import Chunk
from .nearest import MAX_LAG, Nearest
from .pages import chunks_of_page
from .seals import Lock, read_seal, stamp_of, write_seal
from .store import Store, as_matrix, sound_vectors

log = logging.getLogger("agent_memsearch")

FORMAT = 18
"""Raise this with any change to the schema, chunks, terms, traits or redaction. Indexes then rebuild."""
LOCK_SECONDS = 300.0


class DamagedIndexError(WorkspaceError):
    """SQLite found damage that the seal didn't show. The index is marked, and the next use rebuilds it."""


class Synced(NamedTuple):
    removed: int
    freed: dict[bytes, bytes]


Notes = Mapping[str, tuple[Note, os.stat_result]]


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"


def _settled(status: os.stat_result) -> bool:
    """Whether the file's clock has moved on, so that a further edit would change its stamp."""
    tick = 30_000_000 if status.st_ctime_ns % 10_000_000 else 2_500_000_000
    return abs(time.time_ns() - status.st_ctime_ns) > tick


def _identified(chunk: Chunk, ids: NoteIds) -> Chunk:
    found = ids.at(chunk.start_line)
    return replace(chunk, entry=found.id, offset=chunk.start_line - found.entry.start_line) if found else chunk


class Index:
    def __init__(self, folder: Path, audience: Audience, fingerprint: str, server: ChromaServer) -> None:
        self.folder = folder
        self.audience = audience
        self.chroma = Chroma(folder, server)
        self._fingerprint = fingerprint
        self._lock = Lock(folder / "index.lock")
        self.embedding = Lock(folder / "embedding.lock")
        """Held while a batch is embedded, only so that nobody else spends time on the same one."""
        self._file = folder / "index.sqlite3"
        self._old = folder / "old.sqlite3"
        self._seal = folder / "index.json"
        self._seen: dict[str, Any] = {}
        self._store: Store | None = None
        self._depth = 0
        self._synced_with: Notes | None = None
        self._unsettled: set[str] = set()
        self.synced = False
        self.nearest: Nearest

    @contextmanager
    def opened(self, timeout: float = LOCK_SECONDS, warn: Callable[[str], object] = log.warning) -> Iterator[Store]:
        """The store, locked and sound. What is written to it is committed and sealed on the way out."""
        if not (self.folder / "index.lock").exists():
            in_groups = self.audience is Audience.GROUP
            private_folder(self.folder.parents[in_groups])
            self.folder.parent.mkdir(mode=0o700, exist_ok=True)
            self.folder.mkdir(mode=0o700, exist_ok=True)
        with self._lock.held(timeout):
            if self._depth and self._store:
                yield self._store
                return
            self._depth += 1
            try:
                store = self._sound_store(warn)
                yield store
                self._commit(store)
            except BaseException as error:
                self._abandon(error)
                raise
            finally:
                self._depth -= 1

    def _abandon(self, error: BaseException) -> None:
        if self._store and self._store.db.in_transaction:
            self._close()  # Rolls back, and forgets what was cached.
        if isinstance(error, sqlite3.Error):
            self._close()
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")):
                raise WorkspaceError(f"can't write the index ({error}); free space in {self.folder}") from error
            self._seal.unlink(missing_ok=True)
            raise DamagedIndexError(f"the index is damaged ({error}); run `memsearch index --rebuild`") from error

    def _close(self) -> None:
        if self._store:
            self._store.db.close()
        self._store = self._synced_with = None
        self.synced = False

    def _commit(self, store: Store) -> None:
        if store.db.in_transaction or not self._seen:
            store.db.commit()
            built_by = {"format": FORMAT, "model": self._fingerprint, "home": self._home()}
            self._seen = built_by | {"stamp": stamp_of(self._file), "write": uuid.uuid4().hex}
            write_seal(self._seal, self._seen)

    def _home(self) -> str:
        return f"{self.folder.stat().st_ino} {self.folder}"

    def _fault(self, seal: dict[str, Any]) -> str | None:
        if seal.get("format", FORMAT) != FORMAT:
            return "is from another version"
        if seal.get("stamp") != stamp_of(self._file):
            at_home = seal.get("home") in (None, self._home())
            return "was interrupted or damaged" if at_home else "came with a copy of the workspace"
        return None if seal.get("model") == self._fingerprint else "is from another model"

    def is_current(self) -> bool:
        """Whether it is there as this model left it, so that opening it would create and rebuild nothing."""
        if not self._seal.exists():
            return False
        with self._lock.held(LOCK_SECONDS):
            return self._fault(read_seal(self._seal)) is None

    def _sound_store(self, warn: Callable[[str], object]) -> Store:
        seal = read_seal(self._seal)
        if fault := self._fault(seal):
            if seal or self._file.exists():
                warn(f"the index {fault}; rebuilding it from the notes")
            return self.start_afresh(keep_vectors=True)
        if self._store is None or seal != self._seen:
            self._seen = seal
            store = self._open()
            self._check_chroma(store)
            return store
        return self._store

    def _open(self) -> Store:
        self._close()
        self._store = Store(self._file, self.audience, self._fingerprint)
        self.nearest = Nearest(self._store, self.chroma)
        return self._store

    def _check_chroma(self, store: Store) -> None:
        try:
            with self.chroma.lock.held(0):
                self.chroma.holds(store.generation)
        except BusyError:
            return

    def start_afresh(self, *, keep_vectors: bool) -> Store:
        """Swap in an empty store. The next sync takes what vectors it can from the old one. Hold the lock."""
        self._close()
        self._seal.unlink(missing_ok=True)
        self._seen = {}
        # If a rebuild was itself interrupted, the older store is the fuller one.
        keep = keep_vectors and self._file.exists() and not self._old.exists()
        for suffix in ("-journal", ""):
            file, old = Path(f"{self._file}{suffix}"), Path(f"{self._old}{suffix}")
            if keep and file.exists():
                file.replace(old)
            file.unlink(missing_ok=True)
            if not keep_vectors:
                old.unlink(missing_ok=True)
        store = self._open()
        self._commit(store)
        return store

    def reset(self, *, keep_vectors: bool) -> None:
        """Empty the index, Chroma too."""
        with self.opened():
            pass
        with self.chroma.lock.held(LOCK_SECONDS), self._lock.held(LOCK_SECONDS):
            self.start_afresh(keep_vectors=keep_vectors)
            self.chroma.discard()

    def sync(
        self, notes: Notes, read: Callable[[str], str], spare: Mapping[bytes, bytes], most_new: int | None = None
    ) -> Synced:
        """Make the stored text equal to these notes. `spare` vectors are used where they fit; the rest are pending.

        Of the notes that it has never read, it takes the `most_new` newest, and leaves the others for the next call.
        """
        with self.opened() as store:
            if notes is self._synced_with and not self._unsettled:
                return Synced(0, {})
            changed = self._changed(store, notes)
            new = [notes[path][0] for path in changed if path not in store.files and most_new is not None]
            later = {note.path for note in sorted(new, key=lambda note: note.date or date.max)[::-1][most_new:]}
            changed = [path for path in changed if path not in later]
            self._synced_with, self.synced = None, False
            removed = sum(store.remove_file(path) for path in store.files.keys() - notes.keys())
            removed += sum(self._sync_note(store, *notes[path], read) for path in changed)
            freed = store.drop_unused()
            self.nearest.note_dropped(len(freed))
            if store.db.in_transaction:
                store.use_spares()
            if spare:
                store.put_vectors(spare.items())
            if self._old.exists() and not later:
                store.put_vectors(sound_vectors(self._old))
                self._commit(store)
                self._old.unlink()
                Path(f"{self._old}-journal").unlink(missing_ok=True)
            self._unsettled = later | {path for path in changed if not store.files[path].stamp}
            self._synced_with, self.synced = notes, True
            self._commit(store)  # A search follows under the same lock, and its failure must not undo this.
            return Synced(removed, freed)

    def sync_cues(self, workspace: Workspace, shelf: str) -> None:
        with self.opened() as store:
            store.cues.sync(workspace, shelf)
            self._commit(store)

    def _changed(self, store: Store, notes: Notes) -> list[str]:
        """The notes to read, in the order of their ids, in which SQLite stores them fastest."""

        def differs(note: Note, status: os.stat_result) -> bool:
            record = store.files.get(note.path)
            return record is None or record.stamp != _stamp(status) or record.note != note or bool(record.problem)

        # A scan that follows file events reuses the very objects of the notes that had none.
        before = self._synced_with or {}
        suspects = (path for path, found in notes.items() if found is not before.get(path) or path in self._unsettled)
        return sorted((path for path in suspects if differs(*notes[path])), key=store.file_id)

    def _sync_note(self, store: Store, note: Note, status: os.stat_result, read: Callable[[str], str]) -> int:
        stamp = _stamp(status) if _settled(status) else ""
        try:
            text, problem = read(note.path), None
        except WorkspaceError as error:
            text, problem = "", str(error)
        digest = hashlib.blake2b(text.encode(), digest_size=16).digest()
        record = store.files.get(note.path)
        if record and (record.note, record.digest, record.problem) == (note, digest, problem):
            if record.stamp in ("", stamp):  # Not worth a write, which would make every other process reload.
                store.files[note.path] = store.files_by_id[record.id] = record._replace(stamp=stamp)
            else:
                store.put_record(record._replace(stamp=stamp))
            return 0
        private = self.audience in (Audience.PRIVATE, Audience.CHATS)
        # Cues in any note are the owner's.
        has_cues = private and not note.is_chat and MAY_HAVE_CUES.search(text) is not None
        unmarked = private and note.shared and not has_cues and not hidden_lines(regular(text).split("\n"))
        entries = [] if unmarked else with_front_matter(text, note.date, private=not note.shared)
        # The log quotes what consolidation changed, which would only repeat MEMORY.md or bring back old facts.
        own = [entry for entry in entries if entry.private == private and not (is_log(note.path) and entry.managed)]
        chunks = chunks_of_page(note, own, is_blank=not (text.strip() or problem))
        ids = NoteIds(note, [entry for entry in entries if entry.kind is not Kind.FRONT_MATTER])
        chunks = [_identified(chunk, ids) for chunk in chunks]
        store.cues.put(note.path, cues_in(ids, regular(text)) if has_cues and not note.group else ())
        return store.put_file(note, stamp, digest, chunks, problem)

    def chroma_lags(self) -> bool:
        """Whether reads would use Chroma, and it is too far behind for them."""
        try:
            with self.opened() as store:
                if not self.nearest.wants_chroma:
                    return False
                with self.chroma.lock.held(0):
                    serial = self.chroma.holds(store.generation)
                behind = store.vector_count(after=serial) + len(store.dropped())
                return behind > (0 if self.chroma.url else MAX_LAG // 2)
        except BusyError:
            return False

    def fill_chroma(self, advance: Callable[[int], object], batch: int = BATCH) -> None:
        """Bring Chroma level with the cache, in short batches, leaving the store free for readers meanwhile."""
        with self.opened():
            pass
        with self.chroma.lock.held(LOCK_SECONDS):
            try:
                self._fill_chroma(advance, batch)
                with self.opened() as store:
                    serial = self.chroma.holds(store.generation)
                    expected = store.vector_count() - store.vector_count(after=serial)
                if self.chroma.url and serial and self.chroma.count() < expected:
                    self.chroma.discard()  # The server has lost some.
                    self._fill_chroma(advance, batch)
            finally:
                self.chroma.release()

    def _fill_chroma(self, advance: Callable[[int], object], batch: int) -> None:
        while True:
            with self.opened() as store:
                generation = store.generation
                serial = self.chroma.holds(generation)
                dropped, rows = store.dropped(), store.vectors_after(serial, batch)
            if dropped:
                if serial:
                    self.chroma.delete(generation, dropped, serial)
                with self.opened() as store:
                    store.clear_dropped(dropped)
            if not rows:
                return
            _, keys, vectors = zip(*rows, strict=True)
            self.chroma.add(generation, keys, as_matrix(vectors), rows[-1][0], first=not serial)
            advance(len(rows))
