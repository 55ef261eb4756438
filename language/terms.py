"""A bare statement as the terms that state its fact, each with the part that it plays."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property

from .lexicon import captured, languages, pattern, table, words
from .values import WEEKDAYS, spell_values
from .words import Token, chinese_words, has_cjk, stem, tokens

_PAUSES = frozenset(".!?。,;:、(—")
_THINGS = {"kin", "pet", "stage", "age", "way"}
_CODE = re.compile(r"\d|\w[./:@_+#]|[@_/]\w|^-\S")


class Role(Enum):
    WORD = auto()
    NAME = auto()
    VALUE = auto()
    NEGATION = auto()
    RELATION = auto()
    FILLER = auto()
    PAUSE = auto()


CONTENT = (Role.WORD, Role.NAME, Role.VALUE)


@cache
def _roles() -> dict[str, Role]:
    return {word: role for role in (Role.FILLER, Role.RELATION, Role.NEGATION) for word in words(role.name.lower())}


@cache
def _negated() -> dict[str, str]:
    return {stem(word): plain for word, plain in table("negated").items()}


@cache
def _contrasts() -> dict[str, dict[str, str]]:
    """By stem, except that "filed" doesn't stand for "file", nor "won" for "win"."""
    found: dict[str, dict[str, str]] = {}
    for language in languages():
        for group, sides in language.data.get("contrasts", {}).items():
            for side, listed in sides.items():
                for word in listed.split():
                    found.setdefault(word if word.endswith("ed") or word in table("past") else stem(word), {})[
                        group
                    ] = side
    return found


@dataclass(frozen=True)
class Term:
    """A word as written, and the `key` that its other forms share."""

    text: str
    key: str
    role: Role

    @cached_property
    def word(self) -> str:
        return self.text.casefold()

    @cached_property
    def sides(self) -> dict[str, str]:
        """The side that the term takes in each group of contrasts that holds it."""
        return _contrasts().get(self.key, {}) | _contrasts().get(self.word, {})

    @property
    def is_thing(self) -> bool:
        """Whether its opposite is another thing, as a son's is a daughter, and not another state of this one."""
        return not _THINGS.isdisjoint(self.sides)

    @property
    def ends_subject(self) -> bool:
        """Whether it is a verb that we know, or the colon of a label."""
        return self.word in words("verb") or self.text == ":"

    @property
    def chinese(self) -> bool:
        return has_cjk(self.text[0])

    @property
    def shape(self) -> str:
        """What kind of value this is. One value can replace another of its shape."""
        if self.key.startswith("@"):
            return "weekday" if self.key[1:] in WEEKDAYS else "month"
        return "time" if ":" in self.key else "code" if re.search(r"[^\d.-]", self.key) else "number"


def _word(text: str, *, name: bool) -> Iterator[Term]:
    lower, short = text.casefold(), table("short")
    full = table("past").get(lower) or short.get(lower.removesuffix("s")) or short.get(lower)
    key = stem(full or lower)
    negation = None if name and text.isascii() else pattern("compound_negation").match(lower)
    compound = lower[negation.end() :] if negation else ""
    if name and len(text) == 1 and text != "I":
        yield Term(text, text, Role.NAME)
    elif (role := _roles().get(lower)) and not (name and text in ("US", "IT")):
        yield Term(text, lower, role)
    elif plain := _negated().get(key) or compound:
        yield Term("un" if compound and text.isascii() else "not", "not", Role.NEGATION)
        yield from _word(plain, name=False)
    else:
        yield Term(text, key, Role.NAME if name and not full and not _contrasts().keys() & {key, lower} else Role.WORD)


def _token_terms(token: Token, *, opens: bool, shouted: bool) -> Iterator[Term]:
    text = "".join(token)
    if token.sign in _PAUSES:
        yield Term(text, ",", Role.PAUSE)
    elif token.run:
        for word, name in chinese_words(text):
            yield from _word(word, name=name)
    elif text.casefold() in table("short"):
        yield from _word(text, name=False)
    elif _CODE.search(text) or unicodedata.category(text[0]) in ("So", "Sm"):
        value, *clitics = re.split("['’]", text)
        yield Term(value, re.sub(r"^(\d+)\.00$", r"\1", value.casefold()), Role.VALUE)
        yield from (term for clitic in clitics for term in _word(clitic, name=False))
    elif token.word:
        for part in filter(None, re.split("[-'’]", token.word)):
            # A capital that only opens the sentence doesn't make a name.
            yield from _word(part, name=not shouted and any(map(str.isupper, part[opens:])))


def terms(text: str) -> list[Term]:
    """The terms of a bare statement, in order. What it rules out, by "instead of" or the like, follows "over"."""
    text = re.sub(r"^\[[xX]\]", "done", unicodedata.normalize("NFKC", text))
    text = pattern("contraction").sub(lambda found: f"{captured(found)} not", text)
    text = pattern("rather_than").sub(" over ", re.sub("->|→|=>", " to ", text))
    opens = not has_cjk(text)
    shouted = opens and text.isupper()
    found: list[Term] = []
    for token in tokens(spell_values(text)):
        found += _token_terms(token, opens=opens, shouted=shouted)
        opens = bool(token.sign) and (opens or token.sign in ".!?:")
    return found
