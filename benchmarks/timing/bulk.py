"""The bulk of the large workspace, whose vectors would take the model longer than all the rest of the run.

They are predicted instead, from the model's own vectors for each entry's two sentences and its heading, by a linear
map that is fitted on the small workspace's real vectors. What the map can't explain is added back as noise of the
same covariance. `likeness` says how close that comes, on entries that the fit never saw.
"""

import time
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np

from agent_memsearch.api import Memory
from agent_memsearch.embeddings.encoder import Vectors, load_encoder
from agent_memsearch.indexer.indexes import BOTH, Indexes
from agent_memsearch.indexer.store import as_matrix
from agent_memsearch.language.markup import plain

from .notes import Entry, days

_TOP = 20
_RIDGE = 0.3
_AT_ONCE = 5000


def _indexes(root: Path) -> Indexes:
    memory = Memory(root)
    return Indexes(memory.workspace, memory.env)


def _unit(rows: np.ndarray) -> Vectors:
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


def real_vectors(root: Path) -> dict[str, Vectors]:
    """By text, those of a workspace that has been indexed."""
    with _indexes(root).corpus(BOTH) as corpus:
        rows = corpus.rows()
        vectors = corpus.vectors(row.key for row in rows)
        return {plain(row.text): vectors[row.key] for row in rows}


def _features(entries: list[tuple[str, Entry]], parts: dict[str, Vectors]) -> Vectors:
    def row(heading: str, entry: Entry) -> Vectors:
        first, second = entry.sentences
        share = len(first) / (len(first) + len(second))
        return np.concatenate([share * parts[first], (1 - share) * parts[second], parts[heading]])

    return np.stack([row(*entry) for entry in entries])


def _nearness(queries: Vectors, vectors: Vectors, skip: int = 0) -> float:
    """The mean cosine of the nearest twenty."""
    return float(np.sort(queries @ vectors.T)[:, ::-1][:, skip : skip + _TOP].mean())


def all_vectors(
    real: dict[str, Vectors], count: int, model: str, questions: list[str]
) -> tuple[dict[str, Vectors], dict[str, float]]:
    """The vectors of the workspace of `count` entries, real where they are known, and the likeness of the others."""
    encoder, rng = load_encoder(model), np.random.default_rng(0)
    entries = [(heading, entry) for _, sections in days(count) for heading, under in sections for entry in under]
    texts = [plain(f"- {entry.text}") for _, entry in entries]
    pieces = sorted({piece for heading, entry in entries for piece in (heading, *entry.sentences)})
    parts = dict(zip(pieces, encoder.encode(pieces), strict=True))
    known, fitted = np.stack([real[text] for text in texts[: len(real)]]), len(real) * 4 // 5
    given = _features(entries[: len(real)], parts).astype(float)
    seen = given[:fitted]
    weights = np.linalg.solve(seen.T @ seen + _RIDGE * np.eye(seen.shape[1]), seen.T @ known[:fitted])
    held_out, explained = known[fitted:], given[fitted:] @ weights
    noise = np.linalg.cholesky(np.cov((held_out - explained).T) + 1e-9 * np.eye(known.shape[1])).T

    def predict(some: list[tuple[str, Entry]]) -> Vectors:
        return _unit(_features(some, parts) @ weights + rng.normal(size=(len(some), len(noise))) @ noise)

    made = np.concatenate([predict(entries[start : start + _AT_ONCE]) for start in range(0, len(entries), _AT_ONCE)])
    twins, queries = made[fitted : len(real)], encoder.encode(questions, "query")
    likeness = {
        "cosine_with_real": float((twins * held_out).sum(axis=1).mean()),
        "neighbours_real": _nearness(held_out, held_out, 1),
        "neighbours_predicted": _nearness(twins, twins, 1),
        "answers_real": _nearness(queries, held_out),
        "answers_predicted": _nearness(queries, twins),
    }
    return dict(zip(texts, made, strict=True)) | real, likeness


def index_with(vectors: dict[str, Vectors], root: Path, model: str) -> float:
    """The seconds that a first index takes when the model's work is a look-up."""

    def look_up(texts: Sequence[str]) -> Vectors:
        return np.stack([vectors[text.rpartition("\n")[2]] for text in texts])

    with patch.object(load_encoder(model), "encode", look_up):
        started = time.perf_counter()
        Memory(root).index()
        return time.perf_counter() - started


def chroma_recall(root: Path, questions: list[str]) -> float:
    """The share of the exact top 20 that is in Chroma's."""
    indexes = _indexes(root)
    queries, index = indexes.encoder.encode(questions, "query"), indexes.each(BOTH)[0]
    with index.opened() as store, index.chroma.lock.held(60):
        _, keys, blobs = zip(*store.vectors_after(0), strict=True)
        index.chroma.holds(store.generation)
        found = index.chroma.nearest(queries, _TOP)
        index.chroma.release()
    exact = np.argpartition(-(queries @ as_matrix(blobs).T), _TOP)[:, :_TOP]
    hits = [len({keys[place] for place in best} & set(got)) for best, got in zip(exact, found, strict=True)]
    return sum(hits) / (_TOP * len(hits))
