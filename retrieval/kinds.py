"""The one classifier of lines: what kind of thing a line of a note, or a sentence of a chat, says.

Search, capture, consolidation and `remember` all ask it. It is linear over the line's vector, its words, and the hints
`line.*` of the word lists. Its weights for the default model ship in data/. For another model they are fitted on first
use, from the same examples.
"""

import re
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from itertools import pairwise
from math import exp, log1p
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..embeddings.array_cache import cached_arrays
from ..embeddings.encoder import Encoder, Vectors
from ..language.examples import read_examples
from ..language.lexicon import patterns_under
from ..language.words import parts_of_word, tokens, word_count
from ..workspace.settings import DEFAULT_MODEL

SHIPPED = Path(__file__).parent / "data" / "kinds.npz"
_BUCKETS = 4096
_HINT_WEIGHT = 0.4
_INVERSE_PENALTY = 12.0


class LineKind(StrEnum):
    DECISION = "decision"
    CHANGE = "change"  # of architecture or arrangements
    RULE = "rule"
    LESSON = "lesson"  # also a finding, or a pattern
    PREFERENCE = "preference"
    PERSONAL = "personal"  # a fact of the owner's life
    IDENTITY = "identity"  # who the agent is
    BEHAVIOUR = "behaviour"  # how the agent is to act
    FACT = "fact"
    TASK = "task"
    PROGRESS = "progress"
    ISSUE = "issue"
    PASSING = "passing"  # any other one-off
    REQUEST = "request"  # to do something now
    ADVICE = "advice"  # a request for that, a plan or a purchase, on which the owner's tastes bear
    QUESTION = "question"  # that only the notes could answer
    LISTING = "listing"  # a question for all the things of some kind
    OPEN_ITEMS = "open items"  # a question for what is left to do
    CHANGES = "changes"  # a question for what has changed
    FOLLOW_UP = "follow-up"  # a question that leans on earlier turns
    MAKE_BELIEVE = "make-believe"  # says that what follows is a role-play, a what-if or an example
    NOISE = "noise"  # small talk, general knowledge, a tool's output


_KINDS = tuple(LineKind)


@dataclass(frozen=True)
class KindChances:
    """How likely one line is to be of each kind."""

    of: dict[LineKind, float]

    def likeliest(self, kinds: Collection[LineKind]) -> LineKind:
        return max(sorted(kinds), key=self.of.__getitem__)

    def of_any(self, kinds: Collection[LineKind], shift: float = 0.0) -> float:
        """The chance that it is of one of these kinds, once `shift` is added to the log-odds."""
        chance = min(sum(self.of[kind] for kind in kinds), 1.0)
        return chance * exp(shift) / (chance * exp(shift) + 1 - chance)


class LabelledLine(NamedTuple):
    kind: LineKind
    text: str
    in_chat: bool


def examples() -> list[LabelledLine]:
    return [
        LabelledLine(LineKind(label), text, place == "chats")
        for place in ("notes", "chats")
        for label, text in read_examples(SHIPPED.with_name(f"lines-of-{place}.txt"))
    ]


def _wording(text: str, in_chat: bool) -> np.ndarray:
    """Hashed words and pairs of words, for what a vector blurs (tense, negation, question marks), then the hints."""
    said = (
        piece
        for run, _, word, sign in tokens(re.sub(r"\d+", r" \g<0> ", text.casefold()))
        for piece in (*run, *parts_of_word(word), *(sign if sign in "?？!！:：" else ""))
    )
    pieces = ["^", *("0" if piece.isdigit() else piece for piece in said), "$"]
    grams = {*pieces, *map(" ".join, pairwise(pieces))}
    hashed = np.zeros(_BUCKETS, np.float32)
    hashed[[zlib.crc32(gram.encode()) % _BUCKETS for gram in grams]] = len(grams) ** -0.5
    hints = [*(bool(hint.search(text)) for hint in patterns_under("line")), log1p(min(word_count(text), 12))]
    return np.concatenate([hashed, _HINT_WEIGHT * np.array(hints), [in_chat]], dtype=np.float32)


@dataclass(frozen=True)
class Classifier:
    """Each array has a column for each kind. `meaning` weighs a line's vector, and `wording` the rest."""

    meaning: np.ndarray
    wording: np.ndarray
    bias: np.ndarray

    def read(self, texts: Sequence[str], vectors: Vectors, *, in_chat: bool = False) -> list[KindChances]:
        if not texts:
            return []
        scores = (
            vectors @ self.meaning + np.array([_wording(text, in_chat) for text in texts]) @ self.wording + self.bias
        )
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return [KindChances(dict(zip(_KINDS, (row / row.sum()).tolist(), strict=True))) for row in odds]

    def direction(self, kinds: Collection[LineKind]) -> Vectors:
        """The direction in which vectors become more like lines of these kinds. It spares reading many lines' words."""
        return self.meaning[:, sorted(map(_KINDS.index, kinds))].mean(axis=1)


def fit(lines: Sequence[LabelledLine], encoder: Encoder) -> dict[str, np.ndarray]:
    """The fields of a `Classifier`."""
    from scipy.sparse import csr_array
    from sklearn.linear_model import LogisticRegression

    vectors = encoder.encode([line.text for line in lines])
    # Some models crowd all texts into a narrow cone. Centred and widened, every model suits one penalty.
    centre = vectors.mean(axis=0)
    spread = float(np.linalg.norm(vectors - centre, axis=1).mean()) or 1.0
    inputs = np.hstack([(vectors - centre) / spread, [_wording(line.text, line.in_chat) for line in lines]])
    model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=300, tol=3e-4)
    model.fit(csr_array(inputs), [_KINDS.index(line.kind) for line in lines])
    meaning, wording = np.split(model.coef_.T.astype(np.float32), [len(centre)])
    return {"meaning": meaning / spread, "wording": wording, "bias": model.intercept_ - centre @ meaning / spread}


def basis() -> list[str]:
    """All that a fit depends on, but for the model."""
    return [*map(repr, examples()), *(hint.pattern for hint in patterns_under("line")), str(_INVERSE_PENALTY)]


_fitted: dict[str, Classifier] = {}


@cache
def _shipped() -> Classifier:
    with np.load(SHIPPED) as saved:
        return Classifier(*(saved[name].astype(np.float32) for name in ("meaning", "wording", "bias")))


def classifier_for(encoder: Encoder) -> Classifier:
    if encoder.name == DEFAULT_MODEL:
        return _shipped()
    if encoder.fingerprint not in _fitted:
        arrays = cached_arrays("kinds", (encoder.fingerprint, *basis()), lambda: fit(examples(), encoder))
        _fitted[encoder.fingerprint] = Classifier(**arrays)
    return _fitted[encoder.fingerprint]


def read_kinds(texts: Sequence[str], encoder: Encoder, *, in_chat: bool = False) -> list[KindChances]:
    return classifier_for(encoder).read(texts, encoder.encode(texts), in_chat=in_chat) if texts else []
