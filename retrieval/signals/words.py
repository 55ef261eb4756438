"""How much of the question's wording a candidate, its neighbours and its file hold."""

import re

import numpy as np

from ...indexer.store import Row
from ...language.keywords import word_terms
from ...language.values import respelled
from ...language.words import fold
from .frame import Frame, Signals, rank, relative


def _holds_identifier(row: Row, identifier: str) -> bool:
    """Whether the chunk has the identifier whole: `v2.14.1` is not in `v2.14.10`."""
    whole = word_terms(identifier)[-1]
    if whole.rpartition("_")[2][:3] not in f"{row.body} {row.context}":
        return False
    text = fold(f"{row.text}\n{row.heading}")
    form = rf"(?<![a-z\d])v?{re.escape(identifier.removeprefix('v'))}(?![a-z\d]|\.\d)"
    return re.search(form, text) is not None or identifier in respelled(text)


def keyword_signals(frame: Frame) -> Signals:
    keywords, ids = frame.candidates.keywords, frame.ids
    weights = keywords.weights
    total = max(weights.sum(), 1e-9)
    own, above = keywords.held(ids), keywords.held(ids, context=True)
    either = own | above
    shortness = 1 / (0.75 + 0.25 * np.exp(frame.lengths))
    bm25 = (own @ weights) * shortness + 0.6 * ((above & ~own) @ weights)
    asked = frozenset(term.text for term in keywords.terms)
    identifiers = frame.candidates.question.identifiers[:8]
    exact = sum((np.array([_holds_identifier(row, name) for row in frame.rows]) for name in identifiers), 0 * bm25)
    one_before, two_before = (keywords.held(ids - back) * frame.before.present[:, None] for back in (1, 2))
    return {
        "keywords.share": own @ weights / total,
        "keywords.share_with_headings": either @ weights / total,
        "keywords.weight": np.log1p(either @ weights / keywords.rarest),
        "keywords.rarest": (own * weights).max(axis=1, initial=0) / keywords.rarest,
        "keywords.bm25": relative(bm25),
        "keywords.rank": rank(bm25) * (bm25 > 0),
        "keywords.headings": above @ weights / total,
        "keywords.label": np.array([not asked.isdisjoint(row.label.split()) for row in frame.rows], float),
        "keywords.identifier": exact / max(len(identifiers), 1),
        "question.length": frame.same_for_all(np.log1p(keywords.length) - 1.5),
        "neighbours.adds_before": (one_before * ~either) @ weights / total,
        "neighbours.two_before": two_before @ weights / total,
        "neighbours.within_2": relative((keywords.held(ids, 2, 2) | above) @ weights),
        "neighbours.within_6": relative((keywords.held(ids, 6, 6) | above) @ weights),
    }
