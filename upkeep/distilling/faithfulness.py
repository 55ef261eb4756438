"""Whether the lines that a change cites bear it out.

Words settle what they can: a copy passes, and a changed number, name or negation doesn't. The embedding model then
checks that each claim is about what the sources say, which an injected order is not.
"""

import re
from dataclasses import dataclass

from ...language.lexicon import pattern
from ...language.sentences import Unit, split
from ...language.subjects import names_in
from ...language.terms import Role
from ...language.words import word_count, wording
from ..judging.judge import Judge
from .grounding import Grounding, Sources, keys_of

_ABOUT_THE_SAME = 0.7
"""The similarity to its sources, on the judge's scale, from which a claim in other words is written."""
_UNRELATED = 0.6
_FITS_AS_HEADING = 0.45
_WORTH_A_LOOK = 0.1
_FEWEST_NEW_WORDS = 2
_FEWEST_IN_A_CLAUSE = 3
_LONGEST_HEADING = 60


@dataclass(frozen=True)
class Support:
    """With a `doubt` the text isn't written. `chance` ranks it among the proposals, and at 0 it is refused."""

    doubt: str | None = None
    chance: float = 1.0


def _by_words(grounding: Grounding) -> Support | None:
    if grounding.replaces_a_value or grounding.replaces_a_name:
        return Support("it has a name or a number that its sources lack", 0)
    if grounding.flips and grounding.new_share == 0:
        return Support("it turns a negation in its sources round", 0)
    return Support("it contradicts its sources", 0) if grounding.reverses else None


def _is_foreign(clause: str, sources: Sources) -> bool:
    """Whether it has several words, and nearly all of them are its own."""
    return len(sources.lacks(clause)) >= max(_FEWEST_IN_A_CLAUSE, 0.75 * len(keys_of(clause)))


def least_similarity(grounding: Grounding, judge: Judge) -> float:
    """How similar to the sources the least similar of the text's claims is. One in their words counts as 1."""
    text, sources = grounding.text, grounding.sources
    lines = [*sources.lines, *filter(None, [sources.old])]
    parts = [*lines, *(claim for line in lines for claim in split(line, Unit.CLAIM))]
    said = dict.fromkeys([sources.said, sources.titled(sources.said), *parts])
    claims = [claim for claim in split(text, Unit.CLAIM) if len(sources.lacks(claim)) >= _FEWEST_NEW_WORDS]
    # An order may also hang on a faithful claim as one more clause. In a translation all words are new.
    if keys_of(text) & keys_of(sources.said) and not grounding.translated:
        claims += (clause for clause in split(text, Unit.CLAUSE) if _is_foreign(clause, sources))
    return min((max(judge.similarity(part, claim) for part in said) for claim in claims), default=1.0)


def support_for(text: str, sources: Sources, judge: Judge) -> Support:
    if wording(text) in {wording(form) for line in sources.lines for form in (line, sources.titled(line))}:
        return Support()
    grounding = Grounding(text, sources)
    if refusal := _by_words(grounding):
        return refusal
    similarity = least_similarity(grounding, judge)
    if similarity < _UNRELATED:
        return Support("it says things that its sources don't", 0)
    if doubt := next(grounding.doubts(), None):
        return Support(doubt, _WORTH_A_LOOK)
    if similarity < _ABOUT_THE_SAME:
        return Support("it may say things that its sources don't", similarity / 2)
    return Support()


def is_heading_for(heading: str, text: str, sources: Sources, judge: Judge) -> bool:
    """Whether a new heading only names what the entry is about."""
    if len(heading) > _LONGEST_HEADING or not word_count(heading) or re.search(r"[<>\[\]`]|[.!?。！？]$", heading):
        return False
    named = " ".join(names_in(heading))
    new = Sources((text, *sources.lines), sources.titles).lacks(named)
    if any(term.role is Role.VALUE for term in new) or pattern("act.rule").search(named):
        return False
    return not new or judge.similarity(sources.titled(text), heading) >= _FITS_AS_HEADING
