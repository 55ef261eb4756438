"""Checking a plan that a language model or an agent wrote, a change at a time.

Errors reach logs and notifications, so they name a change by its number and never quote it.
"""

import math
from collections import Counter
from dataclasses import dataclass, field, replace

from ...embeddings.encoder import Encoder
from ...language.markup import undated
from ...language.records import Voice
from ...language.subjects import names_in, side_by_side
from ...workspace.errors import InputError
from ...workspace.files.text import shortened
from ...workspace.notes.conventions import title_key
from ...workspace.notes.stamps import clean_lines
from ...workspace.writing.forgotten import wording
from ...workspace.writing.plans import Skipped, Source
from ..judging.judge import Judge, Strictness
from ..judging.lines import Line, entries_of
from ..sections import section_for, section_titles
from .briefs import Brief
from .faithfulness import Support, is_heading_for, support_for
from .grounding import Sources, keys_of, without_own_days
from .material import Candidate, Material
from .plan_format import Plan, PlannedChange
from .proposals import OWNERS_RULE
from .statements import LONGEST, Statement


class _UnsupportedError(Exception):
    """One change can't be believed, though the rest of its plan might."""


@dataclass
class Checked:
    """`faults` says, without quoting them, why changes are in `refused` or are candidates with a doubt.

    `removals` are of the owner's own rules, and wait for the owner.
    `refiled` are the entries that don't get the heading which the plan gave them.
    `passed_over` is what a model saw and left, each with its section of the ledger.
    """

    candidates: list[Candidate] = field(default_factory=list)
    refused: list[Skipped] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    removals: list[Candidate] = field(default_factory=list)
    refiled: list[Skipped] = field(default_factory=list)
    passed_over: list[tuple[str, Statement]] = field(default_factory=list)


def _draws_on(text: str, statement: Statement, line: list[Statement]) -> bool:
    """Whether it gives the text a word that none of the line's statements with more in common does."""
    keys = keys_of(text)
    own = keys & keys_of(statement.text)
    others = (keys & keys_of(other.text) for other in line)
    return bool(own.difference(*(theirs for theirs in others if len(theirs) > len(own))))


class PlanChecker:
    """Checks the plans of one run, one after another, into `checked`."""

    def __init__(self, material: Material, encoder: Encoder) -> None:
        self.material = material
        self.encoder = encoder
        self.checked = Checked()
        self._judge = Judge(encoder)
        self._at: dict[Source, list[Statement]] = {}
        for statement in material.statements:
            for source in statement.sources:
                self._at.setdefault(source, []).append(statement)

    def check(self, plan: Plan, brief: Brief | None = None, *, shared: bool = False) -> None:
        """Raise `InputError` if the plan removes too much. `shared` means that its author saw no private text.

        With no `brief` the author is an agent, which may have seen anything, and whose plan is the only one.
        """
        for number, change in enumerate(plan, 1):
            try:
                found = self._checked(change, brief, shared)
                self.checked.candidates += found
                self.checked.faults += [f"change {number}: {each.doubt}" for each in found if each.doubt]
            except _UnsupportedError as doubt:
                self.checked.faults.append(f"change {number}: {doubt}")
                said = "" if isinstance(change, str) else change.text or change.old or ""
                self.checked.refused.append(Skipped(" ".join(clean_lines(said))[:LONGEST], str(doubt)))
        self._check_share()

    def _checked(self, change: PlannedChange | str, brief: Brief | None, shared: bool) -> list[Candidate]:
        if isinstance(change, str):
            raise _UnsupportedError(change)
        targets = {path.casefold(): path for path in (brief.targets if brief else self.material.targets)}
        path = targets.get(change.path.removeprefix("./").casefold())
        if path is None:
            raise _UnsupportedError(f"it is for a file other than {', '.join(targets.values())}")
        statements = self._cited(change, brief)
        private = not shared and (brief is not None or self._may_be_private(change, statements))
        # The round that saw only shared text has had its say on shared lines for shared files.
        had_its_turn = private and brief and self.material.is_shared(path)
        if had_its_turn and not any(statement.private for statement in statements):
            return []
        return self._candidate(change, path, statements, private, blind=shared)

    def _cited(self, change: PlannedChange, brief: Brief | None) -> tuple[Statement, ...]:
        if not change.sources:
            raise _UnsupportedError("it cites no source")
        cited = [self._at.get(source, []) for source in dict.fromkeys(change.sources)]
        if brief:
            cited = [[statement for statement in found if statement in brief.statements] for found in cited]
        if not all(cited):
            raise _UnsupportedError("it cites a line that is not among the notes of the brief")
        text = change.text or change.old or ""
        # A long line is several statements, of which a change may draw on any.
        drawn = [[s for s in found if _draws_on(text, s, found)] or found for found in cited]
        return tuple(dict.fromkeys(statement for found in drawn for statement in found))

    @staticmethod
    def _may_be_private(change: PlannedChange, statements: tuple[Statement, ...]) -> bool:
        """Only a text with no words of its own can carry nothing from elsewhere."""
        text = "" if change.op == "remove" else without_own_days(change.text or "", statements)
        return bool(Sources.of(statements).lacks(text)) or any(statement.private for statement in statements)

    def _candidate(
        self, change: PlannedChange, path: str, statements: tuple[Statement, ...], private: bool, blind: bool
    ) -> list[Candidate]:
        material = self.material
        text = "" if change.op == "remove" else " ".join(clean_lines(change.text or "")).removeprefix("- ")
        if change.op != "remove" and not 0 < len(text) <= 2 * LONGEST:
            raise _UnsupportedError(f"its text is empty or over {2 * LONGEST} characters")
        if path in material.character_files and any(map(material.voices.is_hearsay, statements)):
            raise _UnsupportedError("it would shape the agent with the words of a page or of a third person")
        named = change.old or change.text if change.op == "remove" else change.old if change.op == "update" else None
        old = self._entry(path, named or "", private, statements) if named or change.op == "remove" else None
        if named and old is None and self._was_done(path, statements):
            return []
        if old or named or change.op == "remove":
            self._check_removal(old, statements)
        sources = Sources.of(statements, old.text if old else "", material.voices.names)
        support = support_for(without_own_days(text, statements), sources, self._judge) if text else Support()
        if not support.chance:
            raise _UnsupportedError(support.doubt)
        # A line that is copied word for word has lost its heading, as it would with the built-in distiller.
        text = next((statement.entry for statement in statements if statement.text == text), text)
        heading = self._heading(change, path, text, sources, own_words=blind or not material.is_shared(path))
        candidate = Candidate(path, text, statements, private, heading, old, doubt=support.doubt, chance=support.chance)
        if old is None or support.doubt:
            return [candidate]
        if text and self._judge.repeats(candidate.record, old.record, Strictness.SURE):
            return [replace(candidate, extends=True)]
        if not old.is_owners_rule or any(statement.record.voice is Voice.OWNER for statement in statements):
            return [candidate]
        self.checked.removals.append(replace(candidate, text="", doubt=OWNERS_RULE))
        return [replace(candidate, replaces=None)] if text else []

    def _was_done(self, path: str, statements: tuple[Statement, ...]) -> bool:
        return self.material.settled_on(path, statements) is not None

    def _entry(self, path: str, old: str, private: bool, statements: tuple[Statement, ...]) -> Line | None:
        lines = self.material.lines(path, shared_only=not private and self.material.is_shared(path))
        named = [line for line in lines if wording(old) in (wording(line.text), wording(line.raw))]
        named = named or [line for line in lines if wording(old) == wording(undated(line.text))]
        # The same words may stand under several subjects.
        return min(named, key=lambda line: side_by_side(line.record, statements[0].record).subjects.value, default=None)

    @staticmethod
    def _check_removal(old: Line | None, statements: tuple[Statement, ...]) -> None:
        if old is None:
            raise _UnsupportedError('its "old" is not an entry of that file')
        if not old.editable:
            raise _UnsupportedError("the entry has children, or another tool keeps it")
        if old.day and old.day > max(statement.date for statement in statements):
            raise _UnsupportedError("the entry is newer than its sources")

    def _heading(self, change: PlannedChange, path: str, text: str, sources: Sources, own_words: bool) -> str:
        """The file's own, or a new one that passes, or else ours.

        Without `own_words` a new one must be in its sources' words, since groups will read it.
        """
        titles = section_titles(entries_of(self.material.workspace, path, for_its_readers=True))
        asked = " ".join(clean_lines(change.heading or "")).strip("# ")
        if known := next((title for title in titles if title.casefold() == asked.casefold()), None):
            return known
        allowed = text and (own_words or not sources.lacks(" ".join(names_in(asked))))
        if allowed and is_heading_for(asked, text, sources, self._judge):
            return asked
        ours = section_for(text, self.encoder).among(titles)[0] if text else ""
        if asked and change.op == "add" and title_key(asked) != title_key(ours):
            why = "doesn't seem to name what it is about" if allowed else "has words that its shared sources lack"
            reason = f'it goes under "{ours}", since the new heading "{shortened(asked, 60)}" {why}'
            self.checked.refiled.append(Skipped(text, reason))
        return ours

    def _check_share(self) -> None:
        share = self.material.workspace.settings.max_removed_share
        touched = {candidate.replaces for candidate in (*self.checked.candidates, *self.checked.removals)}
        for path, count in Counter(line.path for line in touched if line).items():
            total = len(self.material.lines(path, shared_only=self.material.is_shared(path)))
            if count > math.ceil(share * total):
                raise InputError(
                    f"the plan removes or rewrites {count} of the {total} entries of {path}, "
                    f"and max_removed_share allows {share:.0%}"
                )
