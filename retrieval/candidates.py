"""The few hundred chunks that are worth ranking for a question: by keywords, by meaning, by date, and next to those."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, lru_cache

import numpy as np

from ..embeddings.encoder import Encoder, Vectors
from ..indexer.chunks import SERIES_BYTES
from ..indexer.corpus import Corpus, among
from ..indexer.store import Ids, Row
from ..language.days import terms_asked
from ..language.periods import Period
from ..workspace.privacy.layers import Note
from .cues import Cued, look_up_cues
from .keywords import Keywords
from .kinds import Classifier, KindChances, LineKind, classifier_for
from .questions import Question
from .scale import CorpusScale, scale_of

STANDING_ORDERS = (LineKind.RULE, LineKind.PREFERENCE, LineKind.LESSON, LineKind.BEHAVIOUR)
TASTES = (LineKind.PREFERENCE, LineKind.PERSONAL)
_MAY_ASK_ADVICE = 0.15
_POOL = 50
_LEND_TO_NEIGHBOURS = 15
_ISSUES = 4
_CURATED = 10
_RULES = 25
# A note often tells of something days after it happened.
_REPORTED_WITHIN = timedelta(7)
_LARGEST_SCANNED = 5000  # chunks


@dataclass(frozen=True)
class Meaning:
    """A question as the model reads it. `whitened` is `query` as `CorpusScale.whitened` gives it."""

    scale: CorpusScale
    classifier: Classifier
    query: Vectors
    whitened: Vectors
    kinds: KindChances
    cued: Cued


@dataclass(frozen=True)
class Asked:
    """A question, looked up in a corpus. With no `meaning`, it is searched for by keywords alone."""

    question: Question
    corpus: Corpus
    keywords: Keywords
    meaning: Meaning | None


@dataclass(frozen=True)
class Candidates:
    """`around` holds the candidates and their neighbours, by id. `places` says which of them are the candidates.

    `vectors` are those of `around`, with the corpus's mean for any that isn't ready.
    """

    asked: Asked
    around: list[Row]
    places: Ids
    vectors: Vectors | None

    @property
    def question(self) -> Question:
        return self.asked.question

    @property
    def keywords(self) -> Keywords:
        return self.asked.keywords

    @property
    def corpus(self) -> Corpus:
        return self.asked.corpus

    @cached_property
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


@lru_cache(maxsize=8)
def _read(text: str, corrected: str, encoder: Encoder) -> tuple[Vectors, KindChances]:
    """Cached, since the notes and the saved chats are each asked the same."""
    vectors = encoder.encode([corrected], "query")
    return vectors[0], classifier_for(encoder).read([text], vectors, in_chat=True)[0]


def look_up(question: Question, corpus: Corpus, encoder: Encoder | None) -> Asked:
    keywords = Keywords(question, corpus, encoder.is_word if encoder else lambda word: False)
    if encoder is None:
        return Asked(question, corpus, keywords, None)
    query, kinds = _read(question.text, _corrected(question.text, keywords.corrections), encoder)
    scale, classifier = scale_of(corpus, encoder), classifier_for(encoder)
    cued = look_up_cues(question.text, query, corpus, scale)
    meaning = Meaning(scale, classifier, query, scale.whitened(query), kinds, cued)
    return Asked(question, corpus, keywords, meaning)


def gather(asked: Asked, count: int, wanted_anyway: Collection[int] = ()) -> Candidates:
    """At least `count` candidates where there are so many."""
    corpus, keywords, meaning = asked.corpus, asked.keywords, asked.meaning
    pool = max(_POOL, count // 2)
    dated = _of_the_period(asked.question, corpus)
    # MEMORY.md and USER.md are searched apart too, so that no busy topic crowds them out.
    curated = corpus.narrowed(_is_curated, None, None)
    lists = [_by_keywords(keywords, corpus, pool if meaning else 2 * pool, source) for source in (None, *dated)]
    extra = [*wanted_anyway, *keywords.best(_CURATED, curated).tolist()]
    if meaning:
        scale, readings, wanted = meaning.scale, [meaning.query, meaning.whitened], max(pool, count)
        # A rule that bears on a task is often far from it, but near among rules.
        ruled = scale.standard(meaning.whitened) + scale.standard(meaning.classifier.direction(STANDING_ORDERS))
        *near, rules = _by_meaning(corpus, [*readings, ruled], [wanted, wanted, _RULES])
        lists += near + [ids for source in dated for ids in _by_meaning(source, readings, [pool // 2] * 2)]
        extra += meaning.cued.chunks
        if meaning.kinds.of[LineKind.ADVICE] > _MAY_ASK_ADVICE:
            tasted = scale.standard(meaning.whitened) + 2 * scale.standard(meaning.classifier.direction(TASTES))
            extra += _by_meaning(corpus, [tasted], [2 * _RULES])[0]
        extra += rules + (_by_meaning(curated, [ruled], [_CURATED])[0] if curated.size <= _LARGEST_SCANNED else [])
    else:
        lists += [source.some_ids(pool).tolist() for source in (*dated[:1], *dated[-1:])]

    leaders = np.array([chunk_id for ids in lists for chunk_id in ids[:_LEND_TO_NEIGHBOURS]], np.int64)
    ids = np.array([chunk_id for ids in (*lists, extra) for chunk_id in ids], np.int64)
    ids = np.unique(np.concatenate([ids, leaders - 1, leaders + 1]))
    around = corpus.rows(np.concatenate([ids, ids - 1, ids + 1]))
    places = np.flatnonzero(among(np.array([row.id for row in around], np.int64), ids))
    vectors = corpus.matrix([row.key for row in around], meaning.scale.mean) if meaning and around else None
    return Candidates(asked, around, places, vectors)
