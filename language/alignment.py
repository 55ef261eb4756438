"""Two statements laid side by side, term by term: what one adds, what it drops, and what it contradicts."""

import re
from collections import Counter
from functools import cached_property, lru_cache
from itertools import groupby, pairwise

from rapidfuzz.distance import Postfix, Prefix

from .lexicon import pattern, source, word_pairs, words
from .reversals import traded_places
from .statement import Parsed
from .terms import Role, Term

_LONGEST_CHINESE_WORD = 4


def contrasts(first: Term, second: Term) -> dict[str, bool]:
    """For each group of the lexicon that holds both terms, whether they contradict each other in it."""
    sides, others = first.sides, second.sides
    return {group: sides[group] != others[group] for group in sides.keys() & others.keys()}


@lru_cache(maxsize=20_000)
def _turned(word: str) -> frozenset[str | None]:
    def turned(part: str, other: str) -> str | None:
        if word.isascii():
            return other + word.removeprefix(part) if word.startswith(part) and len(word) > len(part) + 2 else None
        return word.replace(part, other) if part else None

    return frozenset(turned(*parts) for parts in word_pairs("opposite_parts"))


def _opposite_forms(first: Term, second: Term) -> bool:
    return second.key in _turned(first.key) or first.key in _turned(second.key)


def _is_state(term: Term) -> bool:
    return not {"status", "switch"}.isdisjoint(term.sides)


def _same(first: Term, second: Term) -> bool:
    if first.key == second.key or first.word == second.word:
        return True
    if groups := contrasts(first, second):
        return not all(groups.values())
    # The stemmer misses "allergic, allergy" and "config, configuration".
    short, long = sorted((first.key, second.key), key=len)
    plain = first.role is second.role is Role.WORD
    return plain and len(short) >= 5 and long.startswith(short[:-1] if len(short) > 6 else short)


def _spelled_otherwise(mine: Parsed, other: Parsed) -> set[Term]:
    """Terms that the other has in another form: cut into words differently, or as initials."""
    joined = {first.word + second.word for first, second in pairwise(other.terms)}
    initials = "".join(term.word[0] for term in other.content)
    within = re.sub(f"{source('lesser')}.", "", other.text) if other.chinese else other.text  # A 副经理 is no 经理.
    found = {term for term in mine.content if (term.text in within if term.chinese else term.word in joined)}
    found |= {
        term for term in mine.content if re.fullmatch("[A-Z]{2,}s?", term.text) and term.word.rstrip("s") in initials
    }
    for first, second in pairwise(mine.terms):
        if first.word + second.word in other.words:
            found |= {first, second}
    return {term for term in found if term.role is not Role.VALUE}


def _missing(mine: Parsed, other: Parsed) -> list[Term]:
    """The terms of content that the other statement has no form or known equivalent of, each once."""
    present = _spelled_otherwise(mine, other)
    absent = (term for term in mine.content if term not in present and not any(_same(term, t) for t in other.content))
    return list({term.key: term for term in absent}.values())


def _frame(statement: Parsed, missing: list[Term]) -> list[str]:
    keys = {term.key for term in missing}
    return [key for key, _ in groupby("" if term.key in keys else term.key for term in statement.sequence)]


def _doubled(denials: list[set[str]]) -> bool:
    """Whether one negation lies inside another's reach, as in "not unsafe"."""
    return any(inner and inner <= outer for outer, inner in pairwise(denials))


class Alignment:
    """`added` holds the terms of the new statement that the old one lacks, and `dropped` the reverse."""

    def __init__(self, old: Parsed, new: Parsed) -> None:
        self.old = old
        self.new = new
        self.added = _missing(new, old)
        self.dropped = _missing(old, new)
        self.translated = old.chinese != new.chinese

    def added_as(self, role: Role) -> list[Term]:
        return [term for term in self.added if term.role is role]

    def dropped_as(self, role: Role) -> list[Term]:
        return [term for term in self.dropped if term.role is role]

    def gains(self, cue: str) -> bool:
        """Whether only the new statement has one of the lexicon's words of that kind."""
        return bool((self.new.words - self.old.words) & words(cue))

    def loses(self, cue: str) -> bool:
        """Whether only the old statement has words of that kind."""
        return bool(self.old.words & words(cue)) and not self.new.words & words(cue)

    @property
    def announces(self) -> bool:
        """Whether only the new statement says that something has changed."""
        said, known = (
            {cue.casefold() for cue in pattern("change").findall(side.text)} for side in (self.new, self.old)
        )
        return bool(said - known)

    @property
    def gains_state(self) -> bool:
        return any(map(_is_state, self.added))

    @property
    def loses_state(self) -> bool:
        return any(map(_is_state, self.dropped))

    @property
    def exchanges_small_word(self) -> bool:
        """Whether a word such as "and" or "is" has given way to its counterpart, and nothing else is new."""
        lost, gained = self.old.words - self.new.words, self.new.words - self.old.words
        exchanged = (lost & set(pair) and gained & set(pair) for pair in word_pairs("exchanged"))
        # "On May 12 in room 4" and "on May 12" exchange nothing: the small word went with what it governed.
        return not self.added and any(exchanged) and len(lost) <= len(gained) + 1

    @cached_property
    def opposites(self) -> dict[Term, str]:
        """The terms that contradict one on the other side, each with the lexicon's group."""
        return {
            term: group
            for added in self.added
            for dropped in self.dropped
            for group in sorted(contrasts(added, dropped)) or ["form"] * _opposite_forms(added, dropped)
            for term in (added, dropped)
        }

    @cached_property
    def negated(self) -> bool:
        """Whether one denies what the other affirms. A denial may be left out along with all that it denies."""
        gone = {term.key for term in self.dropped}
        old = [keys for keys in self.old.denials if self.added or not keys or not keys <= gone]
        new = self.new.denials
        if not old or not new:
            return bool(old or new)
        shared = self.old.keys & self.new.keys
        unanswered = [
            sum(bool(keys & shared) and not any(keys & other for other in others) for keys in mine)
            for mine, others in ((old, new), (new, old))
        ]
        return all(unanswered) or (len(old) != len(new) and any(unanswered)) or _doubled(old) != _doubled(new)

    @property
    def replaces_value(self) -> bool:
        added, dropped = (Counter(term.shape for term in side(Role.VALUE)) for side in (self.added_as, self.dropped_as))
        return bool(added & dropped)

    @cached_property
    def replaces_name(self) -> bool:
        """A capital that opens a sentence counts as a name here, if the other side has lost a sure one."""
        added, dropped = bool(self.added_as(Role.NAME)), bool(self.dropped_as(Role.NAME))
        opens_new, opens_old = (
            any(term in missing and term.text.istitle() for term in side.terms[:1])
            for side, missing in ((self.new, self.added), (self.old, self.dropped))
        )
        return not self.translated and (
            (added and (dropped or opens_old)) or (dropped and opens_new and len(self.added) == 1)
        )

    @property
    def other_thing(self) -> bool:
        return any(term.is_thing for term in self.opposites)

    @property
    def holds_role(self) -> bool:
        """Whether the first term alone differs, in a line such as "Ana leads the team"."""
        names_role = any(term.word in words("role") for term in self.old.sequence[1:5])
        return names_role and len(self.dropped) <= 2 and self.old.content[-1] not in self.dropped

    @property
    def changes_tense(self) -> bool:
        return {self.old.tense, self.new.tense} == {"ahead", "over"}

    @cached_property
    def traded_places(self) -> bool:
        return traded_places(self.old, self.new)

    @cached_property
    def frames(self) -> tuple[list[str], list[str]]:
        """The keys of the old and of the new statement, with a blank for each run of terms that the other lacks."""
        return _frame(self.old, self.dropped), _frame(self.new, self.added)

    @property
    def only_swaps(self) -> bool:
        """Whether the new statement is the old one, word for word, with something else in one place."""
        if self.old.chinese and self.new.chinese:  # By characters, since the words around it may be cut anew.
            texts = self.old.text.rstrip("。"), self.new.text.rstrip("。")
            same = Prefix.similarity(*texts) + Postfix.similarity(*texts)
            if self.added and self.dropped and max(map(len, texts)) - same <= _LONGEST_CHINESE_WORD:
                return True
        old, new = self.frames
        return old == new and new.count("") == 1 and not self.translated

    @property
    def only_inserts(self) -> bool:
        """Whether the new statement is the old one, word for word, with more words put in."""
        rest = iter(term.key for term in self.new.sequence)
        return bool(self.added) and all(term.key in rest for term in self.old.sequence)
