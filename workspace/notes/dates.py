"""Dates as people write them in file names, headings and flags."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

from ..errors import InputError

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH_NAME = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?<!\d){_YEAR}(?P<mark>[-/._–])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?!\d)",
        rf"(?<!\d){_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?!\d)",
        rf"(?<!\d){_YEAR} ?年 ?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?[日号]?",
        rf"\b(?P<month>{MONTH_NAME})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?(?:, ?| ){_YEAR}(?!\d)",
        rf"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th)?(?: of)? ?(?P<month>{MONTH_NAME})\.?,? {_YEAR}(?!\d)",
    )
]
_ANY_YEAR = re.compile(_YEAR)


class WrittenDate(NamedTuple):
    start: int
    end: int
    day: date


def month_number(name: str) -> int:
    return int(name) if name.isdigit() else MONTHS.index(name[:3].casefold()) + 1


def _written_dates(text: str) -> Iterator[WrittenDate]:
    for form in _FORMS:
        for found in form.finditer(text):
            try:
                day = date(int(found["year"]), month_number(found["month"]), int(found["day"]))
            except ValueError:
                continue
            yield WrittenDate(found.start(), found.end(), day)


def find_dates(text: str) -> list[WrittenDate]:
    """Every full date in the text, from left to right. Forms such as 01/02/2026 are ambiguous and don't count."""
    return sorted(_written_dates(text)) if _ANY_YEAR.search(text) else []


def is_version(text: str, found: WrittenDate) -> bool:
    """Whether what looks like a date is more likely a release: `v2026.03.05`, `OpenClaw 2026.3.5`, `gpt-20260305`."""
    lead, written = text[: found.start], text[found.start : found.end]
    if re.fullmatch(r"\d+\.\d+\.\d+", written):
        return lead.endswith(("v", "V", "@")) or (".0" not in written and any(char.isalpha() for char in lead))
    return written.isdigit() and re.search(r"[A-Za-z0-9][-_@]?$|#$", lead[-2:]) is not None


def parse_date(value: date | str, name: str = "the date") -> date:
    """A date given as an argument."""
    if isinstance(value, date):
        return value.date() if isinstance(value, datetime) else value
    text = str(value).strip()
    for found in find_dates(text):
        if (found.start, found.end) == (0, len(text)):
            return found.day
    raise InputError(f"{name} {value!r} is not a date; write it as YYYY-MM-DD")
