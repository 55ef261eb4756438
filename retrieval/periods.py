"""The days that a question is about: "yesterday", "on Feb 20", "in May 2023", "上周"."""

import calendar
import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

from ..workspace.dates import MONTH_NAME, find_dates, month_number


class Period(NamedTuple):
    """Both ends are included."""

    first: date
    last: date


Reading = Callable[[re.Match[str], date], Period]

_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_NUMBERS = {"a": 1, "an": 1, "a couple of": 2, "couple of": 2, "a few": 3, "few": 3, "两": 2, "几": 3, "日": 7, "天": 7}
_NUMBERS |= {
    word: n for n, word in enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 1)
}
_COUNT = r"(?P<count>\d{1,3}|(?:a )?(?:couple of|few)|an?|one|two|three|four|five|six|seven|eight|nine|ten)"
_CHINESE_NUMBER = r"\d{1,3}|[一二两三四五六七八九十几]{1,3}"
_UNIT_DAYS = {"day": 1, "天": 1, "week": 7, "周": 7, "星期": 7, "month": 30, "月": 30, "year": 365, "年": 365}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH = rf"(?P<month>{MONTH_NAME})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_WEEK = "(?:周|星期|礼拜)"
_PART = r"(?P<part>early|mid|late|(?:beginning|start|middle|end|(?:first|second|third|last) (?:week|weekend|half)) of)"
_PARTS_OF_A_MONTH = (
    ("first week", 1, 8),
    ("second week", 7, 15),
    ("third week", 14, 22),
    ("last week", 22, 31),
    ("first half", 1, 15),
    ("half", 15, 31),
    ("early|beginning|start|初|上旬", 1, 10),
    ("mid|中", 10, 21),
    ("late|end|底|末|下旬", 20, 31),
)
_OPEN_BEFORE = re.compile(r"\b(?:before|prior to|until|as of|by) (?:the )?$")
_OPEN_AFTER = re.compile(r"\b(?:after|since) (?:the )?$")
_RECURRING = re.compile(r"(?:\b(?:every|each|a|the (?:first|second|last)) |每个?|\bnext |下+个?)$")


def _number(word: str) -> int:
    if word.isdigit():
        return int(word)
    if word in _NUMBERS:
        return _NUMBERS[word]
    tens, ten, units = word.rpartition("十")
    return ("一二三四五六七八九".index(tens or "一") + 1) * 10 * bool(ten) + " 一二三四五六七八九".index(units or " ")


def _days_back(most: int, least: int) -> Reading:
    return lambda _, today: Period(today - timedelta(most), today - timedelta(least))


def _month(year: int, month: int) -> Period:
    return Period(date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1]))


def _steps_back(found: re.Match[str]) -> int:
    which = found["which"] or ""
    return which.count("上") or int(which in ("last", "previous", "去"))


def _week(found: re.Match[str], today: date) -> Period:
    monday = today - timedelta(today.weekday() + 7 * _steps_back(found))
    return Period(monday, monday + timedelta(6))


def _weekend(found: re.Match[str], today: date) -> Period:
    sunday = today - timedelta(today.weekday() + 1)
    if today.weekday() >= 5 and not _steps_back(found):
        sunday += timedelta(7)
    return Period(sunday - timedelta(1), sunday)


def _weekday(found: re.Match[str], today: date) -> Period:
    name = found["weekday"]
    weekday = _WEEKDAYS.index(name) if name in _WEEKDAYS else _number(name) - 1
    if found["which"] and not found["which"].isascii():
        day = _week(found, today).first + timedelta(weekday)
    else:
        day = today - timedelta((today.weekday() - weekday) % 7 or 7 * _steps_back(found))
    return Period(day, day)


def _relative_month(found: re.Match[str], today: date) -> Period:
    year, month = divmod(today.year * 12 + today.month - 1 - _steps_back(found), 12)
    return _month(year, month + 1)


def _year(found: re.Match[str], today: date) -> Period:
    year = int(found["year"]) if "year" in found.groupdict() else today.year - _steps_back(found)
    return Period(date(year, 1, 1), date(year, 12, 31))


def _ago(found: re.Match[str], today: date) -> Period:
    unit = _UNIT_DAYS[found["unit"]]
    days, slack = _number(found["count"]) * unit, 2 if re.search("few|couple|几", found["count"]) else 0
    slack = max(slack * unit, unit // 2)
    return Period(today - timedelta(days + slack), today - timedelta(max(days - slack, 0)))


def _past(found: re.Match[str], today: date) -> Period:
    return Period(today - timedelta(_number(found["count"] or "1") * _UNIT_DAYS[found["unit"]]), today)


def _in_month(found: re.Match[str], today: date) -> Period:
    """A month, a part of it or a day in it. With no year, the latest that has begun."""
    fields = found.groupdict()
    name = fields["month"]
    month = month_number(name) if name.isascii() else _number(name)
    days = (_number(fields["day"]),) * 2 if fields.get("day") else (1, 31)
    days = next((part[1:] for part in _PARTS_OF_A_MONTH if re.search(part[0], fields.get("part") or "")), days)
    year = int(fields.get("year") or today.year - ((month, days[0]) > (today.month, today.day)))
    year = today.year - 1 if found[0].startswith("去年") else year
    return Period(date(year, month, days[0]), date(year, month, min(days[1], _month(year, month).last.day)))


def _season(found: re.Match[str], today: date) -> Period:
    month = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9}[found["season"]]
    year = int(found["year"] or today.year - (month > today.month))
    return Period(date(year, month, 1), _month(year, month + 2).last)


# Longer forms come first: each takes its words out of the text.
_FORMS: list[tuple[re.Pattern[str], Reading]] = [
    (re.compile(rf"(?<![a-z\d])(?:{pattern})(?![a-z])" if pattern.isascii() else pattern), reading)
    for pattern, reading in (
        (rf"{_MONTH}\.? {_DAY}(?![\d:])", _in_month),
        (rf"{_DAY} (?:of )?{_MONTH}(?! (?:be|have|not|need)\b)", _in_month),
        (rf"{_PART}[ -]{_MONTH}(?:,? {_YEAR})?", _in_month),
        (rf"{_MONTH},? (?:of )?{_YEAR}", _in_month),
        (rf"{_YEAR}-(?P<month>\d\d)(?![\d-])", _in_month),
        (rf"(?:in|during|last|this|from|(?<=since)|(?<=before)|(?<=after)) {_MONTH}", _in_month),
        (rf"(?:last|in(?: the)?|during(?: the)?) (?P<season>spring|summer|autumn|fall)(?: (?:of )?{_YEAR})?", _season),
        (rf"(?:in|during|(?<=since)|(?<=before)|(?<=after)) {_YEAR}(?!\d)", _year),
        (rf"{_COUNT} (?P<unit>day|week|month|year)s? ago", _ago),
        (rf"(?:past|last(?= \S+ (?:of )?\w+s\b)) (?:{_COUNT} )?(?P<unit>day|week|month|year)s?", _past),
        (r"day before yesterday", _days_back(2, 2)),
        (r"yesterday|last night", _days_back(1, 1)),
        (r"today|tonight|this (?:morning|afternoon|evening)", _days_back(0, 0)),
        (r"(?P<which>last|this|over the|at the|on the) weekend", _weekend),
        (r"(?P<which>last|this|previous) week", _week),
        (r"(?P<which>last|this|previous) month", _relative_month),
        (r"(?P<which>last|this|previous) year", _year),
        (rf"(?:(?P<which>last|this) )?(?P<weekday>{'|'.join(_WEEKDAYS)})", _weekday),
        (
            rf"(?:{_YEAR} ?年 ?|去年|今年)?(?P<month>{_CHINESE_NUMBER}) ?月份? ?"
            rf"(?:(?P<day>{_CHINESE_NUMBER}) ?[日号]|(?P<part>初|中旬?|底|末|[上下]旬))?",
            _in_month,
        ),
        (rf"{_YEAR} ?年", _year),
        (rf"(?P<count>{_CHINESE_NUMBER}) ?个?(?P<unit>天|周|星期|月|年)[以之]?前", _ago),
        (rf"(?:最近|过去|近|这|前)(?P<count>{_CHINESE_NUMBER}) ?个?(?P<unit>天|周|星期|月|年)", _past),
        (r"大前天", _days_back(3, 3)),
        (r"前天", _days_back(2, 2)),
        (r"昨[天日晚]", _days_back(1, 1)),
        (r"今[天日早晚]", _days_back(0, 0)),
        (r"(?P<which>上+|这|本)个?周末", _weekend),
        (rf"(?P<which>上+|这|本)?个?{_WEEK}(?P<weekday>[一二三四五六日天])", _weekday),
        (rf"(?P<which>上+|这|本)个?{_WEEK}", _week),
        (r"(?P<which>上+|这|本)个?月", _relative_month),
        (r"(?P<which>去|今)年", _year),
    )
]


def _opened(period: Period, text: str, start: int, end: int, today: date) -> Period:
    """Widen a period that "before", "since" or the like leaves open at one end."""
    before, after = text[max(start - 20, 0) : start], text[end : end + 2]
    if re.search(r"\b(?:week|weekend|\w+day) before $", before):
        return Period(period.first - timedelta(7), period.last)
    if _OPEN_BEFORE.search(before) or after in ("之前", "以前"):
        return Period(date(1900, 1, 1), period.last)
    if _OPEN_AFTER.search(before) or after in ("之后", "以后", "以来"):
        return Period(period.first, max(today, period.last))
    return period


def find_period(folded: str, today: date) -> tuple[Period | None, str]:
    """The span of all the days that a lower-case text names, and the text with those words blanked."""
    found = [(start, end, Period(day, day)) for start, end, day in find_dates(folded)]
    rest = folded
    for start, end, _ in found:
        rest = rest[:start] + " " * (end - start) + rest[end:]
    for pattern, reading in _FORMS:
        for match in pattern.finditer(rest):
            start, end = match.span()
            try:
                period = reading(match, today)
            except (ValueError, OverflowError):
                continue
            if not _RECURRING.search(rest[max(start - 12, 0) : start]) and period.first <= period.last:
                found.append((start, end, period))
                rest = rest[:start] + " " * (end - start) + rest[end:]
    # In "on Monday, March 9" the weekday says nothing of its own.
    found = [item for item in found if not folded[item[0] : item[1]].endswith(tuple(_WEEKDAYS))] or found
    periods = [_opened(period, folded, start, end, today) for start, end, period in found]
    if not periods:
        return None, folded
    return Period(min(period.first for period in periods), max(period.last for period in periods)), rest
