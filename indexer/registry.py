"""One `Index` for each folder in a process: it holds the lock, the connection and what is cached."""

import threading
import weakref
from pathlib import Path

from cachetools import LRUCache

from ..workspace.privacy.sessions import Audience
from .chroma import ChromaServer
from .index import Index

KEPT_OPEN = 32
"""The one that was used longest ago is closed, once nobody is using it."""

_Key = tuple[Path, Audience, str, ChromaServer]
_in_use: weakref.WeakValueDictionary[_Key, Index] = weakref.WeakValueDictionary()
_recent: LRUCache[_Key, Index] = LRUCache(KEPT_OPEN)
_lock = threading.Lock()


def index_at(folder: Path, audience: Audience, fingerprint: str, server: ChromaServer) -> Index:
    key = (folder, audience, fingerprint, server)
    with _lock:
        if (index := _in_use.get(key)) is None:
            index = _in_use[key] = Index(folder, audience, fingerprint, server)
            weakref.finalize(index, index.chroma.close).atexit = False
        _recent[key] = index
        return index
