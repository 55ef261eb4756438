"""Changes that wait for the owner: private text for a shared file, edits of SOUL.md and IDENTITY.md, and doubts."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import date
from typing import Self

from ...workspace.annotations.ids import Finder
from ...workspace.layout import Workspace
from ...workspace.writing.forgotten import Forgotten
from ...workspace.writing.plans import Source
from ...workspace.writing.review_queue import DOUBTS_WAIT, Proposal, ReviewQueue
from ..judging.forgetting import is_forgotten

MOST_DOUBTS = 20
OWNERS_RULE = "it is a rule of yours, which a model takes to be outdated"


def _exposes(proposal: Proposal, finder: Finder) -> bool:
    """Whether it would take private text to groups. A source may have been marked since it was proposed."""
    target, sources = finder.workspace.note(proposal.path), filter(None, map(finder.at, proposal.sources))
    return bool(proposal.text and target and target.for_groups) and any(each.entry.private for each in sources)


class Proposals(ReviewQueue):
    """The queue as it stands now, with nothing in it that has been forgotten."""

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        queue, forgotten, finder = super().of(workspace), Forgotten(workspace), Finder(workspace)
        waiting = (item.anchored(finder) for item in queue.waiting)
        queue.waiting = [
            replace(item, private=item.private or _exposes(item, finder))
            for item in waiting
            if not any(is_forgotten(text or "", forgotten) for text in (item.text, item.old))
        ]
        return queue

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
