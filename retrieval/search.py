"""A question to ranked, cited passages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from math import log

import numpy as np

from ..embeddings.encoder import Encoder, Reranker
from ..indexer.corpus import Corpus
from ..workspace.annotations.links import Links
from .candidates import Asked, gather, look_up
from .citations import Citations
from .hits import Compared, Hit, likeness, order
from .keywords import Keywords
from .outdated import with_successors
from .questions import Question, following_on, parts_of, read_question
from .ranking import RERANKED, Purpose, Ranking
from .recaps import recap
from .relevance import chance_of_follow_up, relevance, weigh_chats
from .results import SearchResults
from .sorts import asked_for
from .supersession import put_newest_first
from .variety import varied, with_whole_list, without_stray_tool_text, worth_their_room

_MOST_PARTS = 4
_MOST_PARTS_WEIGHED = 120
_MAY_FOLLOW, _SURELY_FOLLOWS = 0.06, 0.8
_FOLLOW_UP_WEIGHT = 4  # Silence on a follow-up costs as much as this many needless blocks.
BRIEFING_POOL = 200


@dataclass(frozen=True)
class Searcher:
    """With no `encoder` it searches by keywords alone. With a `reranker` it searches deep."""

    corpus: Corpus
    today: date
    encoder: Encoder | None
    reranker: Reranker | None = None
    purpose: Purpose = Purpose.SEARCH
    links: Links = field(default_factory=Links)

    @cached_property
    def _halves(self) -> list[Corpus]:
        return self.corpus.apart()

    def _rank(self, asked: Asked, count: int) -> Ranking | None:
        of_a_sort = asked_for(asked, self.links) if self.purpose is not Purpose.BRIEFING else set()
        candidates = gather(asked, max(count, BRIEFING_POOL * (self.purpose is Purpose.BRIEFING)), of_a_sort)
        if not len(candidates.places):
            return None
        ranking = Ranking(candidates, max(count, RERANKED + 1), self.purpose, of_a_sort)
        if self.reranker:
            ranking.rerank(self.reranker)
        put_newest_first(ranking)
        return ranking

    def _rank_apart(self, asked: Asked, chance: float, count: int) -> tuple[list[Ranking], float]:
        """The notes and the saved chats, each ranked by itself, and the vote on whether either has an answer."""
        each = [asked, *(look_up(asked.question, chats, self.encoder) for chats in self._halves[1:])]
        rankings = list(filter(None, (self._rank(one, count) for one in each)))
        for hit in (hit for ranking in rankings for hit in ranking.hits if chance < 1):
            hit.boost("earlier", log(chance))
        if len(rankings) == 2:
            return rankings, weigh_chats(*rankings)
        return rankings, relevance(rankings[0]) if rankings else -1

    def _questions(self, text: str) -> list[Question]:
        """A long message's most promising parts: questions, its ends, and what names things that memory knows."""
        parts = parts_of(text)
        ends = {parts[0], parts[-1]}

        def stands_out(part: str) -> float:
            return 2 * part.endswith(("?", "？")) + 1.5 * (part in ends)

        parts = sorted(parts, key=stands_out, reverse=True)[:_MOST_PARTS_WEIGHED]
        questions = [read_question(part, self.today) for part in parts]
        if len(questions) <= _MOST_PARTS:
            return questions

        def promise(place: int) -> float:
            keywords = Keywords(questions[place], self.corpus, lambda word: True)
            known = np.sort(keywords.weights)[-4:].sum() / keywords.rarest * (1 - keywords.unknown / 2)
            return known + stands_out(parts[place])

        return [questions[place] for place in sorted(range(len(parts)), key=promise, reverse=True)[:_MOST_PARTS]]

    def _readings(self, questions: list[Question], before: Sequence[str]) -> list[tuple[Asked, float]]:
        """What to search for, each with its chance. A message that may be a follow-up is read both ways."""
        readings = [(look_up(question, self._halves[0], self.encoder), 1.0) for question in questions]
        alone = readings[0][0]
        chance = chance_of_follow_up(alone) if before and len(questions) == 1 else 0.0
        if chance < _MAY_FOLLOW:
            return readings
        following = look_up(following_on(alone.question, before), self._halves[0], self.encoder)
        return [(following, 1.0)] if chance > _SURELY_FOLLOWS else [(following, chance), (alone, 1 - chance)]

    def _hits(self, rankings: list[Ranking]) -> list[Hit]:
        plain = self.purpose is Purpose.SEARCH
        found: list[Hit] = []
        for ranking in rankings:
            hits = with_whole_list(ranking) if self.purpose is Purpose.REPLY else ranking.hits
            found += hits if plain else without_stray_tool_text(ranking, hits)
        best: dict[bytes, Hit] = {}
        for hit in sorted(found, key=order):
            best.setdefault(hit.row.twin, hit)
        return list(best.values()) if plain else varied(list(best.values()))

    def search(self, text: str, count: int, before: Sequence[str] = (), *, explain: bool = False) -> SearchResults:
        """The best `count` results for a text that `questions.subject` has cleaned, after the turns in `before`."""
        if not self.corpus.size:
            return SearchResults()
        questions = self._questions(text)
        period = next((question.period for question in questions if question.period), None)
        asks_for_recap = period is not None and len(questions) == 1 and questions[0].only_asks
        if period and asks_for_recap and (hits := recap(period, self.corpus, self.today, count)):
            hits = with_successors(hits, self.corpus, self.links, of_the_past=True)[:count]
            return SearchResults(Citations(self.corpus, frozenset(), period).results(hits, explain=explain), True)
        rankings, answered, votes = list[Ranking](), list[Ranking](), list[float]()
        for asked, chance in self._readings(questions, before):
            found, vote = self._rank_apart(asked, chance, count)
            rankings += found
            answered += found if vote > 0 else ()
            votes.append(vote * chance * (_FOLLOW_UP_WEIGHT if asked.question.follows else 1))
        # A message's parts are judged each by itself, and its two readings together.
        in_parts = len(questions) > 1
        relevant = bool(answered) and (in_parts or sum(votes) > 0) and not asks_for_recap
        terms = {term.text: None for ranking in rankings for term in ranking.candidates.keywords.terms}
        hits = self._hits(answered if answered and in_parts else rankings)[:count]
        if self.purpose is Purpose.REPLY and rankings:
            hits = worth_their_room(hits, rankings[0])
        of_the_past = any(question.asks_of_the_past for question in questions)
        hits = with_successors(hits, self.corpus, self.links, of_the_past=of_the_past)[:count]
        for ranking in rankings if explain else ():
            ranking.explain(hits)
        results = Citations(self.corpus, frozenset(terms), period).results(hits, explain=explain)
        if self.purpose is Purpose.BRIEFING:
            return Compared(results, relevant, terms=tuple(terms), alike=likeness(hits))
        return SearchResults(results, relevant=relevant, terms=tuple(terms))
