"""A chunk with its score, on its way to becoming a result."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..embeddings.encoder import Vectors
from ..indexer.chunks import Chunk
from ..indexer.store import Row
from .results import Place, SearchResults


@dataclass
class Hit:
    """`place` is that of the best-scoring copy among the candidates, or -1 for a chunk that a rule brought in.

    `parts` is what the network's logit is made of, if that was asked for, and `boosts` what rules added to it.
    `vector` is centred. `echoes` are other chunks that add nothing to this one.
    """

    place: int
    row: Row
    chunk: Chunk
    logit: float
    vector: Vectors | None = None
    parts: dict[str, float] = field(default_factory=dict)
    boosts: dict[str, float] = field(default_factory=dict)
    superseded_by: "Hit | Place | None" = None
    echoes: list[Row] = field(default_factory=list)

    def boost(self, reason: str, amount: float) -> None:
        self.logit += amount
        self.boosts[reason] = self.boosts.get(reason, 0.0) + amount


@dataclass(frozen=True, kw_only=True)
class Compared(SearchResults):
    """Results, with the `likeness` of each pair."""

    alike: np.ndarray


def order(hit: Hit) -> tuple[float, str, int, int]:
    """Best first, and ties by path and line."""
    return -round(hit.logit, 4), hit.chunk.path, hit.chunk.start_line, hit.row.id


def placed(row: Row, chunk: Chunk, reason: str, logit: float) -> Hit:
    """A hit whose score a rule gives."""
    return Hit(-1, row, chunk, logit, boosts={reason: logit})


def likeness(hits: Sequence[Hit]) -> np.ndarray:
    """The centred cosine of each pair of hits; 0 for one with no vector."""
    blank = next((np.zeros_like(hit.vector) for hit in hits if hit.vector is not None), np.zeros(1))
    vectors = np.array([blank if hit.vector is None else hit.vector for hit in hits]).reshape(len(hits), len(blank))
    return vectors @ vectors.T
