"""The Chroma half of an index: a copy of the cached vectors that can be searched without scanning them all.

Chroma gets vectors and content hashes, never text. It may lag behind the cache, and says by how much.
"""

import hashlib
import logging
import shutil
import socket
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import partial
from operator import methodcaller
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from ..embeddings.encoder import Vectors
from ..embeddings.workers import first_line
from ..workspace.errors import MemsearchError, ServiceError, WorkspaceError
from .seals import Lock, read_seal, stamp_of, write_seal

if TYPE_CHECKING:
    from chromadb import Collection

log = logging.getLogger("agent_memsearch")

T = TypeVar("T")

BATCH = 4000
# The most records that Chroma Cloud takes or gives in a call. Any server is held to it: a proxy hides which it is.
_SERVER_RECORDS = 300
# At 100,000 entries an ef_search of 256 finds only 0.98 of the top 20; doubling it costs under 2 ms.
_HNSW = {"space": "ip", "max_neighbors": 24, "ef_construction": 96, "ef_search": 512}
_CONNECT_SECONDS, _READ_SECONDS, _WRITE_SECONDS = 3.0, 3.0, 60.0
_SHUN_SECONDS = 30.0

# Chroma shares one engine among a process's clients of a folder, so a folder may have only one that is open.
_open: "WeakValueDictionary[Path, Chroma]" = WeakValueDictionary()


@dataclass(frozen=True)
class ChromaServer:
    """Where the vectors are kept. With no `url`, Chroma is embedded."""

    url: str | None = None
    tenant: str | None = None
    database: str | None = None
    token: str | None = field(default=None, repr=False)


def _within(seconds: float, work: Callable[[], T]) -> T:
    """Chroma's client has no time limit, so it works in a thread, which is left behind if the server hangs."""
    outcome: Future[T] = Future()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    if not wait([outcome], seconds).done:
        raise TimeoutError("timed out")
    return outcome.result()


class Chroma:
    """Hold `lock` around every call. Embedded Chroma is not safe across processes."""

    def __init__(self, folder: Path, server: ChromaServer) -> None:
        self.url = url = server.url
        self.lock = Lock(folder / "chroma.lock")
        self._remote = server
        self._batch = _SERVER_RECORDS if url else BATCH
        self._files = folder / "chroma"
        self._seal = folder / "chroma.json"
        # On a server, agents on different machines may well have the same path.
        place = hashlib.sha256(f"{socket.gethostname()}:{folder}".encode()).hexdigest()[:16]
        self._name = f"memsearch-{place}-{folder.name}" if url else "memsearch"
        self._scope = {key: name for key in ("tenant", "database") if url and (name := getattr(server, key))}
        home = " ".join([str(url), self._name, *(f"{key}={name}" for key, name in self._scope.items())])
        self._home = hashlib.sha256(home.encode()).hexdigest()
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

    def _connect(self, seconds: float) -> Any:
        import chromadb
        from chromadb.config import Settings

        settings = Settings(anonymized_telemetry=False, _env_file=None)  # pyright: ignore[reportCallIssue]
        if not self.url:
            if (other := _open.get(self._files)) is not None:
                other.close()
            _open[self._files] = self
            return chromadb.PersistentClient(self._files, settings)
        parts = urlsplit(self.url)
        secure, token = parts.scheme == "https", self._remote.token
        headers = {"Authorization": f"Bearer {token}", "X-Chroma-Token": token} if token else None
        # A server that has hung is found out here, so that no further thread is left waiting on it.
        import httpx

        beat = httpx.get(f"{self.url.rstrip('/')}/api/v2/heartbeat", headers=headers, timeout=_CONNECT_SECONDS)
        if beat.is_error:
            raise ConnectionError(f"{beat.status_code} {beat.reason_phrase}")
        address = (self.url, parts.port or (443 if secure else 80), secure)
        return _within(seconds, lambda: chromadb.HttpClient(*address, headers, settings, **self._scope))

    def _use(self, work: Callable[["Collection"], T], *, empty: bool = False, seconds: float = _WRITE_SECONDS) -> T:
        """What `work` gives on the collection. A server gets `seconds` for it."""

        def call(client: Any, collection: "Collection | None") -> tuple["Collection", T]:
            if empty:
                client.get_or_create_collection(self._name, embedding_function=None)
                client.delete_collection(self._name)
            if empty or collection is None:
                options = {"configuration": {"hnsw": _HNSW}, "embedding_function": None}
                collection = client.get_or_create_collection(self._name, **options)
            assert collection is not None
            return collection, work(collection)

        try:
            self._client = self._client or self._connect(seconds)
            bound = partial(call, self._client, self._collection)
            self._collection, result = _within(seconds, bound) if self.url else bound()
        except Exception as error:  # Chroma raises its own errors, its HTTP client's, and bare ones.
            self.close()
            raise self._failure(error) from error
        return result

    def _failure(self, error: Exception) -> MemsearchError:
        if not self.url:
            return WorkspaceError(f"Chroma failed ({first_line(error)}); check the free space, then run it again")
        return ServiceError(
            f"the Chroma server at {urlsplit(self.url).netloc.rpartition('@')[2]} failed ({first_line(error)}); "
            "check that it runs, MEMSEARCH_CHROMA_TOKEN, chroma_tenant and chroma_database, "
            "then run `memsearch index` again"
        )

    def _reseal(self, generation: str, serial: int) -> None:
        self._seen = {"generation": generation, "home": self._home, "serial": serial, "stamp": stamp_of(self._files)}
        write_seal(self._seal, self._seen)

    def _batches(self, keys: Sequence[bytes]) -> list[slice]:
        return [slice(start, start + self._batch) for start in range(0, len(keys), self._batch)]

    def add(self, generation: str, keys: Sequence[bytes], vectors: Vectors, serial: int, *, first: bool) -> None:
        for batch in self._batches(keys):
            upsert = methodcaller("upsert", ids=[key.hex() for key in keys[batch]], embeddings=vectors[batch])
            self._use(upsert, empty=first and bool(self.url) and not batch.start)
        self._reseal(generation, serial)

    def delete(self, generation: str, keys: Sequence[bytes], serial: int) -> None:
        for batch in self._batches(keys):
            self._use(methodcaller("delete", ids=[key.hex() for key in keys[batch]]))
        self._reseal(generation, serial)

    def count(self) -> int:
        return self._use(methodcaller("count"))

    def can_give(self, count: int) -> bool:
        """Whether `nearest` may be asked for so many."""
        return not self.url or count <= _SERVER_RECORDS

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
            query = methodcaller("query", query_embeddings=queries, n_results=count, include=[])
            found = self._use(query, seconds=_READ_SECONDS)
        except ServiceError as error:
            if time.monotonic() - started >= _CONNECT_SECONDS:
                self._shunned = (time.monotonic() + _SHUN_SECONDS, error)
            raise
        if self._seen["stamp"] != stamp_of(self._files):  # Opening it writes to its files.
            self._reseal(self._seen["generation"], self._seen["serial"])
        return [[bytes.fromhex(key) for key in keys] for keys in found["ids"]]
