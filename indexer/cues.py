"""The cues of one audience in its index, with their vectors and words. They are searched, and never recalled."""

import hashlib
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..embeddings.encoder import Vectors
from ..language.keywords import content_terms
from ..workspace.annotations.store import Cues, stored, version_of
from ..workspace.layout import Workspace

CUE_SCHEMA = """
CREATE TABLE cues (key BLOB PRIMARY KEY, source TEXT, entry TEXT, terms TEXT, vector BLOB);
CREATE INDEX cues_by_source ON cues (source);
CREATE TABLE cue_files (version TEXT);
INSERT INTO cue_files VALUES ('()');
"""
_SHELF = ""  # The source of a stored cue. One that stands in a note has that note's path.


class CueTable(NamedTuple):
    """For each cue, the id of its entry, its vector and the length of its terms, each weighed by its rarity.

    `holding` gives the cues that have each term, and `total` is the sum of the vectors.
    """

    entries: list[str]
    vectors: Vectors
    lengths: Vectors
    holding: dict[str, list[int]]
    total: Vectors
    cued: frozenset[str]

    def rarity(self, term: str) -> float:
        return _rarity(len(self.holding.get(term, ())), len(self.entries))


def _rarity(holders: int, total: int) -> float:
    """As if there were a hundred more cues, so that a word counts in a small table too."""
    return float(np.log((total + 100) / (holders + 1)))


def _table(rows: list[tuple[str, str, bytes]]) -> CueTable:
    holding: dict[str, list[int]] = {}
    for place, (_, terms, _) in enumerate(rows):
        for term in terms.split():
            holding.setdefault(term, []).append(place)
    squares = np.zeros(len(rows), np.float32)
    for places in holding.values():
        squares[places] += _rarity(len(places), len(rows)) ** 2
    entries = [entry for entry, _, _ in rows]
    vectors = np.frombuffer(b"".join(vector for _, _, vector in rows), np.float32).reshape(len(rows), -1)
    return CueTable(entries, vectors, np.sqrt(squares), holding, vectors.sum(axis=0), frozenset(entries))


class StoredCues:
    """A cue waits for its vector in the store's `pending` table, behind every note."""

    def __init__(self, db: sqlite3.Connection, fingerprint: str) -> None:
        self._db = db
        self._fingerprint = fingerprint
        self._tables: list[CueTable] | None = None

    def put(self, source: str, cues: Iterable[tuple[str, str]]) -> None:
        """Make these, each with the id of its entry, the only cues from that source."""

        def key_of(entry: str, cue: str) -> bytes:
            said = f"{self._fingerprint}\n{source}\n{entry}\n{cue}".encode(errors="replace")
            return hashlib.blake2b(said, digest_size=12, person=b"cue").digest()

        db, wanted = self._db, {key_of(*each): each for each in cues}
        held = {key for (key,) in db.execute("SELECT key FROM cues WHERE source = ?", (source,))}
        for key in held - wanted.keys():
            db.execute("DELETE FROM cues WHERE key = ?", (key,))
            db.execute("DELETE FROM pending WHERE key = ?", (key,))
            self._tables = None
        for key in wanted.keys() - held:
            entry, cue = wanted[key]
            terms = " ".join(sorted(content_terms(cue)))
            db.execute("INSERT INTO cues VALUES (?, ?, ?, ?, NULL)", (key, source, entry, terms))
            db.execute("INSERT INTO pending VALUES (?, 0, ?)", (key, cue))

    def sync(self, workspace: Workspace, shelf: str) -> None:
        """Make the stored cues equal to the shelf's files."""
        version = ascii(version_of(workspace, Cues, [shelf]))
        if self._db.execute("SELECT version FROM cue_files").fetchone() != (version,):
            self.put(_SHELF, ((each.at, cue) for each in stored(workspace, Cues, [shelf]) for cue in each.cues))
            self._db.execute("UPDATE cue_files SET version = ?", (version,))

    def take(self, key: bytes, vector: bytes) -> bool:
        """Store the vector if the key is a cue's, and say whether it was."""
        taken = bool(self._db.execute("UPDATE cues SET vector = ? WHERE key = ?", (vector, key)).rowcount)
        if taken:
            self._tables = None
        return taken

    def tables(self) -> list[CueTable]:
        """One for the cues that have their vectors, if any do."""
        if self._tables is None:
            sql = "SELECT entry, terms, vector FROM cues WHERE vector NOT NULL ORDER BY key"
            self._tables = [_table(rows)] if (rows := self._db.execute(sql).fetchall()) else []
        return self._tables
