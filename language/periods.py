"""The days that a question is about: "yesterday", "on Feb 20", "in May 2023", "上周"."""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache
from typing import NamedTuple

from ..workspace.dates import find_dates, month_number
from .lexicon import languages, pattern, table
from .values import WEEKDAYS, number, weekday_number


class Period(NamedTuple):
    """Both ends are included."""

    first: date
    last: date


Reading = Callable[[re.Match[str], date], Period]


def _count(word: str) -> int:
    return int(table("vague_number").get(word) or number(word))


def _steps_back(found: re.Match[str]) -> int:
    return len(pattern("step_back").findall(found.groupdict().get("which") or ""))


def _named_day(found: re.Match[str], today: date) -> Period:
    day = today + timedelta(int(table("days_from_today")[found[0]]))
    if day > today:
        raise ValueError("no note was written on a day to come")
    return Period(day, day)


def _month(year: int, month: int) -> Period:
    return Period(date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1]))


def _week(found: re.Match[str], today: date) -> Period:
    monday = today - timedelta(today.weekday() + 7 * _steps_back(found))
    return Period(monday, monday + timedelta(6))


def _weekend(found: re.Match[str], today: date) -> Period:
    sunday = today - timedelta(today.weekday() + 1)
    if today.weekday() >= 5 and not _steps_back(found):
        sunday += timedelta(7)
    return Period(sunday - timedelta(1), sunday)


def _day_of_week(found: re.Match[str], today: date) -> Period:
    """A day of this week or an earlier one."""
    day = _week(found, today).first + timedelta(weekday_number(found["weekday"]))
    return Period(day, day)


def _weekday(found: re.Match[str], today: date) -> Period:
    """The latest such day."""
    day = today - timedelta((today.weekday() - weekday_number(found["weekday"])) % 7 or 7 * _steps_back(found))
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


def _in_month(found: re.Match[str], today: date) -> Period:
    """A month, a part of it or a day in it. With no year, the latest that has begun."""
    fields = found.groupdict()
    name = fields["month"]
    month = month_number(name) if name.isascii() else number(name)
    days = (number(fields["day"]),) * 2 if fields.get("day") else (1, 31)
    parts = (part for each in languages() for part in each.data.get("parts_of_a_month", {}).items())
    days = next((span for form, span in parts if re.search(form, fields.get("part") or "")), days)
    year = int(fields.get("year") or today.year - ((month, days[0]) > (today.month, today.day)))
    year = today.year - 1 if _steps_back(found) else year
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
    "year": _year,
    "named_day": _named_day,
    "weekend": _weekend,
    "day_of_week": _day_of_week,
    "weekday": _weekday,
    "week": _week,
    "month": _relative_month,
}


@cache
def _forms() -> list[tuple[re.Pattern[str], Reading]]:
    return [
        (re.compile(rf"(?<![a-z\d])(?:{form})(?![a-z])" if language.script == "Latin" else form), reading)
        for language in languages()
        for name, reading in _READINGS.items()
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


def find_period(folded: str, today: date) -> tuple[Period | None, str]:
    """The span of all the days that a lower-case text names, and the text with those words blanked."""
    found = [(start, end, Period(day, day)) for start, end, day in find_dates(folded)]
    rest = folded
    for start, end, _ in found:
        rest = rest[:start] + " " * (end - start) + rest[end:]
    for form, reading in _forms():
        for match in form.finditer(rest):
            start, end = match.span()
            try:
                period = reading(match, today)
            except (KeyError, ValueError, OverflowError):
                continue
            if not pattern("period.recurring").search(rest[max(start - 12, 0) : start]) and period.first <= period.last:
                found.append((start, end, period))
                rest = rest[:start] + " " * (end - start) + rest[end:]
    # In "on Monday, March 9" the weekday says nothing of its own.
    found = [item for item in found if not folded[item[0] : item[1]].endswith(WEEKDAYS)] or found
    periods = [_opened(period, folded, start, end, today) for start, end, period in found]
    if not periods:
        return None, folded
    return Period(min(period.first for period in periods), max(period.last for period in periods)), rest
