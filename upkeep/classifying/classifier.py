"""A linear classifier of short texts, fitted to whichever embedding model is in use."""

import hashlib
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from ...embeddings.array_cache import cached_arrays
from ...embeddings.encoder import Encoder
from ...language.examples import read_examples
from ...language.lexicon import languages
from ...language.words import parts_of_word, tokens

Cues = Callable[[str], Sequence[float]]
"""Further evidence about a text: always the same number of values, each about 0 to 1."""

_BUCKETS = 4096
_WORDS_WEIGHT = 1.0
_CUES_WEIGHT = 0.4
_INVERSE_PENALTY = 12.0
_SAMPLE_STEP = 25


def _hashed_words(text: str) -> np.ndarray:
    """Words and pairs of words, for what embeddings blur: tense, negation, question marks."""
    said = (
        piece
        for run, _, word, sign in tokens(re.sub(r"\d+", r" \g<0> ", text.casefold()))
        for piece in (*run, *parts_of_word(word), *(sign if sign in "?？!！:：" else ""))
    )
    pieces = ["^", *("0" if piece.isdigit() else piece for piece in said), "$"]
    grams = {*pieces, *map(" ".join, pairwise(pieces))}
    row = np.zeros(_BUCKETS, np.float32)
    row[[zlib.crc32(gram.encode()) % _BUCKETS for gram in grams]] = len(grams) ** -0.5
    return row


def _surface(texts: Sequence[str], cues: Cues | None) -> np.ndarray:
    words = np.array([_hashed_words(text) for text in texts]) * _WORDS_WEIGHT
    return np.hstack([words, np.array([cues(text) for text in texts], np.float32) * _CUES_WEIGHT]) if cues else words


@dataclass(frozen=True)
class Classifier:
    encoder: Encoder
    cues: Cues | None
    labels: tuple[str, ...]
    weights: np.ndarray
    bias: np.ndarray

    def probabilities(self, texts: Sequence[str], vectors: np.ndarray | None = None) -> np.ndarray:
        """A row for each text, with a column for each of `labels`. `vectors` spares embedding the texts again."""
        if not texts:
            return np.zeros((0, len(self.labels)))
        vectors = self.encoder.encode(list(texts)) if vectors is None else vectors
        scores = np.hstack([vectors, _surface(texts, self.cues)]) @ self.weights + self.bias
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def _fit(vectors: np.ndarray, surface: np.ndarray, labels: Sequence[str]) -> dict[str, np.ndarray]:
    from scipy.sparse import csr_array
    from sklearn.linear_model import LogisticRegression

    # Some models crowd all texts into a narrow cone. Centred and widened, every model suits one penalty.
    centre = vectors.mean(axis=0)
    spread = float(np.linalg.norm(vectors - centre, axis=1).mean()) or 1.0
    features = csr_array(np.hstack([(vectors - centre) / spread, surface]))
    model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=500).fit(features, labels)
    weights, bias = model.coef_.T.copy(), np.array(model.intercept_)
    weights[: len(centre)] /= spread
    bias -= centre @ weights[: len(centre)]
    if len(model.classes_) == 2:  # The library gives the second class's scores alone.
        weights, bias = np.hstack([np.zeros_like(weights), weights]), np.append(0.0, bias)
    return {"labels": np.array(model.classes_, str), "weights": weights.astype(np.float32), "bias": bias}


def fit_classifier(encoder: Encoder, examples: Path, cues: Cues | None = None) -> Classifier:
    """A classifier that has learned the file of examples (see `read_examples`).

    The first call for a model embeds every example. The result is kept on disk until the model, the examples, the
    word lists or what `cues` says of a sample changes.
    """
    labels, texts = zip(*read_examples(examples), strict=True)
    sample = hashlib.sha256(_surface(texts[::_SAMPLE_STEP], cues).tobytes()).hexdigest()
    inputs = (encoder.fingerprint, *labels, *texts, *(each.text for each in languages()), sample, str(_INVERSE_PENALTY))
    head = cached_arrays(
        examples.stem, inputs, lambda: _fit(encoder.encode(list(texts)), _surface(texts, cues), labels)
    )
    return Classifier(encoder, cues, tuple(head["labels"].tolist()), head["weights"], head["bias"])
