"""The cues of one audience in its index, with their vectors. They are searched, and never recalled."""

import hashlib
import sqlite3

import numpy as np

from ..embeddings.encoder import Vectors
from ..workspace.annotations.store import Cues, stored, version_of
from ..workspace.layout import Workspace

CUE_SCHEMA = """
CREATE TABLE cues (key BLOB PRIMARY KEY, entry TEXT, vector BLOB);
CREATE TABLE cue_files (version TEXT);
INSERT INTO cue_files VALUES ('()');
"""


class StoredCues:
    """A cue waits for its vector in the store's `pending` table, behind every note."""

    def __init__(self, db: sqlite3.Connection, fingerprint: str) -> None:
        self._db = db
        self._fingerprint = fingerprint
        self._embedded: tuple[list[str], Vectors] | None = None

    def _key(self, entry: str, cue: str) -> bytes:
        return hashlib.blake2b(f"{self._fingerprint}\n{entry}\n{cue}".encode(), digest_size=12, person=b"cue").digest()

    def sync(self, workspace: Workspace, shelf: str) -> None:
        """Make the table equal to the shelf's files."""
        db, version = self._db, ascii(version_of(workspace, Cues, [shelf]))
        if db.execute("SELECT version FROM cue_files").fetchone() == (version,):
            return
        every = stored(workspace, Cues, [shelf])
        wanted = {self._key(each.at, cue): (each.at, cue) for each in every for cue in each.cues}
        held = {key for (key,) in db.execute("SELECT key FROM cues")}
        for table in ("cues", "pending"):
            db.executemany(f"DELETE FROM {table} WHERE key = ?", [(key,) for key in held - wanted.keys()])
        for key in wanted.keys() - held:
            entry, cue = wanted[key]
            db.execute("INSERT INTO cues VALUES (?, ?, NULL)", (key, entry))
            db.execute("INSERT INTO pending VALUES (?, 0, ?)", (key, cue))
        db.execute("UPDATE cue_files SET version = ?", (version,))
        self._embedded = None

    def take(self, key: bytes, vector: bytes) -> bool:
        """Store the vector if the key is a cue's, and say whether it was."""
        taken = bool(self._db.execute("UPDATE cues SET vector = ? WHERE key = ?", (vector, key)).rowcount)
        if taken:
            self._embedded = None
        return taken

    def embedded(self) -> tuple[list[str], Vectors]:
        """For each cue that has its vector, the id of its entry and a row of the matrix."""
        if self._embedded is None:
            rows = self._db.execute("SELECT entry, vector FROM cues WHERE vector NOT NULL ORDER BY key").fetchall()
            numbers = np.frombuffer(b"".join(vector for _, vector in rows), np.float32)
            self._embedded = [entry for entry, _ in rows], numbers.reshape(len(rows), -1 if rows else 0)
        return self._embedded
