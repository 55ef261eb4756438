"""Where a fact has changed, the newest statement goes first and the older one is marked. Nothing decays with age."""

import re
from datetime import date
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from ..indexer.chunks import plain, subject_of
from ..indexer.terms import terms_of
from ..workspace.dates import MONTH_NAME
from .questions import is_content_term
from .ranking import Hit, Ranking, order
from .traits import ASKS_PAST, CHANGE

_COMPARED = 8
_FAR_BEHIND = 5.0  # logits
_ALIKE = 0.45  # a centred cosine
_KINDS_OF_VALUE = (
    re.compile(
        r"v?\d+(?:[.,:]\d+)*|[两二三四五六七八九十]+(?=[个天次点])|\b(?:two|three|four|five|six|ten)\b", re.IGNORECASE
    ),
    re.compile(
        rf"\b(?:(?!may\b)(?:{MONTH_NAME})|(?:mon|tues|wednes|thurs|fri|satur|sun)days?)\b|周[一二三四五六日]",
        re.IGNORECASE,
    ),
    # A name in the middle of a sentence, unless it is that of someone who is spoken to.
    re.compile(r"(?:(?<=[a-z:] )|(?<=[\u4e00-\u9fff：])|(?<=[\u4e00-\u9fff] ))[A-Z][A-Za-z]++(?!!)"),
)
_SENTENCE_END = re.compile(r"[;；。！？]|(?<=[.!?]) |\n\s*[-*] ")
_EVENT = re.compile(r"\w\wed\b|了")


class _Statement(NamedTuple):
    """One sentence: what it is about, and its numbers, days and names."""

    subject: frozenset[str]
    values: tuple[frozenset[str], ...]
    announces: bool
    is_event: bool


@lru_cache(maxsize=2000)
def _statements(text: str) -> list[_Statement]:
    statements = []
    for sentence in map(plain, _SENTENCE_END.split(text)):
        values = tuple(frozenset(value.casefold() for value in kind.findall(sentence)) for kind in _KINDS_OF_VALUE)
        words = _KINDS_OF_VALUE[1].sub(" ", _KINDS_OF_VALUE[0].sub(" ", CHANGE.sub(" ", sentence)))
        subject = frozenset(filter(is_content_term, terms_of(words)))
        statements.append(_Statement(subject, values, bool(CHANGE.search(sentence)), bool(_EVENT.search(sentence))))
    return statements


def _contradicts(new: _Statement, old: _Statement, new_heading: frozenset[str], alike: bool) -> bool:
    """Whether the two give one subject different values."""
    changed = [bool(before and after - before) for before, after in zip(old.values, new.values, strict=True)]
    if not new.announces:
        # Only the same words with another value, and only if they tell of a state: an event doesn't undo the last.
        names = frozenset(terms_of(" ".join(old.values[2] ^ new.values[2])))
        one_name = len(names) <= 2 and sum(changed) == 1
        same_words = new.subject == old.subject or (one_name and new.subject - names == old.subject - names)
        return any(changed) and same_words and bool(old.subject) and not new.is_event
    shared = len(old.subject & (new.subject | new_heading))
    if not any(changed):  # What changed may be a plain word, as in "editor: vim".
        return alike and shared >= max(2, 0.6 * len(old.subject)) and not old.is_event and old.subject != new.subject
    return shared >= max(2, (0.3 if alike else 0.5) * len(old.subject)) or (alike and shared >= len(old.subject) / 2)


def replaces(new: Hit, old: Hit, likeness: float) -> bool:
    """Whether `new` says of the same subject something other than `old` does."""
    if new.chunk.date is None or new.chunk.date <= (old.chunk.date or date.min):
        return False
    new_heading, old_heading = (subject_of(hit.chunk.heading) for hit in (new, old))
    heading_terms = frozenset(filter(is_content_term, terms_of(new_heading)))
    for later in _statements(new.chunk.text):
        # "Port: 80" under another heading is another port. A line with no date may be the newer of the two.
        unclear = (new_heading != old_heading and len(later.subject) < 3) or not old.chunk.date
        if later.announces or not unclear:
            earlier = _statements(old.chunk.text)
            if any(_contradicts(later, each, heading_terms, likeness >= _ALIKE) for each in earlier):
                return True
    return False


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
