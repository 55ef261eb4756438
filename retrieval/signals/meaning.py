"""How close a candidate's vector, and its neighbours', are to the question's, and what kind of text each is."""

import numpy as np

from ...language.traits import Trait, is_chinese
from ..candidates import STANDING_ORDERS
from ..kinds import LineKind
from .frame import Frame, Signals, rank


def meaning_signals(frame: Frame) -> Signals:
    meaning, vectors = frame.candidates.asked.meaning, frame.candidates.vectors
    assert meaning is not None and vectors is not None
    scale, query, classifier = meaning.scale, meaning.query, meaning.classifier
    kinds = classifier.direction(STANDING_ORDERS), classifier.direction((LineKind.PASSING, LineKind.NOISE))
    directions = np.stack([scale.standard(each) for each in (query, meaning.whitened, *kinds)], axis=1)
    plain, white, *of_kinds = ((vectors - scale.mean) @ directions).T
    own, own_white = plain[frame.places], white[frame.places]
    rule, passing = ((z[frame.places] - z[frame.places].mean()) / 2 for z in of_kinds)
    foreign = frame.traits[Trait.CHINESE] != is_chinese(frame.candidates.question.text)
    best_of_its_language = np.where(foreign, own[foreign].max(initial=0), own[~foreign].max(initial=0))
    asks_task = frame.same_for_all(meaning.kinds.of_any((LineKind.REQUEST, LineKind.TASK)))
    before, after = frame.before, frame.after
    return {
        "meaning.z": own / 3,
        "meaning.cosine": scale.cosines(vectors[frame.places], query).astype(float) * 3,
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
    }
