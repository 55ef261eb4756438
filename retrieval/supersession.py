"""Where a fact has changed, the newest statement goes first and the older one is marked. Nothing decays with age."""

import re
from datetime import date
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from ..language.keywords import is_content_term, terms_of
from ..language.lexicon import pattern
from ..language.markup import plain, split_label, undated
from ..workspace.dates import MONTH_NAME
from .ranking import Hit, Ranking, order
from .traits import traits_of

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
    # A name in the middle of a sentence.
    re.compile(r"(?:(?<=[a-z:] )|(?<=[\u4e00-\u9fff：])|(?<=[\u4e00-\u9fff] ))[A-Z][A-Za-z]+"),
)
_SENTENCE_END = re.compile(r"[;；。]|(?<=[！？])|(?<=[.!?]) |\n\s*[-*] ")
_EVENT = re.compile(r"\w\wed\b|了")
_SPOKEN_TO = re.compile(r", [A-Z][a-z]+\W*$|^[A-Z][a-z]+,")


class _Statement(NamedTuple):
    """One sentence: what it is about, and its numbers, days and names."""

    subject: frozenset[str]
    values: tuple[frozenset[str], ...]
    announces: bool
    is_event: bool


def _content_terms(text: str) -> frozenset[str]:
    return frozenset(filter(is_content_term, terms_of(text)))


@lru_cache(maxsize=2000)
def _statements(text: str) -> list[_Statement]:
    """A text's sentences, without questions, exclamations, and who speaks to whom."""
    traits = traits_of(text)
    if traits.speaks_of_self or traits.addresses or traits.exclaims:
        text = split_label(text)[1]
    statements = []
    for sentence in map(plain, _SENTENCE_END.split(text)):
        if sentence and not sentence.endswith(("!", "?", "！", "？")):
            said = _SPOKEN_TO.sub("", sentence)
            values = tuple(frozenset(value.casefold() for value in kind.findall(said)) for kind in _KINDS_OF_VALUE)
            subject = _content_terms(
                _KINDS_OF_VALUE[1].sub(" ", _KINDS_OF_VALUE[0].sub(" ", pattern("change").sub(" ", said)))
            )
            statements.append(
                _Statement(subject, values, bool(pattern("change").search(said)), bool(_EVENT.search(said)))
            )
    return statements


def _changed_values(new: _Statement, old: _Statement) -> int:
    """Of how many kinds the new statement has a value in place of the old one's."""
    return sum(bool(before and after - before) for before, after in zip(old.values, new.values, strict=True))


def _restates(new: _Statement, old: _Statement) -> bool:
    """The same words with another value, and of a state: one event doesn't undo the last."""
    names = frozenset(terms_of(" ".join(old.values[2] ^ new.values[2])))
    changed = _changed_values(new, old)
    one_name = len(names) <= 2 and changed == 1 and new.subject - names == old.subject - names
    return changed > 0 and bool(old.subject - names) and (new.subject == old.subject or one_name) and not new.is_event


def _overrules(new: _Statement, old: _Statement, heading: str, alike: bool) -> bool:
    """A change is announced to what the old statement is about."""
    subject = new.subject | _content_terms(heading) if len(new.subject) < 3 else new.subject
    shared = len(old.subject & subject)
    if not _changed_values(new, old):  # What changed may be a plain word, as in "editor: vim".
        return alike and shared >= max(2, 0.6 * len(old.subject)) and not old.is_event and old.subject != new.subject
    return shared >= max(min(2, len(old.subject)), 1, (0.3 if alike else 0.5) * len(old.subject))


def replaces(new: Hit, old: Hit, likeness: float) -> bool:
    """Whether `new` says of the same subject something other than `old` does."""
    if new.chunk.date is None or new.chunk.date <= (old.chunk.date or date.min):
        return False
    later, earlier = _statements(new.chunk.text), _statements(old.chunk.text)
    heading = undated(new.chunk.heading)
    if any(
        said.announces and _overrules(said, before, heading, likeness >= _ALIKE) for said in later for before in earlier
    ):
        return True
    # A line with no date may be the newer of the two, and "Port: 80" under another heading is another port.
    if len(later) != 1 or len(earlier) != 1 or not old.chunk.date:
        return False
    same_place = heading == undated(old.chunk.heading) and new.chunk.lead == old.chunk.lead
    return (same_place or len(later[0].subject) >= 3) and _restates(later[0], earlier[0])


def put_newest_first(ranking: Ranking) -> None:
    hits, candidates = ranking.hits, ranking.candidates
    compared = [hit for hit in hits[:_COMPARED] if hit.logit > hits[0].logit - _FAR_BEHIND]
    likeness = ranking.likeness(compared)
    for (i, new), (j, old) in permutations(enumerate(compared), 2):
        latest = old.superseded_by is None or (new.row.day > old.superseded_by.row.day)
        if latest and replaces(new, old, float(likeness[i, j])):
            old.superseded_by = new
    for old in compared:
        while old.superseded_by and old.superseded_by.superseded_by:
            old.superseded_by = old.superseded_by.superseded_by
    if candidates.question.period or pattern("asks.past").search(candidates.question.text):
        return
    for old in sorted(compared, key=lambda hit: hit.row.day):
        if (new := old.superseded_by) and new.logit <= old.logit:
            new.boost("newest", old.logit - new.logit + 0.01)
    hits.sort(key=order)
