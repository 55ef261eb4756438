"""A candidate's date, against the newest and against the days that the question names."""

import numpy as np

from ..candidates import speaking_of
from .frame import Frame, Signals


def time_signals(frame: Frame) -> Signals:
    question, days = frame.candidates.question, frame.days
    dated = days > 0
    signals = {"currency.recent": np.exp((days - days.max()) / 30) * dated, "text.dated": dated.astype(float)}
    if question.period is None:
        names = ("time.inside", "time.inside_short", "time.soon_after", "time.spoken_of")
        return signals | dict.fromkeys(names, frame.same_for_all(0))
    first, last = (day.toordinal() for day in question.period)
    spoken_of = np.isin(frame.ids, speaking_of(question.period, frame.candidates.corpus, question.today))
    # No note is dated in the future, so for such days the lines that speak of them count as inside.
    inside = ((days >= first) & (days <= last)) | (spoken_of & (question.period.last >= question.today))
    return signals | {
        "time.inside": inside * 1.0,
        "time.inside_short": inside / np.sqrt(last - first + 1),
        "time.soon_after": np.exp(-np.maximum(days - last, 0) / 7) * (days > last),
        "time.spoken_of": spoken_of * 1.0,
    }
