"""What kind of message or of line a vector stands for, learned for each model from the examples in data/."""

from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np

from ..embeddings.array_cache import cached_arrays
from ..embeddings.encoder import Encoder, Vectors
from ..language.examples import read_examples

Examples = Literal["messages", "lines"]


@cache
def _fitted(encoder: Encoder, examples: Examples) -> tuple[list[str], dict[str, np.ndarray]]:
    """A ridge regression from a vector to 1 for its own kind and 0 for the others."""
    labels, texts = zip(*read_examples(Path(__file__).parent / f"data/{examples}.txt"), strict=True)
    kinds = sorted(set(labels))

    def fit() -> dict[str, np.ndarray]:
        vectors = encoder.encode(texts, "query" if examples == "messages" else "passage")
        centre = vectors.mean(axis=0)
        gram = (vectors - centre) @ (vectors - centre).T
        targets = (np.array(labels)[:, None] == kinds).astype(float)
        solved = np.linalg.solve(gram + gram.diagonal().mean() * np.eye(len(gram)), targets - targets.mean(axis=0))
        return {"centre": centre, "directions": ((vectors - centre).T @ solved).astype(np.float32)}

    return kinds, cached_arrays(f"kinds-of-{examples}", (encoder.fingerprint, *labels, *texts), fit)


def kinds_of(vectors: Vectors, encoder: Encoder, examples: Examples) -> dict[str, np.ndarray]:
    """For each kind, how much more like it than usual each vector is."""
    kinds, fitted = _fitted(encoder, examples)
    return dict(zip(kinds, 2 * ((vectors - fitted["centre"]) @ fitted["directions"]).T, strict=True))


def direction_of(kind: str, encoder: Encoder, examples: Examples) -> Vectors:
    kinds, fitted = _fitted(encoder, examples)
    return fitted["directions"][:, kinds.index(kind)]
