"""The built-in distiller. It picks statements and copies them word for word, so it can't invent a fact."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...embeddings.encoder import Encoder
from ...language.changes import announces
from ...language.lexicon import pattern
from ...language.records import Act
from ...language.sentences import leans_back
from ...language.words import has_cjk, word_count
from ...retrieval.kinds import LineKind
from ...workspace.writing.plans import Origin
from ..judging.judge import Judge, Strictness
from ..judging.lines import entries_of
from ..sections import OF_KIND, PATTERNS, Section, section_titles
from .material import Candidate, Job, Material
from .statements import Statement
from .worth import LASTING, Appraisal, appraise, shift_of

SURE = 0.66
"""The chance from which a statement is written. Well above a half, since junk costs more than a miss."""
NEAR = 0.4
"""The chance from which it is offered to the owner."""
_CLEARLY = 0.6  # The chance from which a statement is taken to be of some kinds.
_OUTRIGHT = 0.9
_OF_THE_AGENT = frozenset({LineKind.BEHAVIOUR, LineKind.IDENTITY})
_INFORMATIVE = LASTING | {LineKind.FACT}
_RECURRING_DAYS = 3
_FEWEST_WORDS = 5


def _stands_alone(statement: Statement) -> bool:
    """Not "It was cheaper", unless a subject comes with it, nor a few words that only a heading makes sense of."""
    has_subject = statement.entry != statement.text
    is_enough = word_count(statement.entry) >= _FEWEST_WORDS or statement.origin is Origin.OWNER
    return is_enough and (has_subject or not leans_back(statement.text))


def _is_unsettled(statement: Statement) -> bool:
    """It has the words of a decision, and says that there is none yet."""
    return statement.record.act is not Act.RULE and pattern("line.unsettled").search(statement.text) is not None


def _is_firm_decision(statement: Statement, worth: float, lasts: float) -> bool:
    """Whether it is a decision to be written below the usual bar. One that gives its reason needs least."""
    if statement.record.act is not Act.DECISION or lasts < _OUTRIGHT:
        return False
    return worth >= (NEAR / 2 if pattern("line.reason").search(statement.text) else NEAR)


def _filed_as(statement: Statement, kind: LineKind) -> LineKind:
    """The note's own word for a line counts before ours, and someone else's preference is a fact."""
    for title in (statement.label, statement.heading):
        if pattern("line.lesson").search(title):
            return LineKind.LESSON
        if pattern("section.decisions").search(title):
            return LineKind.DECISION
    return LineKind.FACT if kind in (LineKind.PREFERENCE, LineKind.PERSONAL) else kind


class _Picker:
    def __init__(self, material: Material) -> None:
        self.material = material
        self.titles = {
            path: section_titles(entries_of(material.workspace, path, for_its_readers=True))
            for path in (material.memory, material.user)
        }

    def _candidate(self, statement: Statement, path: str, section: Section) -> Candidate:
        heading, in_memory = (section.among(self.titles.get(file, []))[0] for file in (path, self.material.memory))
        return Candidate(path, statement.entry, (statement,), statement.private, heading, memory_heading=in_memory)

    def _target(self, statement: Statement, kind: LineKind) -> str:
        material = self.material
        if kind in (LineKind.PREFERENCE, LineKind.PERSONAL) and material.voices.is_about_owner(statement):
            return material.user
        of_the_agent = material.soul if kind is LineKind.BEHAVIOUR else material.identity
        return of_the_agent if kind in _OF_THE_AGENT and of_the_agent in material.targets else material.memory

    def _worth(self, appraisal: Appraisal, lasts: float) -> float:
        statement, worth = appraisal.statement, appraisal.worth
        # The chat is about to leave the prompt, and MEMORY.md is all that the agent is sure to see again.
        is_owners = self.material.job is Job.FLUSH and statement.origin is Origin.OWNER
        is_informative = is_owners and appraisal.kinds.of_any(_INFORMATIVE) >= SURE
        return max(worth, SURE) if _is_firm_decision(statement, worth, lasts) or is_informative else worth

    def pick(self, appraisal: Appraisal) -> Iterator[Candidate]:
        statement, kinds, shift = appraisal.statement, appraisal.kinds, shift_of(appraisal.statement)
        lasts = kinds.of_any(LASTING, shift)
        kind, worth = kinds.likeliest(LASTING) if lasts >= _CLEARLY else LineKind.FACT, self._worth(appraisal, lasts)
        # An order to the agent from a page or a third person is kept nowhere but in its note.
        if _is_unsettled(statement) or (kind in _OF_THE_AGENT and self.material.voices.is_hearsay(statement)):
            return
        path = self._target(statement, kind)
        section = OF_KIND[_filed_as(statement, kind) if path == self.material.memory else kind]
        candidate = self._candidate(statement, path, section)
        if statement.passing:
            if worth >= NEAR and statement.origin is Origin.OWNER and _stands_alone(statement):
                yield replace(candidate, doubt="it may not be meant to last", chance=worth)
            return
        # What concerns the agent itself waits for the owner in any case, unless they have said otherwise.
        if worth >= (NEAR if path in self.material.character_files else SURE) and _stands_alone(statement):
            yield candidate
            return
        if worth >= NEAR and _stands_alone(statement):
            yield replace(candidate, doubt="it may not last", chance=worth)
        if kinds.of_any(_INFORMATIVE, shift) >= _CLEARLY:
            yield replace(candidate, only_update=True, news=statement.record.lasts or announces(statement.text))

    def recurring(self, statements: list[Statement]) -> Iterator[Candidate]:
        """The same trouble on several days is a pattern, though each report of it is a one-off."""
        groups: list[list[Statement]] = []
        is_alike = partial(Judge(None).repeats, strictness=Strictness.LOOSE)
        for statement in statements:
            if pattern("trouble").search(statement.text) and not pattern("no_trouble").search(statement.text):
                alike = (group for group in groups if is_alike(group[0].record, statement.record))
                if (group := next(alike, None)) is None:
                    groups.append(group := [])
                group.append(statement)
        for group in groups:
            if len({statement.date for statement in group}) >= _RECURRING_DAYS:
                candidate = self._candidate(group[-1], self.material.memory, PATTERNS)
                label = "反复出现：" if has_cjk(candidate.text) else "Recurring: "
                # Private, so that it stays in MEMORY.md: private notes may have made up the number.
                yield replace(candidate, text=label + candidate.text, statements=tuple(group[::-1]), private=True)


def extract(material: Material, encoder: Encoder) -> list[Candidate]:
    picker = _Picker(material)
    candidates: list[Candidate] = []
    passed_over: list[Statement] = []
    for private in (False, True):  # No batch mixes the two.
        statements = [statement for statement in material.statements if statement.private == private]
        for appraisal in appraise(statements, encoder):
            candidates += (picked := list(picker.pick(appraisal)))
            passed_over += [appraisal.statement] * all(each.only_update or each.doubt for each in picked)
    # Over many weeks, any routine trouble recurs.
    this_week = [statement for statement in passed_over if statement.date >= material.recent and not statement.passing]
    return [*candidates, *picker.recurring(sorted(this_week, key=lambda found: found.date))]
