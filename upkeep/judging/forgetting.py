"""Knowing a forgotten line when it is said again.

Only the same words in the same order count, whatever their endings and the small words between them. Anything looser
would also stop the line's correction, which has nearly all of its words.
"""

from collections.abc import Callable, Iterable, Iterator

from ...language.changes import announces
from ...language.lexicon import words
from ...language.markup import bare
from ...language.sentences import Unit, split
from ...language.statement import LONGEST
from ...language.terms import Role, terms
from ...workspace.secrets.masking import MASK, redact
from ...workspace.writing.forgotten import Forgotten
from ...workspace.writing.patches import digest

_FEWEST_TERMS = 2


def _hashes(claims: Iterable[str]) -> Iterator[str]:
    for claim in claims:
        meaningful = (term for term in terms(claim) if term.role not in (Role.FILLER, Role.PAUSE))
        keys = [term.key for term in meaningful if term.word not in words("framing")]
        # Masked, all secrets read alike.
        if len(keys) >= _FEWEST_TERMS and MASK not in claim:
            yield digest(repr((keys, announces(claim))).encode(errors="replace"))


def _claims(text: str, unit: Unit) -> Iterator[str]:
    yield from split(bare(redact(text))[:LONGEST], unit)


def claim_hashes(line: str, is_asked_for: Callable[[str], bool]) -> set[str]:
    """What to keep of a forgotten line: the claims that the owner asked for, or all if none of them alone matches."""
    claims = [*_claims(line, Unit.SENTENCE), *_claims(line, Unit.CLAIM)]
    return set(_hashes([*filter(is_asked_for, claims)] or claims))


def is_forgotten(text: str, forgotten: Forgotten) -> bool:
    return forgotten.holds(text, _hashes(_claims(text, Unit.SENTENCE)))
