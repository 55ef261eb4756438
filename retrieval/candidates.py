"""The few hundred chunks that are worth ranking for a question: by keywords, by meaning, by date, and next to those."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from ..embeddings.encoder import Encoder, Vectors
from ..indexer.chunks import SERIES_BYTES
from ..indexer.corpus import Corpus
from ..indexer.store import Ids, Row, as_matrix
from ..language.days import terms_asked
from ..language.periods import Period
from ..workspace.layers import Note
from .keywords import Keywords
from .kinds import direction_of
from .questions import Question
from .scale import Scale, scale_of

_POOL = 50
_LEND_TO_NEIGHBOURS = 15
_ISSUES = 4
_CURATED = 10
_RULES = 25
# A note often tells of something days after it happened.
_REPORTED_WITHIN = timedelta(7)
_LARGEST_SCANNED = 5000  # chunks


@dataclass(frozen=True)
class Asked:
    """A question, looked up in a corpus. It has a `query` vector if it has an `encoder`."""

    question: Question
    corpus: Corpus
    keywords: Keywords
    encoder: Encoder | None
    query: Vectors | None


@dataclass(frozen=True)
class Meaning:
    """The question as a vector, and the vectors of `Candidates.around`: the corpus's mean where none is ready."""

    encoder: Encoder
    scale: Scale
    query: Vectors
    vectors: Vectors


@dataclass(frozen=True)
class Candidates:
    """`around` holds the candidates and their neighbours, by id. `places` says which of them are the candidates."""

    asked: Asked
    around: list[Row]
    places: Ids
    meaning: Meaning | None

    @property
    def question(self) -> Question:
        return self.asked.question

    @property
    def keywords(self) -> Keywords:
        return self.asked.keywords

    @property
    def corpus(self) -> Corpus:
        return self.asked.corpus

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


def _is_curated(note: Note) -> bool:
    return note.layer.curated


def _corrected(text: str, corrections: dict[str, str]) -> str:
    return re.sub(r"[A-Za-z]+", lambda word: corrections.get(word[0].lower(), word[0]), text)


def speaking_of(period: Period, corpus: Corpus, today: date) -> Ids:
    """The chunks that speak of a day in the period, whenever they were written."""
    postings = (corpus.postings("context", term) for term in terms_asked(period, today))
    return np.unique(np.concatenate([np.zeros(0, np.int64), *postings]))


def _of_the_period(question: Question, corpus: Corpus) -> list[Corpus]:
    """The chunks that speak of the days asked about, those written then or soon after, and those written then."""
    if (period := question.period) is None:
        return []
    spoken = corpus.only(speaking_of(period, corpus, question.today))
    reported = corpus.narrowed(None, period.first, min(period.last, date.max - _REPORTED_WITHIN) + _REPORTED_WITHIN)
    return [each for each in (spoken, reported, corpus.narrowed(None, *period)) if 0 < each.size <= _LARGEST_SCANNED]


def _by_meaning(corpus: Corpus, directions: list[Vectors], counts: list[int]) -> list[list[int]]:
    found = corpus.nearest(np.stack(directions), max(counts) * 3 // 2)
    return [_varied([ids[0] for _, ids in each], corpus, count) for each, count in zip(found, counts, strict=True)]


def look_up(question: Question, corpus: Corpus, encoder: Encoder | None) -> Asked:
    keywords = Keywords(question, corpus, encoder.is_word if encoder else lambda word: False)
    query = encoder.encode([_corrected(question.text, keywords.corrections)], "query")[0] if encoder else None
    return Asked(question, corpus, keywords, encoder, query)


def gather(asked: Asked, count: int) -> Candidates:
    """At least `count` candidates where there are so many. With no encoder, by keywords and dates alone."""
    corpus, keywords, encoder, query = asked.corpus, asked.keywords, asked.encoder, asked.query
    pool = max(_POOL, count // 2)
    dated = _of_the_period(asked.question, corpus)
    # MEMORY.md and USER.md are searched apart too, so that no busy topic crowds them out.
    curated = corpus.narrowed(_is_curated, None, None)
    lists = [_by_keywords(keywords, corpus, pool if encoder else 2 * pool, source) for source in (None, *dated)]
    extra = keywords.best(_CURATED, curated).tolist()
    if encoder and query is not None:
        scale = scale_of(corpus, encoder)
        whitened, wanted = scale.whitened(query), max(pool, count)
        # A rule that bears on a task is often far from it, but near among rules.
        ruled = scale.standard(whitened) + scale.standard(direction_of("rule", encoder, "lines"))
        *near, rules = _by_meaning(corpus, [query, whitened, ruled], [wanted, wanted, _RULES])
        lists += near + [ids for source in dated for ids in _by_meaning(source, [query, whitened], [pool // 2] * 2)]
        extra += rules + (_by_meaning(curated, [ruled], [_CURATED])[0] if curated.size <= _LARGEST_SCANNED else [])
    else:
        scale = None
        lists += [source.some_ids(pool).tolist() for source in (*dated[:1], *dated[-1:])]

    leaders = np.array([chunk_id for ids in lists for chunk_id in ids[:_LEND_TO_NEIGHBOURS]], np.int64)
    ids = np.array([chunk_id for ids in (*lists, extra) for chunk_id in ids], np.int64)
    ids = np.unique(np.concatenate([ids, leaders - 1, leaders + 1]))
    around = corpus.rows(np.concatenate([ids, ids - 1, ids + 1]))
    places = np.flatnonzero(np.isin(np.array([row.id for row in around], np.int64), ids))
    meaning = None
    if encoder and scale is not None and query is not None and around:
        ready, blank = corpus.vectors(row.key for row in around), scale.mean.tobytes()
        meaning = Meaning(encoder, scale, query, as_matrix([ready.get(row.key, blank) for row in around]))
    return Candidates(asked, around, places, meaning)
