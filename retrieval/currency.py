"""Where a fact has changed, the newest statement goes first and the older one is marked. Nothing decays with age."""

import re
from datetime import date
from itertools import permutations

from ..indexer.chunks import plain, subject_of
from ..indexer.terms import terms_of
from ..workspace.dates import MONTH_NAME
from .questions import is_content_term
from .ranking import Hit, Ranking, order
from .traits import ASKS_PAST, traits_of

_COMPARED = 8
_FAR_BEHIND = 5.0  # logits
_VALUE = re.compile(
    rf"v?\d+(?:[.,:]\d+)*|\b(?:{MONTH_NAME}|\w+day)\b|周[一二三四五六日]|[两二三四五六七八九十]+(?=[个天次点])"
)
_PROPER_NAME = re.compile(r"(?<=[^\s.:!?] )[A-Z][A-Za-z]+|(?<=[\u4e00-\u9fff])[A-Z][A-Za-z]+")
_PARTS_AT = re.compile(r"[;；。]|[.!?] ")


def _values(text: str) -> set[str]:
    return {*_VALUE.findall(text.casefold()), *map(str.casefold, _PROPER_NAME.findall(text))}


def _subject(text: str, values: set[str]) -> set[str]:
    """What a statement is about: its terms without those of its values."""
    return set(filter(is_content_term, terms_of(text))) - set(terms_of(" ".join(values)))


def replaces(new: Hit, old: Hit, likeness: float) -> bool:
    """Whether `new` says of the same subject something other than `old` does."""
    new_text, old_text = plain(new.chunk.text), plain(old.chunk.text)
    new_values, old_values = _values(new_text), _values(old_text)
    announces = bool(traits_of(new.chunk.text).has_change)
    # An undated line, as in MEMORY.md, gives way only to one that announces a change.
    if new.chunk.date is None or new.chunk.date <= (old.chunk.date or date.min) or not (old.chunk.date or announces):
        return False
    if not (old_values and new_values - old_values):
        return False
    differing = new_values ^ old_values
    new_subject, old_subject = _subject(new_text, differing), _subject(old_text, differing)
    if not announces:
        # Only the same sentence with another value, and one that tells of a state, not of an event.
        same_place = subject_of(new.chunk.heading) == subject_of(old.chunk.heading) or len(old_subject) > 2
        same_names = set(_PROPER_NAME.findall(new_text)[:-1]) == set(_PROPER_NAME.findall(old_text)[:-1])
        same_words = new_subject == old_subject and bool(old_values - new_values)
        return same_words and same_place and same_names and not re.search(r"\w\wed\b|了", new_text)
    new_subject |= _subject(subject_of(new.chunk.heading), differing)
    clauses = [_subject(clause, differing) for clause in _PARTS_AT.split(old_text) if _values(clause)]
    shared = max((len(new_subject & clause) / max(len(clause), 2) for clause in clauses), default=0)
    return shared >= 0.6 or (shared >= 0.3 and likeness >= 0.5)


def put_newest_first(ranking: Ranking) -> None:
    hits, candidates = ranking.hits, ranking.candidates
    compared = [hit for hit in hits[:_COMPARED] if hit.logit > hits[0].logit - _FAR_BEHIND]
    likeness = None
    if meaning := candidates.meaning:
        vectors = meaning.scale.centred(meaning.vectors[candidates.places[[hit.place for hit in compared]]])
        likeness = vectors @ vectors.T
    for (i, new), (j, old) in permutations(enumerate(compared), 2):
        latest = old.superseded_by is None or (new.row.day > old.superseded_by.row.day)
        if latest and replaces(new, old, 0.0 if likeness is None else float(likeness[i, j])):
            old.superseded_by = new
    if candidates.question.period or ASKS_PAST.search(candidates.question.text):
        return
    for old in sorted(compared, key=lambda hit: hit.row.day):
        if (new := old.superseded_by) and new.logit <= old.logit:
            new.boost("newest", old.logit - new.logit + 0.01)
    hits.sort(key=order)
