"""Two statements laid side by side, term by term: what they share, what one adds, and what was swapped."""

from collections import Counter

from .wording import Role, Term, lexicon, terms

_CONTENT = (Role.WORD, Role.NAME, Role.VALUE)


def _contrast(first: Term, second: Term) -> bool | None:
    """True if the lexicon has the two as opposites, False if as equivalents, None if it doesn't relate them."""
    sides, others = (lexicon().contrasts.get(term.key, {}) for term in (first, second))
    groups = sides.keys() & others.keys()
    return all(sides[group] != others[group] for group in groups) if groups else None


def _same(first: Term, second: Term) -> bool:
    return first.key == second.key or _contrast(first, second) is False


class Statement:
    def __init__(self, text: str) -> None:
        self.text = text
        self.terms = terms(text)
        self.content = [term for term in self.terms if term.role in _CONTENT]
        self.negations = sum(term.role is Role.NEGATION for term in self.terms)
        self.words = {term.text.casefold() for term in self.terms}

    @property
    def keys(self) -> list[str]:
        return [term.key for term in self.terms]

    def missing_from(self, other: "Statement") -> list[Term]:
        """The terms of content that the other has no form or known equivalent of, each once."""
        joined = "".join(other.words), "".join(term.text.casefold() for term in other.terms)

        def found(term: Term) -> bool:
            # Chinese can be cut into words in more than one way, and English compounds can be joined or not.
            inside = term.role is not Role.VALUE and len(term.text) > (1 if term.chinese else 5)
            return any(_same(term, own) for own in other.content) or (inside and term.text.casefold() in joined[1])

        return list({term.key: term for term in self.content if not found(term)}.values())


class Alignment:
    """`added` holds the terms of the new statement that the old one lacks, and `dropped` the reverse."""

    def __init__(self, old: Statement, new: Statement) -> None:
        self.old = old
        self.new = new
        self.added = new.missing_from(old)
        self.dropped = old.missing_from(new)

    @property
    def opposed(self) -> bool:
        return any(_contrast(term, other) for term in self.added for other in self.dropped)

    @property
    def negated(self) -> bool:
        return bool(self.old.negations) != bool(self.new.negations)

    def added_as(self, role: Role) -> list[Term]:
        return [term for term in self.added if term.role is role]

    def dropped_as(self, role: Role) -> list[Term]:
        return [term for term in self.dropped if term.role is role]

    @property
    def replaced_values(self) -> int:
        added, dropped = (Counter(term.shape for term in side(Role.VALUE)) for side in (self.added_as, self.dropped_as))
        return (added & dropped).total()

    @property
    def traded_places(self) -> bool:
        """Whether two terms have each other's place: "from A to B" against "from B to A"."""
        old, new = self.old.keys, self.new.keys
        return sorted(old) == sorted(new) and sum(x != y for x, y in zip(old, new, strict=True)) >= 2
