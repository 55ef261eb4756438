"""Placing candidates among what a file says already: each is new, known, a change, or out of date."""

from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum

from ...language.changes import announces
from ...workspace.writing.plans import Source
from ..judging.judge import Judge, Strictness
from ..judging.known import Known, Novelty
from ..judging.lines import Line
from .material import Candidate, Material


class Placed(StrEnum):
    WRITTEN = "placed"
    KNOWN = "already in memory"
    OUTDATED = "a later entry says otherwise"
    NO_NEWS = "changes nothing"


class Placement:
    """The file `path` as its readers see it, with the candidates placed so far. Give it the newest first.

    `lines` may hold those of other files that the same readers see. They make a candidate known, but never change.
    """

    def __init__(self, path: str, lines: Iterable[Line], material: Material, judge: Judge) -> None:
        self.path = path
        self._material = material
        self._known = Known(judge, (line if line.path == path else replace(line, editable=False) for line in lines))
        self._pending: dict[Source, Candidate] = {}
        self._removals: list[Candidate] = []
        self._elsewhere: list[Line] = []
        self._confirmed: set[Source] = set()
        """The lines that a newer note repeats."""

    @property
    def placed(self) -> list[Candidate]:
        """What is to change in the file, oldest first."""
        return [*self._removals, *reversed(self._pending.values())]

    def follow(self, other: "Placement") -> None:
        """Take it that what is placed in the other file has been written."""
        for candidate in other.placed:
            if candidate.replaces:
                self._known.drop(candidate.replaces)
            if candidate.text:
                self._elsewhere.append(self._known.expect(other.path, candidate.record))

    def _put(self, candidate: Candidate, replaces: Line | None = None) -> Placed:
        if replaces and not self._known.drop(replaces):
            return Placed.OUTDATED
        candidate = replace(candidate, path=self.path, replaces=replaces)
        if candidate.text:
            self._pending[self._known.expect(self.path, candidate.record).place] = candidate
        else:
            self._removals.append(candidate)
        return Placed.WRITTEN

    def _is_later(self, line: Line, candidate: Candidate) -> bool:
        if not line.is_written or line.place in self._confirmed:
            return True
        # A line with no date is taken to be older than this week's notes, and newer than older ones.
        # News of a change says itself that it is the newer.
        undated_is_later = candidate.day < self._material.recent and not announces(candidate.text)
        return line.day > candidate.day if line.day else undated_is_later

    def place(self, candidate: Candidate) -> Placed:
        if candidate.replaces and candidate.replaces.path == self.path:
            return self._put(candidate, candidate.replaces)
        if not candidate.text:
            return Placed.NO_NEWS
        # That another file has just taken the news doesn't keep this one from being out of date.
        ignored = self._elsewhere if candidate.only_update else ()
        record = candidate.record
        finding = self._known.check(record, lambda line: self._is_later(line, candidate), ignored)
        if finding.outcome is Novelty.OUTDATED:
            return Placed.OUTDATED
        if finding.line:
            act = self._repeat if finding.repeats else self._put
            return act(candidate, finding.line)
        if candidate.only_update:
            return self._put(candidate) if candidate.news and finding.doubted else Placed.NO_NEWS
        for line in filter(self._is_ours, self._known.near(record)):
            if self._known.judge.repeats(record, line.record, Strictness.SURE):
                return self._extend(candidate, line)
        return self._put(candidate)

    def _is_ours(self, line: Line) -> bool:
        pending = self._pending.get(line.place)
        return line.record == pending.record if pending else line.editable and self._material.is_ours(line)

    def _repeat(self, candidate: Candidate, line: Line) -> Placed:
        self._confirmed.add(line.place)
        if pending := self._pending.get(line.place):
            self._pending[line.place] = replace(pending, statements=pending.statements + candidate.statements)
        return Placed.KNOWN

    def _extend(self, candidate: Candidate, line: Line) -> Placed:
        """The candidate says all that an entry of ours does, and more."""
        if (pending := self._pending.pop(line.place, None)) is None:
            return self._put(replace(candidate, extends=True), line)
        self._known.drop(line)
        fuller = replace(pending, text=candidate.text, statements=candidate.statements + pending.statements)
        self._pending[self._known.expect(self.path, fuller.record).place] = fuller
        return Placed.KNOWN
