"""Capture: chats are saved whole, and their highlights are added to the note of their day."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache

from ...language.lexicon import pattern
from ...language.records import Record
from ...language.words import wording
from ...workspace.errors import ServiceError
from ...workspace.layout import Workspace
from ...workspace.notes.conventions import day_note, private_note
from ...workspace.privacy.sessions import Audience, Session
from ...workspace.secrets.masking import redact
from ...workspace.writing.forgotten import Forgotten
from ...workspace.writing.placing import is_marked
from ...workspace.writing.plans import Add, Origin, Skipped
from ...workspace.writing.writer import Writer
from ..judging.forgetting import is_forgotten
from ..judging.known import Novelty, Ruling
from ..judging.lines import Line
from ..judging.readers import Readers
from .checkpoint import Checkpoint
from .dialogue import IsForgotten, Message, messages_of
from .prose import is_skipped
from .remarks import Remark, remarks_of, without_echoes
from .results import Captured, Item
from .retractions import retractions
from .saved_chats import keep_chats, without_chats
from .turns import Chat, Reading, Turn

log = logging.getLogger("agent_memsearch")

ITEMS = ("Today's Items",)


@dataclass(frozen=True)
class _Item:
    remark: Remark
    change: Add
    record: Record


@dataclass(frozen=True)
class CapturePlan:
    """`changes` add `items` to the days' notes. `noted` is the remarks that the notes will then hold, by note."""

    changes: list[Add]
    skipped: list[Skipped]
    items: list[Item]
    noted: list[tuple[str, Remark]]


def _lines(workspace: Workspace, remarks: Sequence[Remark], now: datetime) -> Iterator[_Item]:
    note_for = cache(lambda day, audience, group: day_note(workspace.seen_by(group), day, audience))
    for remark in remarks:
        turn = remark.turn
        time = (turn.time or now).astimezone(workspace.zone)
        audience = workspace.seen_by(turn.group).audience_of(Session.GROUP if turn.chat is Chat.GROUP else Session.MAIN)
        sure = audience and turn.chat in (None, Chat.DIRECT, Chat.GROUP) and not is_marked(turn.text)
        path = note_for(time.date(), audience, turn.group) if sure else private_note(workspace, time.date())
        text, passing = f"{time:%H:%M} {remark.text}", remark.passing and remark.origin is not Origin.OTHER
        add = Add(path, text, ITEMS, origin=remark.origin, passing=passing, audience=audience or Audience.PRIVATE)
        yield _Item(remark, add, remark.record(now, workspace.zone))


def _repeats(lines: Sequence[_Item], readers: Readers) -> Iterator[tuple[_Item, Ruling]]:
    """The lines that their readers know already. All are bound for notes of one audience.

    A person's line counts only if it is the same text, since the judge can be wrong about a rewording.
    """
    known = readers.of([line.change.path for line in lines], [line.record for line in lines])
    last_said = {wording(line.record.text): place for place, line in enumerate(lines)}
    for place, line in enumerate(lines):
        # Read a second time, "port 80" seems to change "port 81", which in truth came after it.
        def later(noted: Line, place: int = place, record: Record = line.record) -> bool:
            said_again = noted.is_written and last_said.get(wording(noted.record.text), -1) > place
            return said_again or noted.record.is_later_than(record)

        # The summary that `flush` writes repeats earlier lines, and is no later word on them.
        summaries = [noted for noted in known.near(line.record) if pattern("summary").match(noted.text)]
        finding = known.check(line.record, later, summaries)
        is_echo = line.remark.turn.from_agent and finding.outcome in (Novelty.SEEMS_KNOWN, Novelty.OUTDATED)
        if finding.outcome is Novelty.KNOWN or is_echo:
            yield line, finding
        else:
            known.expect(line.change.path, line.record)


def forgotten_in(workspace: Workspace, *, guests_only: bool = False) -> IsForgotten:
    """What is said in a group is checked only against what that group could read, lest it learn of the rest."""
    lists = cache(lambda guests, group: Forgotten(workspace.seen_by(group or workspace.group), for_guests=guests))
    return lambda turn, text: is_forgotten(text, lists(guests_only or turn.chat is Chat.GROUP, turn.group))


def remarks_to_keep(
    writer: Writer, readers: Readers, messages: Sequence[Message], is_new: Callable[[Turn], bool], forgot: IsForgotten
) -> list[Remark]:
    remarks = remarks_of(messages, is_new, readers.indexes.encoder)
    remarks = without_echoes(remarks, readers.judge, writer.now, writer.workspace.zone)
    # An answer or a wrapped sentence has its words only now.
    remarks = [remark for remark in remarks if remark.category and not forgot(remark.turn, remark.text)]
    return [remark for remark in remarks if not is_skipped(remark.text, writer.workspace.settings.skip_patterns)]


def plan_capture(writer: Writer, readers: Readers | None, remarks: Sequence[Remark]) -> CapturePlan:
    """Each remark for the note of its day and audience, unless its readers know it. With no `readers`, every one."""
    workspace = writer.workspace
    lines = list(_lines(workspace, remarks, writer.now))
    by_audience: dict[tuple[bool, str | None], list[_Item]] = {}
    for line in lines:
        note = workspace.note(line.change.path)
        by_audience.setdefault((note.shared, note.group) if note else (False, None), []).append(line)
    repeats = {
        id(line): found
        for (_, group), alike in by_audience.items()
        for line, found in (_repeats(alike, readers.seen_by(group)) if readers else ())
    }
    plan = CapturePlan([], [], [], [])
    for line in lines:
        remark, found = line.remark, repeats.get(id(line))
        if found is None and remark.category:
            plan.changes.append(line.change)
            plan.items.append(Item(remark.turn.index, remark.category, redact(remark.text), line.change.path))
            plan.noted.append((line.change.path, remark))
        elif found:
            plan.skipped.append(Skipped(redact(remark.text), "already known", found.sources))
            if found.outcome is Novelty.KNOWN and found.line:
                plan.noted.append((found.line.path, remark))
    return plan


def _write(writer: Writer, readers: Readers, turns: Sequence[Turn], is_new: Callable[[Turn], bool]) -> Captured:
    settings, forgot = writer.workspace.settings, forgotten_in(writer.workspace)
    messages = messages_of(turns, settings, forgot)
    remarks = remarks_to_keep(writer, readers, messages, is_new, forgot)
    plan = plan_capture(writer, readers, [remark for remark in remarks if remark.category in settings.categories])
    draft = writer.draft([*retractions(writer, messages), *plan.changes])
    saved = keep_chats(draft, writer.now, messages, is_new, forgot)
    report = writer.commit(draft, plan.skipped)
    captured = Captured(**vars(report), items=tuple(plan.items), turns=saved)
    return replace(captured, changes=without_chats(report.changes))


def _introduce(workspace: Workspace) -> None:
    if workspace.settings.direct_chats == "private":
        log.warning(
            "what comes from direct chats goes to %s/private/, which groups never see; "
            'for the plain daily note, set "direct_chats": "shared"',
            workspace.relative(workspace.memory_dir),
        )
    else:
        log.warning(
            '"direct_chats" is "shared": what comes from direct chats goes to the daily note, which groups read'
        )


def capture_turns(writer: Writer, readers: Readers, turns: Sequence[Turn]) -> Captured:
    """Capture all of these turns, however old. The checkpoint stays where it is."""
    with writer:
        captured = _write(writer, readers, turns, lambda turn: True)
        if not Checkpoint.path(writer.workspace).exists():
            _introduce(writer.workspace)
            if not writer.dry_run:
                Checkpoint().save(writer.workspace)
        return captured


def capture_sessions(writer: Writer, readers: Readers, read_since: Callable[[datetime], Reading]) -> Captured:
    """Capture what the workspace's sessions have said since the checkpoint, and move it on."""
    with writer:
        workspace, now = writer.workspace, writer.now
        checkpoint, overlap = Checkpoint.of(workspace), timedelta(minutes=workspace.settings.active_minutes)
        reading = read_since(checkpoint.start(now, overlap))
        captured = _write(writer, readers, reading.turns, lambda turn: checkpoint.is_new(turn, now, overlap))
        if not Checkpoint.path(workspace).exists():
            _introduce(workspace)
        if not writer.dry_run:
            checkpoint.advance(reading.turns, now, overlap, complete=not reading.failures)
            checkpoint.save(workspace)
        if reading.failures:
            raise ServiceError(
                f"{reading.failures} transcript(s) could not be read, and the rest were captured; "
                "run `memsearch capture` to see which, then mend or move them"
            )
        return captured
