"""Reading and checking a plan that a language model or an agent wrote.

Errors reach logs and notifications, so they name a change by its number and never quote it.
"""

import json
import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from ...embeddings.encoder import Encoder
from ...language.changes import Change, change_between, contradicts
from ...language.lexicon import pattern
from ...language.markup import bare
from ...language.records import Standing
from ...language.subjects import side_by_side
from ...workspace.errors import InputError
from ...workspace.forgotten import wording
from ...workspace.plans import Skipped, Source
from ...workspace.stamps import clean_lines
from ..classifying.sections import PREFERENCES, section_for, section_titles
from ..judging.judge import Judge
from ..judging.lines import Line, entries_of
from .briefs import Brief
from .faithfulness import doubt_about_removal, doubt_about_text, is_verbatim
from .material import Candidate, Material
from .statements import LONGEST, Statement

_THINKING = re.compile(r"\A.*</think>", re.DOTALL)
_PLAN_START = re.compile(r"""\{\s*"changes"\s*:""")


class _Change(BaseModel):
    op: Literal["add", "update", "remove"]
    path: str
    text: str | None = None
    old: str | None = None
    heading: str | None = None
    sources: list[Source] = []


class Plan(BaseModel):
    changes: list[_Change]


def as_plan(value: Any) -> Plan:
    """A plan from parsed JSON: `{"changes": [...]}`, or the list alone."""
    try:
        return Plan.model_validate({"changes": value} if isinstance(value, list) else value)
    except ValidationError as error:
        fault = error.errors()[0]
    _, *inside = fault["loc"] or [""]
    if not inside:
        raise InputError('the plan is not of the form {"changes": [...]}')
    name = ".".join(map(str, inside[1:])) or "it"
    raise InputError(f"change {int(inside[0]) + 1} of the plan is malformed ({name}: {fault['msg']})")


def plan_in(reply: str) -> Plan:
    """The plan in a reply, which may have a code fence, prose or a model's reasoning around it."""
    reply = _THINKING.sub("", reply)
    with suppress(ValueError, RecursionError):
        start = _PLAN_START.search(reply)
        return as_plan(json.JSONDecoder().raw_decode(reply, start.start())[0] if start else json.loads(reply))
    cause = "is cut off or is not valid JSON" if _PLAN_START.search(reply) else 'holds no {"changes": [...]}'
    raise InputError(f"the reply {cause}")


class _UnsupportedError(Exception):
    """One change can't be believed, though the rest of its plan might."""


@dataclass
class Checked:
    """`faults` says, without quoting them, why the changes in `refused` were.

    `doubtful` are removals that the plan asks for and the judge can't confirm. They wait for the owner.
    """

    candidates: list[Candidate] = field(default_factory=list)
    refused: list[Skipped] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    doubtful: list[Candidate] = field(default_factory=list)


class PlanChecker:
    """Checks the plans of one run, one after another, into `checked`."""

    def __init__(self, material: Material, encoder: Encoder) -> None:
        self.material = material
        self.encoder = encoder
        self.checked = Checked()
        self._at: dict[Source, list[Statement]] = {}
        for statement in material.statements:
            for source in statement.sources:
                self._at.setdefault(source, []).append(statement)

    def check(self, plan: Plan, brief: Brief | None = None, *, shared: bool = False) -> None:
        """Raise `InputError` if the plan oversteps. `shared` means that its author saw no private text.

        With no `brief` the author is an agent, which may have seen anything, and whose plan is the only one.
        """
        targets = {path.casefold(): path for path in (brief.targets if brief else self.material.targets)}
        for number, change in enumerate(plan.changes, 1):
            path = targets.get(change.path.removeprefix("./").casefold())
            if path is None:
                raise InputError(f"change {number} is for a file other than {', '.join(targets.values())}")
            try:
                statements = self._cited(change, brief)
                private = not shared and (brief is not None or self._may_be_private(change, statements))
                # The round that saw only shared text has had its say on shared lines for shared files.
                had_its_turn = private and brief and self.material.is_shared(path)
                if not (had_its_turn and not any(statement.private for statement in statements)):
                    self.checked.candidates += self._candidate(change, path, statements, private)
            except _UnsupportedError as doubt:
                self.checked.faults.append(f"change {number}: {doubt}")
                text = " ".join(clean_lines(change.text or change.old or ""))[:LONGEST]
                self.checked.refused.append(Skipped(text, str(doubt)))
        self._check_share()

    def _cited(self, change: _Change, brief: Brief | None) -> tuple[Statement, ...]:
        if not change.sources:
            raise _UnsupportedError("it cites no source")
        cited = [self._at.get(source, []) for source in dict.fromkeys(change.sources)]
        if brief:
            cited = [[statement for statement in found if statement in brief.statements] for found in cited]
        if not all(cited):
            raise _UnsupportedError("it cites a line that is not among the notes of the brief")
        text = change.text or change.old or ""
        # A long line is several statements, of which a change may draw on any.
        drawn = [[s for s in found if not doubt_about_text(text, [s])] or found for found in cited]
        return tuple(dict.fromkeys(statement for found in drawn for statement in found))

    @staticmethod
    def _may_be_private(change: _Change, statements: tuple[Statement, ...]) -> bool:
        own_words = change.op != "remove" and not is_verbatim(change.text or "", statements)
        return own_words or any(statement.private for statement in statements)

    def _candidate(
        self, change: _Change, path: str, statements: tuple[Statement, ...], private: bool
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
            self._check_removal(old, statements, bool(text))
        if text:
            self._check_text(text, statements, old)
        # A line that is copied word for word has lost its heading, as it would with the built-in distiller.
        text = next((statement.entry for statement in statements if statement.text == text), text)
        candidate = Candidate(path, text, statements, private, self._heading(change, path, text), old)
        if old is None or self._loses_nothing(old, candidate):
            return [candidate]
        self.checked.doubtful.append(replace(candidate, text=""))
        return [replace(candidate, replaces=None)] if text else []

    def _loses_nothing(self, old: Line, candidate: Candidate) -> bool:
        """Whether a source replaces the entry, or the new text keeps all of it but what a source changes."""
        records = [replace(statement.record, standing=Standing.KEPT) for statement in candidate.statements]
        if candidate.text:
            if Judge.surely_repeats(planned := candidate.record, old.record):
                return True
            cues = (cue for record in records for cue in pattern("change").findall(record.text))
            records += [planned, replace(planned, text=" ".join([planned.text, *cues]))]
        return any(change_between(old.record, record) is Change.REPLACES for record in records)

    def _was_done(self, path: str, statements: tuple[Statement, ...]) -> bool:
        return self.material.settled_on(path, statements) is not None

    def _entry(self, path: str, old: str, private: bool, statements: tuple[Statement, ...]) -> Line | None:
        lines = self.material.lines(path, shared_only=not private and self.material.is_shared(path))
        named = [line for line in lines if wording(old) in (wording(line.text), wording(line.raw))]
        # The same words may stand under several subjects.
        return min(named, key=lambda line: side_by_side(line.record, statements[0].record).subjects.value, default=None)

    @staticmethod
    def _check_removal(old: Line | None, statements: tuple[Statement, ...], replaced: bool) -> None:
        if old is None:
            raise _UnsupportedError('its "old" is not an entry of that file')
        if not old.editable:
            raise _UnsupportedError("the entry has children, or another tool keeps it")
        if old.day and old.day > max(statement.date for statement in statements):
            raise _UnsupportedError("the entry is newer than its sources")
        if doubt := doubt_about_removal(old.text, statements, replaced):
            raise _UnsupportedError(doubt)

    def _check_text(self, text: str, statements: tuple[Statement, ...], old: Line | None) -> None:
        if doubt := doubt_about_text(text, statements, old.text if old else ""):
            raise _UnsupportedError(doubt)
        # The same words can say the opposite: "from A to B" and "from B to A".
        if all(contradicts(statement.record.text, bare(text)) for statement in statements):
            raise _UnsupportedError("it contradicts its sources")

    def _heading(self, change: _Change, path: str, text: str) -> str:
        """A heading is unchecked text, so only one that the file has already is taken."""
        titles = section_titles(entries_of(self.material.workspace, path, for_its_readers=True))
        asked = (change.heading or "").strip("# ").casefold()
        if known := next((title for title in titles if title.casefold() == asked), None):
            return known
        return (section_for(text, self.encoder) if path == self.material.memory and text else PREFERENCES).headings[0]

    def _check_share(self) -> None:
        share = self.material.workspace.settings.max_removed_share
        touched = {candidate.replaces for candidate in (*self.checked.candidates, *self.checked.doubtful)}
        for path, count in Counter(line.path for line in touched if line).items():
            total = len(self.material.lines(path, shared_only=self.material.is_shared(path)))
            if count > math.ceil(share * total):
                raise InputError(
                    f"the plan removes or rewrites {count} of the {total} entries of {path}, "
                    f"and max_removed_share allows {share:.0%}"
                )
