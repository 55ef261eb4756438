"""What the words alone show of whether an entry is borne out by the lines that it cites."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import combinations

from ...language.changes import contradicts
from ...language.keywords import content_terms
from ...language.lexicon import pattern, words
from ...language.markup import bare, undated
from ...language.recognition import language_of
from ...language.sentences import Unit, join, split
from ...language.subjects import is_among
from ...language.terms import CONTENT, Role, Term, terms
from ...language.words import count_cjk, fold
from ...workspace.notes.dates import MONTHS, find_dates
from .statements import Statement

_MOSTLY_THEIR_WORDS = 0.4
_DIGITS = re.compile(r"\d+")


@cache
def _framing() -> set[str]:
    return {term.key for term in terms(" ".join(words("framing")))}


def _content(text: str) -> list[Term]:
    return [term for term in terms(text) if term.role in CONTENT]


def keys_of(text: str) -> set[str]:
    return {term.key for term in _content(text)} - _framing()


def _negates(text: str) -> bool:
    return any(term.role is Role.NEGATION for term in terms(text))


def _polarity(text: str) -> tuple[set[str], set[str], set[str]]:
    """The words that come first after a negation, the others, and those after "over", which may be either."""
    found: dict[str, set[str]] = {"not": set(), "": set(), "over": set()}
    before = ""
    for term in terms(text):
        if term.role in CONTENT:
            found[before].add(term.key)
        if term.role in (*CONTENT, Role.PAUSE):
            before = ""
        elif term.role is Role.NEGATION or term.word == "over":
            before = "not" if term.role is Role.NEGATION else "over"
    return found["not"], found[""], found["over"]


def _numbers(text: str) -> set[int]:
    return {int(digits[:30]) for digits in _DIGITS.findall(text)}


def _is_chinese(text: str) -> bool:
    return 6 * count_cjk(text) > len(text)


@dataclass(frozen=True)
class Sources:
    """The lines that an entry cites, the titles above them, the entry that it replaces, and the owner's names."""

    lines: tuple[str, ...]
    titles: tuple[str, ...] = ()
    old: str = ""
    owner: frozenset[str] = frozenset()

    @classmethod
    def of(cls, statements: Sequence[Statement], old: str = "", owner: frozenset[str] = frozenset()) -> "Sources":
        titles = dict.fromkeys(title for statement in statements for title in titles_of(statement))
        return cls(tuple(statement.text for statement in statements), tuple(titles), old, owner)

    @cached_property
    def said(self) -> str:
        return reduce(join, self.lines)

    def titled(self, text: str) -> str:
        return f"{' > '.join(self.titles)}: {text}" if self.titles else text

    @cached_property
    def whole(self) -> str:
        return "\n".join(f"{part}." for part in (*self.titles, *self.lines, self.old) if part)

    def lacks(self, text: str) -> list[Term]:
        """The words, names and values of the text that the sources have no form of."""
        keys, written = {term.key for term in terms(self.whole)} | _framing(), fold(self.whole)

        def is_written(term: Term) -> bool:
            # Chinese can be cut into words in more than one way, and an address is a part of its URL.
            edge = rf"(?<![a-z\d])(?<!\d\.){re.escape(fold(term.text).strip('/'))}(?!\.?[a-z\d])"
            return term.text in written if term.chinese else re.search(edge, written) is not None

        return [term for term in _content(text) if term.key not in keys and not is_written(term)]


def titles_of(statement: Statement) -> tuple[str, ...]:
    """Its subject, and then a heading such as Decisions, which names none."""
    subject, heading = tuple(dict.fromkeys(statement.record.subject)), statement.heading
    said = not undated(heading) or any(title in heading or is_among(heading, (title,)) for title in subject)
    return subject if said else (*subject, heading)


def without_own_days(text: str, statements: Iterable[Statement]) -> str:
    """The text without the dates on which its sources were written or that they speak of, which need no support."""
    days = {day for statement in statements for day in (statement.date, *statement.record.days)}
    for found in reversed(find_dates(text)):
        text = text[: found.start] + text[found.end :] if found.day in days else text
    return text


@dataclass
class Grounding:
    text: str
    sources: Sources

    @cached_property
    def new(self) -> list[Term]:
        return self.sources.lacks(self.text)

    @cached_property
    def translated(self) -> bool:
        if _is_chinese(self.text) != _is_chinese(self.sources.said):
            return True
        plain = {term.key for term in _content(self.text) if term.role is not Role.VALUE}
        kept = plain - {term.key for term in self.new}
        return language_of(self.text) != language_of(self.sources.said) and 2 * len(kept) <= len(plain)

    @cached_property
    def _dropped(self) -> list[Term]:
        return Sources((self.text,)).lacks(self.sources.said)

    @cached_property
    def new_values(self) -> list[Term]:
        """Not those that only regroup what the sources have, as `Nov 20` does `11/20`, nor "one" or "twice"."""
        whole = fold(self.sources.whole)
        had = _numbers(whole) | _numbers(re.sub(r"(?<=\d)[., ](?=\d{3}\b)", "", whole))
        dropped = {number for other in self._dropped for number in _numbers(other.key)} | {0}
        readable = language_of(whole) in ("en", "zh")

        def is_regrouped(term: Term) -> bool:
            if term.shape in ("month", "weekday"):
                return not readable or (term.shape == "month" and MONTHS.index(term.key[1:]) + 1 in had)
            if term.shape == "time":
                return all({number, number % 12} & dropped for number in _numbers(term.key))
            if term.key in ("1", "2") and int(term.key) not in _numbers(self.text):
                return True
            if term.key.isdecimal():
                hours = {other.key.removesuffix(":00") for other in self._dropped if other.shape == "time"}
                return int(term.key) in had or bool({term.key, str(int(term.key) + 12)} & hours)
            parts = [part for part in re.split(r"[/@_:-]", term.key) if part]
            return all(re.search(rf"(?<![\d.]){re.escape(part)}(?!\.?\d)", whole) for part in parts)

        values = [term for term in self.new if term.role is Role.VALUE and any(map(str.isalnum, term.key))]
        return [term for term in values if not is_regrouped(term)]

    @cached_property
    def new_names(self) -> list[Term]:
        """In a translation, and in a language that writes its nouns with capitals, names can't be told by rule."""
        if self.translated or language_of(self.text) == "de":
            return []
        names = [term for term in self.new if term.role is Role.NAME and len(term.text) > 1 and not term.chinese]
        return [term for term in names if term.word not in self.sources.owner or self._dropped_names]

    @cached_property
    def _dropped_names(self) -> list[Term]:
        return [term for term in self._dropped if term.role is Role.NAME and not term.text.isupper()]

    @cached_property
    def replaces_a_name(self) -> bool:
        return bool(self._dropped_names) and any(term.word not in self.sources.owner for term in self.new_names)

    @cached_property
    def new_share(self) -> float:
        """The share of its words that the sources lack."""
        return min(len({term.key for term in self.new}) / max(len(keys_of(self.text)), 1), 1)

    @cached_property
    def replaces_a_value(self) -> bool:
        """Whether it has a value of its own where it leaves out one of that shape."""
        shapes = {term.shape for term in self._dropped if term.role is Role.VALUE}
        return any(term.shape in shapes for term in self.new_values)

    @cached_property
    def negates_otherwise(self) -> bool:
        """Whether it negates a word that the sources never do, or affirms one that they only negate."""
        negated, affirmed, _ = _polarity(self.text)
        their_negated, their_affirmed, either = _polarity(self.sources.whole)
        return bool(negated - their_negated - either or (affirmed - negated) & (their_negated - their_affirmed))

    @cached_property
    def flips(self) -> bool:
        """Whether that is beyond doubt. A negation that has only moved may mean the same."""
        return self.negates_otherwise and not (_negates(self.text) and _negates(self.sources.whole))

    @cached_property
    def reverses(self) -> bool:
        """Whether the same words say the opposite: "from A to B" and "from B to A"."""
        text, *lines = (re.sub(r", (?=not )", " ", bare(each)) for each in (self.text, *self.sources.lines))
        (_, affirmed, passed_over), (_, theirs, their_passed_over) = map(_polarity, (self.text, self.sources.said))
        prefers_the_other = passed_over & (theirs - their_passed_over) and their_passed_over & (affirmed - passed_over)
        return bool(prefers_the_other) or all(contradicts(line, text) for line in lines)

    def _trades_places(self) -> bool:
        """Whether two names or two values fit the words around them better the other way round."""
        ours, theirs = _surroundings(self.text), _surroundings(self.sources.said)
        for (one, kind), (other, other_kind) in combinations([key for key in ours if key in theirs], 2):
            a, b = (one, kind), (other, other_kind)
            straight = len(ours[a] & theirs[a]) + len(ours[b] & theirs[b])
            if kind == other_kind and len(ours[a] & theirs[b]) + len(ours[b] & theirs[a]) > straight:
                return True
        return False

    def _is_surer(self) -> bool:
        """Whether it is sure of something that the sources which it draws on are unsure of."""
        unsure, own = pattern("unsure"), content_terms(self.text)
        claims = (claim for line in self.sources.lines for claim in split(line, Unit.CLAUSE))
        shared = {claim: len(content_terms(claim) & own) for claim in claims}
        used = [claim for claim in shared if self.translated or shared[claim] >= max(2, len(content_terms(claim)) / 4)]
        said = " ".join([*(used or [max(shared, key=shared.__getitem__)]), *self.sources.titles[-1:]])
        return bool(unsure.search(said)) and not unsure.search(self.text)

    def doubts(self) -> Iterator[str]:
        """The signs that the entry may not be faithful."""
        signs = {
            "it has a name that its sources lack": self.new_names,
            "it has a number that its sources lack": self.new_values,
            # In other words, "never late" may well be "always on time".
            "it may turn a negation in its sources round": self.flips and self.new_share <= _MOSTLY_THEIR_WORDS,
            "two of its names or numbers may have traded places": self._trades_places(),
            "it is surer than its sources": self._is_surer(),
        }
        return (sign for sign, shows in signs.items() if shows)


def _surroundings(text: str) -> dict[tuple[str, Role], set[str]]:
    """For each name and value, the words within two of it in its clause."""
    found: dict[tuple[str, Role], set[str]] = {}
    for clause in split(text, Unit.CLAUSE):
        said = _content(clause)
        for place, term in enumerate(said):
            if term.role is not Role.WORD:
                near = {other.key for other in said[max(place - 2, 0) : place + 3] if other.role is not term.role}
                found.setdefault((term.key, term.role), set()).update(near)
    return found
