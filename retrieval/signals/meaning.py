"""How close a candidate's vector, and its neighbours', are to the question's, and what kind of text each is."""

import numpy as np

from ..kinds import kinds_of
from .frame import Frame, Signals, rank
from .traits import traits_of


def meaning_signals(frame: Frame) -> Signals:
    meaning = frame.candidates.meaning
    if meaning is None:
        return {}
    scale, query = meaning.scale, meaning.query
    moved = meaning.vectors - scale.mean
    raw, white = (moved @ scale.standard(direction) for direction in (query, scale.whitened(query)))
    own, own_white = raw[frame.places], white[frame.places]
    foreign = np.abs(frame.traits["chinese"] - traits_of(frame.candidates.question.text).chinese) > 0.5
    best_of_its_language = np.where(foreign, own[foreign].max(initial=0), own[~foreign].max(initial=0))
    signals = {
        "meaning.z": own / 3,
        "meaning.gap": (own - own.max()) / 2,
        "meaning.rank": rank(own),
        "meaning.cosine": frame.centred @ scale.centred(query) * 3,
        "meaning.gap_in_language": (own - best_of_its_language) / 2,
        "meaning.foreign": foreign.astype(float),
        "whitened.z": own_white / 4,
        "whitened.gap": (own_white - own_white.max()) / 3,
        "whitened.rank": rank(own_white),
        "question.best_z": frame.flag(own_white.max() / 4),
    }
    for side, (places, present) in frame.sides.items():
        signals[f"neighbours.z_{side}"] = raw[places] * present / 3
        signals[f"neighbours.whitened_{side}"] = white[places] * present / 4
        signals[f"neighbours.best_{side}"] = np.exp(np.minimum(white[places] - own_white.max(), 0) / 2) * present
    sizes = np.bincount(frame.around_sections)
    mean_white = np.bincount(frame.around_sections, white) / (sizes + 1)
    signals["section.z"] = mean_white[frame.sections] / 3
    signals["section.rank"] = rank(mean_white)[frame.sections]
    lines = kinds_of(meaning.vectors[frame.places], meaning.encoder, "lines")
    asked = kinds_of(query, meaning.encoder, "messages")
    signals |= {f"kind.{kind}": values - values.mean() for kind, values in lines.items()}
    signals |= {f"kind.asks_{kind}": frame.flag(float(asked[kind])) for kind in ("task", "status", "list")}
    signals["kind.rule_for_task"] = signals["kind.rule"] * signals["kind.asks_task"] * 2
    return signals
