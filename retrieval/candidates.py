"""The few hundred chunks that are worth ranking for a question: by keywords, by meaning, by date, and next to those."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from ..embeddings.encoder import Encoder, Vectors
from ..indexer.chunks import SERIES_BYTES
from ..indexer.corpus import Corpus
from ..indexer.store import Ids, Row, as_matrix
from .keywords import Keywords
from .questions import Question
from .scale import Scale, scale_of

_POOL = 50
_LEND_TO_NEIGHBOURS = 15
_ISSUES = 4
# A note often tells of something days after it happened.
_REPORTED_WITHIN = timedelta(7)
_LARGEST_PERIOD = 5000  # chunks


@dataclass(frozen=True)
class Meaning:
    """The question as a vector, and the vectors of `Candidates.around`: the corpus's mean where none is ready."""

    scale: Scale
    query: Vectors
    vectors: Vectors


@dataclass(frozen=True)
class Candidates:
    """`around` holds the candidates and their neighbours, by id. `places` says which of them are the candidates."""

    question: Question
    keywords: Keywords
    corpus: Corpus
    around: list[Row]
    places: Ids
    meaning: Meaning | None

    @property
    def rows(self) -> list[Row]:
        return [self.around[place] for place in self.places.tolist()]


def _varied(ids: list[int], corpus: Corpus, count: int) -> list[int]:
    """The first `count` chunks, without letting one line's copies or one report's issues crowd out the rest."""
    twins = corpus.twins_of(np.array(ids, np.int64))
    series: dict[bytes, set[bytes]] = defaultdict(set)
    first, spare = [], []
    for chunk_id in ids:
        twin = twins[chunk_id]
        issues = series[twin[:SERIES_BYTES]]
        if twin not in issues:
            issues.add(twin)
            (first if len(issues) <= _ISSUES else spare).append(chunk_id)
    return (first + spare)[:count]


def _by_keywords(keywords: Keywords, corpus: Corpus, count: int, within: Corpus | None) -> list[int]:
    for reach in (4 * count, 80 * count):
        ids = keywords.best(reach, within).tolist()
        picked = _varied(ids, corpus, count)
        if len(picked) >= count // 2 or len(ids) < reach:
            break
    return picked


def _corrected(text: str, corrections: dict[str, str]) -> str:
    return re.sub(r"[A-Za-z]+", lambda word: corrections.get(word[0].lower(), word[0]), text)


def gather(question: Question, corpus: Corpus, encoder: Encoder | None, count: int) -> Candidates:
    """At least `count` candidates where there are so many. With no encoder, by keywords and dates alone."""
    keywords = Keywords(question, corpus, encoder.is_word if encoder else lambda word: False)
    pool = max(_POOL, count // 2)
    sources: list[Corpus | None] = [None]
    if period := question.period:
        dated = corpus.narrowed(
            None, period.first, min(period.last, period.last.max - _REPORTED_WITHIN) + _REPORTED_WITHIN
        )
        exactly = corpus.narrowed(None, *period)
        sources += [source for source in (dated, exactly) if 0 < source.size <= _LARGEST_PERIOD]
    lists = [_by_keywords(keywords, corpus, pool if encoder else 2 * pool, source) for source in sources]
    if encoder:
        scale = scale_of(corpus, encoder)
        query = encoder.encode([_corrected(question.text, keywords.corrections)], "query")[0]
        for source in sources:
            directions = np.stack([query, scale.whitened(query)])
            wanted = pool // 2 if source else max(pool, count)
            for found in (source or corpus).nearest(directions, 2 * wanted):
                lists.append(_varied([ids[0] for _, ids in found], corpus, wanted))
    else:
        scale = query = None
        lists += [source.some_ids(pool).tolist() for source in sources[-1:] if source]

    leaders = np.array([chunk_id for ids in lists for chunk_id in ids[:_LEND_TO_NEIGHBOURS]], np.int64)
    ids = np.array([chunk_id for ids in lists for chunk_id in ids], np.int64)
    ids = np.unique(np.concatenate([ids, leaders - 1, leaders + 1]))
    around = corpus.rows(np.concatenate([ids, ids - 1, ids + 1]))
    places = np.flatnonzero(np.isin(np.array([row.id for row in around], np.int64), ids))
    meaning = None
    if scale is not None and query is not None and around:
        ready, blank = corpus.vectors(row.key for row in around), scale.mean.tobytes()
        meaning = Meaning(scale, query, as_matrix([ready.get(row.key, blank) for row in around]))
    return Candidates(question, keywords, corpus, around, places, meaning)
