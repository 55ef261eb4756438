"""What one run of a job works on, and the candidates that any distiller makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import StrEnum
from functools import cached_property

from ...language.lexicon import captured, pattern
from ...language.records import Act, Record, Standing
from ...workspace.annotations.ids import Finder
from ...workspace.annotations.ledger import WRITTEN
from ...workspace.annotations.links import Links, links_of
from ...workspace.annotations.store import Link
from ...workspace.errors import WorkspaceError
from ...workspace.layout import Workspace
from ...workspace.privacy.layers import Note
from ...workspace.privacy.sessions import Session
from ...workspace.writing.forgotten import Forgotten, fingerprint
from ...workspace.writing.plans import Source
from ..judging.forgetting import is_forgotten
from ..judging.lines import Line, entries_of, lines_of
from ..migration import MigratedLedger
from ..sections import other_subjects
from .hearsay import Voices
from .statements import Statement, statements_of


class Job(StrEnum):
    CONSOLIDATE = "consolidate"
    COMPRESS = "compress"
    FLUSH = "flush"


@dataclass(frozen=True)
class Candidate:
    """Something for the file `path`, on the strength of `statements`.

    `private` means that private text may have shaped it. With `replaces` it takes that line's place, and with no
    `text` it only removes the line, for the sake of its `successor` or else its first source. If it `extends` the
    line, that isn't outdated. `only_update` keeps it out unless it replaces what the file says or, with
    `news`, may disagree with it.
    `memory_heading` is its section if privacy sends it to MEMORY.md instead. With a `doubt` it is only offered to
    the owner, the sooner the higher its `chance`.
    """

    path: str
    text: str
    statements: tuple[Statement, ...]
    private: bool
    heading: str = ""
    replaces: Line | None = None
    only_update: bool = False
    memory_heading: str = ""
    news: bool = False
    doubt: str | None = None
    chance: float = 1.0
    extends: bool = False
    successor: Source | None = None

    @property
    def record(self) -> Record:
        """Its text, in the setting of its first source. It has been judged to last, whatever its wording."""
        setting = self.statements[0].record if self.statements else Record()
        own_words = bool(self.statements) and self.text != self.statements[0].entry
        record = setting.read(self.text) if own_words or not self.statements else setting
        act = Act.FACT if record.act is Act.EVENT and not self.only_update else record.act
        return replace(record, act=act, clock="", step=None, standing=Standing.KEPT, written=self.day)

    @property
    def day(self) -> date:
        return max((statement.date for statement in self.statements), default=date.max)

    @property
    def sources(self) -> tuple[Source, ...]:
        cited = (source for statement in self.statements for source in statement.sources)
        return (self.successor,) if self.successor else tuple(dict.fromkeys(cited))

    @property
    def keys(self) -> list[str]:
        return [fingerprint(statement.entry) for statement in self.statements]


class Material:
    """The notes to distil and the files to distil them into, each read once. `again` ignores earlier runs."""

    def __init__(self, workspace: Workspace, job: Job, today: date, again: bool = False) -> None:
        self.workspace = workspace
        self.job = job
        self.today = today
        self.recent = today - timedelta(workspace.settings.recent_days)
        """The first day whose note is still this week's."""
        self.again = again
        self.memory = workspace.long_term_path()
        self.user, self.soul, self.identity = map(workspace.root_file, ("USER.md", "SOUL.md", "IDENTITY.md"))
        self.notes: list[Note] = []
        self.statements: list[Statement] = []
        self.unread: dict[str, str] = {}
        self.ledger = MigratedLedger(workspace)
        self.finder = Finder(workspace)
        self.forgotten = Forgotten(workspace)
        self._outside: dict[tuple[str, str], frozenset[str]] = {}
        self._lines: dict[str, list[Line]] = {}
        if not self.ledger.sections[WRITTEN]:
            # With no ledger, the stamps have to be believed.
            lines = [*self.lines(self.memory), *self.lines(self.user)]
            self.ledger.settle(WRITTEN, [fingerprint(line.text) for line in lines if line.promoted])

    def read(self, note: Note, since: date = date.min) -> None:
        """Take in the note's statements from that day on. If it can't be read, say why in `unread`."""
        try:
            # What groups no longer see, by `group_days`, is as private as what they never did.
            seen = replace(note, shared=self.workspace.sees(Session.GROUP, note, self.today))
            entries = self.workspace.entries(seen)
        except WorkspaceError as error:
            self.unread[note.path] = str(error)
            return
        # After a clone every note looks new, and reading a year's statements takes long.
        has_news = any((entry.date or note.date or since) >= since for entry in entries)
        found = [each for each in statements_of(note, entries, self.today) if each.date >= since] if has_news else []
        if found or since == date.min:
            self.notes.append(note)
            self.statements += [each for each in found if not is_forgotten(each.text, self.forgotten)]

    @property
    def targets(self) -> list[str]:
        """The files that this job may change."""
        return [self.memory, self.user, *(self.character_files if self.job is Job.COMPRESS else ())]

    @property
    def character_files(self) -> tuple[str, str]:
        return self.soul, self.identity

    def is_shared(self, path: str) -> bool:
        return (note := self.workspace.note(path)) is not None and note.shared

    def lines(self, path: str, *, shared_only: bool = False) -> list[Line]:
        if path not in self._lines:
            self._lines[path] = lines_of(self.workspace, path)
        return [line for line in self._lines[path] if not (shared_only and line.private)]

    def is_ours(self, line: Line) -> bool:
        """Whether a job wrote the line, and nobody has reworded it since."""
        return line.promoted and fingerprint(line.text) in self.ledger.sections[WRITTEN]

    def settled_on(self, path: str, statements: Sequence[Statement]) -> date | None:
        """When an earlier run dealt with these statements for that file, if one did."""
        if self.again:
            return None
        return self.ledger.settled_on(path, [fingerprint(statement.entry) for statement in statements])

    @cached_property
    def _links(self) -> dict[bool, Links]:
        return {True: links_of(self.workspace, Session.GROUP), False: links_of(self.workspace)}

    def link_from(self, place: Source, *, shared_only: bool) -> Link | None:
        """The link from the line to what holds now, if it is outdated. A shared file goes by shared links alone."""
        links = self._links[shared_only]
        entry = self.finder.at(place) if links else None
        return entry and links.last(entry.id)

    def are_outdated(self, statements: Sequence[Statement], *, shared_only: bool) -> bool:
        return bool(statements) and all(self.link_from(s.sources[0], shared_only=shared_only) for s in statements)

    def outside(self, path: str, heading: str) -> frozenset[str]:
        """The titles that an entry for this section must not come to stand under."""
        if (path, heading) not in self._outside:
            note, entries = self.workspace.note(path), entries_of(self.workspace, path, for_its_readers=True)
            self._outside[path, heading] = other_subjects(note, entries, (heading,)) if note else frozenset()
        return self._outside[path, heading]

    @cached_property
    def domain(self) -> str:
        """The `domain` setting, else what IDENTITY.md tells groups of the agent's role. May be empty."""
        roles = (pattern("agent_role").match(line.text) for line in self.lines(self.identity, shared_only=True))
        return self.workspace.settings.domain or " ".join(captured(found) for found in roles if found)[:300]

    @cached_property
    def voices(self) -> Voices:
        return Voices(line.text for line in self.lines(self.user, shared_only=True))
