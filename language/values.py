"""Numbers, times and dates in one spelling each, so that `3pm`, `15:00` and `下午三点` compare equal."""

import re
from collections.abc import Callable
from functools import cache

from ..workspace.notes.dates import MONTHS, month_number
from .lexicon import captured, languages, table

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MYRIAD = 10**4


def _numeral(text: str) -> int:
    """The value of Chinese numerals."""
    digits, scales = table("digit"), table("scale")
    if set(text) <= digits.keys():
        return int("".join(digits[char] for char in text))
    total = section = digit = 0
    unit = 1
    for char in text:
        if char in digits:
            digit = int(digits[char])
            unit = unit if digit else 1
        elif (unit := int(scales[char])) == _MYRIAD:
            total, section, digit = (total + section + digit or 1) * _MYRIAD, 0, 0
        else:
            section, digit = section + (digit or 1) * unit, 0
    # A trailing digit counts in the next unit down: 两万五 is 25,000.
    return total + section + digit * max(unit // 10, 1)


def number(word: str) -> int:
    """The value of digits or of a number word, in lower case. Raises `KeyError` for anything else."""
    return int(word) if word.isdigit() else int(table("number").get(word) or _numeral(word))


def weekday_number(name: str) -> int:
    """From 0 for Monday."""
    return int(table("weekday")[name[:3].lower()]) - 1


def _clock(found: re.Match[str]) -> str:
    said = found.groupdict()
    hour = int(said["hour"])
    hour = hour % 12 + 12 if said.get("late") else hour % 12 if said.get("early") else hour
    return f" {hour}:{int(table('minutes').get(said.get('named') or '') or said['minute'] or 0):02} "


def _day(found: re.Match[str]) -> str:
    said = found.groupdict()
    year, day = said.get("year"), said.get("day")
    return f" {year or ''} @{MONTHS[(month_number(said['month']) - 1) % 12]} {int(day) if day else ''} "


_Spelling = str | Callable[[re.Match[str]], str]
# In the order of their use: each name, the form that needs no language, and the spelling.
_READINGS: list[tuple[str, str, _Spelling]] = [
    ("thousands", r"(?<!\d)\d{1,3}(?:,\d{3})+(?!\d)", lambda found: found[0].replace(",", "")),
    ("phrase", "", lambda found: table("value_phrase")[found[0].lower()]),
    ("per", "", " per "),
    ("weekday", "", lambda found: f" @{WEEKDAYS[weekday_number(captured(found))]} "),
    ("percent", "", lambda found: f"{number(found[1])}%"),
    ("number", "", lambda found: str(sum(number(word.lower()) for word in found.groups() if word))),
    ("scaled", "", lambda found: f"{float(found[1]) * int(table('scale')[found[2].lower()]):.0f} "),
    ("clock", "", _clock),
    ("ordinal", "", ""),
    ("day", r"(?<![\w-])(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?![\d-])", _day),
    ("version", r"(?<![a-z])v(?=\d)", ""),
    ("sign", "[$€£¥%]", lambda found: f" {table('sign')[found[0]]} "),
    ("measure", r"(?<![\w.:-])(\d+(?:\.\d+)?)-?([a-z]{1,7})(?![a-z\d_-])", r"\1 \2"),
    ("unit", "", lambda found: f"{found[1]} {table('unit')[found[2].lower()]}"),
]


@cache
def _rules(*names: str) -> list[tuple[re.Pattern[str], _Spelling]]:
    rules = []
    for name, everywhere, spelling in _READINGS:
        written = (each.expanded(each.data.get("values", {}).get(name, "")) for each in languages())
        forms = [everywhere, *written] if name in names or not names else []
        rules += [(re.compile(form, re.IGNORECASE | re.ASCII), spelling) for form in forms if form]
    return rules


def spell_values(text: str) -> str:
    """The text with numbers as digits, times as `H:MM`, and weekdays and months as `@monday` and `@mar`."""
    for form, spelling in _rules():
        text = form.sub(spelling, text)
    return text


def respelled(text: str) -> list[str]:
    """The usual spelling of each amount and time that the text gives in another: `2500` for `2.5k`."""
    found = []
    for form, spelling in _rules("thousands", "scaled", "clock") if any(map(str.isdigit, text)) else ():
        found += [(form.sub(spelling, written[0]).strip(), written[0].strip()) for written in form.finditer(text)]
        text = form.sub(" ", text)
    return [usual for usual, written in found if usual != written]
