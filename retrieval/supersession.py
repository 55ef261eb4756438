"""Where a fact has changed, the newest statement goes first and the older one is marked. Nothing decays with age.

A line is marked only where a writer would replace it. Less sure news is only read first, which loses nothing,
and so is a live line beside one that is struck out.
"""

from datetime import date
from itertools import permutations

from ..language.changes import Change, announces, change_between
from ..language.records import Standing, State
from .hits import Hit, likeness, order
from .ranking import Ranking

_COMPARED = 8
_FAR_BEHIND = 5.0  # logits
_UNRELATED = 0.2  # a centred cosine


def _is_later(new: Hit, old: Hit) -> bool:
    """A line with no date may be the newer of the two, unless the other announces a change or is raw text."""
    mine, other = new.chunk.record, old.chunk.record
    if mine.written is None and (mine.standing, other.standing) == (Standing.KEPT, Standing.RAW):
        return True
    return mine.is_later_than(other) if other.written else mine.written is not None and announces(mine.text)


def _age(hit: Hit) -> tuple[date, str]:
    return hit.chunk.record.written or date.min, hit.chunk.record.clock


def put_newest_first(ranking: Ranking) -> None:
    hits, question = ranking.hits, ranking.candidates.question
    compared = [hit for hit in hits[:_COMPARED] if hit.logit > hits[0].logit - _FAR_BEHIND]
    alike = likeness(compared) if ranking.candidates.asked.meaning else None
    news: list[tuple[Hit, Hit]] = []
    successors: dict[int, Hit] = {}
    for (i, new), (j, old) in permutations(enumerate(compared), 2):
        if alike is not None and alike[i, j] < _UNRELATED:
            continue
        if (old.chunk.record.state, new.chunk.record.state) == (State.STRUCK_OUT, State.LIVE):
            news.append((old, new))
        if not _is_later(new, old):
            continue
        change = change_between(old.chunk.record, new.chunk.record)
        news += [(old, new)] * (change is not Change.NONE)
        if change is Change.REPLACES and _age(new) >= _age(successors.get(old.row.id, new)):
            successors[old.row.id] = new
    for old in compared:
        last = old
        for _ in compared:
            last = successors.get(last.row.id, last)
        old.superseded_by = None if last is old else last
    if question.asks_of_the_past:
        return
    for old, new in sorted(news, key=lambda pair: _age(pair[0])):
        if new.logit <= old.logit:
            new.boost("newest", old.logit - new.logit + 0.01)
    hits.sort(key=order)
