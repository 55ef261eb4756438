"""Whether cited lines bear a change out. Words are compared, so no model's opinion lets an invention through."""

from collections.abc import Iterable, Sequence
from functools import cache

from ...language.lexicon import pattern, words
from ...language.sentences import Unit, split
from ...language.terms import CONTENT, Role, Term, terms
from .statements import Statement

_NEW_WORDS_SHARE = 0.2
_MOST_NEW_WORDS = 2


@cache
def _framing() -> set[str]:
    return {term.key for term in terms(" ".join(words("framing")))}


def _content(text: str) -> list[Term]:
    return [term for term in terms(text) if term.role in CONTENT]


def _keys(text: str) -> set[str]:
    return {term.key for term in _content(text)} - _framing()


def _negates(text: str) -> bool:
    return any(term.role is Role.NEGATION for term in terms(text))


def _whole(statements: Iterable[Statement]) -> str:
    return "\n".join(f"{statement.heading}. {statement.date}. {statement.text}." for statement in statements)


def new_terms(text: str, known: str) -> list[Term]:
    """The words, names and values of the text that `known` has no form of."""
    keys = {term.key for term in terms(known)} | _framing()
    # Chinese can be cut into words in more than one way.
    return [term for term in _content(text) if term.key not in keys and not (term.chinese and term.text in known)]


def is_verbatim(text: str, statements: Sequence[Statement]) -> bool:
    """Whether the text says nothing in words of its own, and so can carry nothing from elsewhere."""
    return not new_terms(text, _whole(statements))


def _flips(text: str, statements: Sequence[Statement]) -> bool:
    """Whether a clause denies what the closest clause of the sources affirms, or the other way round."""
    clauses = [(_keys(part), _negates(part)) for found in statements for part in split(found.text, Unit.CLAUSE)]
    for clause in split(text, Unit.CLAUSE):
        keys = _keys(clause)
        closest = max(len(keys & theirs) for theirs, _ in clauses)
        signs = {negated for theirs, negated in clauses if len(keys & theirs) == closest}
        if closest and _negates(clause) not in signs:
            return True
    return _negates(text) and not any(negated for _, negated in clauses)


def doubt_about_text(text: str, statements: Sequence[Statement], old: str = "") -> str | None:
    """Why the statements don't support the text, if they don't. An update may also keep words of the `old` entry."""
    new, keys = new_terms(text, f"{_whole(statements)}\n{old}"), _keys(text)
    if any(term.role is not Role.WORD for term in new):
        return "it has a name or a number that its sources lack"
    if len(new) > min(_NEW_WORDS_SHARE * len(keys), _MOST_NEW_WORDS):
        return "it says things that its sources don't"
    if not all(keys & _keys(statement.text) for statement in statements):
        return "it cites a line that has nothing to do with it"
    return "it turns a negation in its sources round" if _flips(text, statements) else None


def doubt_about_removal(old: str, statements: Sequence[Statement], replaced: bool) -> str | None:
    """Why the statements don't show that the entry is out of date, if they don't."""
    keys, said = _keys(old), " ".join(statement.text for statement in statements)
    if len(keys & _keys(said)) < max(len(keys) / 3, min(len(keys), 2)):
        return "its sources are about something other than the entry"
    return (
        None
        if replaced or pattern("retires").search(said)
        else "its sources don't say that the entry has ceased to hold"
    )
