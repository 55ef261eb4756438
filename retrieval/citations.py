"""Hits to results: each cited where it first stood, with the other places that say the same."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from math import tanh

import numpy as np

from ..indexer.corpus import Corpus
from ..indexer.store import Row
from ..language.periods import Period
from ..workspace.annotations.ids import anchor_of
from ..workspace.privacy.layers import Layer, looks_like_a_copy
from .hits import Hit
from .results import Place, Result

_MOST_PLACES = 50


class Citations:
    """`terms` are the keyword terms that were searched for, and `period` the days that were asked about."""

    def __init__(self, corpus: Corpus, terms: frozenset[str], period: Period | None) -> None:
        self._corpus = corpus
        self._terms = terms
        self._period = period

    def _originality(self, chunk_id: int) -> tuple[bool | date | str | int, ...]:
        """Lowest for the copy to cite: that of the days asked about, else a kept one, else the first daily one.

        After that the shortest name counts, since a copy is mostly named by adding to its original's name.
        """
        note, period = self._corpus.file(chunk_id).note, self._period
        asked = period is not None and note.date is not None and period.first <= note.date <= period.last
        standing = looks_like_a_copy(note.path), not note.layer.curated, note.layer is not Layer.DAILY
        return not asked, *standing, note.date or date.max, len(note.path), note.path, chunk_id

    def _fits_better(self, found: Row, original: Row) -> bool:
        """Whether the copy that was found has the date or the subject asked about, and the original hasn't."""
        if self._period and self._period.first.toordinal() <= found.day <= self._period.last.toordinal():
            return True
        mine, other = (self._terms.intersection(f"{row.body} {row.context}".split()) for row in (found, original))
        return mine > other and not looks_like_a_copy(self._corpus.file(found.id).note.path)

    def _cited(self, hits: Sequence[Hit]) -> dict[bytes, Result]:
        corpus = self._corpus
        twins = corpus.ids_by("twin", (hit.row.twin for hit in hits))
        places = {twin: sorted(ids, key=self._originality) for twin, ids in twins.items()}
        places = {twin: ids[:1] + ids[1:][-_MOST_PLACES:] for twin, ids in places.items()}
        rows = {hit.row.id: hit.row for hit in hits}
        lacking = np.array([i for ids in places.values() for i in ids if i not in rows], np.int64)
        rows |= {row.id: row for row in corpus.rows(lacking)}
        results = {}
        for hit in reversed(hits):
            copies = [rows[chunk_id] for chunk_id in places[hit.row.twin]]
            if copies[0] is not hit.row and self._fits_better(hit.row, copies[0]):
                copies = [hit.row, *(row for row in copies if row.id != hit.row.id)]
            first, *others = map(corpus.chunk, copies + hit.echoes)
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
                also=tuple(Place(other.path, other.start_line, other.date) for other in others[-_MOST_PLACES:]),
                copies=len(twins[hit.row.twin]) + len(hit.echoes) - 1,
                standing=str(first.record.standing),
                act=str(first.record.act),
                state=str(first.record.state),
                voice=str(first.record.voice),
                id=anchor_of(first.entry, first.offset),
                part=first.part,
            )
        return results

    def results(self, hits: Sequence[Hit], *, explain: bool = False) -> tuple[Result, ...]:
        cited = self._cited([*hits, *(hit.superseded_by for hit in hits if isinstance(hit.superseded_by, Hit))])
        results = []
        for hit in hits:
            result, newer = cited[hit.row.twin], hit.superseded_by
            if isinstance(newer, Hit):
                newer = Place((new := cited[newer.row.twin]).path, new.start_line, new.date)
            if newer and not _restated_since(result, newer):
                result = replace(result, superseded_by=newer)
            results.append(replace(result, explanation=hit.parts | hit.boosts) if explain else result)
        return tuple(results)


def _restated_since(old: Result, new: Place) -> bool:
    days = [place.date for place in old.also if place.date and not looks_like_a_copy(place.path)]
    return new.date is not None and any(day > new.date for day in days)
