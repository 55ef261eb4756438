"""What kind of text a candidate is, by its wording and by its record."""

from functools import lru_cache

import numpy as np

from ...language.lexicon import pattern
from ...language.records import Act, Record, Standing, State, Voice
from ...language.sentences import is_question
from ...workspace.blocks import Kind
from ...workspace.layers import looks_like_a_copy
from .frame import Frame, Signals

_ACTS = (Act.RULE, Act.DECISION, Act.PLAN, Act.QUESTION)
_OF_A_RECORD = (*_ACTS, "raw", "page", "tool", "owner", "dead", "under_rules")


def text_signals(frame: Frame) -> Signals:
    traits, asked = frame.traits, frame.candidates.question.text
    signals = {f"text.{name}": values for name, values in traits.items() if name != "chinese"}
    chatty = frame.around_traits["labelled"] * np.maximum(frame.around_traits["exclaims"], frame.around_traits["asks"])
    before, present = frame.sides["before"]
    return signals | {
        "text.answers_when": traits["has_time"] * bool(pattern("asks.when").search(asked)),
        "text.answers_amount": traits["has_number"] * bool(pattern("asks.amount").search(asked)),
        "text.answers_why": traits["has_reason"] * bool(pattern("asks.why").search(asked)),
        "text.answers_name": traits["has_name"] * bool(pattern("asks.name").search(asked)),
        "text.row": np.array([row.kind == Kind.ROW for row in frame.rows], float),
        "text.part": np.array([not row.whole for row in frame.rows], float),
        "question.notes": frame.flag(np.log10(min(frame.candidates.corpus.size, 3000)) - 2),
        "question.asks": frame.flag(is_question(asked)),
        "question.follows": frame.flag(frame.candidates.question.follows),
        "text.heading": np.array([row.kind == Kind.HEADING for row in frame.rows], float),
        "text.length_in_chat": traits["length"] * traits["labelled"] * min(1, 3 * chatty.mean()),
        "question.chat": frame.flag(chatty.mean()),
        "neighbours.opens_section": 1 - present,
        "neighbours.closes_section": 1 - frame.sides["after"][1],
        "neighbours.was_asked": frame.around_traits["asks"][before] * present,
    }


@lru_cache(maxsize=20_000)
def _of_record(dumped: str, heading: str) -> tuple[bool, ...]:
    record = Record.loaded(dumped)
    return (
        *(record.act is act for act in _ACTS),
        record.standing is Standing.RAW,
        record.standing is Standing.KEPT,
        record.voice is Voice.TOOL,
        record.voice is Voice.OWNER,
        record.state is not State.LIVE,
        bool(pattern("trait.rules").search(heading)),
    )


def record_signals(frame: Frame) -> Signals:
    notes = [frame.candidates.corpus.file(row.id).note for row in frame.rows]
    columns = np.array([_of_record(row.record, row.heading) for row in frame.rows], float).T
    signals = {f"record.{name}": column for name, column in zip(_OF_A_RECORD, columns, strict=True)}
    curated = np.array([note.layer.curated for note in notes], float)
    return signals | {
        "record.curated": curated,
        "record.page": signals["record.page"] * (1 - curated),
        "record.daily": np.array([note.plain for note in notes], float),
        "record.copy": np.array([looks_like_a_copy(note.path) for note in notes], float),
    }
