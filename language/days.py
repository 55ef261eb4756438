"""The days that a note's line speaks of, and the terms by which a question about a day finds it."""

from collections.abc import Iterable
from datetime import date

from ..workspace.notes.dates import find_dates
from .lexicon import captured, pattern
from .periods import Period, mentions
from .values import weekday_number
from .words import fold

_LONGEST_SPOKEN_OF = 8  # days
_LONGEST_ASKED = 31
_READ = 600  # characters
_A_LEAP_YEAR_ENDS = date(2000, 12, 31)


def _short_periods(folded: str, today: date, *, ahead: bool) -> list[Period]:
    found = mentions(folded, today, ahead=ahead)[0] if pattern("period.hint", lowered=True).search(folded) else []
    return [
        period
        for _, _, period, reading in found
        if period.length <= _LONGEST_SPOKEN_OF and reading not in ("date", "past")
    ]


def days_in(text: str, written: date | None) -> tuple[date, ...]:
    """Full dates, and words such as "tomorrow" or "on Monday", which count from the day that the line was written."""
    days = {found.day for found in find_dates(text)}
    if written:
        folded = fold(text[:_READ])
        over = pattern("act.event", lowered=True).search(folded) and not pattern("period.set_for").search(folded)
        days.update(day for period in _short_periods(folded, written, ahead=not over) for day in period.days())
    return tuple(sorted(days))


def names_only_weekdays(text: str) -> bool:
    """Whether its days are all like "on Tuesday", which may mean every week."""
    periods = mentions(fold(text[:_READ]), _A_LEAP_YEAR_ENDS)[0]
    return not find_dates(text) and all(reading in ("weekday", "weekend") for *_, reading in periods)


def _terms(days: Iterable[date], form: str) -> list[str]:
    return [f"on_{day.isoformat().replace('-', '')}" if form == "date" else f"on_{day:{form}}" for day in days]


def day_terms(text: str, written: date | None, days: Iterable[date]) -> list[str]:
    """A term for each of its `days`, and for what comes round: "on Saturdays", or "9 June" in an undated line."""
    folded = fold(text[:_READ])
    terms = _terms(days, "date")
    terms += [f"on_{weekday_number(captured(found)) + 1}" for found in pattern("period.weekly").finditer(folded)]
    if written is None and pattern("period.hint", lowered=True).search(folded):
        found = mentions(folded, _A_LEAP_YEAR_ENDS)[0]
        yearly = (period for _, _, period, reading in found if reading == "in_month" and period.length == 1)
        terms += _terms((period.first for period in yearly if period.first.year == _A_LEAP_YEAR_ENDS.year), "%m%d")
    return terms


def terms_asked(period: Period, today: date) -> list[str]:
    """The `day_terms` of the lines that speak of the period. What comes round counts only for days to come."""
    days = list(period.days()) if period.length <= _LONGEST_ASKED else []
    coming = [day for day in days if day >= today]
    return list(dict.fromkeys(_terms(days, "date") + _terms(coming, "%m%d") + _terms(coming, "%u")))
