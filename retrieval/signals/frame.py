"""The candidates as arrays, which every group of signals reads."""

from functools import cached_property

import numpy as np

from ...embeddings.encoder import Vectors
from ...indexer.store import PLACE_BITS, Ids
from ..candidates import Candidates
from ..keywords import Floats
from .traits import Manner, Traits, manner_of, traits_of

Signals = dict[str, Floats]


def relative(values: Floats) -> Floats:
    return values / max(values.max(), 1e-9)


def rank(values: Floats) -> Floats:
    """1 for the best, falling with the number of candidates that are better."""
    better = len(values) - np.sort(values).searchsorted(values + 1e-6)
    return 1 / np.sqrt(1 + better)


def numbered(values: list[object]) -> Ids:
    """The same small number for equal values."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values])


class Frame:
    def __init__(self, candidates: Candidates) -> None:
        self.candidates = candidates
        self.rows = candidates.rows
        self.places = candidates.places
        around = candidates.around
        self._around_ids = np.array([row.id for row in around], np.int64)
        self.ids = self._around_ids[self.places]
        manners, traits = [manner_of(row.text) for row in around], [traits_of(row.text) for row in self.rows]
        self.around_traits = dict(zip(Manner._fields, np.array(manners, float).T, strict=True))
        self.traits = dict(zip(Traits._fields, np.array(traits, float).T, strict=True))
        self.around_sections = numbered([(row.id >> PLACE_BITS, row.heading) for row in around])
        self.sections = self.around_sections[self.places]
        self.files = np.unique(self.ids >> PLACE_BITS, return_inverse=True)[1]
        self.days = np.array([row.day for row in self.rows])
        self.sides = {"before": self._beside(-1), "after": self._beside(1)}

    def _beside(self, step: int) -> tuple[Ids, Floats]:
        """Where each candidate's neighbour is in `around`, and 1 if it has one in its own section."""
        places = np.clip(self.places + step, 0, len(self._around_ids) - 1)
        beside = (self._around_ids[places] == self.ids + step) & (self.around_sections[places] == self.sections)
        return places, beside.astype(float)

    @cached_property
    def centred(self) -> Vectors:
        meaning = self.candidates.meaning
        assert meaning is not None
        return meaning.scale.centred(meaning.vectors[self.places])

    def flag(self, value: float) -> Floats:
        return np.full(len(self.ids), float(value))
