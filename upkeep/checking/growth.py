"""How many notes and entries memory gained in each day, week or month, by the dates in the notes' names."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from ...indexer.indexes import Indexes

Step = Literal["day", "week", "month"]
MOST_PERIODS = 60


@dataclass(frozen=True)
class Gain:
    start: date
    notes: int
    entries: int


@dataclass(frozen=True)
class Growth:
    """`periods` are oldest first, with no gaps, and end at the latest note. `notes` and `entries` are the totals,
    which also count what has no date, is dated in the future, or is too old for the periods.
    """

    step: Step
    periods: tuple[Gain, ...]
    notes: int
    entries: int


def _start(day: date, step: Step) -> date:
    return day.replace(day=1) if step == "month" else day - timedelta(day.weekday() * (step == "week"))


def growth(indexes: "Indexes", today: date) -> Growth:
    sizes = [(note.date, entries) for note, entries in indexes.sizes().items()]
    dated = [(day, size) for day, size in sizes if day and day <= today]
    days = [day for day, _ in dated] or [today]
    span = (max(days) - min(days)).days
    step: Step = "day" if span < MOST_PERIODS else "week" if span < 7 * (MOST_PERIODS - 1) else "month"
    notes: Counter[date] = Counter()
    entries: Counter[date] = Counter()
    for day, size in dated:
        notes[_start(day, step)] += 1
        entries[_start(day, step)] += size
    starts = [max(notes)] if notes else []
    while starts and starts[-1] > min(notes) and len(starts) < MOST_PERIODS:
        starts.append(_start(starts[-1] - timedelta(1), step))
    periods = tuple(Gain(start, notes[start], entries[start]) for start in reversed(starts))
    return Growth(step, periods, len(sizes), sum(size for _, size in sizes))
