"""What one line says, as far as its wording shows: its subject, its tense, and what it denies."""

from functools import cached_property, lru_cache
from itertools import pairwise, takewhile
from typing import Literal

from .lexicon import pattern, table, words
from .terms import CONTENT, Role, Term, terms
from .words import has_cjk

LONGEST = 1500
"""Longer texts are too slow to align. They repeat each other only in the same words, and change nothing."""


def _is_past(word: str) -> bool:
    return word in table("past") or pattern("finished").fullmatch(word) is not None


class Parsed:
    def __init__(self, text: str) -> None:
        self.text = text
        self.chinese = has_cjk(text)
        self.terms = terms(text)
        self.content = [term for term in self.terms if term.role in CONTENT]
        self.words = {term.word for term in self.terms}
        self.keys = {term.key for term in self.terms}

    @cached_property
    def sequence(self) -> list[Term]:
        """The terms without articles and pauses."""
        return [term for term in self.terms if term.role is not Role.PAUSE and term.key not in words("article")]

    @cached_property
    def clauses(self) -> list[list[Term]]:
        """The terms of content between one pause, "and" or "but" and the next."""
        clauses: list[list[Term]] = [[]]
        for term in self.terms:
            if term.role is Role.PAUSE or term.key in words("conjunction"):
                clauses.append([])
            elif term.role in CONTENT:
                clauses[-1].append(term)
        return [clause for clause in clauses if clause]

    @cached_property
    def subject(self) -> list[Term]:
        """The terms of content before the verb. Where no known verb comes, the first."""
        lead = takewhile(lambda term: not term.ends_subject, self.terms)
        return [term for term in lead if term.role in CONTENT] if self.has_verb else self.content[:1]

    @property
    def has_verb(self) -> bool:
        return any(term.ends_subject for term in self.terms)

    @cached_property
    def denials(self) -> list[set[str]]:
        """For each negation, the keys of what follows it in its clause."""
        denials = []
        for place, negation in enumerate(self.terms):
            if negation.role is Role.NEGATION:
                reach = self.terms[place : place + 2] if negation.text == "un" else self.terms[place:]
                clause = takewhile(lambda term: term.key not in {",", *words("contrary")}, reach)
                denials.append({term.key for term in clause if term.role in CONTENT})
        return denials

    @cached_property
    def objects(self) -> set[tuple[str, Term]]:
        """Each word such as "from" or "over", with the term that it governs."""
        meaningful = [term for term in self.terms if term.role is not Role.FILLER]
        governed = ((first, second) for first, second in pairwise(meaningful) if second.role in CONTENT)
        return {(first.key, second) for first, second in governed if first.role is Role.RELATION}

    @cached_property
    def former(self) -> set[str]:
        """The keys of what the line leaves behind or rules out: the A of "from A to B" and of "B instead of A"."""
        return {term.key for word, term in self.objects if word in words("former")}

    @cached_property
    def tense(self) -> Literal["ahead", "over"] | None:
        """Whether the matter is still to be finished or is over. None for a standing fact."""
        if self.words & words("deciding") - words("ahead"):
            return None
        said = ["", *(term.word for term in self.sequence)]
        # A verb's form tells its tense when it opens the line or follows an auxiliary.
        if self.words & words("ahead") or any(
            pattern("ongoing").fullmatch(word) and before in {"", *words("present_be")} and after not in words("verb")
            for before, word, after in zip(said, said[1:], [*said[2:], ""], strict=False)
        ):
            return "ahead"
        finished = any(_is_past(word) and before in {"", *words("perfect")} for before, word in pairwise(said))
        return "over" if finished or self.words & words("over") else None


statement = lru_cache(maxsize=4096)(Parsed)
