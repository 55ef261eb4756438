"""A message that asks for the lines of one sort, whatever their words: what is open, what changed, or a day's news."""

from datetime import date, timedelta
from functools import reduce

import numpy as np

from ..indexer.chunks import OPEN_TERM
from ..indexer.store import Row
from ..language.inflections import may_be_foreign
from ..language.keywords import content_terms
from ..language.markup import without_bullet
from ..language.records import Standing, State
from ..language.words import word_count
from ..workspace.annotations.links import Links
from ..workspace.annotations.store import How
from .candidates import Asked
from .kinds import LineKind

_LIKELY = 0.5
_MOST = 40
_MOST_READ = 3000  # chunks
_LATELY = timedelta(30)
_FEW_WORDS = 4


def _newest_and_likeliest(rows: list[Row], asked: Asked) -> set[int]:
    """A line with no date is taken to be kept up."""
    newest = sorted(rows, key=lambda row: -(row.day or date.max.toordinal()))[:_MOST]
    named = asked.keywords.best(_MOST, asked.corpus.only(np.array([row.id for row in rows], np.int64)))
    return {*(row.id for row in newest), *named.tolist()}


def _was_ticked(row: Row, asked: Asked) -> bool:
    """Whether a later note has the same item with its box ticked."""
    postings = [asked.corpus.postings("body", term) for term in ("x", *sorted(content_terms(row.text))[:8])]
    holders = asked.corpus.rows(reduce(np.intersect1d, postings)[:_MOST]) if len(postings) > 1 else []
    return any(other.day >= row.day and without_bullet(other.text).startswith(("[x]", "[X]")) for other in holders)


def _open_items(asked: Asked, links: Links) -> set[int]:
    corpus = asked.corpus
    rows = [
        row for row in corpus.rows(corpus.postings("context", OPEN_TERM)[-_MOST_READ:]) if not links.last(row.entry)
    ]
    records = (corpus.chunk(row).record for row in rows)
    own = [
        row
        for row, it in zip(rows, records, strict=True)
        if it.standing is not Standing.RAW and it.state is State.LIVE and not it.second_hand
    ]
    chosen = _newest_and_likeliest(own, asked)
    return {row.id for row in own if row.id in chosen and not _was_ticked(row, asked)}


def _changed_lines(asked: Asked, links: Links) -> set[int]:
    """The old lines of the links of that time. Each brings its successor."""
    today = asked.question.today
    first, last = asked.question.period or (today - _LATELY, today)
    days = {old: link.day for old in links.outdated for link in links.chain(old)[:1] if link.how is How.REPLACED}
    chunks = asked.corpus.ids_by("entry", (old for old, day in days.items() if day and first <= day <= last))
    return _newest_and_likeliest(asked.corpus.rows(np.array([ids[0] for ids in chunks.values()], np.int64)), asked)


def _lines_of_the_days(asked: Asked) -> set[int]:
    """In a language with no word lists, we can't tell which words only ask. So a short question asks for its days."""
    text, period = asked.question.text, asked.question.period
    if not (period and text.endswith(("?", "？", "؟")) and word_count(text) <= _FEW_WORDS and may_be_foreign(text)):
        return set()
    ids = asked.corpus.narrowed(None, *period).some_ids(_MOST_READ)
    return _newest_and_likeliest(asked.corpus.rows(ids), asked)


def asked_for(asked: Asked, links: Links) -> set[int]:
    """The ids of those chunks. None for any other message."""
    if of_the_days := _lines_of_the_days(asked):
        return of_the_days
    chances = asked.meaning.kinds.of if asked.meaning else {}
    if chances.get(LineKind.OPEN_ITEMS, 0) > _LIKELY:
        return _open_items(asked, links)
    return _changed_lines(asked, links) if chances.get(LineKind.CHANGES, 0) > _LIKELY else set()
