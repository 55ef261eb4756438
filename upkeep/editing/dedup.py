"""`dedup`: the entries that repeat another, and which of them can go with no reader losing a fact."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from ...language.keywords import share_found
from ...language.lexicon import pattern
from ...language.markup import is_unfilled, label_alone, split_label
from ...language.records import Standing, State
from ...language.surroundings import settings_of
from ...language.words import word_count
from ...workspace.errors import WorkspaceError
from ...workspace.layout import Workspace
from ...workspace.notes.blocks import Kind
from ...workspace.notes.entries import leads_a_list
from ...workspace.notes.stamps import read_stamp
from ...workspace.privacy.layers import Layer, Note
from ...workspace.privacy.sessions import Session
from ...workspace.secrets.masking import MASK
from ...workspace.writing.plans import Remove, Skipped, Source
from ...workspace.writing.writer import Writer
from ..judging.judge import FEWEST_SHARED, Judge, Strictness
from ..judging.line_index import LineIndex
from ..judging.lines import Line
from .dedup_report import DedupReport, Duplicate

_RANKS = {Layer.LONG_TERM: 0, Layer.PROFILE: 1, Layer.DAILY: 2, Layer.OTHER: 3}


@dataclass(frozen=True)
class _Copy:
    """An entry. It stands at `order` in `section`: the heading above it, and the entries of its audience under that."""

    note: Note
    line: Line
    section: list[str]
    order: int

    @property
    def rank(self) -> tuple[int, bool, int, str, int]:
        """The best copy sorts first. Of two dated ones that is the newer, since a fact may have changed back."""
        day = (self.line.day or date.min).toordinal()
        number = self.line.number * (-1 if self.note.layer is Layer.DAILY else 1)
        return _RANKS[self.note.layer], self.line.private, -day, self.note.path, number

    @property
    def secrets(self) -> bool:
        return MASK in self.line.text

    @property
    def leans(self) -> bool:
        """Whether it takes its meaning from the lines around it, as `Status: done` and a step of a list do."""
        record = self.line.record
        label, value = split_label(record.text)
        vague = pattern("pronoun").match(record.text) or word_count(value) < (5 if label else 2)
        return bool(vague) or not record.lasts or record.step is not None

    def stands_as(self, other: "_Copy") -> bool:
        """Whether the other is right beside it, or its whole section was written into the note twice."""
        if self.section is other.section:
            return abs(self.order - other.order) == 1
        twice = len(self.section) > 2 and other.section[: len(self.section)] == self.section
        return twice and (self.note, self.order) == (other.note, other.order)


def _copies(workspace: Workspace) -> Iterator[_Copy]:
    """Saved chats, logs and backups are left as they are: they are there to be copies.

    So are a separate group's notes, on which nothing that it can't see may have a bearing.
    """
    for note in (note for note in workspace.notes() if not note.group):
        with suppress(WorkspaceError):  # `index` and `doctor` report the notes that can't be read.
            sections: dict[bool, list[str]] = {True: [], False: []}
            settings = settings_of(note, workspace.entries(note))
            for setting, following in zip(settings, [*settings[1:], None], strict=False):
                entry = setting.entry
                if entry.kind is Kind.HEADING:
                    sections |= {True: [], entry.private: []}
                section = sections[entry.private]
                section.append(entry.text.rstrip())
                if entry.kind in (Kind.BULLET, Kind.PARAGRAPH) and setting.around.standing is not Standing.RAW:
                    line = Line.of_entry(note.path, setting)
                    heads = label_alone(entry.text) or line.text.endswith((":", "："))
                    heads = heads or (following and leads_a_list(entry, following.entry))
                    if line.record.state is State.LIVE and not heads and not is_unfilled(line.text):
                        yield _Copy(note, line, section, len(section))


def _are_records(first: _Copy, second: _Copy) -> bool:
    """Whether they were noted on different days or at different times, however lasting what they say."""
    mine, other = first.line.record, second.line.record
    both = mine.standing is other.standing is Standing.RECORDED
    return both and (mine.written != other.written or (mine.clock != other.clock and bool(mine.clock and other.clock)))


class _Shelves:
    """The copies of one audience, kept apart so that a day's line is never looked for among those of other days."""

    def __init__(self, worst_first: Iterable[_Copy]) -> None:
        self._kept, self._recorded = LineIndex(), LineIndex()
        self._days: dict[date | None, LineIndex] = defaultdict(LineIndex)
        for copy in worst_first:
            for shelf in self._holding(copy.line):
                shelf.add(copy.line)

    def _holding(self, line: Line) -> list[LineIndex]:
        return [self._recorded, self._days[line.day]] if line.record.standing is Standing.RECORDED else [self._kept]

    def drop(self, line: Line) -> None:
        for shelf in self._holding(line):
            shelf.drop(line)

    def near(self, line: Line) -> Iterator[Line]:
        record = line.record
        recorded = self._days[line.day] if record.standing is Standing.RECORDED else self._recorded
        near = (*self._kept.near(record), *recorded.near(record))
        return (other for other in near if share_found(record.text, other.record.text) >= FEWEST_SHARED)


class _Sweep:
    """Settles the copies one at a time, worst first. A copy that another gave way to always stays."""

    def __init__(self, writer: Writer, judge: Judge, copies: Sequence[_Copy]) -> None:
        self.writer = writer
        self.judge = judge
        self.duplicates: list[Duplicate] = []
        self.removals: list[Remove] = []
        self._pinned: set[Source] = set()
        self._at = {copy.line.place: copy for copy in copies}
        # Shared entries are settled first and by themselves, so that private memory has no say in what a group sees.
        worst_first = sorted(copies, key=lambda copy: copy.rank, reverse=True)
        shared, private = ([copy for copy in worst_first if copy.line.private is flag] for flag in (False, True))
        self._shelves = {False: _Shelves(shared), True: _Shelves(private)}
        self._settle_all(shared, self._shelves[False])
        self._settle_all(private, *self._shelves.values())
        # Then the shared copies that repeat private memory are listed. Nothing private ever removes one.
        listed = {place for found in self.duplicates for place in (Source(found.path, found.line), found.of)}
        self._settle_all([copy for copy in shared if copy.line.place not in listed], self._shelves[True])

    def _covers(self, keeper: _Copy, copy: _Copy) -> bool:
        if keeper is copy or _are_records(keeper, copy) or not self.judge.repeats(keeper.line.record, copy.line.record):
            return False
        # Masked, all passwords read alike.
        if (copy.secrets or keeper.secrets) and read_stamp(copy.line.raw).text != read_stamp(keeper.line.raw).text:
            return False
        # Where each covers the other, only the worse one is the duplicate.
        return keeper.rank < copy.rank or not self.judge.repeats(copy.line.record, keeper.line.record)

    def _settle_all(self, copies: Sequence[_Copy], *among: _Shelves) -> None:
        for copy in copies:
            if copy.line.place in self._pinned:
                continue
            near = (self._at[line.place] for shelves in among for line in shelves.near(copy.line))
            keepers = sorted((other for other in near if self._covers(other, copy)), key=lambda other: other.rank)
            if keepers and self._settle(copy, keepers):
                self._shelves[copy.line.private].drop(copy.line)

    def _settle(self, copy: _Copy, keepers: list[_Copy]) -> bool:
        """List the copy, and say whether it goes."""
        line = copy.line
        keeper = next((other for other in keepers if not self._why_kept(copy, other)), keepers[0])
        removal = Remove(line.path, line.number, line.raw, sources=(line.place, keeper.line.place))
        kept = self._why_kept(copy, keeper)
        if not kept and copy.note.shared and (line.private or copy.note.layer is Layer.PROFILE):
            kept = self.writer.objection(removal)
        similarity = self.judge.similarity(keeper.line.text, line.text)
        self.duplicates.append(Duplicate(line.path, line.number, line.text, keeper.line.place, similarity, kept))
        if not kept:
            self.removals.append(removal)
            self._pinned.add(keeper.line.place)
        return not kept

    def _why_kept(self, copy: _Copy, keeper: _Copy) -> str | None:
        workspace, today = self.writer.workspace, self.writer.now.date()
        mine, other = copy.line.record, keeper.line.record

        def sees(session: Session, seen: _Copy) -> bool:
            return not seen.line.private and workspace.sees(session, seen.note, today)

        expires_first = workspace.settings.group_days is not None and (
            (keeper.note.date or date.max) < (copy.note.date or date.max)
        )
        if not copy.line.private and (keeper.line.private or expires_first):
            return "the only copy that a group can see"
        if sees(Session.SUBAGENT, copy) and not sees(Session.SUBAGENT, keeper):
            return "the only copy that a subagent can see"
        if copy.note.layer.curated and keeper.note.path != copy.note.path:
            return "the only copy in a file that every session starts with"
        if mine.standing is Standing.RECORDED and (
            mine.written != other.written or mine.clock not in ("", other.clock)
        ):
            return "it records when this was noted"
        if any(source.path == copy.note.path for source in read_stamp(keeper.line.raw).sources):
            return "the other copy cites it"
        if not Judge(None).repeats(other, mine, Strictness.SURE) or mine.act is not other.act:
            return "the other copy has other words or another heading, so it may not mean the same"
        return "it may mean something else where it stands" if copy.leans and not copy.stands_as(keeper) else None


def dedup(writer: Writer, judge: Judge) -> DedupReport:
    """List the duplicates and, unless the writer makes a dry run, remove those that can go."""
    # Judging is slow, so it is done before the lock is taken, and again only if a note has changed meanwhile.
    copies = list(_copies(writer.workspace))
    sweep = _Sweep(writer, judge, copies)
    with writer:
        if not writer.dry_run and (now := list(_copies(writer.workspace))) != copies:
            sweep = _Sweep(writer, judge, now)
        duplicates = sorted(sweep.duplicates, key=lambda duplicate: (duplicate.path, duplicate.line))
        skipped = [Skipped(d.text, d.kept, (Source(d.path, d.line), d.of)) for d in duplicates if d.kept]
        removals = sorted(sweep.removals, key=lambda removal: (removal.path, removal.line))
        report = writer.apply(removals, skipped)
    return DedupReport(**vars(report), duplicates=tuple(duplicates))
