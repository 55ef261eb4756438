"""Whether a new line repeats an old one, replaces it, or says something else.

The setting comes first: lines about different subjects or occasions are distinct. Rules then bar `duplicate` wherever
the wording shows a new fact, and a small logistic model weighs whether what is left is only reworded. `update` is
never a model's guess: language/changes.py decides it.
"""

import json
import math
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import cache, cached_property, lru_cache
from itertools import compress
from pathlib import Path

import numpy as np

from ...embeddings.calibration import Scale, measure_scales
from ...embeddings.encoder import Encoder
from ...language.alignment import Alignment
from ...language.changes import Change, change_between
from ...language.keywords import content_terms, word_terms
from ...language.recognition import language_of
from ...language.records import Record
from ...language.repeats import may_repeat, only_leaves_off, says_more
from ...language.statement import LONGEST, statement
from ...language.subjects import Subjects, side_by_side
from ...language.terms import Role
from ...language.words import fold, has_cjk, tokens, wording
from ...workspace.errors import InputError
from .comparisons import Comparison, Verdict
from .evidence import evidence, texts_to_embed

WEIGHTS = Path(__file__).parents[1] / "data" / "rewordings.json"
CONFIDENCE = 0.75
"""A wrong "duplicate" loses a fact, while a wrong "distinct" costs a line."""
FEWEST_SHARED = 0.5
"""Nine in ten repeats have this share of their terms in the old line. A sweep of all notes judges no other pairs."""
_FITTED_TO = ("en", "zh")
# A line with more new terms than this is plainly another one.
_MOST_ADDED = 16
# In a short line, another name or value is much of the vector.
_NEW_VALUE_SLACK = 0.25
LOOSE_REPEATS = ((0.8, 0.0), (0.6, 0.85), (0.0, 0.95))
"""A loose repeat reaches both figures of any row: the share of words in common, and the similarity."""
FEWEST_LOOSE_TERMS = 3


class Strictness(Enum):
    """How sure the judge must be of a repeat. The caller chooses by what a wrong answer would cost."""

    SURE = auto()
    """By rule, on the very same subject. Only such a repeat may be taken out of a file."""
    LIKELY = auto()
    """A rewording counts too. In doubt, the line is new."""
    LOOSE = auto()
    """Alike in words or in meaning, whatever its setting. In doubt it is a repeat, so that no leak is missed."""


def distinct_words(text: str) -> set[str]:
    """The terms of content, but an address or a path as one: by its parts, it would outweigh a whole sentence."""
    compounds = (word_terms(word) for _, _, word, _ in tokens(fold(text)) if word and "_" in word_terms(word)[-1])
    return set(content_terms(text)).difference(*(terms[:-1] for terms in compounds))


@cache
def _fitted_weights() -> dict[str, float]:
    return json.loads(WEIGHTS.read_bytes())


def _chance_of_rewording(found: dict[str, float], weights: dict[str, float]) -> float:
    score = weights["bias"] + sum(found[name] * weight for name, weight in weights.items() if name != "bias")
    return 1 / (1 + math.exp(-score))


@lru_cache(maxsize=16)
def aligned(old: str, new: str) -> Alignment | None:
    """The texts side by side, unless their wording or their language rules out that the new one is a repeat."""
    if max(len(old), len(new)) > LONGEST:
        return None
    pair, language = Alignment(statement(old), statement(new)), language_of(old, new)
    if language is None:  # Any word may be a negation, so only the spelling of values and the punctuation may differ.
        said = [[term.word for term in side.terms if term.role is not Role.PAUSE] for side in (pair.old, pair.new)]
        return pair if said[0] == said[1] else None
    open_to_doubt = language in _FITTED_TO and len(pair.added) <= _MOST_ADDED
    return pair if (open_to_doubt or only_leaves_off(pair)) and not says_more(pair) else None


def _similarity_needed(old: str, new: str) -> float:
    """For a loose repeat. The more words they have in common, the less."""
    old_words, new_words = distinct_words(old), distinct_words(new)
    shorter = min(len(old_words), max(len(new_words), FEWEST_LOOSE_TERMS))
    in_common = len(old_words & new_words) / max(shorter, 1)
    return min(similarity for share, similarity in LOOSE_REPEATS if in_common >= share)


class Judge:
    """Lines less similar than `threshold` are distinct. With no `encoder` it goes by rule, and finds no rewordings."""

    def __init__(
        self, encoder: Encoder | None, threshold: float = 0.8, weights: dict[str, float] | None = None
    ) -> None:
        self._weights = weights or _fitted_weights()
        self._encoder = encoder
        self._threshold = threshold
        self._vectors: dict[str, np.ndarray] = {}

    @cached_property
    def _scales(self) -> dict[str, Scale]:
        assert self._encoder
        return measure_scales(self._encoder)

    def _scale(self, text: str) -> Scale:
        return self._scales["chinese" if has_cjk(text) else "english"]

    def _embed(self, texts: Iterable[str]) -> None:
        assert self._encoder
        new = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        self._vectors.update(zip(new, self._encoder.encode(new), strict=True))

    def similarity(self, old: str, new: str) -> float:
        if wording(old) == wording(new):
            return 1.0
        if self._encoder is None:
            return 0.0
        self._embed((old, new))
        return self.on_its_scale(float(self._vectors[old] @ self._vectors[new]), old + new)

    def on_its_scale(self, cosine: float, texts: str) -> float:
        """The similarity that the model's cosine stands for, in the language of the texts."""
        return round(self._scale(texts).line(cosine), 3)

    def evidence(self, pair: Alignment) -> dict[str, float]:
        self._embed((pair.old.text, pair.new.text, *texts_to_embed(pair)))
        return evidence(pair, self._vectors, self._scales)

    def _is_similar(self, old: str, new: str, slack: float = 0.0) -> bool:
        return self._encoder is None or self.similarity(old, new) >= self._threshold - slack

    def repeats(self, old: Record, new: Record, strictness: Strictness = Strictness.LIKELY) -> bool:
        """Whether the new line says the same as the old one, or less."""
        if strictness is Strictness.LOOSE:
            return self.repeat_loosely([(old.text, new.text)])[0]
        sure = strictness is Strictness.SURE
        subjects, old_text, new_text = side_by_side(old, new)
        if not may_repeat(old, new, subjects) or (sure and subjects is not Subjects.SAME):
            return False
        if wording(old_text) == wording(new_text):
            return True
        pair = aligned(old_text, new_text)
        if pair is None or not (sure or self._is_similar(old_text, new_text)):
            return False
        if only_leaves_off(pair):
            return True
        if sure or self._encoder is None or not self._scale(old_text + new_text).readable:
            return False
        return _chance_of_rewording(self.evidence(pair), self._weights) >= CONFIDENCE

    def repeat_loosely(self, pairs: Sequence[tuple[str, str]]) -> list[bool]:
        """For each old and new text, whether they are alike. Many at once are embedded faster."""
        needed = [_similarity_needed(*pair) for pair in pairs]
        if self._encoder:
            self._embed(text for pair in compress(pairs, needed) for text in pair)
        return [not least or self.similarity(*pair) >= least for pair, least in zip(pairs, needed, strict=True)]

    def change(self, old: Record, new: Record) -> Change:
        """What the new line does to the old one, if it is no repeat of it."""
        change = change_between(old, new)
        _, old_text, new_text = side_by_side(old, new)
        if change is not Change.REPLACES or self._is_similar(old_text, new_text, _NEW_VALUE_SLACK):
            return change
        return Change.MAY_DISAGREE

    def compare_many(self, pairs: Sequence[tuple[Record, Record]]) -> list[Comparison]:
        """The verdict on the second line of each pair, given the first."""
        if self._encoder:
            self._embed(record.text for pair in pairs for record in pair)
        return [self._compare(old, new) for old, new in pairs]

    def _compare(self, old: Record, new: Record) -> Comparison:
        similarity = self.similarity(old.text, new.text)
        if self.repeats(old, new):
            return Comparison(Verdict.DUPLICATE, similarity)
        change = self.change(old, new)
        verdict = Verdict.UPDATE if change is Change.REPLACES else Verdict.DISTINCT
        return Comparison(verdict, similarity, change is Change.MAY_DISAGREE)


def compare_texts(pairs: Sequence[tuple[str, str]], encoder: Encoder, threshold: float) -> list[Comparison]:
    """The verdict on the second text of each pair, given the first, with no setting around either."""
    if not all(isinstance(text, str) and text.strip() for pair in pairs for text in pair):
        raise InputError("a text to compare is empty or is no string; give two texts")
    return Judge(encoder, threshold).compare_many([(Record().read(old), Record().read(new)) for old, new in pairs])
