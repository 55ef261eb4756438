"""The candidates as arrays, which every group of signals reads."""

from typing import NamedTuple

import numpy as np

from ...indexer.store import PLACE_BITS, Ids
from ...language.traits import Trait
from ..candidates import Candidates
from ..keywords import Floats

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


class Neighbours(NamedTuple):
    """For each candidate: its neighbour's place in `Candidates.around`, and 1 if that is in its own section, else 0."""

    places: Ids
    present: Floats


class Frame:
    """`files` and `sections` number each candidate's file and section. `indexed_files` goes by the first."""

    def __init__(self, candidates: Candidates) -> None:
        self.candidates = candidates
        self.rows = candidates.rows
        self.places = candidates.places
        self._around_ids = np.array([row.id for row in candidates.around], np.int64)
        self._around_sections = numbered([(row.id >> PLACE_BITS, row.heading) for row in candidates.around])
        self.ids = self._around_ids[self.places]
        self.sections = self._around_sections[self.places]
        file_ids, self.files = np.unique(self.ids >> PLACE_BITS, return_inverse=True)
        self.indexed_files = [candidates.corpus.file(file_id << PLACE_BITS) for file_id in file_ids.tolist()]
        self.days = np.array([row.day for row in self.rows])
        traits = np.array([row.traits for row in self.rows])
        self.traits = {trait: (traits & trait > 0).astype(float) for trait in Trait}
        self.lengths = np.log1p([row.length for row in self.rows]) - 4.5
        self.before, self.after = self._beside(-1), self._beside(1)

    def _beside(self, step: int) -> Neighbours:
        places = np.clip(self.places + step, 0, len(self._around_ids) - 1)
        present = (self._around_ids[places] == self.ids + step) & (self._around_sections[places] == self.sections)
        return Neighbours(places, present.astype(float))

    def same_for_all(self, value: float) -> Floats:
        return np.full(len(self.ids), float(value))
