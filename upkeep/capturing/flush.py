"""Flush: save what a conversation holds before its context window is compacted."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from ...language.markup import bare
from ...language.records import Record
from ...language.words import has_cjk, wording
from ...workspace.conventions import day_note, private_note, title_key
from ...workspace.errors import WorkspaceError
from ...workspace.placing import is_marked
from ...workspace.plans import Add, Change, Origin, Skipped, Update
from ...workspace.sessions import Audience, Session
from ...workspace.stamps import read_stamp
from ...workspace.writer import Writer
from ..classifying import sections
from ..classifying.kinds import Kind, read_kinds
from ..editing.remember import filed, replacement
from ..judging.conflicts import with_conflicts
from ..judging.judge import Judge
from ..judging.known import Finding, Known, Outcome
from ..judging.lines import lines_of
from ..judging.readers import Readers
from .capture import forgotten_in, item_line
from .dialogue import Message, messages_of
from .remarks import Remark, remarks_of, without_echoes
from .results import Category, Flushed
from .retractions import retractions
from .turns import Chat, Turn

log = logging.getLogger("agent_memsearch")

CONTEXT = ("Context for Next Session",)
_KINDS = {Category.DECISION: Kind.DECISION, Category.PREFERENCE: Kind.PREFERENCE, Category.CONCLUSION: Kind.LESSON}
_FACTS = (Kind.FACT, Kind.RULE, Kind.PERSONAL)
_OPEN = (Category.TASK, Category.ISSUE)
# MEMORY.md goes into every prompt, so it takes more to get there than into a day's note.
_LASTING_CONFIDENCE = {False: 0.7, True: 0.9}
_FACT_CONFIDENCE = 0.7
_SKIPPED = {Outcome.KNOWN: "already known", Outcome.SEEMS_KNOWN: "already known", Outcome.OUTDATED: "changed since"}
_MOST_MESSAGES = 600
_MOST_OPEN = 12
_MOST_SUMMARISED = 5
_RECENT = timedelta(hours=24)
_CORRECTED_WITHIN = timedelta(days=7)


@dataclass(frozen=True)
class _Lasting:
    remark: Remark
    headings: tuple[str, ...]


def _current(remarks: Sequence[Remark], writer: Writer, judge: Judge) -> list[Remark]:
    """The remarks that no later one replaces, or repeats word for word."""
    known, current = Known(judge), []
    for remark in reversed(remarks):
        record = remark.record(writer.now, writer.workspace.zone)
        if known.check(record, later=lambda line: True).outcome in (Outcome.NEW, Outcome.SEEMS_KNOWN):
            current.append(remark)
        known.expect("", record)
    return current[::-1]


def _lasting(remarks: Sequence[Remark], readers: Readers) -> Iterator[_Lasting]:
    """Decisions, preferences and findings, and the plain facts that a person states."""
    stated = [
        r for r in remarks if not r.turn.from_agent and not r.text.endswith(("?", "？")) and r.category not in _OPEN
    ]
    readings = read_kinds(readers.indexes.encoder, [remark.text for remark in stated])
    facts = {id(remark): reading.among(_FACTS) for remark, reading in zip(stated, readings, strict=True)}
    for remark in remarks:
        kind, chance = facts.get(id(remark), (Kind.NOISE, 0.0))
        is_fact = chance >= _FACT_CONFIDENCE and remark.confidence >= 1 - _FACT_CONFIDENCE
        sure = remark.confidence >= _LASTING_CONFIDENCE[remark.turn.from_agent]
        if is_fact and remark.category not in (Category.DECISION, Category.PREFERENCE):
            yield _Lasting(remark, sections.OF_KIND[kind].headings)
        elif remark.category and remark.category in _KINDS and (sure or is_fact):
            yield _Lasting(remark, sections.OF_KIND[_KINDS[remark.category]].headings)


class _Flush:
    def __init__(self, writer: Writer, readers: Readers, in_doubt: bool) -> None:
        self.writer = writer
        self.readers = readers
        self.in_doubt = in_doubt
        self.workspace = workspace = writer.workspace
        self.today = writer.now.date()
        self.main = writer.session is Session.MAIN
        self.audience = (not in_doubt and workspace.audience_of(writer.session)) or Audience.PRIVATE
        self.note = private_note(workspace, self.today) if in_doubt else day_note(workspace, self.today, self.audience)
        self.skipped: list[Skipped] = []
        self.seemingly_known: list[Remark] = []
        """What a person said that MEMORY.md seems to say already. It goes to the day's note instead."""

    def messages(self, turns: Sequence[Turn]) -> list[Message]:
        unlabelled = (
            Chat.DIRECT if self.main else Chat.SUBAGENT if self.writer.session is Session.SUBAGENT else Chat.GROUP
        )
        is_forgotten = forgotten_in(self.workspace, guests_only=not self.main)
        messages = messages_of(turns, self.workspace.settings, is_forgotten, unlabelled)
        note = self.workspace.note(self.note)
        if note and note.shared:
            messages = [message for message in messages if not is_marked(message.turn.text)]
        separate = self.workspace.rules.separate_groups
        if self.audience is not Audience.PRIVATE or (separate and note and note.shared):
            own = [message for message in messages if message.turn.chat in (None, unlabelled)]
            own = [message for message in own if not separate or message.turn.group in (None, self.workspace.group)]
            if len(own) < len(messages):
                log.warning("left out the turns that are not known to be from this %s chat", unlabelled)
            messages = own
        return messages[-_MOST_MESSAGES:]

    def without_outdated(self, remarks: Sequence[Remark]) -> list[Remark]:
        """Without what the agent says against MEMORY.md or the last days' notes: it may have read an older one."""
        workspace, note = self.workspace, self.workspace.note(self.note)
        claims = [remark for remark in remarks if remark.turn.from_agent and remark.category]
        if not (claims and self.main and note and not note.shared):
            return list(remarks)
        known = Known(self.readers.judge)
        for each in workspace.notes():
            if each.layer.curated or (each.date and timedelta(0) <= self.today - each.date <= _CORRECTED_WITHIN):
                with suppress(WorkspaceError):
                    for line in lines_of(workspace, each.path):
                        known.add(line)
        checked = ((claim, known.check(claim.record(self.writer.now, workspace.zone))) for claim in claims)
        outdated = {id(claim) for claim, finding in checked if finding.outcome is Outcome.OUTDATED}
        return [remark for remark in remarks if id(remark) not in outdated]

    def _new(self, adds: Sequence[tuple[Remark, Add, Record]]) -> Iterator[tuple[Add, Finding]]:
        """Those of the additions to one file that its readers don't know."""
        records = [record for _, _, record in adds]
        known = self.readers.of([adds[0][1].path], records) if adds and not self.in_doubt else Known(self.readers.judge)
        for remark, add, record in adds:
            finding = known.check(record)
            may_be_new = finding.outcome is Outcome.SEEMS_KNOWN and not remark.turn.from_agent
            if may_be_new and add.path != self.note:
                self.seemingly_known.append(remark)
            elif finding.outcome in _SKIPPED and not may_be_new:
                self.skipped.append(Skipped(remark.text, _SKIPPED[finding.outcome], finding.sources))
            else:
                known.expect(add.path, record)
                yield add, finding

    def _is_promoted(self, remark: Remark) -> bool:
        own = remark.origin is not Origin.OTHER and remark.turn.chat is not Chat.GROUP
        return self.main and own and not remark.passing

    def to_long_term(self, lasting: Sequence[_Lasting]) -> Iterator[Change]:
        """Only a line that we wrote is replaced. One that a person wrote stays, and the dated news joins it."""
        path = self.workspace.long_term_path() if self.main else ""
        adds = []
        for item in lasting:
            if self._is_promoted(remark := item.remark):
                day = remark.turn.time.date() if remark.turn.time else self.today
                add = Add(path, remark.text, item.headings, day, remark.origin, audience=Audience.PRIVATE)
                adds.append((remark, *filed(self.workspace, add)))
        replaced: set[int] = set()
        for add, finding in self._new(adds):
            update = replacement(self.writer, finding, add)
            if update and update.line not in replaced and read_stamp(update.old).origin in (Origin.AGENT, add.origin):
                replaced.add(update.line)
                yield update
            else:
                yield add

    def to_items(self, lasting: Sequence[_Lasting]) -> Iterator[Change]:
        """What may not go into MEMORY.md stays in the day's note."""
        now, adds = self.writer.now, []
        for remark in [*(item.remark for item in lasting if not self._is_promoted(item.remark)), *self.seemingly_known]:
            time = said if (said := remark.turn.time) and said.date() == self.today else now
            add = item_line(remark, self.note, time, self.audience)
            adds.append((remark, add, remark.record(now, self.workspace.zone)))
        return (add for add, _ in self._new(adds))

    def _context_so_far(self) -> str:
        note = self.workspace.note(self.note)
        blind = self.in_doubt or note is None or not (self.main or note.shared)
        if blind or note is None or not (self.workspace.root / self.note).is_file():
            return ""
        return "\n".join(
            wording(bare(entry.text))
            for entry in self.workspace.entries(note)
            if title_key(CONTEXT[0]) in map(title_key, entry.headings) and not (note.shared and entry.private)
        )

    def to_context(self, remarks: Sequence[Remark]) -> Iterator[Change]:
        """A summary made of the surest remarks, and a line for each open item."""
        latest = max((remark.turn.time for remark in remarks if remark.turn.time), default=self.writer.now)
        recent = [remark for remark in remarks if latest - (remark.turn.time or latest) <= _RECENT]
        settled = [remark for remark in recent if remark.category not in _OPEN]
        surest = sorted(settled, key=lambda remark: -remark.confidence)[:_MOST_SUMMARISED]
        written = self._context_so_far()
        summary = [remark for remark in settled if remark in surest and wording(bare(remark.text)) not in written]
        if summary:
            origins = {remark.origin for remark in summary}
            text = "; ".join(remark.text.rstrip(".。") for remark in summary)
            yield self._context_line(
                "摘要：" if has_cjk(text) else "Summary: ",
                text,
                Origin.OTHER if Origin.OTHER in origins else Origin.AGENT,
            )
        for remark in [remark for remark in recent if remark.category in _OPEN][-_MOST_OPEN:]:
            if wording(bare(remark.text)) not in written:
                yield self._context_line("未结：" if has_cjk(remark.text) else "Open: ", remark.text, remark.origin)

    def _context_line(self, label: str, text: str, origin: Origin | None) -> Add:
        return Add(self.note, label + text, CONTEXT, origin=origin, audience=self.audience)

    def warn_if_overfull(self) -> None:
        path, limit = self.workspace.long_term_path(), self.workspace.settings.memory_max_chars
        if self.main and (self.workspace.root / path).is_file() and len(self.workspace.read(path)) > limit:
            log.warning("%s is over %d characters, so a prompt may cut it; run `memsearch compress`", path, limit)


def flush_turns(writer: Writer, readers: Readers, turns: Sequence[Turn], in_doubt: bool) -> Flushed:
    """Save what lasts to MEMORY.md, and a summary and the open items to the day's note.

    Outside the main session all of it goes to the day's note: the private one, with no duplicate check, if the
    session is `in_doubt`.
    """
    job = _Flush(writer, readers, in_doubt)
    messages = job.messages(turns)
    remarks = remarks_of(messages, readers.indexes.encoder)
    remarks = job.without_outdated(without_echoes(remarks, readers.judge, writer.now, writer.workspace.zone))
    lasting = list(_lasting(remarks, readers))
    stated = {id(item.remark) for item in lasting}
    current = _current([remark for remark in remarks if remark.category or id(remark) in stated], writer, readers.judge)
    lasting = [item for item in lasting if item.remark in current]
    if lasting and not in_doubt:
        readers.prepare(job.workspace.long_term_path() if job.main else job.note)
    with writer:
        changes = [*job.to_long_term(lasting), *job.to_items(lasting), *job.to_context(current)]
        replaced = {(change.path, change.line) for change in changes if isinstance(change, Update)}
        taken_back = retractions(writer, messages) if job.main else ()
        draft = writer.draft([*(each for each in taken_back if (each.path, each.line) not in replaced), *changes])
        report = with_conflicts(writer.commit(draft, job.skipped), draft)
    job.warn_if_overfull()
    return Flushed(**vars(report))
