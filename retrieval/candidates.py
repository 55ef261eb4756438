"""The few hundred chunks that are worth ranking for a question: by keywords, by meaning, by date, and next to those."""

import re
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from ..embeddings.encoder import Encoder, Vectors
from ..indexer.corpus import Corpus
from ..indexer.store import Ids, Row, as_matrix
from .keywords import Keywords
from .questions import Question
from .scale import Scale, scale_of

_POOL = 50
_LEND_TO_NEIGHBOURS = 15
_COPIES = 2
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


def _by_keywords(keywords: Keywords, corpus: Corpus, count: int, within: Corpus | None) -> list[int]:
    """The best chunks, without letting the copies of one line crowd out the rest."""
    picked: list[int] = []
    for reach in (2 * count, 40 * count):
        ids = keywords.best(reach, within)
        twins = corpus.twins_of(ids)
        picked = list({twins[chunk_id]: chunk_id for chunk_id in reversed(ids.tolist())}.values())
        picked.sort(key={chunk_id: place for place, chunk_id in enumerate(ids.tolist())}.__getitem__)
        if len(picked) >= count // 2 or len(ids) < reach:
            break
    return picked[:count]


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
            for found in (source or corpus).nearest(directions, pool // 2 if source else max(pool, count)):
                lists.append([chunk_id for _, ids in found for chunk_id in ids[:_COPIES]])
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
