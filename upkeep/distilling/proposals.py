"""Changes that wait for the owner: private text for a shared file, edits of SOUL.md and IDENTITY.md, and doubts."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Self

from ...workspace.annotations.ids import Finder
from ...workspace.layout import Workspace
from ...workspace.notes.stamps import read_stamp
from ...workspace.state import StateFile
from ...workspace.writing.forgotten import Forgotten, wording
from ...workspace.writing.plans import Op, Source
from ..judging.forgetting import is_forgotten

MOST_DOUBTS = 20
DOUBTS_WAIT = timedelta(14)
OWNERS_RULE = "it is a rule of yours, which a model takes to be outdated"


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
    def was(self) -> str:
        """What `old` says."""
        return read_stamp(self.old or "").text

    @property
    def key(self) -> tuple[str, str]:
        return self.path, wording(self.text or self.old or "")


class Proposals(StateFile):
    """The queue. Whoever saves it holds the writers' lock. An id is never used twice."""

    FILE = "proposals.json"
    next_id: int = 1
    waiting: list[Proposal] = []

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        queue, forgotten, finder = super().of(workspace), Forgotten(workspace), Finder(workspace)
        queue.waiting = [
            item.anchored(finder)
            for item in queue.waiting
            if not any(is_forgotten(text or "", forgotten) for text in (item.text, item.old))
        ]
        return queue

    def save(self, workspace: Workspace) -> None:
        if self.waiting or self.path(workspace).exists():
            super().save(workspace)

    def prune(self, today: date, written: Collection[Source] = ()) -> None:
        """Keep the best doubts whose time isn't up, and whose lines haven't been `written` since."""
        doubts = [item for item in self.waiting if item.until and item.until >= today]
        doubts = [item for item in doubts if not (item.text and all(source in written for source in item.sources))]
        best = sorted(doubts, key=lambda item: -item.chance)[:MOST_DOUBTS]
        self.waiting = [item for item in self.waiting if item.until is None or item in best]

    def offer(self, proposals: Iterable[Proposal], today: date) -> tuple[Proposal, ...]:
        """Queue those that aren't waiting already, and return those that found room, with their ids."""
        known, first = {proposal.key for proposal in self.waiting}, self.next_id
        for proposal in proposals:
            if proposal.key not in known:
                self.waiting.append(
                    replace(proposal, id=self.next_id, until=today + DOUBTS_WAIT if proposal.doubt else None)
                )
                self.next_id += 1
        self.prune(today)
        return tuple(item for item in self.waiting if item.id >= first)
