"""One scale of similarity for every model.

Unrelated lines have a cosine of 0.7 under one model and 0.1 under another, and one model treats its languages
differently too. So each model is measured on data/anchors.toml, in each language.
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .array_cache import cached_arrays
from .encoder import Encoder

ANCHORS = Path(__file__).parent / "data" / "anchors.toml"
LANGUAGES = ("english", "chinese")
# Where unrelated lines, the least similar lines on one subject, and typical rewordings land.
_LINE_MARKS = (0.3, 0.8, 0.92)
_SUBJECT_SHARE = 0.58
_ONE_VECTOR = 0.9995


@dataclass(frozen=True)
class Scale:
    """The typical cosines of unrelated and of equivalent lines and words, in one language."""

    unrelated_lines: float
    equivalent_lines: float
    unrelated_words: float
    equivalent_words: float

    @property
    def line_span(self) -> float:
        return max(self.equivalent_lines - self.unrelated_lines, 0.02)

    @property
    def readable(self) -> bool:
        """Whether the model tells the language's words apart."""
        return self.equivalent_words < _ONE_VECTOR

    def line(self, cosine: float) -> float:
        """From 0 to 1: unrelated lines get about 0.3, and lines on one subject 0.8 or more."""
        low, span = self.unrelated_lines, self.line_span
        cosines = (low - span, low, low + _SUBJECT_SHARE * span, low + span, max(1.0, low + span + 1e-6))
        return float(np.interp(cosine, cosines, (0.0, *_LINE_MARKS, 1.0)))

    def words(self, cosines: np.ndarray) -> np.ndarray:
        """0 for unrelated words, and 1 for typical synonyms or better."""
        span = max(self.equivalent_words - self.unrelated_words, 0.02)
        # Different words with one vector are words that the model can't read.
        return np.where(cosines > _ONE_VECTOR, 0.0, np.clip((cosines - self.unrelated_words) / span, 0.0, 1.0))


def _typical_cosines(encoder: Encoder, pairs: list[list[str]]) -> list[float]:
    first, second = (encoder.encode(list(side)) for side in zip(*pairs, strict=True))
    cosines = first @ second.T
    matched = np.eye(len(pairs), dtype=bool)
    return [float(np.median(cosines[~matched])), float(np.median(cosines[matched]))]


def measure_scales(encoder: Encoder) -> dict[str, Scale]:
    """The model's scale in each language. It is measured once, and kept on disk."""
    text = ANCHORS.read_text(encoding="utf-8")

    def measure() -> dict[str, np.ndarray]:
        return {
            language: np.array(
                _typical_cosines(encoder, anchors["lines"])
                + _typical_cosines(encoder, [pair.split() for pair in anchors["words"]])
            )
            for language, anchors in tomllib.loads(text).items()
        }

    measured = cached_arrays("scale", (encoder.fingerprint, text), measure)
    return {language: Scale(*measured[language].tolist()) for language in LANGUAGES}
