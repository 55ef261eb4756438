"""The time zone that a profile states. What could mean two zones, such as CST or IST, is not read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from ..files.text import printable, without_comments
from .blocks import Kind
from .entries import Entry

_WORD = r"time[ -]?zone|时区|時區|タイムゾーン|시간대|zeitzone|fuseau horaire|zona horaria|fuso hor[aá]rio|часовой пояс"
_STATED = re.compile(rf"(?:{_WORD}|\btz(?=[*_]{{0,2}} ?[:=|]))(.{{1,80}})", re.IGNORECASE)
_TITLE = re.compile(rf"\W*(?:{_WORD})\W*", re.IGNORECASE)
_ON_THE_NEXT_LINE = re.compile(rf"({_WORD})[*_:： ]{{0,6}}\n[ \t]+[-*+] ", re.IGNORECASE)
_AS_A_FIELD = re.compile(r"[*_ ]{0,4}(?:[:：=|]|[-–—] |is\b|是|为)[*_ ]*+(.*)", re.IGNORECASE)
_BLANK = re.compile(r"[\W_]*(?:\Z|unknown|tbd|todo|n/a|none|not |optional|e\.g|未知|待)|[(（\[<{]", re.IGNORECASE)
_NAME = re.compile(r"(?<![A-Za-z])[A-Z][A-Za-z]+(?:/[A-Za-z_]+(?:-[A-Za-z]+)*)+(?:[-+]\d\d?)?")
_OFFSET = re.compile(
    r"(?:(?:UTC|GMT) ?|^[*_ :：|]+(?=[-+−]\d))([-+−–＋]) ?(1[0-4]|0?\d)(?::?([0-5]\d)|\.(0|5|75))?(?!\.?\d)",
    re.IGNORECASE,
)
_UNIVERSAL = re.compile(r"(?<![a-z])(?:UTC|GMT)(?![a-z\d]| ?[-+−–＋±] ?\d)", re.IGNORECASE)
_US = r"(?:us |u\.s\. )?{0}(?:(?: standard| daylight)? time|(?=[\W_]*$| ?[(,]))"
_SPOKEN = {
    "America/Los_Angeles": _US.format("pacific") + "|p[sd]?t|san francisco|seattle|california|美西|太平洋时间",
    "America/Denver": _US.format("mountain") + "|m[sd]?t",
    "America/Chicago": _US.format("central") + "|cd?t",
    "America/New_York": _US.format("eastern") + "|e[sd]?t|nyc|美东",
    "America/Anchorage": "ak[sd]t|alaska",
    "America/Phoenix": "arizona",
    "Pacific/Honolulu": "hst|hawaii",
    "America/Sao_Paulo": "brt|bras[ií]lia|são paulo",
    "Europe/London": "uk|british(?: summer)? time",
    "Europe/Berlin": "ces?t|mes?z|central european(?: summer| standard)?(?: time)?|germany|deutschland",
    "Europe/Athens": "ees?t|eastern european(?: summer| standard)?(?: time)?",
    "Europe/Moscow": "msk|мск|москва",
    "Africa/Johannesburg": "sast",
    "Asia/Kolkata": "indian?(?: standard time)?|mumbai|delhi|bangalore|bengaluru",
    "Asia/Shanghai": "china|beijing|北京|上海|中国(?:标准)?时间|东八区|東八區",
    "Asia/Hong_Kong": "hkt|香港",
    "Asia/Taipei": "taiwan|台北",
    "Asia/Singapore": "sgt",
    "Asia/Manila": "pht|philippines?",
    "Asia/Karachi": "pkt|pakistan",
    "Asia/Tokyo": "jst|japan|日本|東京",
    "Asia/Seoul": "kst|korea|한국|서울",
    "Australia/Sydney": "aedt|australian eastern(?: daylight)? time",
    "Australia/Brisbane": "aest(?!/)|australian eastern standard time",
    "Australia/Perth": "awst|australian western(?: standard)? time",
    "Australia/Adelaide": "acdt|australian central(?: standard| daylight)? time",
    "Pacific/Auckland": "nz[sd]?t|new zealand",
}


@cache
def _by_lower_case() -> dict[str, str]:
    """Each zone by its whole name, and by its city unless that is also a word or a person's name."""
    names = sorted(name for name in available_timezones() if "/" in name)
    cities = {name.rpartition("/")[2]: name for name in names if name.startswith(("A", "Europe/", "Pacific/"))}
    for word in ("North", "South", "West", "Center", "Wake", "Easter", "Victoria", "Resolute", "ACT", "Casey", "Davis"):
        cities.pop(word, None)
    whole = {name: name for name in names}
    return {key.replace("_", " ").casefold(): name for key, name in (cities | whole).items()}


@cache
def _spoken() -> re.Pattern[str]:
    return re.compile("|".join(f"(?<![a-z])({names})(?![a-z])" for names in _SPOKEN.values()))


def zone_of(name: str) -> ZoneInfo | None:
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(name)
    return None


def _places(stated: str) -> Iterator[ZoneInfo]:
    """The zones of the cities, countries and abbreviations in the text. "Paris, Texas" gives none."""
    text = stated.replace("_", " ").casefold()
    for name, zone in _by_lower_case().items():
        if name in text and re.search(rf"(?<![a-z/]){re.escape(name)}(?![a-z/]|, ?(?!utc|gmt)[a-z])", text):
            text = text.replace(name, "") if "/" in name else text
            yield ZoneInfo(zone)
    names = list(_SPOKEN)
    yield from (ZoneInfo(names[found.lastindex - 1]) for found in _spoken().finditer(text) if found.lastindex)


def _offsets(zone: tzinfo) -> set[timedelta | None]:
    """In winter and in summer."""
    return {zone.utcoffset(datetime(datetime.now().year, month, 15)) for month in (1, 7)}


def _offset(stated: str) -> timedelta | None:
    if found := _OFFSET.search(stated):
        offset = timedelta(hours=float(f"{found[2]}.{found[4] or 0}"), minutes=int(found[3] or 0))
        return offset if found[1] in "+＋" else -offset
    return timedelta(0) if _UNIVERSAL.search(stated) else None


@lru_cache(maxsize=64)
def _read(stated: str) -> tzinfo | None:
    """A zone's name wins over an offset, which knows no summer time. So does a place that agrees with the offset."""
    if zone := next(filter(None, map(zone_of, _NAME.findall(stated))), None):
        return zone
    offset = _offset(stated)
    places = list(_places(stated)) if any(map(str.isalpha, re.sub("(?i)utc|gmt", "", stated))) else []
    # The first must keep every time that the others do: "Sydney (AEST)" is one zone, and "Sydney or Perth" two.
    agree = places and all(_offsets(other) <= _offsets(places[0]) for other in places)
    if agree and (offset is None or offset in _offsets(places[0])):
        return places[0]
    return None if offset is None else timezone(offset)


def _statements(text: str) -> list[str]:
    return _STATED.findall(_ON_THE_NEXT_LINE.sub(r"\1: ", text))


def _field(stated: str) -> str:
    """The value, if it is given as a field's and is no template's blank."""
    found = _AS_A_FIELD.match(stated)
    return found[1].strip(" |*_") if found and not _BLANK.match(found[1]) else ""


def zone_named(text: str) -> tzinfo | None:
    """The zone of a line such as `Timezone: Europe/Paris`, `TZ: Pacific Time` or `时区：GMT+8`.

    In prose, which may be about anyone's zone, only a zone's own name or an offset counts.
    """
    sure = (said for said in _statements(text) if _field(said) or _NAME.search(said) or _offset(said) is not None)
    return next(filter(None, map(_read, sure)), None)


class StatedZone(NamedTuple):
    """What stands at `place`, and the `zone` that it is if it can be read."""

    place: str
    written: str
    zone: tzinfo | None

    def complaint(self) -> str:
        from ..secrets.masking import redact

        remedy = "write a name such as America/Chicago there, or set `timezone`"
        return f"the time zone {printable(redact(self.written))!r} ({self.place}) is unknown or ambiguous; {remedy}"


def stated_zone(path: str, entries: list[Entry]) -> StatedZone | None:
    """The first zone in a profile that can be read, else the first field that was meant to give one."""
    unread = None
    for entry in entries:
        text = without_comments(entry.text)
        if entry.kind is not Kind.HEADING and entry.headings and _TITLE.fullmatch(entry.headings[-1]):
            text += f"\nTimezone: {text.lstrip('-*+ ')}"
        written = next(filter(None, map(_field, _statements(text))), "")
        stated = StatedZone(f"{path}:{entry.start_line}", written, zone_named(text))
        if stated.zone:
            return stated
        unread = unread or (stated if written else None)
    return unread
