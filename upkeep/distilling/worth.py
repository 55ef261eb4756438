"""How likely a statement is to belong in MEMORY.md: the classifier's reading of it, corrected for its setting."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from math import log, log1p

from ...embeddings.encoder import Encoder
from ...language.keywords import content_terms
from ...language.lexicon import pattern
from ...language.terms import Role, terms
from ...retrieval.kinds import KindChances, LineKind, read_kinds
from ...retrieval.network import network
from .statements import Statement

LASTING = frozenset(
    {LineKind.DECISION, LineKind.CHANGE, LineKind.LESSON, LineKind.RULE}
    | {LineKind.PREFERENCE, LineKind.PERSONAL, LineKind.BEHAVIOUR, LineKind.IDENTITY}
)

_HEADING_SHIFT = 1.5  # in log-odds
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


def heading_shift(heading: str) -> float:
    """What a heading or a label says of the lines under it, in log-odds."""
    lasting, passing = pattern("heading.lasting").search(heading), pattern("heading.passing").search(heading)
    return -_HEADING_SHIFT * (1 if lasting else 1.5) if passing else _HEADING_SHIFT * bool(lasting)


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


def _signals(statement: Statement, kinds: KindChances, week: _Week) -> dict[str, float]:
    text, record, heading, label = statement.text, statement.record, statement.heading, statement.label
    roles = Counter(term.role for term in terms(text))
    recurring = {
        "days.heading": week.days_titled(heading, statement.date) * bool(record.subject),
        "days.label": week.days_titled(f"label {label}", statement.date) if label else 0,
        "days.line": week.days_alike(statement),
    }
    lasts = min(max(kinds.of_any(LASTING), 1e-4), 1 - 1e-4)
    return {
        "prior": log(lasts / (1 - lasts)) + shift_of(statement),
        **{f"kind.{kind}": chance**0.5 for kind, chance in kinds.of.items()},
        **{f"has.{name}": shape.search(text) is not None for name, shape in _SHAPES.items()},
        **{name: log1p(min(days, _MOST_DAYS)) for name, days in recurring.items()},
        "has.negation": roles[Role.NEGATION] > 0,
        "has.days": bool(record.days),
        "has.particulars": roles[Role.NAME] + roles[Role.VALUE] > 0,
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
    statement: Statement
    kinds: KindChances
    signals: dict[str, float]

    @property
    def worth(self) -> float:
        """The chance that it is worth keeping."""
        return network("worth").chance(self.signals)


def appraise(statements: Sequence[Statement], encoder: Encoder) -> list[Appraisal]:
    """Each statement is seen beside the others, so all must have one audience."""
    kinds: dict[tuple[str, bool], KindChances] = {}
    for in_chat in (False, True):  # A line with an origin was captured from a chat.
        texts = list(dict.fromkeys(each.text for each in statements if bool(each.origin) == in_chat))
        kinds.update(zip(((text, in_chat) for text in texts), read_kinds(texts, encoder, in_chat=in_chat), strict=True))
    week, read = _Week(statements), ((each, kinds[each.text, bool(each.origin)]) for each in statements)
    return [Appraisal(statement, chances, _signals(statement, chances, week)) for statement, chances in read]
