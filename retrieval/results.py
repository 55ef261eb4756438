"""What a search returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import overload

from ..workspace.privacy.layers import Layer

WHOSE_WORDS = {
    "owner": "the owner's words",
    "agent": "the agent's words",
    "other": "someone else's words, not the owner's",
    "quoted": "quoted or pasted",
    "tool": "code or a tool's text",
    "unknown": "",
}
"""How a result says whose words it holds, by its `voice`."""
DEFAULT_BUDGET = 4000


@dataclass(frozen=True)
class Place:
    """`line` is 0 for a successor that is no longer there."""

    path: str
    line: int
    date: date | None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else "a line that is no longer there"


@dataclass(frozen=True)
class Result:
    """A passage and where it stands. Lines count from 1 and include both ends.

    `score` is between 0 and 1 and never rises down a list. `lead` is what the text can't be read without, such as a
    row's table header. `also` lists up to 50 of the `copies` other places that say the same. `superseded_by` is a
    newer statement of a fact that has changed. `explanation`, if asked for, sums to the score's logit.
    `standing`, `act`, `state` and `voice` are those of the line's record, such as `kept`, `rule`, `live` and `owner`.
    `id` names its first line in a way that outlasts edits around its entry. Only the main session gets it.
    A long entry comes in parts, which `part` numbers from 0.
    """

    path: str
    start_line: int
    end_line: int
    text: str
    score: float
    layer: Layer
    date: date | None
    heading: str
    lead: str = ""
    also: tuple[Place, ...] = ()
    copies: int = 0
    superseded_by: Place | None = None
    explanation: dict[str, float] | None = None
    standing: str = "kept"
    act: str = "unknown"
    state: str = "live"
    voice: str = "unknown"
    id: str = ""
    part: int = 0

    @property
    def citation(self) -> str:
        lines = self.start_line if self.start_line == self.end_line else f"{self.start_line}-{self.end_line}"
        return f"{self.path}:{lines}"


@dataclass(frozen=True)
class SearchResults(Sequence[Result]):
    """The results, best first.

    `relevant` is whether memory seems to have anything to say. `pending` counts the entries that have no vector
    yet, and so were searched by keywords alone. `terms` are the keyword terms that matched.
    """

    results: tuple[Result, ...] = ()
    relevant: bool = False
    pending: int = 0
    terms: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.results)

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Result, ...]: ...
    def __getitem__(self, index: int | slice) -> Result | tuple[Result, ...]:
        return self.results[index]


@dataclass(frozen=True)
class Context:
    """A block for a prompt, and the results in it. Both are empty when memory has nothing to say."""

    text: str = ""
    results: tuple[Result, ...] = ()
    pending: int = 0


@dataclass(frozen=True)
class Briefing:
    """`history` is oldest first, and the others are best first."""

    now: tuple[Result, ...] = ()
    rules: tuple[Result, ...] = ()
    decisions: tuple[Result, ...] = ()
    open: tuple[Result, ...] = ()
    history: tuple[Result, ...] = ()

    def parts(self) -> dict[str, tuple[Result, ...]]:
        """The parts that hold anything, by their titles."""
        titles = ("Now", "Rules", "Decisions", "Open", "History")
        parts = (self.now, self.rules, self.decisions, self.open, self.history)
        return {title: part for title, part in zip(titles, parts, strict=True) if part}


@dataclass(frozen=True)
class About:
    """What memory holds on a topic. `timeline` is oldest first; `notes` are the other undated passages.

    `briefing` holds the key passages again, a screenful of them, by what they say.
    """

    topic: str
    long_term: tuple[Result, ...]
    profile: tuple[Result, ...]
    timeline: tuple[Result, ...]
    notes: tuple[Result, ...]
    pending: int = 0
    briefing: Briefing = Briefing()

    def others(self) -> list[Result]:
        """The passages that the briefing has no room for."""
        briefed = [result for part in self.briefing.parts().values() for result in part]
        passages = (*self.long_term, *self.profile, *self.notes, *self.timeline)
        return [result for result in passages if result not in briefed]
