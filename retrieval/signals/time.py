"""A candidate's date, against the newest and against the days that the question names."""

import numpy as np

from ..candidates import speaking_of
from .frame import Frame, Signals

_OF_A_PERIOD = (
    "time.inside",
    "time.inside_short",
    "time.soon_after",
    "time.soon_before",
    "time.mentioned",
    "time.spoken_of",
    "time.asked",
)


def time_signals(frame: Frame) -> Signals:
    question, days = frame.candidates.question, frame.days
    dated = days > 0
    signals = {"currency.recent": np.exp((days - days.max()) / 30) * dated, "text.dated": dated.astype(float)}
    signals |= dict.fromkeys(_OF_A_PERIOD, frame.flag(0))
    if question.period:
        first, last = (day.toordinal() for day in question.period)
        spoken_of = np.isin(frame.ids, speaking_of(question.period, frame.candidates.corpus, question.today))
        # No note is of a day to come, so there the lines that speak of it take that part.
        inside = ((days >= first) & (days <= last)) | (spoken_of & (question.period.last >= question.today))
        words = question.period_words
        mentions = [bool(words) and all(f" {word} " in f" {row.body} " for word in words) for row in frame.rows]
        signals |= {
            "time.inside": inside * 1.0,
            "time.inside_short": inside / np.sqrt(last - first + 1),
            "time.soon_after": np.exp(-np.maximum(days - last, 0) / 7) * (days > last),
            "time.soon_before": np.exp(-np.maximum(first - days, 0) / 7) * (days < first),
            "time.mentioned": np.array(mentions, float),
            "time.spoken_of": spoken_of * 1.0,
            "time.asked": frame.flag(True),
        }
    return signals
