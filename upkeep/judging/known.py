"""What a set of lines already says: whether a further one is new to them, known, a change, or out of date."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from enum import Enum, auto
from itertools import count

from ...language.changes import Change, announces
from ...language.records import Act, Record, Standing, Voice
from ...language.sentences import split
from ...language.subjects import stands_alone
from ...language.words import wording
from ...workspace.writing.plans import Source
from .judge import Judge
from .line_index import LineIndex
from .lines import NOT_YET_WRITTEN, Line


class Novelty(Enum):
    """`KNOWN` is the same text. `SEEMS_KNOWN` is the judge's guess, so a person's words are still written somewhere."""

    NEW = auto()
    KNOWN = auto()
    SEEMS_KNOWN = auto()
    REPLACES = auto()
    OUTDATED = auto()


@dataclass(frozen=True)
class Ruling:
    """`line` is the one that says it already, that it replaces, or that has replaced it.

    `doubted` are earlier lines that it may disagree with, and that stay all the same.
    """

    outcome: Novelty
    line: Line | None = None
    doubted: tuple[Line, ...] = ()

    @property
    def repeats(self) -> bool:
        return self.outcome in (Novelty.KNOWN, Novelty.SEEMS_KNOWN)

    @property
    def sources(self) -> tuple[Source, ...]:
        return (self.line.place,) if self.line and self.line.is_written else ()


def _age(line: Line) -> tuple[date, int]:
    """Sorts the newest last. What is kept and undated is taken to be current."""
    return line.day or (date.max if line.record.standing is Standing.KEPT else date.min), line.number


class Known(LineIndex):
    def __init__(self, judge: Judge, lines: Iterable[Line] = ()) -> None:
        super().__init__(lines)
        self.judge = judge
        self._numbers = count(NOT_YET_WRITTEN)

    def add(self, line: Line) -> None:
        """A line of several sentences also makes known each one that can be read alone."""
        super().add(line)
        sentences = split(line.record.text)
        for text in filter(stands_alone, sentences) if len(sentences) > 1 else ():
            super().add(replace(line, record=replace(line.record, text=text), editable=False))

    def expect(self, path: str, record: Record) -> Line:
        """Add a line that is still to be written."""
        line = Line(path, next(self._numbers), record.text, record.text, record)
        self.add(line)
        return line

    def _correction(self, record: Record, lines: Iterable[Line], is_old: bool) -> Line | None:
        """A line that says otherwise, if the record is the agent's and no news: it may come from an old note.

        `is_old` means that some line says it already.
        """
        if record.voice is not Voice.AGENT or record.act is Act.EVENT or announces(record.text):
            return None

        def corrects(said: Record) -> bool:
            if said.voice not in (Voice.OWNER, Voice.UNKNOWN) or said.act in (Act.QUESTION, Act.PLAN):
                return False
            settled = record.lasts and (said.voice is Voice.OWNER or said.standing is Standing.KEPT)
            if not (is_old or settled or announces(said.text)):
                return False
            return max(self.judge.change(said, record), self.judge.change(record, said)) >= Change.MAY_DISAGREE

        return next((line for line in lines if corrects(line.record)), None)

    def check(
        self, record: Record, later: Callable[[Line], bool] | None = None, ignored: Iterable[Line] = ()
    ) -> Ruling:
        """`later` says which lines came after the record; by default their days and times tell.

        A record that returns to an older state (Friday, Tuesday, Friday again) is new. Only what is recorded can go
        back and forth like that: two lines that both stand in MEMORY.md both hold.
        """
        later, judge = later or (lambda line: line.record.is_later_than(record)), self.judge
        left_out = {line.place for line in ignored}
        near = [line for line in self.near(record) if line.place not in left_out]
        repeats = [line for line in near if judge.repeats(line.record, record)]
        others = [line for line in near if line not in repeats]
        changes = {line: judge.change(line.record, record) for line in others if not later(line)}
        doubted = [line for line, change in changes.items() if change >= Change.MAY_DISAGREE]
        if correction := self._correction(record, others, is_old=bool(repeats)):
            return Ruling(Novelty.OUTDATED, correction, tuple(doubted))
        if repeats:
            newest = max(repeats, key=_age)
            if not any(line.record.standing is not Standing.KEPT and _age(line) > _age(newest) for line in doubted):
                same = [line for line in repeats if wording(line.record.text) == wording(record.text)]
                return Ruling(Novelty.KNOWN, max(same, key=_age)) if same else Ruling(Novelty.SEEMS_KNOWN, newest)
        for line in filter(later, others):
            if judge.change(record, line.record) is Change.REPLACES:
                return Ruling(Novelty.OUTDATED, line)
        replaced = next((line for line in doubted if changes[line] is Change.REPLACES and line.editable), None)
        staying = tuple(line for line in doubted if replaced is None or line.place != replaced.place)
        return Ruling(Novelty.REPLACES if replaced else Novelty.NEW, replaced, staying)
