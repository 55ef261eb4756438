"""Where a candidate stands among the good matches: in their section or file, like them, older or newer than they."""

import numpy as np

from ...indexer.store import Ids
from ..keywords import Floats
from .frame import Frame, Signals, relative

_PEERS = 12


def _best_in(groups: Ids, values: Floats) -> Floats:
    best = np.zeros(groups.max() + 1)
    np.maximum.at(best, groups, values)
    return best[groups]


def _last_word(days: Ids, good: Floats) -> Floats:
    """How good the best match of a later day is not: 1 where nothing newer matches."""
    return (1 - ((days[:, None] < days) * good).max(axis=1)) * (days > 0)


def company_signals(frame: Frame, matches: Signals) -> Signals:
    """`matches` are the signals of keywords and of meaning."""
    keywords, days = matches["keywords.bm25"], frame.days
    with_vectors = frame.candidates.meaning is not None
    guess = 3 * (matches["meaning.z"] + keywords) + 4 * matches["whitened.z"] if with_vectors else 12 * keywords
    good = np.exp((guess - guess.max()) / 3)
    dated = good * (days > 0)
    signals = {
        "file.best": _best_in(frame.files, good),
        "file.total": relative(np.bincount(frame.files, good).astype(float))[frame.files],
        "section.best": _best_in(frame.sections, good),
        "section.total": np.log1p(np.bincount(frame.sections, good)[frame.sections] - good),
        "currency.latest": np.sign(days[:, None] - days) @ dated / max(dated.sum(), 1e-9) * (days > 0),
        "section.rank_in": 1
        / (1 + ((frame.sections[:, None] == frame.sections) & (guess[:, None] < guess)).sum(axis=1)),
        "file.rank_in": 1 / np.sqrt(1 + ((frame.files[:, None] == frame.files) & (guess[:, None] < guess)).sum(axis=1)),
        "file.size": np.log10([frame.candidates.corpus.file(row.id).chunks for row in frame.rows]) - 1.5,
        "currency.last_word": _last_word(days, good),
        "question.matches": frame.flag(np.log(good.sum()) / 2),
    }
    if not with_vectors:
        return signals
    peers = np.argsort(-guess, kind="stable")[:_PEERS]
    trust = np.exp((guess[peers] - guess.max()) / 2)
    alike = np.maximum(frame.centred @ frame.centred[peers].T, 0) * (np.arange(len(days))[:, None] != peers)
    age = np.sign(days[:, None] - days[peers])
    return signals | {
        "currency.has_newer": (alike * trust * (age < 0) * frame.traits["has_change"][peers]).max(axis=1) * 2,
        "currency.has_older": (alike * trust * (age > 0)).max(axis=1) * 2,
    }
