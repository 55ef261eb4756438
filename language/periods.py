"""The days that a text names: "yesterday", "on Feb 20", "in May 2023", "next week", "上周"."""

import calendar
import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from ..workspace.notes.dates import find_dates, month_number
from .foreign_days import days_named
from .lexicon import languages, pattern, table
from .recognition import language_of
from .values import number, weekday_number


class Period(NamedTuple):
    """Both ends are included."""

    first: date
    last: date

    @property
    def length(self) -> int:
        return (self.last - self.first).days + 1

    def days(self) -> Iterator[date]:
        return (self.first + timedelta(step) for step in range(self.length))


class Mention(NamedTuple):
    """Where a text names a period, and by which reading."""

    start: int
    end: int
    period: Period
    reading: str


Reading = Callable[[re.Match[str], date], Period]


def _count(word: str) -> int:
    return int(table("vague_number").get(word) or number(word))


def _steps_back(found: re.Match[str]) -> int:
    """1 for "last" and -1 for "next"."""
    which = found.groupdict().get("which") or ""
    return len(pattern("step_back").findall(which)) - len(pattern("step_ahead").findall(which))


def _named_day(found: re.Match[str], today: date) -> Period:
    day = today + timedelta(int(table("days_from_today")[found[0]]))
    return Period(day, day)


def _month(year: int, month: int) -> Period:
    return Period(date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1]))


def _week(found: re.Match[str], today: date) -> Period:
    monday = today - timedelta(today.weekday() + 7 * _steps_back(found))
    return Period(monday, monday + timedelta(6))


def _weekend(found: re.Match[str], today: date) -> Period:
    sunday = today - timedelta(today.weekday() + 1)
    steps = _steps_back(found)
    sunday += timedelta(7 * (1 - steps if steps else today.weekday() >= 5))
    return Period(sunday - timedelta(1), sunday)


def _day_of_week(found: re.Match[str], today: date) -> Period:
    """A day of this week or of another."""
    day = _week(found, today).first + timedelta(weekday_number(found["weekday"]))
    return Period(day, day)


def _weekday(found: re.Match[str], today: date) -> Period:
    """The latest such day. People mean either of two days by "next Friday", so that spans both."""
    since = (today.weekday() - weekday_number(found["weekday"])) % 7
    if _steps_back(found) < 0:
        return Period(today + timedelta(7 - since), _day_of_week(found, today).last)
    day = today - timedelta(since or 7 * _steps_back(found))
    return Period(day, day)


def _relative_month(found: re.Match[str], today: date) -> Period:
    year, month = divmod(today.year * 12 + today.month - 1 - _steps_back(found), 12)
    return _month(year, month + 1)


def _year(found: re.Match[str], today: date) -> Period:
    year = int(found["year"]) if "year" in found.groupdict() else today.year - _steps_back(found)
    return Period(date(year, 1, 1), date(year, 12, 31))


def _ago(found: re.Match[str], today: date) -> Period:
    unit = int(table("days_in")[found["unit"]])
    days, slack = _count(found["count"]) * unit, 2 if pattern("period.roughly").search(found["count"]) else 0
    slack = max(slack * unit, unit // 2)
    return Period(today - timedelta(days + slack), today - timedelta(max(days - slack, 0)))


def _past(found: re.Match[str], today: date) -> Period:
    return Period(today - timedelta(_count(found["count"] or "1") * int(table("days_in")[found["unit"]])), today)


def _coming(found: re.Match[str], today: date) -> Period:
    return Period(today, today + timedelta(_count(found["count"]) * int(table("days_in")[found["unit"]])))


def _in_month(found: re.Match[str], today: date) -> Period:
    """A month, a part of it or a day in it. With no year, the latest that has begun."""
    fields = found.groupdict()
    name = fields["month"]
    month = int(table("month_name").get(name, 0)) or (month_number(name) if name.isascii() else number(name))
    days = (number(fields["day"]),) * 2 if fields.get("day") else (1, 31)
    parts = (part for each in languages() for part in each.data.get("parts_of_a_month", {}).items())
    days = next((span for form, span in parts if re.search(form, fields.get("part") or "")), days)
    year = int(fields.get("year") or today.year - ((month, days[0]) > (today.month, today.day)))
    year = today.year - _steps_back(found) if fields.get("which") else year
    return Period(date(year, month, days[0]), date(year, month, min(days[1], _month(year, month).last.day)))


def _season(found: re.Match[str], today: date) -> Period:
    month = int(table("season")[found["season"]])
    year = int(found["year"] or today.year - (month > today.month))
    return Period(date(year, month, 1), _month(year, month + 2).last)


# Longer forms come first: each takes its words out of the text.
_READINGS: dict[str, Reading] = {
    "in_month": _in_month,
    "season": _season,
    "ago": _ago,
    "past": _past,
    "coming": _coming,
    "year": _year,
    "named_day": _named_day,
    "weekend": _weekend,
    "day_of_week": _day_of_week,
    "weekday": _weekday,
    "week": _week,
    "month": _relative_month,
}
# These give the latest such day. In a text that looks ahead, they count from so many days after today.
_LOOKING_AHEAD = {"weekday": 6, "weekend": 5, "in_month": 183, "season": 183}


@cache
def _forms() -> list[tuple[re.Pattern[str], str]]:
    return [
        (re.compile(rf"(?<![a-z\d])(?:{form})(?![a-z])" if language.script == "Latin" else form), name)
        for language in languages()
        for name in _READINGS
        for form in map(language.expanded, language.data.get("periods", {}).get(name, ()))
    ]


def _opened(period: Period, text: str, start: int, end: int, today: date) -> Period:
    """Widen a period that "before", "since" or the like leaves open at one end."""
    before, after = text[max(start - 20, 0) : start], text[end : end + 2]
    if pattern("period.week_before").search(before):
        return Period(period.first - timedelta(7), period.last)
    if pattern("period.until").search(before) or pattern("period.until_after").match(after):
        return Period(date(1900, 1, 1), period.last)
    if pattern("period.since").search(before) or pattern("period.since_after").match(after):
        return Period(period.first, max(today, period.last))
    return period


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + " " * (end - start) + text[end:]


def mentions(folded: str, today: date, *, ahead: bool = False) -> tuple[list[Mention], str]:
    """Each period that a lower-case text names, and the text with those words blanked."""
    found = [Mention(start, end, Period(day, day), "date") for start, end, day in find_dates(folded)]
    rest = folded
    for start, end, *_ in found:
        rest = _blanked(rest, start, end)
    for form, name in _forms() if not pattern("period.foreign").search(folded) else ():
        for match in form.finditer(rest):
            start, end = match.span()
            fixed = _steps_back(match) or (name == "in_month" and match.groupdict().get("which"))
            try:
                period = _READINGS[name](match, today + timedelta(_LOOKING_AHEAD.get(name, 0) * (ahead and not fixed)))
            except (KeyError, ValueError, OverflowError):
                continue
            if not pattern("period.unread").search(rest[max(start - 20, 0) : start]) and period.first <= period.last:
                found.append(Mention(start, end, period, name))
                rest = _blanked(rest, start, end)
    # In "on Monday, March 9" the weekday says nothing of its own.
    return [mention for mention in found if mention.reading != "weekday"] or found, rest


def find_period(folded: str, today: date) -> tuple[Period | None, str]:
    """The span of all the days that a lower-case question names, and the question with those words blanked."""
    ahead = bool(pattern("period.asks_ahead").search(folded)) and not pattern("period.asks_back").search(folded)
    found, rest = mentions(folded, today, ahead=ahead)
    periods = [_opened(period, folded, start, end, today) for start, end, period, _ in found]
    if not periods:
        named = days_named(folded, today) if language_of(folded) is None else None
        if named is None:
            return None, folded
        return Period(named.first, named.last), folded.replace(named.words, " ", 1) if named.words else folded
    return Period(min(period.first for period in periods), max(period.last for period in periods)), rest
