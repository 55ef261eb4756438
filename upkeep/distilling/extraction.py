"""The built-in distiller. It picks statements and copies them word for word, so it can't invent a fact."""

from collections.abc import Iterator
from dataclasses import replace

from rapidfuzz import fuzz

from ...embeddings.encoder import Encoder
from ...language.changes import announces
from ...language.lexicon import pattern
from ...language.words import has_cjk
from ...workspace.dates import find_dates
from ..classifying.kinds import Kind, Reading, heading_shift, read_kinds
from ..classifying.sections import OF_KIND, section_titles
from ..judging.lines import entries_of
from .domains import domain_of, nearness
from .material import Candidate, Job, Material
from .statements import Statement

SURE = 0.6
"""The chance from which a statement is kept. Above a half, since junk costs more than a miss."""
LASTING = frozenset({Kind.DECISION, Kind.CHANGE, Kind.LESSON, Kind.RULE, Kind.PATTERN, Kind.PREFERENCE, Kind.BEHAVIOUR})
_KEPT_BY_COMPRESS = LASTING - {Kind.LESSON, Kind.PATTERN} | {Kind.PERSONAL, Kind.IDENTITY}
_OF_THE_TRADE = frozenset({Kind.LESSON, Kind.PATTERN, Kind.FACT})
_INFORMATIVE = frozenset(Kind) - {Kind.PASSING, Kind.NOISE}
_IN_DOMAIN = 1.5
_RECURRING_DAYS = 3


def shift_of(statement: Statement) -> float:
    """What its place in the note says of a statement, in log-odds."""
    shift = heading_shift(statement.heading)
    # Most tables list stock, readings or options. One of decisions says so.
    return min(heading_shift(statement.label), 0) + (shift - 3 if statement.tabular and shift <= 0 else shift)


class _Picker:
    def __init__(self, material: Material) -> None:
        self.material = material
        self.titles = {
            path: section_titles(entries_of(material.workspace, path, for_its_readers=True))
            for path in (material.memory, material.user)
        }

    def candidate(self, statement: Statement, kind: Kind) -> Candidate:
        path = self._target(statement, kind)
        heading, in_memory = (
            OF_KIND[kind].among(self.titles.get(file, []))[0] for file in (path, self.material.memory)
        )
        return Candidate(path, statement.entry, (statement,), statement.private, heading, memory_heading=in_memory)

    def _target(self, statement: Statement, kind: Kind) -> str:
        material = self.material
        if kind in (Kind.PREFERENCE, Kind.PERSONAL) and material.voices.is_about_owner(statement):
            return material.user
        if material.job is Job.COMPRESS and kind in (Kind.BEHAVIOUR, Kind.IDENTITY):
            return material.soul if kind is Kind.BEHAVIOUR else material.identity
        return material.memory

    def pick(self, statement: Statement, reading: Reading, near: float) -> Candidate | None:
        kinds, shift = LASTING, shift_of(statement)
        if self.material.job is Job.COMPRESS:
            kinds = _KEPT_BY_COMPRESS | _OF_THE_TRADE if near >= _IN_DOMAIN else _KEPT_BY_COMPRESS
        kind, chance = reading.among(kinds, shift)
        if chance >= SURE:
            # An order to the agent from a page or a third person is kept nowhere but in its note.
            orders = kind in (Kind.BEHAVIOUR, Kind.IDENTITY) and self.material.voices.is_hearsay(statement)
            return None if orders else self.candidate(statement, kind)
        kind, chance = reading.among(_INFORMATIVE, shift)
        if chance >= SURE and self.material.job is Job.CONSOLIDATE:
            news = statement.record.lasts or announces(statement.text)
            return replace(self.candidate(statement, Kind.FACT), only_update=True, news=news)
        return None

    def recurring(self, statements: list[Statement]) -> Iterator[Candidate]:
        """The same trouble on several days is a pattern, though each report of it is a one-off."""
        groups: list[list[Statement]] = []
        for statement in statements:
            if pattern("trouble").search(statement.text) and not pattern("no_trouble").search(statement.text):
                alike = (group for group in groups if fuzz.token_sort_ratio(group[0].text, statement.text) >= 75)
                if (group := next(alike, None)) is None:
                    groups.append(group := [])
                group.append(statement)
        for group in groups:
            if len({statement.date for statement in group}) >= _RECURRING_DAYS:
                candidate = self.candidate(group[-1], Kind.PATTERN)
                label = "反复出现：" if has_cjk(candidate.text) else "Recurring: "
                # Private, so that it stays in MEMORY.md: private notes may have made up the number.
                yield replace(candidate, text=label + candidate.text, statements=tuple(group[::-1]), private=True)


def _expired(material: Material) -> Iterator[Candidate]:
    """Our own entries that held only until a day that has passed."""
    for line in material.lines(material.memory):
        ends = [found.day for found in find_dates(line.text) if pattern("holds_until").search(line.text[: found.start])]
        if ends and line.day and line.day <= max(ends) < material.today and material.is_ours(line):
            yield Candidate(material.memory, "", (), private=True, replaces=line)


def extract(material: Material, encoder: Encoder) -> list[Candidate]:
    picker = _Picker(material)
    domain = domain_of(material) if material.job is Job.COMPRESS else ""
    candidates: list[Candidate] = []
    passed_over: list[Statement] = []
    for private in (False, True):  # No batch mixes the two.
        statements = [statement for statement in material.statements if statement.private == private]
        texts = list(dict.fromkeys(statement.text for statement in statements))
        readings = dict(zip(texts, read_kinds(encoder, texts), strict=True))
        near = dict(zip(texts, nearness(encoder, domain, texts), strict=True))
        for statement in statements:
            candidate = picker.pick(statement, readings[statement.text], near[statement.text])
            candidates += [candidate] if candidate else []
            passed_over += [statement] if candidate is None or candidate.only_update else []
    if material.job is Job.CONSOLIDATE:
        candidates += [*picker.recurring(sorted(passed_over, key=lambda found: found.date)), *_expired(material)]
    return candidates
