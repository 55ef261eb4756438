"""Where a candidate stands among the good matches: in their section or file, older or newer than they."""

import numpy as np

from ...indexer.store import Ids
from ..keywords import Floats
from .frame import Frame, Signals, relative


def _best_in(groups: Ids, values: Floats) -> Floats:
    best = np.zeros(groups.max() + 1)
    np.maximum.at(best, groups, values)
    return best[groups]


def company_signals(frame: Frame, matches: Signals) -> Signals:
    """`matches` are the signals of keywords and of meaning."""
    # A rough score for each candidate, from 0 to 1.
    rough = 3 * (matches["meaning.z"] + matches["keywords.bm25"]) + 4 * matches["whitened.z"]
    score = np.exp((rough - rough.max()) / 3)
    is_dated = frame.days > 0
    # Where candidate i is newer than candidate j, this holds 1 at [i, j], and -1 where it is older.
    newer = np.sign(frame.days[:, None] - frame.days)
    return {
        "file.best": _best_in(frame.files, score),
        "file.total": relative(np.bincount(frame.files, score).astype(float))[frame.files],
        "file.size": np.log10([file.chunks for file in frame.indexed_files])[frame.files] - 1.5,
        "section.best": _best_in(frame.sections, score),
        "section.total": np.log1p(np.bincount(frame.sections, score)[frame.sections] - score),
        # The share of the dated candidates' score that is older, minus the share that is newer.
        "currency.latest": newer @ (score * is_dated) / max((score * is_dated).sum(), 1e-9) * is_dated,
        # 1 minus the best score among newer candidates.
        "currency.last_word": (1 - ((newer < 0) * score).max(axis=1)) * is_dated,
    }
