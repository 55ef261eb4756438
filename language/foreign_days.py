"""The days that a question names in a language that has no word lists here, by the words of Unicode's CLDR."""

import calendar
import importlib
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from typing import Any, NamedTuple

import regex

from .inflections import stems_of
from .words import as_typed, fold

_LANGUAGES = (
    "ar bg ca cs da el es et eu fa fi fr ga he hi hu hy id it ja ko lt nb ne nl pl pt ro ru sr sv ta th tr uk vi"
)
_RELATIVE = re.compile(r"(?:in )?(\d) (day|week|month|year)( ago)?")
# Of a script that puts spaces between words.
_LETTER = r"[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]]"
_LIKELY = 0.08
_SHORTEST_STEM = 4


class _Meaning(NamedTuple):
    """So many days, weeks, months or years from now; or with the unit `name`, the month of that number."""

    language: str
    unit: str
    number: int


class Named(NamedTuple):
    """`words` are those that can mean nothing else."""

    first: date
    last: date
    words: str = ""


def _plain(text: str) -> str:
    return as_typed(fold(text)).replace("’", "'")


def _meanings_in(language: str, data: dict[str, Any]) -> Iterator[tuple[str, _Meaning]]:
    for relative, phrases in data["relative-type"].items():
        if found := _RELATIVE.fullmatch(relative):
            meaning = _Meaning(language, found[2], int(found[1]) * (-1 if found[3] else 1))
            yield from ((phrase, meaning) for phrase in phrases)
    for number in range(1, 13):
        names = data[calendar.month_name[number].lower()]
        # The others are abbreviations, many of which are ordinary words.
        whole = (name for name in names if not any(other != name and other.startswith(name) for other in names))
        sure = (name for name in whole if len(name) > 3 or len(names) == 1 or name[0].isdigit())
        yield from ((name, _Meaning(language, "name", number)) for name in sure)


@cache
def _phrases() -> dict[str, list[_Meaning]]:
    """Longest first. dateparser ships CLDR's data."""
    found: dict[str, list[_Meaning]] = defaultdict(list)
    for language in _LANGUAGES.split():
        data = importlib.import_module(f"dateparser.data.date_translation_data.{language}").info
        for phrase, meaning in _meanings_in(language, data):
            found[_plain(phrase)].append(meaning)
    return dict(sorted(found.items(), key=lambda item: -len(item[0])))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _is_in(language: str, text: str) -> bool:
    """Asked only once a word has matched: "hier" is yesterday in French, and here in Dutch."""
    likeliest = _identifier().rank(text)[:3]
    return any(code == language.replace("nb", "no") and chance >= _LIKELY for code, chance in likeliest)


def _matches(text: str) -> Iterator[tuple[str, str]]:
    """Each phrase that the text holds, with the words that it stands as. A month's name may have another ending."""
    words = regex.findall(f"(?V1){_LETTER}+", text)
    for phrase, meanings in _phrases().items():
        if phrase in text and regex.search(rf"(?V1)(?<!\d|{_LETTER}){regex.escape(phrase)}(?!{_LETTER})", text):
            yield phrase, phrase
        elif meanings[0].unit == "name":
            alike = (word for word in words if len(word) >= _SHORTEST_STEM and word[:3] == phrase[:3])
            yield from ((phrase, word) for word in alike if not stems_of(word).isdisjoint(stems_of(phrase)))


def _month(year: int, month: int) -> Named:
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return Named(date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1]))


def _in_month(month: int, before: str, after: str, today: date) -> Named:
    """With no year, the latest that has begun. A day may stand just before the name or just after it."""
    year = re.search(r"(?<!\d)(?:19|20)\d\d(?!\d)", f"{before} {after}")
    whole = _month(int(year[0]) if year else today.year - (month > today.month), month)
    found = re.search(r"(?<!\d)(\d\d?)\D{1,4}$", before) or re.match(r" ?(\d\d?)(?!\d)", after)
    day = whole.first.replace(day=int(found[1])) if found and 1 <= int(found[1]) <= whole.last.day else None
    return Named(day, day) if day else whole


def _counted(meaning: _Meaning, today: date) -> Named:
    if meaning.unit == "day":
        return Named(day := today + timedelta(meaning.number), day)
    if meaning.unit == "week":
        return Named(monday := today + timedelta(7 * meaning.number - today.weekday()), monday + timedelta(6))
    if meaning.unit == "month":
        return _month(today.year, today.month + meaning.number)
    return Named(date(today.year + meaning.number, 1, 1), date(today.year + meaning.number, 12, 31))


def days_named(folded: str, today: date) -> Named | None:
    text = _plain(folded)
    for phrase, words in _matches(text):
        before, _, after = text.partition(words)
        stands_alone = not any(map(str.isalnum, before + after))
        for meaning in _phrases()[phrase]:
            is_sure = _is_in(meaning.language, folded)
            if meaning.unit == "name" and is_sure:
                return _in_month(meaning.number, before, after, today)
            if meaning.unit != "name" and (is_sure or stands_alone):
                return _counted(meaning, today)._replace(words=words * is_sure)
    return None
