"""The built-in distiller. It picks statements and copies them word for word, so it can't invent a fact."""

from collections.abc import Iterator
from dataclasses import replace

from rapidfuzz import fuzz

from ...embeddings.encoder import Encoder
from ...language.changes import announces
from ...language.lexicon import pattern
from ...language.records import Act
from ...language.sentences import leans_back
from ...language.words import has_cjk, word_count
from ..classifying.kinds import Kind
from ..classifying.linear import chance
from ..classifying.sections import OF_KIND, section_titles
from ..judging.lines import entries_of
from .domains import domain_of, nearness
from .material import Candidate, Job, Material
from .statements import Statement
from .worth import LASTING, Appraisal, appraise, shift_of

SURE = 0.66
"""The chance from which a statement is written. Well above a half, since junk costs more than a miss."""
NEAR = 0.4
"""The chance from which it is offered to the owner."""
_CLEARLY = 0.6  # The chance from which a statement is taken to be of some kinds.
_OUTRIGHT = 0.9
_KEPT_BY_COMPRESS = LASTING - {Kind.LESSON, Kind.PATTERN} | {Kind.PERSONAL, Kind.IDENTITY}
_OF_THE_TRADE = frozenset({Kind.LESSON, Kind.PATTERN, Kind.FACT})
_OF_THE_AGENT = frozenset({Kind.BEHAVIOUR, Kind.IDENTITY})
_INFORMATIVE = frozenset(Kind) - {Kind.PASSING, Kind.NOISE}
_IN_DOMAIN = 1.5
_DOMAIN_BONUS = 1.0  # in log-odds
_RECURRING_DAYS = 3
_FEWEST_WORDS = 5


def _stands_alone(statement: Statement) -> bool:
    """Not "It was cheaper", unless a subject comes with it, nor a few words that only a heading makes sense of."""
    has_subject = statement.entry != statement.text
    return word_count(statement.entry) >= _FEWEST_WORDS and (has_subject or not leans_back(statement.text))


def _is_unsettled(statement: Statement) -> bool:
    """It has the words of a decision, and says that there is none yet."""
    return statement.record.act is not Act.RULE and pattern("line.unsettled").search(statement.text) is not None


def _is_reasoned_decision(statement: Statement) -> bool:
    return statement.record.act is Act.DECISION and pattern("line.reason").search(statement.text) is not None


def _filed_as(statement: Statement, kind: Kind) -> Kind:
    """The note's own word for a line counts before ours, and someone else's preference is a fact."""
    for title in (statement.label, statement.heading):
        if pattern("line.lesson").search(title):
            return Kind.LESSON
        if pattern("section.decisions").search(title):
            return Kind.DECISION
    return Kind.FACT if kind in (Kind.PREFERENCE, Kind.PERSONAL) else kind


class _Picker:
    def __init__(self, material: Material) -> None:
        self.material = material
        self.titles = {
            path: section_titles(entries_of(material.workspace, path, for_its_readers=True))
            for path in (material.memory, material.user)
        }

    def candidate(self, statement: Statement, kind: Kind) -> Candidate:
        path = self._target(statement, kind)
        kind = kind if path != self.material.memory else _filed_as(statement, kind)
        heading, in_memory = (
            OF_KIND[kind].among(self.titles.get(file, []))[0] for file in (path, self.material.memory)
        )
        return Candidate(path, statement.entry, (statement,), statement.private, heading, memory_heading=in_memory)

    def _target(self, statement: Statement, kind: Kind) -> str:
        material = self.material
        if kind in (Kind.PREFERENCE, Kind.PERSONAL) and material.voices.is_about_owner(statement):
            return material.user
        if material.job is Job.COMPRESS and kind in _OF_THE_AGENT:
            return material.soul if kind is Kind.BEHAVIOUR else material.identity
        return material.memory

    def kinds(self, near: float) -> frozenset[Kind]:
        """What the job keeps of a statement that is this near to the agent's domain."""
        if self.material.job is Job.CONSOLIDATE:
            return LASTING
        return _KEPT_BY_COMPRESS | _OF_THE_TRADE if near >= _IN_DOMAIN else _KEPT_BY_COMPRESS

    def pick(self, appraisal: Appraisal, worth: float) -> Iterator[Candidate]:
        statement, reading, shift = appraisal.statement, appraisal.reading, shift_of(appraisal.statement)
        nightly = self.material.job is Job.CONSOLIDATE
        kind, of_its_kinds = reading.among(appraisal.kinds, shift)
        if of_its_kinds < _CLEARLY:
            kind, worth = Kind.FACT, worth * nightly
        elif worth >= NEAR / 2 and of_its_kinds >= _OUTRIGHT and _is_reasoned_decision(statement):
            worth = max(worth, SURE)
        if _is_unsettled(statement):
            return
        # An order to the agent from a page or a third person is kept nowhere but in its note.
        if kind in _OF_THE_AGENT and self.material.voices.is_hearsay(statement):
            return
        candidate = self.candidate(statement, kind)
        # What concerns the agent itself waits for the owner in any case, unless they have said otherwise.
        if worth >= (NEAR if candidate.path in self.material.character_files else SURE) and _stands_alone(statement):
            yield candidate
            return
        if worth >= NEAR and _stands_alone(statement):
            yield replace(candidate, doubt="it may not last", chance=worth)
        if (reading.among(_INFORMATIVE, shift)[1] if nightly else of_its_kinds) >= _CLEARLY:
            yield replace(candidate, only_update=True, news=statement.record.lasts or announces(statement.text))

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


def extract(material: Material, encoder: Encoder) -> list[Candidate]:
    picker = _Picker(material)
    domain = domain_of(material) if material.job is Job.COMPRESS else ""
    candidates: list[Candidate] = []
    passed_over: list[Statement] = []
    for private in (False, True):  # No batch mixes the two.
        statements = [statement for statement in material.statements if statement.private == private]
        near = nearness(encoder, domain, [statement.text for statement in statements])
        appraisals = appraise(statements, encoder, material.voices, list(map(picker.kinds, near)))
        for appraisal, bonus in zip(appraisals, _DOMAIN_BONUS * (near >= _IN_DOMAIN), strict=True):
            picked = list(picker.pick(appraisal, chance(appraisal.odds(encoder.name) + bonus)))
            candidates += picked
            passed_over += [appraisal.statement] * all(each.only_update or each.doubt for each in picked)
    if material.job is Job.CONSOLIDATE:
        candidates += picker.recurring(sorted(passed_over, key=lambda found: found.date))
    return candidates
