"""A line of memory as the terms that state its fact, without the markup around it."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache
from pathlib import Path

import rjieba
import Stemmer

from ..workspace.text import CJK, regular, without_comments
from .values import WEEKDAYS, spell_values

_LABELS = "decision|task|progress|issue|conclusion|preference|决定|任务|进展|问题|结论|偏好"
_LEAD = re.compile(
    r"^\s*(?:>\s*)*(?P<bullet>[-*+•]\s+|\d{1,3}[.)]\s+)?(?:\[ \]\s+)?"
    r"(?:[\[(]\d{4}-\d\d-\d\d[\])]:?\s+|\d{4}-\d\d-\d\d[:：]\s*)?"
    r"(?:\[?\d\d:\d\d\]?\s+(?![ap]\.?m\b|is\b|(?:to|[-–—]) ?\d\d?:)(?(bullet)|(?-i:(?![a-z])))(?:[-–—]\s+)?)?"
    rf"(?:\[(?:{_LABELS})\]\s*|(?:{_LABELS})[:：]\s*)?",
    re.IGNORECASE,
)
_TAIL = re.compile(
    r"(?:[(（\[](?:(?:source|from|来源)[:：]? ?[^()（）\n]{0,200}\.md[^()（）\n]{0,60}|score=[^\]\n]{0,300}"
    r"|\d{4}-\d\d-\d\d(?:[,，;] ?[^()（）\n]{0,200}\.md[^()（）\n]{0,60})?)[)）\]]"
    r"|\(?\[[^\[\]\n]{0,200}\]\([^()\s]{1,200}\.md#L[\d\-L]+\)\)?|Source: \S{1,200}\.md\S{0,20})\s*$",
    re.IGNORECASE,
)
_EMPHASIS = re.compile(r"\*\*|`")
_CONTRACTION = re.compile(r"\b(?:can['’]?t|won['’]t|(do|does|did|is|are|was|has|have)nt)\b|n['’]t\b", re.IGNORECASE)
_LETTER = rf"[^\W{CJK}]"
_TOKEN = re.compile(
    rf"[{CJK}]+|(?:@|(?<![\w)])[-−](?=\d)|(?<!\S)(?:~?/|--?)(?=[a-z]))?{_LETTER}+(?:[-./:@]+{_LETTER}+)*[+#]*|[.!?。]|[^\w\s]"
)
_HAN = re.compile(f"[{CJK}]")
_NAME_TAGS = {"nr", "ns", "nt", "nrt", "nrfg"}
_COMPOUND_NEGATION = re.compile(
    "(?:[不没未无别](?!错|人|的|名|墅|过|久|少|同|断|仅|管|论|线|来|锡|动产)|un(?!der|i|blo)(?=.+(?:ed|able|aid|afe|ear|own|thy|ent|ead)$))(.+)"
)
_RATHER_THAN = re.compile(r"\b(?:instead of|rather than)\b|, not\b(?! yet)|而不是|而非")
_PAUSES = frozenset(".!?。,;:、(—")


class Role(Enum):
    WORD = auto()
    NAME = auto()
    VALUE = auto()
    NEGATION = auto()
    RELATION = auto()
    FILLER = auto()
    PAUSE = auto()


@dataclass(frozen=True)
class Term:
    """A word as written, and the `key` that its other forms share."""

    text: str
    key: str
    role: Role

    @property
    def word(self) -> str:
        return self.text.casefold()

    @property
    def sides(self) -> dict[str, int]:
        """The side that the term takes in each of the lexicon's groups of contrasts that holds it."""
        return lexicon().contrasts.get(self.key, {}) | lexicon().contrasts.get(self.word, {})

    @property
    def chinese(self) -> bool:
        return _HAN.match(self.text) is not None

    @property
    def shape(self) -> str:
        """What kind of value this is. One value can replace another of its shape."""
        if self.key.startswith("@"):
            return "weekday" if self.key[1:] in WEEKDAYS else "month"
        return "time" if ":" in self.key else "code" if re.search(r"[^\d.-]", self.key) else "number"


@dataclass(frozen=True)
class Lexicon:
    """data/words.toml. `contrasts` is by stem, except that "filed" doesn't stand for "file"."""

    roles: dict[str, Role]
    negated: dict[str, str]
    past: dict[str, str]
    short: dict[str, str]
    cues: dict[str, frozenset[str]]
    opposite_parts: list[list[str]]
    exchanged: list[list[str]]
    contrasts: dict[str, dict[str, int]]


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    # A stemmer can't be shared between threads, and costs little to make.
    return Stemmer.Stemmer("english", 0).stemWord(word.casefold())


@cache
def lexicon() -> Lexicon:
    data = tomllib.loads((Path(__file__).parent / "data" / "words.toml").read_text(encoding="utf-8"))
    classes = (Role.FILLER, Role.RELATION, Role.NEGATION)
    contrasts: dict[str, dict[str, int]] = {}
    for group, sides in data["contrasts"].items():
        for side, words in enumerate(sides):
            for word in words.split():
                contrasts.setdefault(word if word.endswith("ed") else _stem(word), {})[group] = side
    return Lexicon(
        roles={word: role for role in classes for word in data[role.name.lower()].split()},
        negated={_stem(word): plain for word, plain in data["negated"].items()},
        past=data["past"],
        short=data["short"],
        cues={name: frozenset(words.split()) for name, words in data["cues"].items()},
        opposite_parts=[parts.split("/") for parts in data["parts"]["opposite"].split()],
        exchanged=[words.split("/") for words in data["parts"]["exchanged"].split()],
        contrasts=contrasts,
    )


def bare(text: str) -> str:
    """The statement alone, on one line: no bullet, time stamp, category, comment or cited source."""
    text = _EMPHASIS.sub("", without_comments(regular(text)))
    text = " ".join(_LEAD.sub("", text, count=1).split())
    while (found := _TAIL.search(text, max(len(text) - 700, 0))) and found.start():
        text = text[: found.start()].rstrip()
    return text


def _word(text: str, *, name: bool) -> Iterator[Term]:
    words = lexicon()
    lower = text.casefold()
    full = words.past.get(lower) or words.short.get(lower.removesuffix("s")) or words.short.get(lower)
    key = _stem(full or text)
    compound = None if name and text.isascii() else _COMPOUND_NEGATION.fullmatch(lower)
    if name and len(text) == 1 and text != "I":
        yield Term(text, text, Role.NAME)
    elif (role := words.roles.get(lower)) and not (name and text in ("US", "IT")):
        yield Term(text, lower, role)
    elif plain := words.negated.get(key) or (compound and compound[1]):
        yield Term("un" if compound and text.isascii() else "not", "not", Role.NEGATION)
        yield from _word(plain, name=False)
    else:
        yield Term(
            text, key, Role.NAME if name and not full and not words.contrasts.keys() & {key, lower} else Role.WORD
        )


def _token_terms(token: str, *, opens: bool, shouted: bool) -> Iterator[Term]:
    if token in _PAUSES:
        yield Term(token, ",", Role.PAUSE)
    elif _HAN.match(token):
        for word, tag in rjieba.tag(token):
            yield from _word(word, name=tag in _NAME_TAGS and len(word) > 1)
    elif token.casefold() in lexicon().short:
        yield from _word(token, name=False)
    elif re.search(r"\d|\w[./:@_+#]|[@_/]\w|^-\S", token) or unicodedata.category(token[0]) in ("So", "Sm"):
        yield Term(token, re.sub(r"^(\d+)\.00$", r"\1", token.casefold()), Role.VALUE)
    elif token[0].isalpha():
        for part in token.split("-"):
            # A capital that only opens the sentence doesn't make a name.
            yield from _word(part, name=not shouted and any(map(str.isupper, part[opens:])))


def terms(text: str) -> list[Term]:
    """The terms of a bare statement, in order."""
    text = re.sub(r"^\[[xX]\]", "done", unicodedata.normalize("NFKC", text))
    text = _CONTRACTION.sub(lambda found: f"{found[1] or ''} not", text)
    text = _RATHER_THAN.sub(" over ", re.sub("->|→|=>", " to ", text))
    shouted = text.isupper() and not _HAN.search(text)
    found: list[Term] = []
    opens = _HAN.search(text) is None
    for token in _TOKEN.findall(spell_values(text)):
        found += _token_terms(token, opens=opens, shouted=shouted)
        opens = token in ".!?:" or (opens and not token[0].isalnum())
    return found
