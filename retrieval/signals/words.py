"""How much of the question's wording a candidate, its neighbours and its file hold."""

import re
from itertools import pairwise

import numpy as np

from ...indexer.store import Row
from ...language.keywords import word_terms
from ...language.values import respelled
from ...language.words import fold
from .frame import Frame, Signals, rank, relative
from .traits import label_terms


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
    shortness = 1 / (0.75 + 0.25 * np.exp(frame.traits["length"]))
    bm25 = (own @ weights) * shortness + 0.6 * ((above & ~own) @ weights)
    texts = [term.text for term in keywords.terms]
    asked = frozenset(texts)
    labelled = np.array([not asked.isdisjoint(label_terms(row.text)) for row in frame.rows], float)
    phrases = [f" {first} {second} " for first, second in pairwise(texts[:12])]
    in_a_row = [sum(phrase in f" {row.body} " for phrase in phrases) for row in frame.rows]
    identifiers = frame.candidates.question.identifiers[:8]
    exact = [sum(_holds_identifier(row, name) for name in identifiers) for row in frame.rows]
    signals = {
        "keywords.share": own @ weights / total,
        "keywords.share_with_headings": either @ weights / total,
        "keywords.words": either @ keywords.shares / max(keywords.shares.sum(), 1e-9),
        "keywords.weight": np.log1p(either @ weights / keywords.rarest),
        "keywords.rarest": (own * weights).max(axis=1, initial=0) / keywords.rarest,
        "keywords.bm25": relative(bm25),
        "keywords.rank": rank(bm25) * (bm25 > 0),
        "keywords.headings": above @ weights / total,
        "keywords.label": labelled,
        "keywords.other_label": (1 - labelled) * frame.traits["labelled"] * labelled.mean(),
        "keywords.phrase": np.minimum(in_a_row, 2) / 2,
        "keywords.identifier": np.array(exact) / max(len(identifiers), 1),
        "question.best_share": frame.flag((either @ weights).max() / total),
        "question.unknown": frame.flag(keywords.unknown),
        "question.length": frame.flag(np.log1p(keywords.length) - 1.5),
        "question.identifier": frame.flag(any(exact)),
        "file.bm25": relative(keywords.file_scores(ids)),
    }
    in_section = np.zeros((frame.sections.max() + 1, len(weights)), bool)
    np.logical_or.at(in_section, frame.sections, either)
    signals["section.share"] = in_section[frame.sections] @ weights / total
    for side, step in (("before", -1), ("after", 1)):
        held = keywords.held(ids + step) * frame.sides[side][1][:, None]
        signals[f"neighbours.share_{side}"] = held @ weights / total
        signals[f"neighbours.adds_{side}"] = (held * ~either) @ weights / total
    signals["neighbours.two_before"] = keywords.held(ids - 2) @ weights / total * frame.sides["before"][1]
    for reach in (2, 6):
        signals[f"neighbours.within_{reach}"] = relative((keywords.held(ids, reach, reach) | above) @ weights)
    return signals
