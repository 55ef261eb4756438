"""The numbers that a candidate is ranked by. Each is named `group.signal`, and none depends on the model's scale."""

from .company import company_signals
from .frame import Frame, Signals
from .meaning import cue_signals, meaning_signals
from .text import record_signals, text_signals
from .time import time_signals
from .words import keyword_signals

__all__ = ["Frame", "Signals", "keyword_signals", "signals_of", "time_signals"]


def signals_of(frame: Frame) -> Signals:
    """A number for each candidate under each name. The question must have a vector."""
    matches = keyword_signals(frame) | meaning_signals(frame)
    of_the_line = time_signals(frame) | text_signals(frame) | record_signals(frame)
    return matches | company_signals(frame, matches) | cue_signals(frame) | of_the_line
