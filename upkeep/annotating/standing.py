"""Choosing, among the lines that still stand, those that some new lines are likeliest to outdate or be outdated by.

The old line is seldom near the new one in meaning. So a line counts as near if it is, or if another of its subject is.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import log, sqrt

import numpy as np

from ...embeddings.encoder import Vectors
from ...language.keywords import content_terms
from .reading import Readable

_BY_SUBJECT = 0.7  # of the nearness of a subject's nearest line
_CURATED_FIRST = 0.1


def _by_meaning(known: Sequence[Readable], new: Sequence[Readable], vectors: Mapping[bytes, Vectors]) -> Vectors:
    if not vectors:
        return np.zeros((len(known), len(new)), np.float32)
    mean = np.mean([vectors[key] for key in sorted(vectors)], axis=0)

    def units(entries: Sequence[Readable]) -> Vectors:
        centred = np.array([np.mean([vectors.get(key, mean) for key in each.keys], axis=0) for each in entries]) - mean
        return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-6)

    return units(known) @ units(new).T


def _by_words(known: Sequence[Readable], new: Sequence[Readable], subjects: Mapping[str, str]) -> Vectors:
    """The cosines of their words, each weighed by its rarity."""
    terms = [content_terms(f"{subjects.get(each.id, '')} {each.text}") for each in (*known, *new)]
    weights = {term: log(1 + len(terms) / count) for term, count in Counter(t for each in terms for t in each).items()}
    columns = {term: column for column, term in enumerate(sorted(set().union(*terms[len(known) :])))}
    table = np.zeros((len(terms), len(columns)), np.float32)
    for row, each in zip(table, terms, strict=True):
        length = sqrt(sum(weights[term] ** 2 for term in sorted(each)))
        for term in each & columns.keys():
            row[columns[term]] = weights[term] / length
    return table[: len(known)] @ table[len(known) :].T


def nearest_first(
    known: Sequence[Readable], new: Sequence[Readable], subjects: Mapping[str, str], vectors: Mapping[bytes, Vectors]
) -> list[Readable]:
    if not known:
        return []
    nearness = (_by_meaning(known, new, vectors) + _by_words(known, new, subjects)).max(axis=1).round(4).tolist()
    best: dict[str, float] = {}
    for entry, near in zip(known, nearness, strict=True):
        if subject := subjects.get(entry.id, "").casefold():
            best[subject] = max(best.get(subject, 0), near)

    def score(pair: tuple[Readable, float]) -> float:
        entry, near = pair
        by_subject = _BY_SUBJECT * best.get(subjects.get(entry.id, "").casefold(), 0)
        return max(near, by_subject) + _CURATED_FIRST * entry.note.layer.curated

    return [entry for entry, _ in sorted(zip(known, nearness, strict=True), key=score, reverse=True)]
