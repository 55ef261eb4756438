"""Whether two lines are about the same thing, by the titles above them."""

import re
from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from ..workspace.files.text import shortened
from .lexicon import pattern, words
from .markup import without_decoration
from .records import Record
from .sentences import Unit, split
from .words import fold, has_cjk, parts_of_word, stem, tokens, word_count

_STANDS_ALONE = 12  # words
_LONGEST_LABEL = 60  # characters
_OPEN_BRACKET = re.compile(r"[(（][^)）]*$")


def _keys(text: str) -> list[str]:
    return [key for run, _, word, _ in tokens(text) for key in ([run] if run else parts_of_word(word))]


@lru_cache(maxsize=20_000)
def names_in(title: str) -> tuple[str, ...]:
    """The words by which a title names something. A template's title, such as "Key Decisions", has none."""
    said = _keys(pattern("general_title").sub(" ", title))
    # The A of "Project A" is no article.
    return tuple(
        word for word in said if word.casefold() not in words("filler") or (word == said[-1] and word.isupper())
    )


@lru_cache(maxsize=4096)
def _stems(folded: str) -> frozenset[str]:
    return frozenset(map(stem, _keys(folded)))


@lru_cache(maxsize=4096)
def _wanted(title: str) -> list[str]:
    return [name if has_cjk(name) else stem(fold(name)) for name in names_in(title)]


_folded = lru_cache(maxsize=4096)(fold)


def _names(title: str, text: str) -> bool:
    """Whether the text holds every word by which the title names something."""
    folded = _folded(text)
    return all(name in (folded if has_cjk(name) else _stems(folded)) for name in _wanted(title))


def is_among(title: str, titles: tuple[str, ...]) -> bool:
    """Unlike a text, another title must name nothing more: "Anna's sister" is not "Anna"."""
    return title in titles or any(_names(other, title) and _names(title, other) for other in titles)


def unstated(record: Record) -> tuple[str, ...]:
    """The titles of the line's subject that it doesn't name itself, each once."""
    titles: tuple[str, ...] = ()
    for title in record.subject:
        if not _names(title, record.text) and not is_among(title, titles):
            titles += (title,)
    return titles


def _label(title: str) -> str:
    short = split(title, Unit.CLAUSE)[0] if len(title) > _LONGEST_LABEL else title
    short = shortened(short, _LONGEST_LABEL)
    short = _OPEN_BRACKET.sub("", short) or short
    return without_decoration(short).rstrip(".,;:。，；： ") or short


def with_subject(record: Record, text: str) -> str:
    """The text, led by what it takes to read it away from the record's place."""
    titles = unstated(replace(record, text=text))[-2:]
    label = " > ".join(map(_label, titles))
    return f"{label}{'：' if has_cjk(label[-1]) else ': '}{text}" if titles else text


@lru_cache(maxsize=4096)
def stands_alone(text: str) -> bool:
    """Whether a line says what it is about, as "The port is 80" does and "Allergic to nuts" doesn't."""
    first = fold(text).partition(" ")[0].rstrip(":")
    opens = first in words("determiner") or first.startswith(tuple(filter(has_cjk, words("determiner"))))
    return opens or (word_count(text) >= _STANDS_ALONE and not pattern("pronoun").match(text))


class Subjects(Enum):
    SAME = auto()
    OLD_IS_NARROWER = auto()
    NEW_IS_NARROWER = auto()
    DIFFERENT = auto()


class SideBySide(NamedTuple):
    """`old` and `new` are the texts to compare. Where one names the other's subject, the other is given it too."""

    subjects: Subjects
    old: str
    new: str


def _beside(mine: Record, other: Record) -> tuple[str, bool]:
    """My text, and whether I have a title that the other line has no trace of."""
    alone = [title for title in mine.subject if not is_among(title, other.subject)]
    named = [title for title in alone if _names(title, other.text)]
    label = " > ".join(title for title in named if not _names(title, mine.text))
    written_out = bool(label) and fold(other.text).startswith(fold(label))
    lead = label if written_out else " ".join(names_in(label))
    apart = any(not _names(title, mine.text) for title in alone if title not in named)
    return f"{lead}: {mine.text}" if lead else mine.text, apart


def heads(upper: Record, lower: Record) -> bool:
    """Whether one line only leads in to others, or is a title of the other's."""
    return upper.text.endswith((":", "：")) or is_among(upper.text, lower.subject[-3:])


def side_by_side(old: Record, new: Record) -> SideBySide:
    if old.subject == new.subject:
        return SideBySide(Subjects.SAME, old.text, new.text)
    (old_text, old_apart), (new_text, new_apart) = _beside(old, new), _beside(new, old)
    by_side = {(True, False): Subjects.OLD_IS_NARROWER, (False, True): Subjects.NEW_IS_NARROWER}
    subjects = Subjects.DIFFERENT if old_apart and new_apart else by_side.get((old_apart, new_apart), Subjects.SAME)
    return SideBySide(subjects, old_text, new_text)
