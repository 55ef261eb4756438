"""How close a candidate's vector, and its neighbours', are to the question's, and what kind of text each is."""

import numpy as np

from ...language.traits import Trait, is_chinese
from ..candidates import STANDING_ORDERS, TASTES
from ..kinds import LineKind
from .frame import Frame, Signals, rank


def meaning_signals(frame: Frame) -> Signals:
    meaning, vectors = frame.candidates.asked.meaning, frame.candidates.vectors
    assert meaning is not None and vectors is not None
    scale, query, classifier = meaning.scale, meaning.query, meaning.classifier
    kinds = map(classifier.direction, (STANDING_ORDERS, TASTES, (LineKind.PASSING, LineKind.NOISE)))
    directions = np.stack([scale.standard(each) for each in (query, meaning.whitened, *kinds)], axis=1)
    plain, white, *of_kinds = ((vectors - scale.mean) @ directions).T
    own, own_white = plain[frame.places], white[frame.places]
    rule, taste, passing = ((z[frame.places] - z[frame.places].mean()) / 2 for z in of_kinds)
    foreign = frame.traits[Trait.CHINESE] != is_chinese(frame.candidates.question.text)
    best_of_its_language = np.where(foreign, own[foreign].max(initial=0), own[~foreign].max(initial=0))
    asks_task = frame.same_for_all(meaning.kinds.of_any((LineKind.REQUEST, LineKind.TASK)))
    asks_advice = frame.same_for_all(meaning.kinds.of[LineKind.ADVICE])
    before, after = frame.before, frame.after
    return {
        "meaning.z": own / 3,
        "meaning.cosine": (scale.centred(vectors[frame.places]) @ scale.centred(query)).astype(float) * 3,
        "meaning.gap_in_language": (own - best_of_its_language) / 2,
        "meaning.foreign": foreign.astype(float),
        "whitened.z": own_white / 4,
        "whitened.gap": (own_white - own_white.max()) / 3,
        "whitened.rank": rank(own_white),
        "neighbours.z_after": plain[after.places] * after.present / 3,
        "neighbours.whitened_after": white[after.places] * after.present / 4,
        "neighbours.whitened_before": white[before.places] * before.present / 4,
        "neighbours.best_before": np.exp(np.minimum(white[before.places] - own_white.max(), 0) / 2) * before.present,
        "kind.rule": rule,
        "kind.passing": passing,
        "kind.asks_task": asks_task,
        "kind.rule_for_task": rule * asks_task * 2,
        "kind.asks_advice": asks_advice,
        "kind.taste_for_advice": taste * asks_advice * 2,
        "kind.asks_list": frame.same_for_all(meaning.kinds.of[LineKind.LISTING]),
    }


def cue_signals(frame: Frame) -> Signals:
    """All are 0 where there are no cues."""
    assert frame.candidates.asked.meaning
    cued = frame.candidates.asked.meaning.cued
    near, worded = (
        np.array([best.get(row.entry, 0.0) for row in frame.rows]) for best in (cued.by_meaning, cued.by_words)
    )
    return {
        "cue.has": np.array([cued.has_cues(row.entry) for row in frame.rows], float),
        "cue.meaning": np.maximum(near - 0.2, 0) * 5,
        "cue.rank": rank(near) * (near > 0),
        "cue.words": worded * 2,
    }
