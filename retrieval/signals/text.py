"""What kind of text a candidate is, by its wording and by its record."""

import numpy as np

from ...language.lexicon import pattern
from ...language.sentences import is_question
from ...language.traits import Trait
from ...workspace.notes.blocks import Kind
from ...workspace.privacy.layers import looks_like_a_copy
from .frame import Frame, Signals


def text_signals(frame: Frame) -> Signals:
    traits, question, around = frame.traits, frame.candidates.question, frame.candidates.around
    like_a_chat = traits[Trait.LABELLED] * np.maximum(traits[Trait.EXCLAIMS], traits[Trait.ASKS])
    before = np.array([around[place].traits for place in frame.before.places.tolist()])
    return {
        "text.length": frame.lengths,
        "text.asks": traits[Trait.ASKS],
        "text.labelled": traits[Trait.LABELLED],
        "text.has_name": traits[Trait.HAS_NAME],
        "text.has_number": traits[Trait.HAS_NUMBER],
        "text.has_time": traits[Trait.HAS_TIME],
        "text.answers_when": traits[Trait.HAS_TIME] * bool(pattern("asks.when").search(question.text)),
        "text.answers_why": traits[Trait.HAS_REASON] * bool(pattern("asks.why").search(question.text)),
        "text.row": np.array([row.kind == Kind.ROW for row in frame.rows], float),
        "question.notes": frame.same_for_all(np.log10(min(frame.candidates.corpus.size, 3000)) - 2),
        "question.asks": frame.same_for_all(is_question(question.text)),
        "question.follows": frame.same_for_all(question.follows),
        "question.chat": frame.same_for_all(like_a_chat.mean()),
        "neighbours.opens_section": 1 - frame.before.present,
        "neighbours.was_asked": (before & Trait.ASKS > 0) * frame.before.present,
    }


def record_signals(frame: Frame) -> Signals:
    traits, notes = frame.traits, [file.note for file in frame.indexed_files]
    of_notes = np.array([(note.layer.curated, note.plain, looks_like_a_copy(note.path)) for note in notes], float)
    curated, daily, copy = of_notes[frame.files].T
    return {
        "record.rule": traits[Trait.RULE],
        "record.under_rules": traits[Trait.UNDER_RULES],
        "record.decision": traits[Trait.DECISION],
        "record.question": traits[Trait.QUESTION],
        "record.raw": traits[Trait.RAW],
        "record.tool": traits[Trait.BY_TOOL],
        "record.owner": traits[Trait.BY_OWNER],
        "record.dead": traits[Trait.DEAD],
        "record.page": traits[Trait.KEPT] * (1 - curated),
        "record.curated": curated,
        "record.daily": daily,
        "record.copy": copy,
    }
