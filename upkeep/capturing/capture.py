"""Capture: what is worth keeping from chats, added to the note of its day."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from ...workspace.conventions import day_note, private_note
from ...workspace.errors import ServiceError
from ...workspace.forgotten import Forgotten, wording
from ...workspace.layout import Workspace
from ...workspace.marks import MARK
from ...workspace.plans import Add, Skipped
from ...workspace.secrets import redact
from ...workspace.sessions import Audience
from ...workspace.writer import Writer
from ..judging.judge import Verdict
from ..judging.known import Known, Match
from .checkpoint import Checkpoint
from .remarks import Message, Remark, messages_of, remarks_of
from .results import Captured, Item
from .turns import Chat, Reading, Turn

log = logging.getLogger("agent_memsearch")

ITEMS = ("Today's Items",)


@dataclass(frozen=True)
class _Line:
    remark: Remark
    change: Add


def item_line(remark: Remark, path: str, time: datetime, audience: Audience) -> Add:
    return Add(path, f"{time:%H:%M} {remark.text}", ITEMS, origin=remark.origin, audience=audience)


def _lines(workspace: Workspace, remarks: Sequence[Remark], now: datetime) -> Iterator[_Line]:
    note_for = cache(lambda day, audience: day_note(workspace, day, audience))
    for remark in remarks:
        turn = remark.turn
        time = (turn.time or now).astimezone(workspace.zone)
        audience = Audience.SHARED if turn.chat is Chat.GROUP else Audience.PRIVATE
        sure = turn.chat in (None, Chat.DIRECT, Chat.GROUP) and not MARK.search(turn.text)
        path = note_for(time.date(), audience) if sure else private_note(workspace, time.date())
        yield _Line(remark, item_line(remark, path, time, audience))


def _repeats(lines: Sequence[_Line], known: Known) -> Iterator[tuple[_Line, Match]]:
    """The lines that their readers know already. All are bound for notes of one audience."""
    matches = known.check([line.remark.text for line in lines], lines[-1].change.path)
    last_said = {(line.change.path, wording(line.remark.text)): place for place, line in enumerate(lines)}
    rest: list[tuple[_Line, Match]] = []
    for place, (line, match) in enumerate(zip(lines, matches, strict=True)):
        # Read a second time, "port 80" seems to change "port 81", which in truth came after it.
        changed = match.chunk if match.verdict is Verdict.UPDATE else None
        if changed and last_said.get((changed.path, wording(changed.text)), -1) > place:
            yield line, match
        else:
            rest.append((line, match))
    if len(rest) < len(lines):  # The outdated lines had a say in the verdicts on those after them.
        yield from _repeats([line for line, _ in rest], known)
    else:
        yield from ((line, match) for line, match in rest if match.verdict is Verdict.DUPLICATE)


def _write(writer: Writer, known: Known, messages: Sequence[Message]) -> Captured:
    workspace = writer.workspace
    forgotten = Forgotten(workspace)
    remarks = [
        remark
        for remark in remarks_of(messages, known.indexes.encoder)
        if remark.category in workspace.settings.categories and remark.text not in forgotten
    ]
    by_audience: dict[bool, list[_Line]] = {}
    lines = list(_lines(workspace, remarks, writer.now))
    for line in lines:
        note = workspace.note(line.change.path)
        by_audience.setdefault(bool(note and note.shared), []).append(line)
    repeats = {id(line): match for group in by_audience.values() for line, match in _repeats(group, known)}
    new = [line for line in lines if id(line) not in repeats]
    skipped = [
        Skipped(redact(line.remark.text), "already known", repeats[id(line)].sources)
        for line in lines
        if id(line) in repeats
    ]
    report = writer.apply([line.change for line in new], skipped)
    items = [
        Item(line.remark.turn.index, line.remark.category, redact(line.remark.text), line.change.path)
        for line in new
        if line.remark.category
    ]
    return Captured(**vars(report), items=tuple(items))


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


def capture_turns(writer: Writer, known: Known, turns: Sequence[Turn]) -> Captured:
    """Capture all of these turns, however old. The checkpoint stays where it is."""
    with writer:
        captured = _write(writer, known, list(messages_of(turns, writer.workspace.settings)))
        checkpoint = Checkpoint.load(writer.workspace)
        if not checkpoint.exists:
            _introduce(writer.workspace)
            if not writer.dry_run:
                checkpoint.save()
        return captured


def capture_sessions(writer: Writer, known: Known, read_since: Callable[[datetime], Reading]) -> Captured:
    """Capture what the workspace's sessions have said since the checkpoint, and move it on."""
    with writer:
        checkpoint = Checkpoint.load(writer.workspace)
        reading = read_since(checkpoint.start(writer.now))
        messages = messages_of(reading.turns, writer.workspace.settings)
        captured = _write(writer, known, [one for one in messages if checkpoint.is_new(one.turn, writer.now)])
        if not checkpoint.exists:
            _introduce(writer.workspace)
        if not writer.dry_run:
            checkpoint.advance(reading.turns, writer.now, complete=not reading.failures)
            checkpoint.save()
        if reading.failures:
            raise ServiceError(
                f"{reading.failures} transcript(s) could not be read, and the rest were captured; "
                "run `memsearch capture` to see which, then mend or move them"
            )
        return captured
