"""Whether a new line repeats an old one, changes it, or says something else.

Similarity only finds the candidates. Rules then bar `duplicate` wherever the wording shows a new fact, and two
small logistic models weigh what is left: is it only reworded, and if not, does it replace the old line?
"""

import json
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ...embeddings.calibration import measure_scales
from ...embeddings.encoder import Encoder
from ...language.alignment import Alignment
from ...language.markup import bare
from ...language.statement import Statement
from ...language.terms import Role
from ...language.words import has_cjk
from .comparisons import Comparison, Verdict
from .evidence import evidence, texts_to_embed

WEIGHTS = Path(__file__).parents[1] / "data" / "verdicts.json"
# A wrong "duplicate" loses a fact and a wrong "update" retires one, while a wrong "distinct" costs a line.
DUPLICATE_CONFIDENCE = 0.8
UPDATE_CONFIDENCE = 0.7
# Longer texts are too slow to align, and are duplicates only if they are equal.
_LONGEST = 1500
# A line with more new terms than this is plainly another one.
_MOST_ADDED = 16

Weights = dict[str, dict[str, float]]


def says_more(pair: Alignment) -> bool:
    """Whether the wording alone shows that the new line holds something that the old one doesn't."""
    new_names = [term for term in pair.added_as(Role.NAME) if not pair.translated]
    changed = pair.negated or pair.opposites or pair.traded_places or pair.changes_tense or pair.replaces_name
    announced = (pair.announces and len(pair.added) > 1) or (pair.gains("already") and pair.added)
    added = new_names or pair.added_as(Role.VALUE) or pair.gains("qualifier") or pair.gains_state
    # "Waiting to be merged" holds every word of "merged", and "might move" every word of "move".
    bolder = pair.loses("hedge") or (pair.loses_state and len(pair.dropped) <= len(pair.added) + 1)
    return bool(changed or announced or added or bolder or pair.only_inserts or pair.exchanges_small_word)


def _probability(weights: dict[str, float], found: dict[str, float]) -> float:
    score = weights["bias"] + sum(weights.get(name, 0.0) * value for name, value in found.items())
    return 1 / (1 + math.exp(-score))


def decide(pair: Alignment, found: dict[str, float], weights: Weights) -> Verdict:
    """The verdict on a pair that is similar enough, given its `evidence`."""
    if not says_more(pair) and (not pair.added or _probability(weights["duplicate"], found) >= DUPLICATE_CONFIDENCE):
        return Verdict.DUPLICATE
    return Verdict.UPDATE if _probability(weights["update"], found) >= UPDATE_CONFIDENCE else Verdict.DISTINCT


@cache
def _weights() -> Weights:
    return json.loads(WEIGHTS.read_bytes())


class Judge:
    """Compares lines of memory. Lines less similar than `threshold` are distinct."""

    def __init__(self, encoder: Encoder, threshold: float = 0.8) -> None:
        self._encoder = encoder
        self._threshold = threshold
        self._scales = measure_scales(encoder)

    def compare(self, old: str, new: str) -> Comparison:
        return self.compare_many([(old, new)])[0]

    def compare_many(self, pairs: Sequence[tuple[str, str]]) -> list[Comparison]:
        """The verdict on the second line of each pair, given the first."""
        pairs = [(bare(old), bare(new)) for old, new in pairs]
        vectors = self._embed([text for pair in pairs if pair[0] != pair[1] for text in pair])
        statements = {text: Statement(text) for text in vectors if len(text) <= _LONGEST}
        similarities = [self._similarity(old, new, vectors) for old, new in pairs]
        aligned = {
            (old, new): Alignment(statements[old], statements[new])
            for (old, new), similarity in zip(pairs, similarities, strict=True)
            if old != new and similarity >= self._threshold and old in statements and new in statements
        }
        aligned = {texts: pair for texts, pair in aligned.items() if len(pair.added) <= _MOST_ADDED}
        vectors |= self._embed([text for pair in aligned.values() for text in texts_to_embed(pair)])
        verdicts = {
            texts: decide(pair, evidence(pair, vectors, self._scales), _weights()) for texts, pair in aligned.items()
        }
        return [
            Comparison(Verdict.DUPLICATE if old == new else verdicts.get((old, new), Verdict.DISTINCT), similarity)
            for (old, new), similarity in zip(pairs, similarities, strict=True)
        ]

    def _embed(self, texts: list[str]) -> dict[str, np.ndarray]:
        unique = list(dict.fromkeys(texts))
        return dict(zip(unique, self._encoder.encode(unique), strict=True))

    def _similarity(self, old: str, new: str, vectors: dict[str, np.ndarray]) -> float:
        if old == new:
            return 1.0
        scale = self._scales["chinese" if has_cjk(old + new) else "english"]
        return round(scale.line(float(vectors[old] @ vectors[new])), 3)
