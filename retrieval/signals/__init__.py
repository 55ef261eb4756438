"""The numbers that a candidate is ranked by. Each is named `group.signal`, and none depends on the model's scale."""

from ..candidates import Candidates
from .company import company_signals
from .frame import Frame, Signals
from .meaning import meaning_signals
from .text import record_signals, text_signals
from .time import time_signals
from .words import keyword_signals

__all__ = ["Signals", "signals_of"]


def signals_of(candidates: Candidates) -> Signals:
    """A number for each candidate under each name. Those that need vectors are absent without them."""
    frame = Frame(candidates)
    matches = keyword_signals(frame) | meaning_signals(frame)
    return matches | company_signals(frame, matches) | time_signals(frame) | text_signals(frame) | record_signals(frame)
