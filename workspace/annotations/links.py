"""Which entries are outdated, and by what."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from cachetools import LRUCache, cached

from ..layout import Workspace
from ..privacy.sessions import Session
from .store import Copy, Link, Version, shelves_of, stored, version_of


class Links:
    """An entry is outdated by a link of its own, or by that of an entry which it copies whole or was copied to."""

    def __init__(self, links: Iterable[Link] = (), copies: Iterable[Copy] = ()) -> None:
        own = {link.old: link for link in links}
        related: dict[str, set[str]] = defaultdict(set)
        same: list[tuple[str, str]] = []
        for each in copies if own else ():
            for one, other in ((each.copy, each.source), (each.source, each.copy)):
                related[one].add(other)
                same += [(one, other)] * each.whole
        self._inherited = [
            (one, other)
            for one, other in same
            if (link := own.get(one)) and other != link.new and other not in related[link.new]
        ]
        self._next = {other: replace(own[one], old=other) for one, other in self._inherited} | own

    def __bool__(self) -> bool:
        return bool(self._next)

    @property
    def outdated(self) -> Iterable[str]:
        return self._next.keys()

    def causes(self, entry_id: str) -> set[str]:
        """The entries whose own links would make this one outdated."""
        return {entry_id, *(one for one, other in self._inherited if other == entry_id)}

    def add(self, link: Link) -> None:
        self._next[link.old] = link

    def drop(self, entry_id: str) -> None:
        self._next.pop(entry_id, None)

    def chain(self, entry_id: str) -> list[Link]:
        """The links from the entry to the last of its successors. None, if they lead back to the entry."""
        found: dict[str, Link] = {}
        at = entry_id
        while at in self._next and at not in found:
            found[at] = self._next[at]
            at = found[at].new
        return [] if at == entry_id else list(found.values())

    def last(self, entry_id: str) -> Link | None:
        """The link to what holds now. None if the entry itself does."""
        return chain[-1] if entry_id in self._next and (chain := self.chain(entry_id)) else None


@cached(LRUCache(32), key=lambda workspace, shelves, version: version, lock=threading.Lock())
def _links(workspace: Workspace, shelves: list[str], version: Version) -> Links:
    return Links(stored(workspace, Link, shelves), stored(workspace, Copy, shelves))


def links_of(workspace: Workspace, session: Session = Session.MAIN) -> Links:
    """Those that the session may know of. The result is shared between callers, so it must not be added to."""
    shelves = shelves_of(workspace, session)
    version = version_of(workspace, Link, shelves)
    return _links(workspace, shelves, version + version_of(workspace, Copy, shelves)) if version else Links()
