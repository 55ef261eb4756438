"""The one splitter: text to sentences, to claims, or to clauses."""

from enum import IntEnum
from functools import cache

import regex

from .lexicon import pattern, source
from .words import has_cjk


class Unit(IntEnum):
    """Each is cut wherever the one before it is. A claim also ends at a semicolon, and a clause at any pause."""

    SENTENCE = 0
    CLAIM = 1
    CLAUSE = 2


@cache
def _breaks(unit: Unit) -> regex.Pattern[str]:
    ends = (
        rf"(?! )(?<=[.!?] +)(?<!\b{source('abbreviation')}\. +|\.\. +|^\d\d?\. +)"
        r"|(?<=[。！？])(?![。！？”」）])|(?<=\n)",
        r"(?<=; |；)",
        rf"(?<=[,:] |[，：])|(?={source('clause_opener')})",
    )
    # The look at one character first spares most places the rest.
    return regex.compile(rf"(?:(?<=[ \n。！？；，：])|(?= ))(?:{'|'.join(ends[: unit + 1])})", regex.V1 | regex.I)


def cut(text: str, unit: Unit = Unit.SENTENCE) -> list[str]:
    """The pieces with their spaces, so that they add up to the text."""
    return _breaks(unit).split(text)


def split(text: str, unit: Unit = Unit.SENTENCE) -> list[str]:
    return [piece for piece in map(str.strip, cut(text, unit)) if piece]


def is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？"))


def leans_back(sentence: str) -> bool:
    """Whether it can't be read without the sentence before it, as "It's cheaper." can't."""
    return bool(pattern("leans_back").match(sentence) or pattern("opens_reason").match(sentence))


def join(first: str, second: str) -> str:
    """Two statements as one text, with the stop or comma that it takes."""
    if has_cjk(first[-2:]):
        return first + ("" if first[-1] in "。！？，；" else "。") + second
    return f"{first}{'' if first[-1] in '.!?,;' else '.' if second[0].isupper() else ','} {second}"


def without_reason(sentence: str) -> str:
    """The sentence up to its reason or aside, unless that is nearly all of it."""
    found = pattern("aside").search(sentence)
    return sentence[: found.start()] if found and found.start() >= len(sentence) / 4 else sentence


def wraps(above: str, line: str) -> bool:
    """Whether a line with no bullet carries on the sentence above it."""
    unfinished = not above.endswith((".", "!", "?", ":", "。", "！", "？", "："))
    return unfinished and (line[0].islower() or above.endswith((",", "，")) or len(above) > 60)
