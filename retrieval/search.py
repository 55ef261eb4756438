"""A question to ranked, cited passages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from math import tanh

import numpy as np

from ..embeddings.encoder import Encoder, Reranker
from ..indexer.corpus import Corpus
from ..indexer.store import Row
from ..language.periods import Period
from ..workspace.layers import Layer, looks_like_a_copy
from .candidates import gather
from .keywords import Keywords
from .questions import Question, parts_of, read_question
from .ranking import RERANKED, Hit, Ranking, order
from .relevance import is_relevant
from .results import Place, Result, SearchResults
from .supersession import put_newest_first

_MOST_PARTS = 4
_MOST_PARTS_WEIGHED = 120
_MOST_PLACES = 50


@dataclass(frozen=True)
class Searcher:
    """With no `encoder` it searches by keywords alone. With a `reranker` it searches deep."""

    corpus: Corpus
    today: date
    encoder: Encoder | None
    reranker: Reranker | None = None

    def rank(self, question: Question, count: int) -> Ranking | None:
        candidates = gather(question, self.corpus, self.encoder, count)
        if not len(candidates.places):
            return None
        ranking = Ranking(candidates, max(count, RERANKED + 1))
        if self.reranker:
            ranking.rerank(self.reranker)
        put_newest_first(ranking)
        return ranking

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

    def search(self, text: str, count: int, *, explain: bool = False) -> SearchResults:
        """The best `count` results for a text that `questions.subject` has checked."""
        ranked = (self.rank(question, count) for question in self._questions(text)) if self.corpus.size else ()
        rankings = [ranking for ranking in ranked if ranking]
        relevant = [ranking for ranking in rankings if is_relevant(ranking, self.encoder)]
        best: dict[bytes, tuple[Hit, Ranking]] = {}
        found = [(hit, ranking) for ranking in relevant or rankings for hit in ranking.hits]
        for hit, ranking in sorted(found, key=lambda pair: order(pair[0])):
            best.setdefault(hit.row.twin, (hit, ranking))
        chosen = list(best.values())[:count]
        newer = [(hit.superseded_by, ranking) for hit, ranking in chosen if hit.superseded_by]
        cited = self._cite(chosen + newer)
        results = []
        for hit, ranking in chosen:
            result = cited[hit.row.twin]
            if (new := hit.superseded_by) and not self._restated_since(result, cited[new.row.twin]):
                result = replace(result, superseded_by=_place(cited[new.row.twin]))
            results.append(replace(result, explanation=ranking.explain(hit)) if explain else result)
        terms = {term.text: None for ranking in rankings for term in ranking.candidates.keywords.terms}
        return SearchResults(tuple(results), relevant=bool(relevant), terms=tuple(terms))

    def _restated_since(self, old: Result, new: Result) -> bool:
        days = [place.date for place in old.also if place.date and not looks_like_a_copy(place.path)]
        return new.date is not None and any(day > new.date for day in days)

    def _originality(self, chunk_id: int, period: Period | None) -> tuple[bool, bool, bool, date, str, int]:
        """Lowest for the copy of a line to cite: that of the days asked about, else the kept one, else the first."""
        note = self.corpus.file(chunk_id).note
        asked = period is not None and note.date is not None and period.first <= note.date <= period.last
        kept = note.layer in (Layer.LONG_TERM, Layer.PROFILE)
        return (
            not asked,
            looks_like_a_copy(note.path),
            not kept,
            note.date or date.max,
            note.path,
            chunk_id,
        )

    def _cite(self, hits: Sequence[tuple[Hit, Ranking]]) -> dict[bytes, Result]:
        """For each hit, its original with the other places that say the same."""
        twins = {hit.row.twin: ranking.twins[hit.row.twin] for hit, ranking in hits}
        places: dict[bytes, list[int]] = {}
        for hit, ranking in hits:
            period = ranking.candidates.question.period
            ids = sorted(twins[hit.row.twin], key=lambda chunk_id: self._originality(chunk_id, period))
            if period and period.first.toordinal() <= hit.row.day <= period.last.toordinal():
                ids.sort(key=lambda chunk_id: chunk_id != hit.row.id)  # Its section may date it, not its file.
            places[hit.row.twin] = ids[:1] + ids[1:][-_MOST_PLACES:]
        rows: dict[int, Row] = {hit.row.id: hit.row for hit, _ in hits}
        lacking = np.array([i for ids in places.values() for i in ids if i not in rows], np.int64)
        rows |= {row.id: row for row in self.corpus.rows(lacking)}
        results = {}
        for hit, _ in reversed(hits):
            first, *others = (self.corpus.chunk(rows[chunk_id]) for chunk_id in places[hit.row.twin])
            results[hit.row.twin] = Result(
                first.path,
                first.start_line,
                first.end_line,
                first.text,
                score=float(f"{(1 + tanh(round(hit.logit, 4) / 2)) / 2:.5g}"),
                layer=first.layer,
                date=first.date,
                heading=first.heading,
                lead=first.lead,
                also=tuple(Place(other.path, other.start_line, other.date) for other in others),
                copies=len(twins[hit.row.twin]) - 1,
            )
        return results


def _place(result: Result) -> Place:
    return Place(result.path, result.start_line, result.date)
