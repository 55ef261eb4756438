"""Which chunks of one audience are nearest to those of another, by the vectors that are stored already."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..embeddings.encoder import Vectors
from ..workspace.privacy.sessions import Audience
from .chunks import Chunk
from .indexes import Indexes, Neighbour, mending

_AT_ONCE = 256


class Embedded(NamedTuple):
    """`chunks` holds, for each row of `vectors`, the chunks that have it, by path and line."""

    chunks: list[list[Chunk]]
    vectors: Vectors

    def only(self, keep: Callable[[Chunk], bool]) -> "Embedded":
        kept = {row: some for row, chunks in enumerate(self.chunks) if (some := list(filter(keep, chunks)))}
        return Embedded(list(kept.values()), self.vectors[list(kept)])


def embedded(indexes: Indexes, audiences: Sequence[Audience]) -> Embedded:
    def run() -> Embedded:
        indexes.sync(audiences)
        indexes.embed(audiences)
        with indexes.corpus(audiences, sync=False) as corpus:
            rows = [(corpus.chunk(row), row.key) for row in corpus.rows()]
            present = corpus.vectors(key for _, key in rows)
            groups: dict[bytes, list[Chunk]] = {}
            for chunk, key in sorted(rows, key=lambda row: (row[0].path, row[0].start_line)):
                if key in present:
                    groups.setdefault(key, []).append(chunk)
            return Embedded(list(groups.values()), np.array([present[key] for key in groups], np.float32))

    return mending(run)


def nearest_of(these: Embedded, those: Embedded, count: int) -> Iterator[tuple[list[Chunk], list[Neighbour]]]:
    """For each vector of `these`, its chunks, and a chunk for each of the nearest of `those`, nearest first.

    Of the chunks that share a vector, the first few stand for the rest.
    """
    count = min(count, len(those.chunks))
    for start in range(0, len(these.chunks) if count else 0, _AT_ONCE):
        cosines = these.vectors[start : start + _AT_ONCE] @ those.vectors.T
        for chunks, row in zip(these.chunks[start : start + _AT_ONCE], cosines, strict=True):
            best = sorted((-round(float(row[n]), 5), int(n)) for n in np.argpartition(-row, count - 1)[:count])
            yield chunks, [Neighbour(chunk, -cosine) for cosine, n in best for chunk in those.chunks[n][:3]]
