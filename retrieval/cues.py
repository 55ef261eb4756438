"""Finding entries by their cues: the messages for which, a model or the owner has said, a reply needs them."""

import numpy as np

from ..embeddings.encoder import Vectors
from ..indexer.corpus import Corpus
from .scale import CorpusScale

# These are centred cosines of a message and a cue.
_ALIKE = 0.25
_CLOSE = 0.5
_LOGITS_PER_COSINE = 10.0
_MOST_ENTRIES = 12


def cued_chunks(query: Vectors, corpus: Corpus, scale: CorpusScale) -> dict[int, float]:
    """The visible chunks whose cues are most like the query, each with the likeness of its best cue."""
    best: dict[str, float] = {}
    for entries, vectors in corpus.cues():
        cosines = scale.cosines(vectors, query)
        for place in np.flatnonzero(cosines > _ALIKE).tolist():
            best[entries[place]] = max(best.get(entries[place], 0), round(float(cosines[place]), 4))
    chunks = corpus.ids_by("entry", best)
    chosen = sorted(chunks, key=lambda entry: (-best[entry], entry))[:_MOST_ENTRIES]
    return {chunk_id: best[entry] for entry in chosen for chunk_id in chunks[entry]}


def cue_boost(likeness: float) -> float:
    return _LOGITS_PER_COSINE * max(likeness - _ALIKE, 0)


def has_close_cue(cued: dict[int, float]) -> bool:
    return max(cued.values(), default=0) >= _CLOSE
