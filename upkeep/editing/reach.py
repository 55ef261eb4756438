"""What else holds the words of some lines: their sources, the copies of both, and proposals that wait."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ...language.sentences import Unit, split
from ...workspace.layout import Workspace
from ...workspace.notes.entries import Entry
from ...workspace.writing.archive import archive_path
from ...workspace.writing.drafts import Draft, NewEntry, Outdated
from ...workspace.writing.forgotten import wording
from ...workspace.writing.plans import Origin, Remove, Skipped, Source, Update
from ...workspace.writing.review_queue import Proposal
from ..distilling.proposals import Proposals
from ..judging.copies import Copies, Tie, nearest_claim
from ..judging.lines import Line


@dataclass(frozen=True)
class Span:
    """Some lines of a note, with both ends, and their `text`."""

    path: str
    first: int
    last: int
    text: str

    @classmethod
    def of(cls, path: str, first: int, text: str) -> "Span":
        return cls(path, first, first + text.count("\n"), text)

    def holds(self, path: str, line: int) -> bool:
        return path == self.path and self.first <= line <= self.last

    def lines_of(self, entry: Entry) -> list[str]:
        numbered = enumerate(self.text.split("\n"), self.first)
        return [line for number, line in numbered if entry.start_line <= number <= entry.end_line]


@dataclass
class Reach:
    """`entries` has the spans' lines by their entry's id. `sources` and `copies` are outside the spans.

    `kin` has the lines within the spans that are one source and its copies.
    `proposals` are those of all that are `waiting` which draw on the spans, or would change them.
    """

    waiting: list[Proposal]
    entries: dict[str, list[str]] = field(default_factory=dict)
    kin: list[list[Line]] = field(default_factory=list)
    sources: list[Tie] = field(default_factory=list)
    copies: list[Line] = field(default_factory=list)
    proposals: list[Proposal] = field(default_factory=list)


def reach_of(workspace: Workspace, spans: Iterable[Span], is_meant: Callable[[str], bool] | None = None) -> Reach:
    """If `is_meant` picks some of a line's claims, the copies of its other claims are not reached."""
    copies, spans, reach = Copies(workspace), list(spans), Reach(Proposals.of(workspace).waiting)

    def is_inside(line: Line) -> bool:
        return any(span.holds(line.path, line.number) for span in spans)

    def is_wanted(tie: Tie) -> bool:
        return not is_meant or is_meant(tie.claim) or not any(map(is_meant, split(tie.source.text, Unit.CLAIM)))

    ties: list[Tie] = []
    for span in spans:
        for entry in ids.between(span.first, span.last) if (ids := copies.finder.of(span.path)) else ():
            reach.entries.setdefault(entry.id, []).extend(span.lines_of(entry.entry))
            reach.sources += (tie for tie in copies.sources_of(entry) if is_inside(tie.copy))
            ties += (tie for tie in copies.copies_of(entry) if is_inside(tie.source) and is_wanted(tie))
    for tie in reach.sources:
        if source := copies.finder.at(tie.source.place):
            ties += (other for other in copies.copies_of(source) if other.claim == tie.claim)

    def is_reached(proposal: Proposal) -> bool:
        for tie in reach.sources:
            if tie.source.place in proposal.sources and nearest_claim(tie.source.text, proposal.text) == tie.claim:
                return True
        cites_them = any(span.holds(source.path, source.line) for span in spans for source in proposal.sources)
        changes_them = (proposal.path, wording(proposal.old or "")) in {(s.path, wording(s.text)) for s in spans}
        return changes_them or (cites_them and bool(proposal.text))

    families: dict[Source, list[Line]] = {}
    for tie in reach.sources:
        families.setdefault(tie.source.place, [tie.source]).append(tie.copy)
    reach.kin = [list(filter(is_inside, family)) for family in families.values()]
    reach.proposals = list(filter(is_reached, reach.waiting))
    reach.sources = list({tie.source: tie for tie in reach.sources if not is_inside(tie.source)}.values())
    reach.copies = list(dict.fromkeys(tie.copy for tie in ties if not is_inside(tie.copy)))
    return reach


def pass_on(draft: Draft, reach: Reach, text: str, new: Source | NewEntry | None, *, private: bool) -> None:
    """Carry a correction to the old line's copies, mark its sources as outdated, and withdraw its proposals.

    A copy that groups read never takes `private` words, so it is only retired.
    """
    marked = [tie.source for tie in reach.sources]
    for line in reach.copies:
        if not line.editable or line.path == archive_path(draft.workspace):
            marked.append(line)
        elif private and draft.is_shared(line.path) and not line.private:
            draft.include(Remove(line.path, line.number, line.raw, retired=True, approved=True))
        else:
            today = draft.checker.today
            draft.include(Update(line.path, line.number, line.raw, text, today, Origin.OWNER, approved=True))
    draft.outdated += (Outdated(line.place, new) for line in marked)
    draft.reached += (Skipped(line.text, "it is marked as outdated", (line.place,)) for line in marked)
    draft.withdrawn += reach.proposals
