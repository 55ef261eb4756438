"""`dedup`: the entries that repeat another, and which of them can go with no reader losing a fact."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from ...indexer.indexes import BOTH
from ...language.markup import is_unfilled, label_alone, undated
from ...language.words import CJK
from ...workspace.blocks import Kind
from ...workspace.entries import Entry
from ...workspace.errors import WorkspaceError
from ...workspace.forgotten import wording
from ...workspace.layers import Layer, Note
from ...workspace.layout import Workspace
from ...workspace.plans import Origin, Remove, Skipped, Source
from ...workspace.sessions import Audience, Session
from ...workspace.stamps import read_stamp
from ...workspace.writer import Writer
from ..judging.judge import Verdict
from ..judging.known import Known, statement
from .dedup_report import DedupReport, Duplicate

_NEIGHBOURS = 5
_RANKS = {Layer.LONG_TERM: 0, Layer.PROFILE: 1, Layer.DAILY: 2, Layer.OTHER: 3}
# A heading that sorts entries by kind, where another would name what they are about.
_GENERAL = re.compile(
    r"\b(?:notes?|items?|log|memory|misc\w*|other|general|today|daily|facts?|preferences?|decisions?|context|lessons?"
    r"|patterns?|skills?|sessions?|summary|user|personal|work|projects|people|morning|afternoon|evening)\b"
    r"|笔记|备注|事项|记录|记忆|其他|今[日天]|偏好|决[定策]|背景|经验|教训|技能|会话|总结|用户|个人|工作|[上下]午|晚上",
    re.IGNORECASE,
)
_NEEDS_CONTEXT = re.compile(
    r"[^:：]{1,20}(?:: |：).{0,24}$|(?:it|its|he|she|they|this|that)\b|[它他她这那]", re.IGNORECASE
)
_WORD = re.compile(rf"[{CJK}]{{1,2}}|[^\W{CJK}]+")


@dataclass(frozen=True)
class _Copy:
    note: Note
    entry: Entry
    text: str
    label: str

    @property
    def place(self) -> Source:
        return Source(self.note.path, self.entry.start_line)

    @property
    def rank(self) -> tuple[int, bool, int, str, int]:
        """The best copy sorts first. Of two dated ones that is the newer, since a fact may have changed back."""
        day = (self.entry.date or date.min).toordinal()
        line = self.entry.start_line * (-1 if self.note.layer is Layer.DAILY else 1)
        return _RANKS[self.note.layer], self.entry.private, -day, self.note.path, line

    @property
    def vague(self) -> bool:
        """Whether it leans on its surroundings, as `Status: done` does. Only its very words then repeat it."""
        return bool(_NEEDS_CONTEXT.match(self.text)) or len(_WORD.findall(self.text)) < 3

    @property
    def subject(self) -> str:
        """What the nearest label or heading says that the entry is about, if the entry doesn't say so itself."""
        title = (self.label or undated(self.entry.headings[-1] if self.entry.headings else "")).casefold()
        own = self.text.casefold()
        return "" if _GENERAL.search(title) or all(word in own for word in _WORD.findall(title)) else title


def _copies(workspace: Workspace) -> Iterator[_Copy]:
    for note in workspace.notes():
        with suppress(WorkspaceError):  # `index` and `doctor` report the notes that can't be read.
            labels = {True: "", False: ""}
            for entry in workspace.entries(note):
                label, text = label_alone(entry.text) if entry.kind is Kind.PARAGRAPH else "", statement(entry.text)
                if entry.kind is not Kind.BULLET:
                    labels[entry.private] = label or ""
                if entry.kind in (Kind.BULLET, Kind.PARAGRAPH) and not (entry.managed or label or is_unfilled(text)):
                    yield _Copy(note, entry, text, labels[entry.private])


Covers = dict[str, dict[str, float]]
"""For each statement, the other statements that say all that it says, with their similarity."""


def _covers(known: Known, copies: Sequence[_Copy], audiences: Sequence[Audience]) -> Covers:
    texts = list(dict.fromkeys(copy.text for copy in copies))
    pairs: dict[tuple[str, str], None] = {}
    for text, nears in zip(texts, known.indexes.similar(texts, audiences, k=_NEIGHBOURS), strict=True):
        for other in dict.fromkeys(statement(near.chunk.text) for near in nears if near.chunk.whole):
            if other != text:
                pairs |= dict.fromkeys([(other, text), (text, other)])
    covers: Covers = defaultdict(dict)
    for (cover, text), comparison in zip(pairs, known.compare(list(pairs)), strict=True):
        if comparison.verdict is Verdict.DUPLICATE:
            covers[text][wording(cover)] = comparison.similarity
    return covers


class _Sweep:
    """Settles the copies one at a time, worst first. A copy that another gave way to always stays."""

    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.duplicates: list[Duplicate] = []
        self.removals: list[Remove] = []
        self._gone: set[Source] = set()
        self._pinned: set[Source] = set()

    def settle(self, copies: Sequence[_Copy], among: Sequence[_Copy], covers: Covers) -> None:
        by_wording: dict[str, list[_Copy]] = defaultdict(list)
        for copy in sorted(among, key=lambda copy: copy.rank):
            by_wording[wording(copy.text)].append(copy)
        for copy in sorted(copies, key=lambda copy: copy.rank, reverse=True):
            own = wording(copy.text)
            similarities = {**({} if copy.vague else covers.get(copy.text, {})), own: 1.0}
            keepers = [
                (other, similarity)
                for text, similarity in similarities.items()
                for other in by_wording[text]
                # Where each covers the other, only the worse one is the duplicate.
                if other.rank < copy.rank or (text != own and own not in covers.get(other.text, {}))
                if other.place not in self._gone
            ]
            if keepers and copy.place not in self._pinned:
                self._settle(copy, sorted(keepers, key=lambda pair: pair[0].rank))

    def _settle(self, copy: _Copy, keepers: list[tuple[_Copy, float]]) -> None:
        keeper, similarity = next((pair for pair in keepers if not self._why_kept(copy, pair[0])), keepers[0])
        removal = Remove(copy.note.path, copy.entry.start_line, copy.entry.text, sources=(copy.place, keeper.place))
        kept = self._why_kept(copy, keeper)
        if not kept and copy.note.shared and (copy.entry.private or copy.note.layer is Layer.PROFILE):
            kept = self.writer.objection(removal)
        self.duplicates.append(
            Duplicate(copy.note.path, copy.entry.start_line, copy.text, keeper.place, similarity, kept)
        )
        if not kept:
            self.removals.append(removal)
            self._gone.add(copy.place)
            self._pinned.add(keeper.place)

    def _why_kept(self, copy: _Copy, keeper: _Copy) -> str | None:
        workspace, today = self.writer.workspace, self.writer.now.date()

        def sees(session: Session, seen: _Copy) -> bool:
            return not seen.entry.private and workspace.sees(session, seen.note, today)

        expires_first = workspace.settings.group_days is not None and (
            (keeper.note.date or date.max) < (copy.note.date or date.max)
        )
        if not copy.entry.private and (keeper.entry.private or expires_first):
            return "the only copy that a group can see"
        if sees(Session.SUBAGENT, copy) and not sees(Session.SUBAGENT, keeper):
            return "the only copy that a subagent can see"
        if copy.note.layer in (Layer.LONG_TERM, Layer.PROFILE) and keeper.note.path != copy.note.path:
            return "the only copy in a file that every session starts with"
        if copy.subject != keeper.subject and (copy.vague or (copy.subject and keeper.subject)):
            return "it may be about something else under its own heading"
        stamp = read_stamp(keeper.entry.text)
        if stamp.origin is Origin.OTHER and read_stamp(copy.entry.text).origin is not Origin.OTHER:
            return "the other copy is someone else's words"
        return "the other copy cites it" if any(source.path == copy.note.path for source in stamp.sources) else None

    def note_across(self, shared: Sequence[_Copy], private: Sequence[_Copy], covers: Covers) -> None:
        """List the shared copies that repeat private memory. Nothing private ever removes one."""
        listed = {Source(duplicate.path, duplicate.line) for duplicate in self.duplicates} | self._pinned
        listed |= {duplicate.of for duplicate in self.duplicates}
        self.settle([copy for copy in shared if copy.place not in listed], private, covers)


def dedup(writer: Writer, known: Known) -> DedupReport:
    """List the duplicates and, unless the writer makes a dry run, remove those that can go.

    Shared entries are settled first and by themselves, so that private memory has no say in what a group sees.
    """
    # The verdicts are slow and don't depend on line numbers, so they are reached before the lock is taken.
    copies = list(_copies(writer.workspace))
    shared_covers = _covers(known, [copy for copy in copies if not copy.entry.private], (Audience.SHARED,))
    private_covers = _covers(known, [copy for copy in copies if copy.entry.private], BOTH)
    with writer:
        copies = list(_copies(writer.workspace))
        shared, private = ([copy for copy in copies if copy.entry.private is flag] for flag in (False, True))
        sweep = _Sweep(writer)
        sweep.settle(shared, shared, shared_covers)
        sweep.settle(private, copies, private_covers)
        sweep.note_across(shared, private, private_covers)
        duplicates = sorted(sweep.duplicates, key=lambda duplicate: (duplicate.path, duplicate.line))
        skipped = [Skipped(d.text, d.kept, (Source(d.path, d.line), d.of)) for d in duplicates if d.kept]
        sweep.removals.sort(key=lambda removal: (removal.path, removal.line))
        report = writer.apply(sweep.removals, skipped)
    return DedupReport(**vars(report), duplicates=tuple(duplicates))
