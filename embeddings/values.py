"""Numbers, times and dates in one spelling each, so that `3pm`, `15:00` and `下午三点` compare equal."""

import re
from collections.abc import Callable

from ..workspace.dates import MONTH_NAME, MONTHS, month_number

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_UNITS = "zero|one|two|three|four|five|six|seven|eight|nine"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_ENGLISH = {word: n for n, word in enumerate(f"{_UNITS}|{_TEENS}".split("|"))}
_ENGLISH |= {f"{stem}ty": 10 * n for n, stem in enumerate(("twen", "thir", "for", "fif", "six", "seven", "eigh"), 2)}
_ENGLISH |= {"ninety": 90, "dozen": 12}
_ORDINALS = {word: n for n, word in enumerate(("third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"), 3)}
_PHRASES = {
    "twice": "2 times",
    "one of": "among",
    "noon": "12:00",
    "midday": "12:00",
    "midnight": "0:00",
    "half an hour": "30 minutes",
    "fortnight": "2 weeks",
    "fortnightly": "every 2 weeks",
    "biweekly": "every 2 weeks",
    "every other": "every 2",
    "半小时": "30分钟",
    "半个小时": "30分钟",
    "半年": "6个月",
}
_SCALES = {"k": 10**3, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "千": 10**3, "万": 10**4}
_HAN_DIGITS = {char: n for n, char in enumerate("零一二三四五六七八九")} | {"两": 2, "〇": 0}
_HAN_UNITS = {"十": 10, "百": 100, "千": 1000}
_HAN = "零〇一二两三四五六七八九十百千万"
_COUNTED = "[个点号日月年天周岁次台人名位元块分秒楼层份条张倍斤杯遍行页核折片期轮只件节粒回套辆间家本]|小时|公里"
_DURATIONS = {"s": "second", "min": "minute", "mins": "minute", "h": "hour", "hrs": "hour", "d": "day"}
_SIGNS = {"$": "dollar", "€": "euro", "£": "gbp", "¥": "yuan", "%": "percent"}


def _han_number(text: str) -> int:
    if not set(text) - _HAN_DIGITS.keys():
        return int("".join(str(_HAN_DIGITS[char]) for char in text))
    total = section = digit = 0
    unit = 1
    for char in text:
        if char in _HAN_DIGITS:
            digit = _HAN_DIGITS[char]
            unit = unit if digit else 1
        elif char == "万":
            total, section, digit, unit = (total + section + digit or 1) * 10**4, 0, 0, 10**4
        else:
            unit = _HAN_UNITS[char]
            section, digit = section + (digit or 1) * unit, 0
    # A trailing digit counts in the next unit down: 两万五 is 25,000.
    return total + section + digit * max(unit // 10, 1)


def _clock(hour: str, minute: str | None, *, late: bool, early: bool = False) -> str:
    hours = int(hour) % 12 + 12 if late else int(hour) % 12 if early else int(hour)
    return f" {hours}:{int(minute or 0):02} "


def _han_clock(found: re.Match[str]) -> str:
    part = found["part"] or ""
    minute = {"半": "30", "1刻": "15", "3刻": "45"}.get(found["part_hour"] or "", found["minute"])
    late = part.endswith(("下午", "晚", "晚上")) or (part == "中午" and int(found["hour"]) < 3)
    return ("每天" if part == "每晚" else "") + _clock(found["hour"], minute, late=late)


def _day(month: int, day: str | None) -> str:
    return f" @{MONTHS[(month - 1) % 12]} {int(day) if day else ''} "


def _scaled(found: re.Match[str]) -> str:
    return f"{float(found[1]) * _SCALES[found[2].lower()]:.0f} "


_Rule = tuple[str, str | Callable[[re.Match[str]], str]]
_WORD = "(?<![a-z0-9_-])(?:{})(?![a-z0-9_])"
_TENS = "|".join(word for word in _ENGLISH if word.endswith("ty"))
_RULES: list[_Rule] = [
    (r"(?<=\d),(?=\d{3}(?!\d))", ""),
    (_WORD.format("|".join(_PHRASES)), lambda m: _PHRASES[m[0].lower()]),
    (r"(?<=[a-z\d])/(?=(?:s|sec|min|minute|h|hr|hour|day|week|month|year)(?![\w/]))", " per "),
    (r"(?:周|星期|礼拜)([一二三四五六日天])(?!次)", lambda m: f" @{WEEKDAYS[min('一二三四五六日天'.index(m[1]), 6)]} "),
    (
        _WORD.format(r"(?<!@)(mon|tue|wed|thu|fri|sat(?=ur)|sun(?=day)|(?-i:Sat|Sun))(?:s|r|rs)?(?:(?:nes|ur)?days?)?"),
        lambda m: f" @{next(day for day in WEEKDAYS if day.startswith(m[1].lower()))} ",
    ),
    (rf"百分之([{_HAN}]{{1,9}})", lambda m: f"{_han_number(m[1])}%"),
    (
        rf"(?<![\d统唯{_HAN}])(?!千万|万一|一(?:个(?![月小])|[块只])|(?<![晨午])一点(?![半钟整])|十分(?!钟))(?:[{_HAN}]{{2,12}}|[{_HAN}](?={_COUNTED}|刻)|(?<=第)[{_HAN}])",
        lambda m: str(_han_number(m[0])),
    ),
    (
        _WORD.format(rf"({_TENS})[- ]({_UNITS})"),
        lambda m: str(sum(_ENGLISH[w.lower()] for w in m.groups())),
    ),
    (_WORD.format("|".join(_ENGLISH | _ORDINALS)), lambda m: str((_ENGLISH | _ORDINALS)[m[0].lower()])),
    (r"(?<![a-z\d.])(\d{1,9}(?:\.\d+)?) ?(k(?![a-z])|hundred|thousand|million|billion|千(?![克米瓦])|万)", _scaled),
    (
        r"(?<![\d:.])(\d\d?)(?:[:.](\d\d))? ?([ap])\.?m\b\.?",
        lambda m: _clock(m[1], m[2], late=m[3] in "pP", early=m[3] in "aA"),
    ),
    (
        r"(?P<part>凌晨|早上|早晨|上午|中午|下午|傍晚|晚上|每晚|晚|早)? ?(?<![\d:])(?P<hour>\d\d?) ?"
        r"(?:点钟?|:(?=\d\d(?![\d:])))(?:(?P<part_hour>半|[13]刻)|(?P<minute>\d\d?)分?)?",
        _han_clock,
    ),
    (r"(?<![\w-])((?:19|20)\d\d)[-/](\d\d?)[-/](\d\d?)(?![\d-])", lambda m: f" {m[1]}{_day(int(m[2]), m[3])}"),
    (r"(?<!\d)(\d\d?) ?月份? ?(?:(\d\d?) ?[日号])?", lambda m: _day(int(m[1]), m[2])),
    (r"(?<=\d)(?:st|nd|rd|th)\b", ""),
    # In lower case, "may" and "march" are verbs unless a day stands beside them.
    (
        rf"(?<![@\w])(?:(?!may|mar)|(?-i:(?=Mar|May(?! [a-z])))|(?<=\d )|(?=\w+ \d))({MONTH_NAME})\b",
        lambda m: _day(month_number(m[1]), None),
    ),
    (r"(?<![a-z])v(?=\d)", ""),
    (r"[$€£¥%]", lambda m: f" {_SIGNS[m[0]]} "),
    (r"(?<![\w.:-])(\d+(?:\.\d+)?)-?([a-z]{1,7})(?![a-z\d_-])", r"\1 \2"),
    (rf"(\d|per) ({'|'.join(_DURATIONS)})\b", lambda m: f"{m[1]} {_DURATIONS[m[2].lower()]}"),
]
_COMPILED = [(re.compile(pattern, re.IGNORECASE | re.ASCII), spelling) for pattern, spelling in _RULES]


def spell_values(text: str) -> str:
    """The text with numbers as digits, times as `H:MM`, and weekdays and months as `@monday` and `@mar`."""
    for pattern, spelling in _COMPILED:
        text = pattern.sub(spelling, text)
    return text
