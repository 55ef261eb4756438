"""The Chroma half of an index: a copy of the cached vectors that can be searched without scanning them all.

Chroma gets vectors and content hashes, never text. It may lag behind the cache, and says by how much.
"""

import hashlib
import logging
import shutil
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from ..embeddings.encoder import Vectors
from ..embeddings.models import first_line
from ..workspace.errors import MemsearchError, ServiceError, WorkspaceError
from .seals import Lock, read_seal, stamp_of, write_seal

if TYPE_CHECKING:
    from chromadb import Collection

log = logging.getLogger("agent_memsearch")

BATCH = 4000
# At 100,000 entries an ef_search of 256 finds only 0.98 of the top 20; doubling it costs under 2 ms.
_HNSW = {"space": "ip", "max_neighbors": 24, "ef_construction": 96, "ef_search": 512}
_CONNECT_SECONDS, _READ_SECONDS, _WRITE_SECONDS = 3.0, 3.0, 60.0
_SHUN_SECONDS = 30.0

# Chroma shares one engine among a process's clients of a folder, so a folder may have only one that is open.
_open: "WeakValueDictionary[Path, Chroma]" = WeakValueDictionary()


class Chroma:
    """Hold `lock` around every call. Embedded Chroma is not safe across processes."""

    def __init__(self, folder: Path, url: str | None, token: str | None) -> None:
        self.url = url
        self.lock = Lock(folder / "chroma.lock")
        self._token = token
        self._files = folder / "chroma"
        self._seal = folder / "chroma.json"
        # On a server, agents on different machines may well have the same path.
        place = hashlib.sha256(f"{socket.gethostname()}:{folder}".encode()).hexdigest()[:16]
        self._name = f"memsearch-{place}-{folder.name}" if url else "memsearch"
        self._home = hashlib.sha256(f"{url} {self._name}".encode()).hexdigest()
        self._client: Any = None
        self._collection: Collection | None = None
        self._seen: dict[str, Any] = {}
        self._shunned: tuple[float, MemsearchError] | None = None

    def holds(self, generation: str) -> int:
        """The serial number up to which Chroma has that store's vectors. Files that can't be trusted are removed."""
        seal = read_seal(self._seal)
        if seal != self._seen:
            self.close()  # An open client is stale once another has written.
            self._seen = seal
        sound = seal.get("stamp") == stamp_of(self._files) and isinstance(seal.get("serial"), int)
        if sound and (seal.get("generation"), seal.get("home")) == (generation, self._home):
            return seal["serial"]
        if seal or self._files.exists() or self._seal.exists():
            if not sound and seal.get("generation", generation) == generation:
                log.warning("the vector store was damaged or interrupted; it will be refilled from the cache")
            self.discard()
        return 0

    def discard(self) -> None:
        self.close()
        self._seal.unlink(missing_ok=True)
        shutil.rmtree(self._files, ignore_errors=True)

    def close(self) -> None:
        client, self._client, self._collection = self._client, None, None
        if client is not None:
            client.close()

    def _connect(self) -> Any:
        import chromadb
        from chromadb.config import Settings

        settings = Settings(anonymized_telemetry=False, _env_file=None)  # pyright: ignore[reportCallIssue]
        if not self.url:
            if (other := _open.get(self._files)) is not None:
                other.close()
            _open[self._files] = self
            return chromadb.PersistentClient(self._files, settings)
        parts = urlsplit(self.url)
        secure = parts.scheme == "https"
        headers = {"Authorization": f"Bearer {self._token}", "X-Chroma-Token": self._token} if self._token else None
        # Chroma's client would wait for ever on a server that has hung, and has no setting for that.
        import httpx

        beat = httpx.get(f"{self.url.rstrip('/')}/api/v2/heartbeat", headers=headers, timeout=_CONNECT_SECONDS)
        if beat.is_error:
            raise ConnectionError(f"{beat.status_code} {beat.reason_phrase}")
        return chromadb.HttpClient(self.url, parts.port or (443 if secure else 80), secure, headers, settings)

    @contextmanager
    def _opened(self, *, empty: bool = False, seconds: float = _WRITE_SECONDS) -> Iterator["Collection"]:
        try:
            self._client = self._client or self._connect()
            if self.url:
                self._client._server._session.timeout = seconds
            if empty:
                self._client.get_or_create_collection(self._name, embedding_function=None)
                self._client.delete_collection(self._name)
            if empty or self._collection is None:
                self._collection = self._client.get_or_create_collection(
                    self._name, configuration={"hnsw": _HNSW}, embedding_function=None
                )
            assert self._collection is not None
            yield self._collection
        except Exception as error:  # Chroma raises its own errors, its HTTP client's, and bare ones.
            self.close()
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> MemsearchError:
        if not self.url:
            return WorkspaceError(f"Chroma failed ({first_line(error)}); check the free space, then run it again")
        return ServiceError(
            f"the Chroma server at {urlsplit(self.url).netloc.rpartition('@')[2]} failed ({first_line(error)}); "
            "check that it runs, and MEMSEARCH_CHROMA_TOKEN, then run `memsearch index` again"
        )

    def _reseal(self, generation: str, serial: int) -> None:
        self._seen = {"generation": generation, "home": self._home, "serial": serial, "stamp": stamp_of(self._files)}
        write_seal(self._seal, self._seen)

    def add(self, generation: str, keys: Sequence[bytes], vectors: Vectors, serial: int, *, first: bool) -> None:
        with self._opened(empty=first and bool(self.url)) as collection:
            collection.upsert(ids=[key.hex() for key in keys], embeddings=vectors)
        self._reseal(generation, serial)

    def delete(self, generation: str, keys: Sequence[bytes], serial: int) -> None:
        with self._opened() as collection:
            for start in range(0, len(keys), BATCH):
                collection.delete(ids=[key.hex() for key in keys[start : start + BATCH]])
        self._reseal(generation, serial)

    def count(self) -> int:
        with self._opened() as collection:
            return collection.count()

    def release(self) -> None:
        """Close the client, and seal what closing wrote."""
        if self._client is not None:
            self.close()
            if self._seen:
                self._reseal(self._seen["generation"], self._seen["serial"])

    def nearest(self, queries: Vectors, count: int) -> list[list[bytes]]:
        """For each query, the nearest keys. After a slow failure it fails at once for a while: reads can do without."""
        started = time.monotonic()
        if self._shunned and started < self._shunned[0]:
            raise self._shunned[1].with_traceback(None)
        try:
            with self._opened(seconds=_READ_SECONDS) as collection:
                found = collection.query(query_embeddings=queries, n_results=count, include=[])
        except ServiceError as error:
            if time.monotonic() - started >= _CONNECT_SECONDS:
                self._shunned = (time.monotonic() + _SHUN_SECONDS, error)
            raise
        if self._seen["stamp"] != stamp_of(self._files):  # Opening it writes to its files.
            self._reseal(self._seen["generation"], self._seen["serial"])
        return [[bytes.fromhex(key) for key in keys] for keys in found["ids"]]
