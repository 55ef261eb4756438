"""Finding entries by their cues: the messages for which, a model or the owner has said, a reply needs them."""

from dataclasses import dataclass, field
from math import sqrt

import numpy as np

from ..embeddings.encoder import Vectors
from ..indexer.corpus import Corpus
from ..indexer.cues import CueTable
from ..language.keywords import content_terms
from .scale import CorpusScale, centred_cosines

_NEAREST = 60  # cues of each index, by meaning and again by words
_MOST_ENTRIES = 20
_NOTES_AS_CUES = 30
"""Cues are centred on their own mean, mixed with the notes' as if that were so many more cues."""


@dataclass(frozen=True)
class Cued:
    """For the entries whose cues are most like a message, the cosine of the best, `by_meaning` and `by_words`.

    `chunks` are the visible chunks of the best of those entries. `tables` say which entries have cues at all.
    """

    by_meaning: dict[str, float] = field(default_factory=dict)
    by_words: dict[str, float] = field(default_factory=dict)
    chunks: list[int] = field(default_factory=list)
    tables: list[CueTable] = field(default_factory=list)

    def has_cues(self, entry: str) -> bool:
        return any(entry in table.cued for table in self.tables)


def _word_cosines(table: CueTable, terms: list[str]) -> Vectors:
    shared = np.zeros(len(table.entries), np.float32)
    for term in terms:
        shared[table.holding.get(term, [])] += table.rarity(term) ** 2
    length = sqrt(sum(table.rarity(term) ** 2 for term in terms))
    return (shared / np.maximum(table.lengths * length, 1e-6)).astype(np.float32)


def _keep_best(best: dict[str, float], table: CueTable, cosines: Vectors) -> None:
    least = np.partition(cosines, -_NEAREST)[-_NEAREST] if len(cosines) > _NEAREST else 0
    for place in np.flatnonzero((cosines >= least) & (cosines > 0)).tolist():
        entry = table.entries[place]
        best[entry] = max(best.get(entry, 0), round(float(cosines[place]), 4))


def look_up_cues(text: str, query: Vectors, corpus: Corpus, scale: CorpusScale) -> Cued:
    if not (tables := corpus.cues()):
        return Cued()
    count = sum(len(table.entries) for table in tables)
    mean = (sum(table.total for table in tables) + _NOTES_AS_CUES * scale.mean) / (count + _NOTES_AS_CUES)
    found, terms = Cued(tables=tables), sorted(content_terms(text))
    for table in tables:
        _keep_best(found.by_meaning, table, centred_cosines(table.vectors, query, mean.astype(np.float32)))
        _keep_best(found.by_words, table, _word_cosines(table, terms))
    chunks = corpus.ids_by("entry", found.by_meaning | found.by_words)
    ranked = sorted(
        chunks, key=lambda each: (-found.by_meaning.get(each, 0) - found.by_words.get(each, 0), chunks[each])
    )
    found.chunks.extend(chunk_id for entry in ranked[:_MOST_ENTRIES] for chunk_id in chunks[entry][:8])
    return found
