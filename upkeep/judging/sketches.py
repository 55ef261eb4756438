"""Which words of a forgotten line a text must hold to say the same in other words."""

from collections.abc import Iterator
from math import ceil
from typing import Protocol

from ...language.lexicon import words
from ...language.markup import bare
from ...language.sentences import Unit, split
from ...language.statement import LONGEST, statement
from ...language.terms import Role, Term
from ...language.words import stem, tokens
from ...workspace.forgotten import Sketch
from ...workspace.secrets import MASK, redact

_SHORT_QUERY = 3  # terms


class Query(Protocol):
    """What the owner asked to have forgotten."""

    text: str

    def in_line(self, line: str) -> bool: ...


def _terms(text: str) -> list[Term]:
    """As they are spelled, where the reading of values has changed that, and without words that only frame them."""
    framing = set(map(stem, words("framing") | words("deciding") | words("ahead") | words("light")))
    said, read = text.casefold(), statement(text)
    spelled = (Term(word, word, Role.WORD) for _, _, word, _ in tokens(said) if word.isalpha() and len(word) > 3)
    respelled = [term for term in spelled if term.word not in read.words and term.word not in words("stop")]
    return [term for term in (*read.content, *respelled) if stem(term.word) not in framing and term.word in said]


def _is_distinctive(term: Term) -> bool:
    return term.role is Role.VALUE or (term.role is Role.NAME and (len(term.word) > 2 or term.chinese))


def _sketch(claim: str, query: Query) -> Sketch | None:
    terms = _terms(claim)
    asked = [term for term in terms if term.word in query.text.casefold()] if query.in_line(claim) else []
    named = [term for term in asked if _is_distinctive(term)]
    # Another value or name makes another fact, unless the owner had all about some name forgotten.
    key = named or [term for term in terms if _is_distinctive(term)]
    needed = {term.word for term in [*key, *(asked if len(asked) <= _SHORT_QUERY else ())]}
    others = {term.word for term in terms} - needed
    share = 0.8 if not needed else 1 / 3 if key and (asked or len(key) > 1) else 0.5
    least = 0 if len(needed) > 2 and key and len(others) < 2 else ceil(share * len(others))
    return Sketch(frozenset(needed), frozenset(others), least) if len(needed) + least > 1 else None


def sketches_of(line: str, query: Query) -> Iterator[Sketch]:
    """One for each claim that the query is found in, or for every claim if it is in none."""
    claims = split(bare(redact(line)).replace(MASK, "")[:LONGEST], Unit.CLAIM)
    return filter(None, (_sketch(claim, query) for claim in [*filter(query.in_line, claims)] or claims))
