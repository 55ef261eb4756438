"""The changes that wait for the owner. A plan takes them off the queue, and its undo puts them back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Self

from ..annotations.ids import Finder
from ..layout import Workspace
from ..notes.stamps import read_stamp
from ..state import StateFile
from .forgotten import wording
from .plans import Op, Source

DOUBTS_WAIT = timedelta(14)


@dataclass(frozen=True)
class Proposal:
    """`old` is the entry that an update or a removal takes out. `private` means that it draws on private text.

    `doubt` says why a job didn't write it. Such a proposal waits `until` a day, and those with less `chance` give way.
    `anchors` name its `sources` by id, so that those follow their lines.
    """

    id: int
    op: Op
    path: str
    text: str
    old: str | None
    heading: str
    day: date | None
    sources: tuple[Source, ...]
    private: bool
    doubt: str | None = None
    chance: float = 1.0
    until: date | None = None
    anchors: tuple[str, ...] = ()

    def anchored(self, finder: Finder) -> Self:
        """With its sources as they stand now, less those that are gone."""
        if self.anchors:
            return replace(self, sources=tuple(filter(None, map(finder.place_of, self.anchors))))
        anchors = tuple(map(finder.anchor, self.sources))
        return replace(self, anchors=anchors) if all(anchors) else self

    @property
    def has_lost_its_sources(self) -> bool:
        """Whether every line that it was made from has been reworded or removed."""
        return bool(self.anchors) and not self.sources

    @property
    def was(self) -> str:
        """What `old` says."""
        return read_stamp(self.old or "").text

    @property
    def key(self) -> tuple[str, str]:
        return self.path, wording(self.text or self.old or "")


class ReviewQueue(StateFile):
    """Whoever saves it holds the writers' lock. An id is never used twice."""

    FILE = "proposals.json"
    next_id: int = 1
    waiting: list[Proposal] = []

    def save(self, workspace: Workspace) -> None:
        if self.waiting or self.path(workspace).exists():
            super().save(workspace)


def change_queue(workspace: Workspace, withdraws: Sequence[Proposal], restores: Sequence[Proposal]) -> None:
    """Safe to repeat, as it is after a crash."""
    if withdraws or restores:
        queue, named = ReviewQueue.of(workspace), {each.id for each in (*withdraws, *restores)}
        kept = [each for each in queue.waiting if each.id not in named]
        queue.waiting = sorted([*kept, *restores], key=lambda each: each.id)
        queue.next_id = max(queue.next_id, max(named) + 1)
        queue.save(workspace)
