"""What a line of a note is, and how likely it is to matter a month from now."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import numpy as np

from ...embeddings.encoder import Encoder
from ...language.lexicon import pattern, patterns_under
from .classifier import fit_classifier

EXAMPLES = Path(__file__).parents[1] / "data" / "note-lines.txt"


class Kind(StrEnum):
    """The classes of data/note-lines.txt. `CHANGE` is one of architecture or arrangements; `PASSING` is a one-off."""

    DECISION = "decision"
    CHANGE = "change"
    LESSON = "lesson"
    RULE = "rule"
    PATTERN = "pattern"
    PREFERENCE = "preference"
    PERSONAL = "personal"
    IDENTITY = "identity"
    BEHAVIOUR = "behaviour"
    FACT = "fact"
    PASSING = "passing"
    NOISE = "noise"


def _cues(text: str) -> list[float]:
    return [2.0 * bool(cue.search(text)) for cue in patterns_under("line")]


_HEADING_SHIFT = 1.5


def heading_shift(heading: str) -> float:
    """What a heading or a label says of the lines under it, as a shift in their log-odds."""
    lasting, passing = pattern("heading.lasting").search(heading), pattern("heading.passing").search(heading)
    return -_HEADING_SHIFT * (1 if lasting else 1.5) if passing else _HEADING_SHIFT * bool(lasting)


@dataclass(frozen=True)
class Reading:
    """How likely a line is to be of each kind."""

    odds: dict[Kind, float]

    def among(self, kinds: Collection[Kind], shift: float = 0.0) -> tuple[Kind, float]:
        """The likeliest of these kinds, and the chance that it is any of them once `shift` is added to the log-odds."""
        chance = min(sum(self.odds[kind] for kind in kinds), 1.0)
        raised = chance * float(np.exp(shift))
        return max(sorted(kinds), key=self.odds.__getitem__), raised / (raised + 1 - chance)


def read_kinds(encoder: Encoder, texts: Sequence[str], vectors: np.ndarray | None = None) -> list[Reading]:
    if not texts:
        return []
    classifier = fit_classifier(encoder, EXAMPLES, _cues)
    kinds = [Kind(label) for label in classifier.labels]
    return [Reading(dict(zip(kinds, row.tolist(), strict=True))) for row in classifier.probabilities(texts, vectors)]
