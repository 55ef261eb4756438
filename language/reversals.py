"""Whether two things have traded places between one statement and another, which embeddings hardly notice."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from .lexicon import word_pairs, words
from .statement import Parsed
from .terms import CONTENT, Role, Term

_LONGEST_SWAP = 80


def _relation_turned(old: Parsed, new: Parsed) -> bool:
    """A word such as "from" governs another of the same things, or one thing has gone from "from" to "to"."""
    shared = old.keys & new.keys
    before, after = ({(word, term.key) for word, term in side.objects if term.key in shared} for side in (old, new))
    return any(
        (word == other and word in words("one_way"))
        or (key == other_key and {word, other} in map(set, word_pairs("counterparts")))
        for word, key in before - after
        for other, other_key in after - before
    )


def _mirrored(old: str, new: str) -> bool:
    """Whether one text is "X between Y" and the other "Y between X", apart from the ends that they share.

    This reads Chinese by characters, since its words may be cut differently once they move.
    """
    differing = [place for place, (mine, other) in enumerate(zip(old, new, strict=False)) if mine != other]
    if len(old) != len(new) or not differing or differing[-1] - differing[0] > _LONGEST_SWAP:
        return False
    old, new = (text[differing[0] : differing[-1] + 1] for text in (old, new))
    return any(
        old[j:] + old[i:j] + old[:i] == new and old[i:j] not in words("symmetric") | {"，", "、", "；", ","}
        for i, j in combinations(range(1, len(old)), 2)
    )


def _single(terms: Sequence[Term]) -> dict[str, Term]:
    counts = Counter(term.key for term in terms)
    return {term.key: term for term in terms if counts[term.key] == 1}


def _named(term: Term) -> bool:
    return term.role is Role.NAME or term.text.istitle()


def _small_words_around(side: Parsed, key: str) -> list[str]:
    """They stay where they are when two things trade places, and change when the sentence is only built anew."""
    place = next(place for place, term in enumerate(side.sequence) if term.key == key)
    around = side.sequence[max(place - 1, 0) : place + 2]
    return [term.key for term in around if term.role not in CONTENT]


def _crossed(old: Parsed, new: Parsed) -> bool:
    """Whether two terms stand on each other's side of a third that has stayed as it was."""
    before, after = _single(old.sequence), _single(new.sequence)
    places = {key: place for place, key in enumerate(after)}
    shared = [term for key, term in before.items() if key in after]
    # In a sentence that was built anew, "X hosts Y" is only "Y is hosted on X" turned round.
    own = [{term.key for term in mine.sequence} - other.keys for mine, other in ((old, new), (new, old))]
    rebuilt = min(map(len, own)) > 1

    def crosses(pivot: Term, first: Term, second: Term) -> bool:
        if not places[second.key] < places[pivot.key] < places[first.key]:
            return False
        values = first.role is second.role is Role.VALUE and first.shape == second.shape
        alike = values or (_named(first) and _named(second) and Role.NAME in (first.role, second.role))
        if pivot.key in words("symmetric"):
            return alike and pivot.key in words("copula") and bool(old.keys & words("possessive"))
        same_form = pivot.word.removesuffix("s") == after[pivot.key].word.removesuffix("s")
        # A day or an amount can stand anywhere: "rent is 900 a month", "monthly rent: 900".
        movable = any(term.role is Role.VALUE and term.shape != "code" for term in (first, pivot, second))
        in_place = _small_words_around(old, pivot.key) == _small_words_around(new, pivot.key)
        return same_form and (alike or (in_place and not (rebuilt or movable)))

    return any(
        crosses(pivot, first, second)
        for first, pivot, second in combinations(shared[:_LONGEST_SWAP], 3)
        if first.role in CONTENT and second.role in CONTENT
    )


def _paired_anew(old: Parsed, new: Parsed) -> bool:
    """Whether clauses keep their terms but pair them differently: "A is 3, B is 5" against "B is 3, A is 5"."""
    before, after = (list(map(frozenset, _clause_keys(side))) for side in (old, new))
    same_terms = frozenset().union(*before) == frozenset().union(*after)
    same_shape = sorted(map(len, before)) == sorted(map(len, after))
    return same_terms and same_shape and min(map(len, before), default=0) > 1 and set(before) != set(after)


def _voice_turned(passive: Parsed, active: Parsed) -> bool:
    """Whether "A is led by B" has become "A leads B": the voice has changed, and the order has not."""
    marker = next((place for place, term in enumerate(passive.terms) if term.key in words("passive")), None)
    if marker is None:
        return False
    before, after = (
        [term.key for term in part if term.role in CONTENT] for part in (passive.terms[:marker], passive.terms[marker:])
    )
    # English has its verb before "by", and Chinese after the doer.
    verb = after[1:2] if passive.chinese else before[-1:]
    parts = [*before[:1], *verb, *after[:1]]
    order = list(dict.fromkeys(term.key for term in active.content if term.key in parts))
    return len(parts) == 3 and order == parts and not after[0].startswith(("@", *"0123456789"))


def traded_places(old: Parsed, new: Parsed) -> bool:
    if _relation_turned(old, new) or _paired_anew(old, new):
        return True
    if (old.keys ^ new.keys) & (words("passive") | words("object_first")):
        return _voice_turned(old, new) or _voice_turned(new, old)
    if _clause_texts(old) == _clause_texts(new) and not old.keys & words("accompanying"):
        return False
    return _crossed(old, new) or (old.chinese and _mirrored(old.text.rstrip("。."), new.text.rstrip("。.")))


def _clause_texts(statement: Parsed) -> list[str]:
    return sorted(map("".join, _clause_keys(statement)))


def _clause_keys(statement: Parsed) -> list[list[str]]:
    return [[term.key for term in clause if term.word not in words("light")] for clause in statement.clauses]
