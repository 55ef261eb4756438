"""Whether a new line repeats an old one, changes it, or says something else."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from ..workspace.text import has_cjk
from .alignment import Alignment, Statement
from .calibration import measure_scales
from .encoder import Encoder
from .wording import Role, bare


class Verdict(StrEnum):
    DUPLICATE = "duplicate"
    UPDATE = "update"
    DISTINCT = "distinct"


@dataclass(frozen=True)
class Comparison:
    """The verdict on a new line, given an old one. `similarity` runs from 0 to 1, alike for every model."""

    verdict: Verdict
    similarity: float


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
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        vectors = dict(zip(texts, self._encoder.encode(texts), strict=True)) if texts else {}
        comparisons = []
        for old, new in pairs:
            scale = self._scales["chinese" if has_cjk(old + new) else "english"]
            similarity = 1.0 if old == new else round(scale.line(float(vectors[old] @ vectors[new])), 3)
            close = similarity >= self._threshold
            verdict = _verdict(Alignment(Statement(old), Statement(new))) if close else Verdict.DISTINCT
            comparisons.append(Comparison(verdict, similarity))
        return comparisons


def _verdict(pair: Alignment) -> Verdict:
    renamed = pair.added_as(Role.NAME) and pair.dropped_as(Role.NAME)
    if pair.negated or pair.opposed or pair.replaced_values or pair.traded_places or renamed:
        return Verdict.UPDATE if len(pair.added) <= 2 else Verdict.DISTINCT
    return Verdict.DISTINCT if pair.added else Verdict.DUPLICATE
