"""The SQLite half of an index: the file manifest, chunk text, FTS5 and the vector cache."""

import hashlib
import json
import sqlite3
import uuid
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..embeddings.encoder import Vectors
from ..language.keywords import indexed_terms, terms_of
from ..language.markup import plain, split_label
from ..language.records import Record
from ..language.traits import traits_of
from ..workspace.notes.blocks import Kind
from ..workspace.privacy.layers import Layer, Note
from ..workspace.privacy.sessions import Audience
from .chunks import RULE_TERM, Chunk, context_terms, embedded_text, twin_key
from .cues import CUE_SCHEMA, StoredCues

Ids = NDArray[np.int64]
Key = TypeVar("Key", bytes, str)

# A chunk's id is its audience, a hash of its path, and its place in the file. So neighbours have neighbouring ids,
# the ids of a reader's indexes can be mixed, and none depends on the order in which notes were indexed.
PLACE_BITS = 22
AUDIENCE_SHIFT = 61
AUDIENCE_BITS = {Audience.SHARED: 0, Audience.GROUP: 1, Audience.PRIVATE: 1, Audience.CHATS: 2}

_SCHEMA = """
CREATE TABLE facts (generation TEXT);
CREATE TABLE rule_edits AS SELECT 0 AS count;
CREATE TABLE files (path TEXT PRIMARY KEY, id INTEGER UNIQUE, layer TEXT, day INTEGER, shared INTEGER,
    plain INTEGER, chat TEXT, outside TEXT, stamp TEXT, digest BLOB, chunks INTEGER, problem TEXT);
CREATE TABLE chunks (id INTEGER PRIMARY KEY, start_line INTEGER, end_line INTEGER, text TEXT, heading TEXT,
    lead TEXT, kind TEXT, whole INTEGER, day INTEGER, record TEXT, entry TEXT, offset INTEGER,
    part INTEGER, body TEXT, context TEXT, twin BLOB, key BLOB, label TEXT, length INTEGER, traits INTEGER);
CREATE INDEX chunks_by_key ON chunks (key);
CREATE INDEX chunks_by_twin ON chunks (twin);
CREATE INDEX chunks_by_entry ON chunks (entry);
CREATE INDEX chunks_by_day ON chunks (day);
CREATE VIRTUAL TABLE words USING fts5 (body, context, content='', detail=column, columnsize=0,
    tokenize="ascii tokenchars '_'");
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, row);
CREATE TABLE vectors (serial INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB UNIQUE, crc INTEGER, vector BLOB);
CREATE TABLE pending (key BLOB PRIMARY KEY, day INTEGER, text TEXT) WITHOUT ROWID;
CREATE INDEX pending_by_day ON pending (day);
CREATE TABLE spare (key BLOB PRIMARY KEY, day INTEGER, vector BLOB);
CREATE TABLE dropped (key BLOB PRIMARY KEY) WITHOUT ROWID;
"""
_LISTED = "(SELECT value FROM json_each(?))"
_KEYS_AT_ONCE = 500
_SPARE_DAYS = 30


class FileRecord(NamedTuple):
    """A note as it was last read. An empty `stamp` means that only its digest can tell whether it has changed."""

    note: Note
    id: int
    stamp: str
    digest: bytes
    chunks: int
    problem: str | None


class Row(NamedTuple):
    """A chunk as it is stored. `day` is an ordinal or 0; `body`, `context` and `label` are terms with spaces between.

    `length` is in bytes, without markup. `traits` is a sum of `Trait`s.
    """

    id: int
    start_line: int
    end_line: int
    text: str
    heading: str
    lead: str
    kind: str
    whole: int
    day: int
    record: str
    entry: str
    offset: int
    part: int
    body: str
    context: str
    twin: bytes
    key: bytes
    label: str
    length: int
    traits: int


def _rules_in(rows: list[Row]) -> set[tuple[str, int, str]]:
    return {(row.entry, row.offset, row.text) for row in rows if RULE_TERM in row.context.split()}


def _day(ordinal: int) -> date | None:
    return date.fromordinal(ordinal) if ordinal else None


def _ordinal(day: date | None) -> int:
    return day.toordinal() if day else 0


def _ids(joined: str | None) -> Ids:
    return np.sort(np.fromstring(joined, np.int64, sep=",")) if joined else np.zeros(0, np.int64)


def as_matrix(blobs: Sequence[bytes]) -> Vectors:
    return np.frombuffer(b"".join(blobs), np.float32).reshape(len(blobs), -1 if blobs else 0)


class Store:
    """Its owner serialises every call, across processes too, and commits."""

    def __init__(self, path: Path, audience: Audience, fingerprint: str) -> None:
        new = not path.exists()
        self.audience = audience
        self._fingerprint = fingerprint
        self.db = sqlite3.connect(path, check_same_thread=False)
        # The notes are the truth, so a power cut may cost us a rebuild but need not cost every write a flush.
        self.db.executescript("PRAGMA synchronous=OFF; PRAGMA cache_size=-32000;")
        if new:
            # Five vectors of 384 numbers fill a page of this size. Two in a smaller page would waste a quarter.
            self.db.execute("PRAGMA page_size=8192")
            self.db.executescript(
                f"BEGIN; {_SCHEMA} {CUE_SCHEMA} INSERT INTO facts VALUES ('{uuid.uuid4().hex}'); COMMIT;"
            )
        self.generation: str = self._value("SELECT generation FROM facts")
        self.files = {
            path: FileRecord(Note(path, Layer(layer), _day(day), bool(shared), bool(plain), group, out), file_id, *rest)
            for path, file_id, layer, day, shared, plain, group, out, *rest in self.db.execute("SELECT * FROM files")
        }
        self.files_by_id = {record.id: record for record in self.files.values()}
        self.size = sum(record.chunks for record in self.files.values())
        self._postings: dict[tuple[str, str], Ids] = {}
        self.cues = StoredCues(self.db, fingerprint)
        self._unsure: set[bytes] = set()
        self._lowest_keys: tuple[object, list[bytes]] = None, []

    def _value(self, sql: str, *parameters: object):  # noqa: ANN202
        return self.db.execute(sql, parameters).fetchone()[0]

    def _by_keys(self, sql: str, keys: Sequence[bytes | str]) -> Iterator[tuple]:
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            some = keys[start : start + _KEYS_AT_ONCE]
            yield from self.db.execute(sql.format(",".join("?" * len(some))), some).fetchall()

    def file_id(self, path: str) -> int:
        if path in self.files:
            return self.files[path].id
        file_id = int.from_bytes(hashlib.blake2b(path.encode(), digest_size=5).digest()) >> 1 | 1
        file_id |= AUDIENCE_BITS[self.audience] << (AUDIENCE_SHIFT - PLACE_BITS)
        while file_id in self.files_by_id:
            file_id += 2
        return file_id

    def put_file(self, note: Note, stamp: str, digest: bytes, chunks: list[Chunk], problem: str | None) -> int:
        """Store a note's chunks in place of its old ones. Returns how many of those are gone."""
        record = FileRecord(note, self.file_id(note.path), stamp, digest, len(chunks), problem)
        removed = self._replace_chunks(record.id, chunks)
        self.put_record(record)
        return removed

    def put_record(self, record: FileRecord) -> None:
        note = record.note
        fields = (note.path, record.id, note.layer, _ordinal(note.date), note.shared, note.plain, note.group)
        fields += (note.outside, *record[2:])
        self.db.execute("INSERT OR REPLACE INTO files VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", fields)
        self.files[note.path] = self.files_by_id[record.id] = record

    def remove_file(self, path: str) -> int:
        record = self.files.pop(path)
        del self.files_by_id[record.id]
        self.db.execute("DELETE FROM files WHERE path = ?", (path,))
        self.cues.put(path, ())
        # Its folder may only be away for a while.
        first, today = record.id << PLACE_BITS, date.today().toordinal()
        self.db.execute(
            "INSERT OR REPLACE INTO spare SELECT key, ?, vector FROM chunks JOIN vectors USING (key)"
            " WHERE id BETWEEN ? AND ?",
            (today, first, first + (1 << PLACE_BITS) - 1),
        )
        return self._replace_chunks(record.id, [])

    def _replace_chunks(self, file_id: int, chunks: list[Chunk]) -> int:
        first = file_id << PLACE_BITS
        found = self.db.execute("SELECT * FROM chunks WHERE id BETWEEN ? AND ?", (first, first + (1 << PLACE_BITS) - 1))
        old = {row[0]: Row(*row) for row in found}
        self.size += len(chunks) - len(old)
        new: list[Row] = []
        for chunk_id, chunk in enumerate(chunks, first):
            fields = (chunk_id, chunk.start_line, chunk.end_line, chunk.text, chunk.heading, chunk.lead, chunk.kind)
            fields += (chunk.whole, _ordinal(chunk.date), chunk.record.dumped(), chunk.entry, chunk.offset, chunk.part)
            if chunk_id in old and old[chunk_id][: len(fields)] == fields:
                del old[chunk_id]
                continue
            text = embedded_text(chunk)
            key = hashlib.blake2b(f"{self._fingerprint}\n{text}".encode(), digest_size=12).digest()
            terms = (" ".join(indexed_terms(chunk.text)), " ".join(context_terms(chunk)))
            words, label = plain(chunk.text), " ".join(terms_of(split_label(chunk.text)[0]))
            looks = (label, len(words.encode(errors="replace")), traits_of(words, chunk.heading, chunk.record))
            new.append(Row(*fields, *terms, twin_key(chunk), key, *looks))
            self.db.execute(
                "INSERT OR IGNORE INTO pending SELECT ?1, ?2, ?3 WHERE ?1 NOT IN (SELECT key FROM vectors)",
                (key, _ordinal(chunk.date or date.max), text),
            )
        self._swap_rows(list(old.values()), new)
        return (Counter(row.key for row in old.values()) - Counter(row.key for row in new)).total()

    def _swap_rows(self, old: list[Row], new: list[Row]) -> None:
        run = self.db.executemany
        run("DELETE FROM chunks WHERE id = ?", [(row.id,) for row in old])
        run(
            "INSERT INTO words (words, rowid, body, context) VALUES ('delete', ?, ?, ?)",
            [(row.id, row.body, row.context) for row in old],
        )
        run(f"INSERT INTO chunks VALUES ({','.join('?' * len(Row._fields))})", new)
        run("INSERT INTO words (rowid, body, context) VALUES (?,?,?)", [(row.id, row.body, row.context) for row in new])
        self._unsure.update(row.key for row in old)
        if _rules_in(old) != _rules_in(new):
            self.db.execute("UPDATE rule_edits SET count = count + 1")
        for row in (*old, *new) if self._postings else ():
            for column, terms in (("body", row.body), ("context", row.context)):
                for term in terms.split():
                    self._postings.pop((column, term), None)

    def version_of_rules(self) -> str:
        """A text that changes whenever one of the owner's rules does."""
        return f"{self.generation}.{self._value('SELECT count FROM rule_edits')}"

    def use_spares(self) -> None:
        """Give notes that have come back their vectors, and drop the spare ones that are in use or too old."""
        self.put_vectors(self.db.execute("SELECT key, vector FROM spare JOIN pending USING (key)").fetchall())
        oldest = date.today().toordinal() - _SPARE_DAYS
        self.db.execute("DELETE FROM spare WHERE day < ? OR key IN (SELECT key FROM vectors)", (oldest,))

    def drop_unused(self) -> dict[bytes, bytes]:
        """Drop the vectors that no chunk uses any more, and return them by key."""
        used = {key for (key,) in self._by_keys("SELECT key FROM chunks WHERE key IN ({})", list(self._unsure))}
        unused = list(self._unsure - used)
        self._unsure.clear()
        vectors = self.vectors(unused)
        for table in ("vectors", "pending"):
            self.db.executemany(f"DELETE FROM {table} WHERE key = ?", [(key,) for key in unused])
        self.db.executemany("INSERT OR IGNORE INTO dropped VALUES (?)", [(key,) for key in vectors])
        return vectors

    def pending(self, limit: int = -1) -> list[tuple[bytes, str]]:
        """Texts that wait for a vector, with their keys: the undated first, then the newest."""
        return self.db.execute("SELECT key, text FROM pending ORDER BY day DESC LIMIT ?", (limit,)).fetchall()

    def pending_at(self, path: str, line: int) -> list[tuple[bytes, str]]:
        """Those of the chunks that start at that line."""
        if path not in self.files:
            return []
        first = self.files[path].id << PLACE_BITS
        sql = (
            "SELECT key, pending.text FROM chunks JOIN pending USING (key) WHERE id BETWEEN ? AND ? AND start_line = ?"
        )
        return self.db.execute(sql, (first, first + (1 << PLACE_BITS) - 1, line)).fetchall()

    def pending_count(self) -> int:
        return self._value("SELECT count(*) FROM pending")

    def put_vectors(self, vectors: Iterable[tuple[bytes, bytes]]) -> int:
        """Store those of the vectors that are waited for. Returns how many were."""
        stored = 0
        for key, vector in vectors:
            is_awaited = self.db.execute("DELETE FROM pending WHERE key = ?", (key,)).rowcount
            if is_awaited and not self.cues.take(key, vector):
                self.db.execute("DELETE FROM dropped WHERE key = ?", (key,))
                self.db.execute("INSERT INTO vectors VALUES (NULL,?,?,?)", (key, zlib.crc32(key + vector), vector))
                stored += 1
        return stored

    def vectors(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return dict(self._by_keys("SELECT key, vector FROM vectors WHERE key IN ({})", keys))

    def vectors_after(self, serial: int, limit: int = -1) -> list[tuple[int, bytes, bytes]]:
        """The serial number, key and bytes of each vector stored after that one."""
        sql = "SELECT serial, key, vector FROM vectors WHERE serial > ? ORDER BY serial LIMIT ?"
        return self.db.execute(sql, (serial, limit)).fetchall()

    def vector_count(self, after: int = 0) -> int:
        return self._value("SELECT count(*) FROM vectors WHERE serial > ?", after)

    def lowest_keys(self, count: int) -> list[bytes]:
        """Keys are hashes, so these are a fair sample that depends on the notes alone."""
        if self._lowest_keys[0] != (state := (count, self.db.total_changes)):
            found = self.db.execute("SELECT key FROM vectors ORDER BY key LIMIT ?", (count,))
            self._lowest_keys = state, [key for (key,) in found]
        return self._lowest_keys[1]

    def dropped(self) -> list[bytes]:
        """The keys that Chroma may still hold though no chunk has them."""
        return [key for (key,) in self.db.execute("SELECT key FROM dropped")]

    def clear_dropped(self, keys: Iterable[bytes]) -> None:
        self.db.executemany("DELETE FROM dropped WHERE key = ?", [(key,) for key in keys])

    def postings(self, column: str, term: str) -> Ids:
        """The sorted ids of the chunks that have the term in that column, `body` or `context`."""
        if (column, term) not in self._postings:
            if len(self._postings) > 4000:
                self._postings.clear()
            found = self._value("SELECT group_concat(rowid) FROM words WHERE words MATCH ?", f'{column}: "{term}"')
            self._postings[column, term] = _ids(found)
        return self._postings[column, term]

    def terms_starting(self, prefix: str) -> list[str]:
        sql = "SELECT term FROM vocabulary WHERE term >= ? AND term < ?"
        return [term for (term,) in self.db.execute(sql, (prefix, prefix + "\U0010ffff"))]

    def ids_between(self, first: int, last: int) -> Ids:
        return _ids(self._value("SELECT group_concat(id) FROM chunks WHERE day BETWEEN ? AND ?", first, last))

    def ids_by(self, column: str, values: Sequence[Key]) -> list[tuple[Key, int]]:
        """The value and id of each chunk whose `key`, `twin` or `entry` is one of these."""
        return list(self._by_keys(f"SELECT {column}, id FROM chunks WHERE {column} IN ({{}})", values))

    def column(self, column: str, ids: Ids) -> list[tuple[int, Any]]:
        """The id and the `key`, `twin` or `entry` of each of these chunks."""
        sql = f"SELECT id, {column} FROM chunks WHERE id IN {_LISTED}"
        return self.db.execute(sql, (json.dumps(ids.tolist()),)).fetchall()

    def rows(self, ids: Ids | None = None) -> list[Row]:
        if ids is None:
            return list(map(Row._make, self.db.execute("SELECT * FROM chunks")))
        found = self.db.execute(f"SELECT * FROM chunks WHERE id IN {_LISTED}", (json.dumps(ids.tolist()),))
        return list(map(Row._make, found))

    def chunk(self, row: Row) -> Chunk:
        note = self.files_by_id[row.id >> PLACE_BITS].note
        place = (note.path, row.start_line, row.end_line, row.text, row.heading, note.layer, _day(row.day))
        record = Record.loaded(row.record)
        return Chunk(
            *place, self.audience, Kind(row.kind), bool(row.whole), record, row.lead, row.entry, row.offset, row.part
        )


def sound_vectors(path: Path) -> Iterator[tuple[bytes, bytes]]:
    """The vectors of a store that may be damaged, as far as it can be read and their checksums hold."""
    with suppress(sqlite3.Error, UnicodeDecodeError), closing(sqlite3.connect(path)) as db:
        for key, crc, vector in db.execute("SELECT key, crc, vector FROM vectors"):
            if isinstance(key, bytes) and isinstance(vector, bytes) and zlib.crc32(key + vector) == crc:
                yield key, vector
