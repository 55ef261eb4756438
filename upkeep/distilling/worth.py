"""How likely a statement is to belong in long-term memory, from what it says, who says it and where it stands."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from math import log, log1p

import numpy as np

from ...embeddings.encoder import Encoder
from ...language.keywords import content_terms
from ...language.lexicon import pattern, words
from ...language.records import Act
from ...language.terms import Role, terms
from ...language.words import word_count
from ..classifying.kinds import Kind, Reading, heading_shift, read_kinds
from ..classifying.linear import Signals, log_odds, odds_of
from .hearsay import Voices
from .statements import Statement

LASTING = frozenset({Kind.DECISION, Kind.CHANGE, Kind.LESSON, Kind.RULE, Kind.PATTERN, Kind.PREFERENCE, Kind.BEHAVIOUR})

_WEEK = 7
_MOST_DAYS = 3
_ALIKE = 0.35  # The share of their words by which two lines are one routine report.
_SHAPES = {
    "hash": re.compile(r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7,40}\b"),
    "count": re.compile(r"(?<![\w.-])\d+ ?(?:%|[a-z]+s\b|[\u4e00-\u9fff])"),
    "time": re.compile(r"\d:\d\d"),
    "address": re.compile(r"https?://|\w@\w"),
    "code": re.compile("`"),
    "sentence": re.compile(r"[.。]$"),
}


def shift_of(statement: Statement) -> float:
    """What its place in the note says of a statement, in log-odds."""
    shift = heading_shift(statement.heading)
    # Most tables list stock, readings or options. One of decisions says so.
    return min(heading_shift(statement.label), 0) + (shift - 3 if statement.tabular and shift <= 0 else shift)


def _letters(title: str) -> str:
    return re.sub(r"[\W\d]+", "", title.casefold())


class _Week:
    """The statements among each other. What turns up day after day is a routine report, unless it is a rule."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.in_note = Counter(statement.path for statement in statements)
        self.in_section = Counter((statement.path, statement.heading) for statement in statements)
        self._titled: dict[str, set[date]] = {}
        self._on: dict[date, dict[str, list[frozenset[str]]]] = {}
        for statement in statements:
            for title in (statement.heading, f"label {statement.label}" * bool(statement.label)):
                self._titled.setdefault(_letters(title), set()).add(statement.date)
        for day, text in {(statement.date, statement.text) for statement in statements}:
            said = self._words(text)
            for word in said:
                self._on.setdefault(day, {}).setdefault(word, []).append(said)

    @staticmethod
    def _words(text: str) -> frozenset[str]:
        return frozenset(term for term in content_terms(text) if not any(map(str.isdigit, term)))

    @staticmethod
    def _near(days: Collection[date], day: date) -> list[date]:
        return [other for other in days if 0 < abs((other - day).days) < _WEEK]

    def days_titled(self, title: str, day: date) -> int:
        return len(self._near(self._titled[_letters(title)], day)) if _letters(title) else 0

    def days_alike(self, statement: Statement) -> int:
        said = self._words(statement.text)

        def has_one(day: date) -> bool:
            shared = Counter(other for word in said for other in self._on[day].get(word, ()))
            return any(len(said & other) >= _ALIKE * len(said | other) for other in shared)

        return sum(map(has_one, self._near(self._on, statement.date)))


def _signals(statement: Statement, reading: Reading, prior: float, week: _Week, voices: Voices) -> Signals:
    text, record, heading, label = statement.text, statement.record, statement.heading, statement.label
    said = [term for term in terms(text) if term.role is not Role.PAUSE]
    owner = voices.names | words("owner")
    roles = Counter(term.role for term in said)
    recurring = {
        "days.heading": week.days_titled(heading, statement.date) * bool(record.subject),
        "days.label": week.days_titled(f"label {label}", statement.date) if label else 0,
        "days.line": week.days_alike(statement),
    }
    return {
        "prior": prior,
        **{f"kind.{kind}": odds**0.5 for kind, odds in reading.odds.items()},
        **{f"act.{act}": record.act is act for act in Act},
        **{f"has.{name}": shape.search(text) is not None for name, shape in _SHAPES.items()},
        **{name: log1p(min(days, _MOST_DAYS)) for name, days in recurring.items()},
        "has.negation": roles[Role.NEGATION] > 0,
        "has.days": bool(record.days),
        "has.particulars": roles[Role.NAME] + roles[Role.VALUE] > 0,
        "size.words": log1p(word_count(text, numbers=False)),
        "size.long": (len(text) > 200) + (len(said) > 60),
        "size.section": log(week.in_section[statement.path, heading]) / 2,
        "size.note": log(week.in_note[statement.path]) / 2,
        "owner.opens": any(term.word in owner for term in said[:6]),
        "owner.named": any(term.word in owner for term in said),
        "owner.heading": any(term.word in owner for term in terms(heading)),
        "place.subject": bool(record.subject),
        "place.label": bool(label),
        "place.table": statement.tabular,
        "place.step": record.step is not None,
        "place.timed": bool(record.clock),
        "place.rules": pattern("trait.rules").search(f"{heading} {label}") is not None,
        "place.page": pattern("page").search(heading) is not None,
        "place.lasting": heading_shift(heading) > 0,
        "place.passing": heading_shift(heading) < 0,
        "label.lasting": heading_shift(label) > 0,
        "label.passing": heading_shift(label) < 0,
    }


@dataclass(frozen=True)
class Appraisal:
    """`kinds` are those that count as lasting for it."""

    statement: Statement
    kinds: Collection[Kind]
    reading: Reading
    vector: np.ndarray
    signals: Signals

    def odds(self, model: str) -> float:
        """The log-odds that it is worth keeping. `model` made its vector."""
        return log_odds("worth", self.signals, self.vector, model)


def appraise(
    statements: Sequence[Statement], encoder: Encoder, voices: Voices, wanted: Sequence[Collection[Kind]]
) -> list[Appraisal]:
    """Each statement is seen beside the others, so all must have one audience."""
    texts = list(dict.fromkeys(statement.text for statement in statements))
    vectors = encoder.encode(texts)
    read = dict(zip(texts, zip(read_kinds(encoder, texts, vectors), vectors, strict=True), strict=True))
    week, appraisals = _Week(statements), []
    for statement, kinds in zip(statements, wanted, strict=True):
        reading, vector = read[statement.text]
        prior = odds_of(reading.among(kinds)[1], least=1e-4) + shift_of(statement)
        appraisals.append(
            Appraisal(statement, kinds, reading, vector, _signals(statement, reading, prior, week, voices))
        )
    return appraisals
