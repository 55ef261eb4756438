"""Cosines on a scale that means the same for every model: how far one stands out from those of ordinary notes."""

import threading
from functools import cache
from pathlib import Path

import numpy as np
from cachetools import LRUCache, cached

from ..embeddings.array_cache import cached_arrays
from ..embeddings.encoder import Encoder, Vectors
from ..indexer.corpus import Corpus

_SAMPLE = 400
_KEPT = 32


@cache
def _background(encoder: Encoder) -> Vectors:
    """Ordinary lines in English and Chinese, which stand in for the notes that a small workspace lacks."""
    lines = (Path(__file__).parent / "data/background.txt").read_text("utf-8").splitlines()
    return cached_arrays("background", (encoder.fingerprint, *lines), lambda: {"all": encoder.encode(lines)})["all"]


def centred_cosines(units: Vectors, query: Vectors, mean: Vectors) -> Vectors:
    """The cosines of many unit vectors with the query, as seen from `mean`, without making a centred copy of them."""
    direction = (query - mean) / max(float(np.linalg.norm(query - mean)), 1e-6)
    along, towards_mean = (units @ np.stack([direction, mean], axis=1).astype(np.float32)).T
    lengths = np.sqrt(np.maximum(1 - 2 * towards_mean + mean @ mean, 1e-12))
    return ((along - mean @ direction) / lengths).astype(np.float32)


class CorpusScale:
    """The spread of a sample of the corpus."""

    def __init__(self, sample: Vectors) -> None:
        self.mean: Vectors = sample.mean(axis=0)
        self._spread = sample - self.mean
        # In float32, the inverse would depend on how many threads compute it, and the daemon has fewer.
        exact = self._spread.astype(np.float64)
        gram = exact @ exact.T
        ridge = 4 * np.trace(gram) / sample.shape[1]
        self._inverse = np.linalg.inv(gram + ridge * np.eye(len(gram))).astype(np.float32)

    def standard(self, direction: Vectors) -> Vectors:
        """Scale a direction so that its products with centred vectors are z-scores."""
        return direction / max(float((self._spread @ direction).std()), 1e-6)

    def whitened(self, query: Vectors) -> Vectors:
        """The query, with less of what the notes vary in most, such as a speaker's name or a language."""
        centred = query - self.mean
        return centred - self._spread.T @ (self._inverse @ (self._spread @ centred))

    def centred(self, vectors: Vectors) -> Vectors:
        """Unit vectors whose cosines are about 0 for unrelated notes."""
        moved = vectors - self.mean
        return moved / np.maximum(np.linalg.norm(moved, axis=-1, keepdims=True), np.float32(1e-6))


@cached(LRUCache(_KEPT), key=lambda corpus, encoder, keys: (encoder.fingerprint, b"".join(keys)), lock=threading.Lock())
def _scale(corpus: Corpus, encoder: Encoder, keys: list[bytes]) -> CorpusScale:
    background = _background(encoder)
    return CorpusScale(np.concatenate([background, corpus.matrix(keys, background[0])]))


def scale_of(corpus: Corpus, encoder: Encoder) -> CorpusScale:
    return _scale(corpus, encoder, corpus.sample_keys(_SAMPLE))
