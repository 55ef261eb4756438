"""Sending each candidate where it may go: into a file, or to the owner's review.

Shared files are settled first, from shared text alone. Nothing that is decided later reaches back to them.
"""

from dataclasses import dataclass, field, replace

from ...embeddings.encoder import Encoder
from ...language.records import Voice
from ...workspace.annotations.ledger import WRITTEN
from ...workspace.writing.forgotten import fingerprint
from ...workspace.writing.plans import Skipped
from ..judging.forgetting import is_forgotten
from ..judging.judge import Judge
from .material import Candidate, Material
from .placement import Placed, Placement
from .proposals import MOST_DOUBTS


@dataclass
class Filed:
    """`accepted` can be written at once, and `offered` waits for the owner."""

    accepted: list[Candidate] = field(default_factory=list)
    offered: list[Candidate] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def _order(candidate: Candidate) -> tuple[object, ...]:
    """The later goes first, but the agent's own words last: it may only be repeating an old note."""
    return (
        candidate.record.voice is not Voice.AGENT,
        candidate.day,
        [(source.path, source.line) for source in candidate.sources[:1]],
    )


class _Filer:
    def __init__(self, material: Material, encoder: Encoder) -> None:
        self.material = material
        self.judge = Judge(encoder, material.workspace.settings.dedup_threshold)
        self.skipped: list[Skipped] = []
        self.settled: list[tuple[str, Candidate]] = []

    def placement(self, path: str, *also: str, shared_only: bool = False) -> Placement:
        lines = [line for name in (path, *also) for line in self.material.lines(name, shared_only=shared_only)]
        return Placement(path, lines, self.material, self.judge)

    def place(self, placement: Placement, candidate: Candidate, section: str = "") -> Placed:
        """Place it, unless an earlier run did: if it isn't there now, someone took it out."""
        shared_only = not section and self.material.is_shared(placement.path)
        if self.material.are_outdated(candidate.statements, shared_only=shared_only):
            return Placed.OUTDATED
        section = section or placement.path
        if candidate.text and (settled := self.material.settled_on(section, candidate.statements)):
            if settled >= candidate.day:
                return Placed.KNOWN
            # Said anew, it may still undo a change that was made in between.
            candidate = replace(candidate, only_update=True, news=False)
        outcome = placement.place(candidate)
        if outcome is not Placed.NO_NEWS:
            self.settled.append((section, candidate))
        if outcome in (Placed.KNOWN, Placed.OUTDATED) and not candidate.only_update:
            self.skipped.append(Skipped(candidate.text, outcome.value, candidate.sources))
        return outcome

    def is_open_to(self, path: str, candidate: Candidate) -> bool:
        """Whether the candidate may go into USER.md, SOUL.md or IDENTITY.md with nobody's approval."""
        material = self.material
        if path in material.character_files:
            return not (candidate.private or material.workspace.settings.review_identity)
        return not (candidate.private and material.is_shared(path))

    def file(self, candidates: list[Candidate], doubtful: list[Candidate]) -> Filed:
        material = self.material
        profiles = [path for path in material.targets if path != material.memory]
        direct = {path: self.placement(path, shared_only=material.is_shared(path)) for path in profiles}
        rest = [left for candidate in candidates if (left := self._in_profile(candidate, direct))]

        memory = self.placement(material.memory, material.user)
        memory.follow(direct[material.user])
        offers = {path: self.placement(path) for path in profiles}
        for path, placement in offers.items():
            placement.follow(direct[path])
        for candidate in rest:
            self._in_private(candidate, memory, offers)

        accepted = [candidate for placement in (*direct.values(), memory) for candidate in placement.placed]
        offers[material.memory] = self.placement(material.memory, material.user)
        for placed in (direct[material.user], memory):
            offers[material.memory].follow(placed)
        self._offer(doubtful, offers)
        for section, candidate in self.settled:
            material.ledger.settle(section, candidate.keys, candidate.day)
        return Filed(accepted, [offer for placement in offers.values() for offer in placement.placed], self.skipped)

    def _offer(self, doubtful: list[Candidate], offers: dict[str, Placement]) -> None:
        """The best of those that no earlier run wrote or offered, and that the files don't say already."""
        material, room = self.material, MOST_DOUBTS
        for candidate in sorted(doubtful, key=lambda candidate: -candidate.chance):
            if candidate.private and candidate.path == material.user and not candidate.replaces:
                candidate = replace(candidate, path=material.memory)
            sections = (f"doubt:{candidate.path}", candidate.path)
            if material.are_outdated(candidate.statements, shared_only=False):
                continue
            if room and not any(material.settled_on(section, candidate.statements) for section in sections):
                self.settled.append((sections[0], candidate))
                room -= offers[candidate.path].place(candidate) is Placed.WRITTEN

    def _in_profile(self, candidate: Candidate, placements: dict[str, Placement]) -> Candidate | None:
        """Try the profile files. Returns what is left to do for MEMORY.md and review."""
        user = self.material.user
        if candidate.path in placements and self.is_open_to(candidate.path, candidate):
            self.place(placements[candidate.path], candidate)
            # MEMORY.md may still hold the preference that this one replaces.
            return (
                replace(candidate, path=self.material.memory, only_update=True, news=False)
                if candidate.path == user
                else None
            )
        if candidate.path == self.material.memory and self.is_open_to(user, candidate) and not candidate.replaces:
            self.place(placements[user], replace(candidate, only_update=True, news=False))
        return candidate

    def _in_private(self, candidate: Candidate, memory: Placement, offers: dict[str, Placement]) -> None:
        if candidate.path in offers and not candidate.private:
            self.place(offers[candidate.path], candidate, f"review:{candidate.path}")
            return
        if self.place(memory, candidate) is Placed.OUTDATED or not candidate.private:
            return
        if candidate.path not in offers:
            candidate = replace(candidate, path=self.material.user, only_update=True, news=False)
        if not self.is_open_to(candidate.path, candidate):
            self.place(offers[candidate.path], candidate, f"review:{candidate.path}")


def file_candidates(material: Material, candidates: list[Candidate], encoder: Encoder) -> Filed:
    """Decide what becomes of each candidate, and note it in the material's ledger, which the caller saves."""
    wanted = [each for each in candidates if not (each.text and is_forgotten(each.text, material.forgotten))]
    doubtful = [candidate for candidate in wanted if candidate.doubt]
    wanted = [candidate for candidate in wanted if not candidate.doubt]
    filed = _Filer(material, encoder).file(sorted(wanted, key=_order, reverse=True), doubtful)
    # A rerun after a crash finds its entries written but not yet in the ledger, so all candidates count.
    written = [*(candidate for candidate in wanted if not candidate.only_update), *filed.accepted]
    material.ledger.settle(WRITTEN, [fingerprint(candidate.text) for candidate in written])
    filed.skipped = list(dict.fromkeys(filed.skipped))
    return filed
