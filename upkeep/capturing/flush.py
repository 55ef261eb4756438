"""Saving one chat before it is compacted: capture, built-in consolidation of what was captured, and a handover."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from datetime import timedelta

from ...language.markup import bare
from ...language.words import has_cjk, wording
from ...workspace.notes.conventions import day_note, private_note, title_key
from ...workspace.notes.entries import parse_entries
from ...workspace.privacy.sessions import Audience, Session
from ...workspace.writing.drafts import Draft
from ...workspace.writing.placing import is_marked
from ...workspace.writing.plans import Add, Change, Origin, Remove, Report, Skipped, Update
from ...workspace.writing.writer import Writer
from ..distilling.distillers import BuiltIn
from ..distilling.material import Candidate, Job, Material
from ..distilling.runs import Consolidation
from ..distilling.statements import statements_of
from ..judging.lines import entries_of
from ..judging.readers import Readers
from .capture import CapturePlan, forgotten_in, plan_capture, remarks_to_keep
from .dialogue import IsForgotten, Message, messages_of
from .remarks import Remark
from .results import Category, Flushed
from .retractions import retractions
from .saved_chats import keep_chats, without_chats
from .turns import Chat, Turn

log = logging.getLogger("agent_memsearch")

CONTEXT = ("Context for Next Session",)
_OPEN = (Category.TASK, Category.ISSUE)
_MOST_MESSAGES = 600
_MOST_OPEN = 12
_MOST_SUMMARISED = 5
_RECENT = timedelta(hours=24)


class _ChatConsolidation(Consolidation):
    """Consolidation of one chat's lines. The plan begins with the changes `first`, which write those lines.

    `finish` adds the rest to its draft.
    """

    job = Job.FLUSH

    def __init__(
        self, writer: Writer, captured: CapturePlan, first: Sequence[Change], finish: Callable[[Draft], object]
    ) -> None:
        super().__init__(writer)
        self._noted = [(path, remark) for path, remark in captured.noted if not remark.passing]
        self._first = first
        self._finish = finish

    def gather(self) -> Material:
        material, draft = Material(self.workspace, self.job, self.today), self.writer.draft(self._first)
        said = {wording(bare(remark.text)) for _, remark in self._noted}
        for note in filter(None, map(self.workspace.note, sorted({path for path, _ in self._noted}))):
            # As private, since no change to a shared file may rest on a line that isn't written yet.
            entries = parse_entries("".join(draft.file(note.path).text.lines), note.date, private=True)
            statements = statements_of(note, entries, self.today)
            material.statements += [statement for statement in statements if wording(statement.text) in said]
        return material

    def change(self, candidate: Candidate, material: Material) -> Change:
        """The entry records who said it, as one from `remember` does."""
        change = super().change(candidate, material)
        return replace(change, origin=candidate.statements[0].origin) if isinstance(change, Add | Update) else change

    def draft(self, material: Material, changes: list[Change], moves: Mapping[str, str]) -> Draft:
        replaced = {(change.path, change.line) for change in changes if isinstance(change, Update | Remove)}
        first = (each for each in self._first if not (isinstance(each, Remove) and (each.path, each.line) in replaced))
        return self.writer.draft([*first, *changes])

    def commit(self, draft: Draft, skipped: list[Skipped]) -> Report:
        self._finish(draft)
        return super().commit(draft, skipped)

    def is_logged(self, did_anything: bool) -> bool:
        return False

    def checkpoint(self, material: Material, moves: Mapping[str, str]) -> None:
        """The night still reads these notes whole."""


def _own_messages(writer: Writer, turns: Sequence[Turn], audience: Audience, forgot: IsForgotten) -> list[Message]:
    """If others will read what is saved, only those that are known to be from this chat."""
    workspace, session = writer.workspace, writer.session
    chat = Chat.DIRECT if session is Session.MAIN else Chat(session)
    messages = messages_of(turns, workspace.settings, forgot, chat)
    separate = workspace.rules.separate_groups
    if audience is not Audience.PRIVATE or (chat is Chat.DIRECT and workspace.settings.direct_chats == "shared"):
        own = [message for message in messages if message.turn.chat in (None, chat)]
        own = [message for message in own if not separate or message.turn.group in (None, workspace.group)]
        if len(own) < len(messages):
            log.warning("left out the turns that are not known to be from this %s chat", chat)
        messages = [message for message in own if not is_marked(message.turn.text)]
    return messages


def _in_own_chat(turn: Turn, writer: Writer, audience: Audience) -> Turn:
    """A guest may write only to the session's own chat, whatever the transcript says."""
    chat = Chat.UNKNOWN if audience is Audience.PRIVATE else Chat.GROUP
    return replace(turn, chat=chat, group=writer.workspace.group)


def _for_todays_note(remark: Remark, writer: Writer, audience: Audience) -> Remark:
    """The remark as if said today in the session's own chat, since a guest may write to no other note."""
    time = remark.turn.time
    today = time if time and time.astimezone(writer.workspace.zone).date() == writer.now.date() else None
    return replace(remark, turn=replace(_in_own_chat(remark.turn, writer, audience), time=today))


def _handover(writer: Writer, path: str, audience: Audience, remarks: Sequence[Remark], blind: bool) -> Iterator[Add]:
    """A summary made of the surest remarks, and a line for each open item. Unless `blind`, none that stands there."""
    entries = [] if blind else entries_of(writer.workspace, path, for_its_readers=True)
    handed_over = (entry for entry in entries if title_key(CONTEXT[0]) in map(title_key, entry.headings))
    written = "\n".join(wording(bare(entry.text)) for entry in handed_over)

    latest = max((remark.turn.time for remark in remarks if remark.turn.time), default=writer.now)
    recent = [remark for remark in remarks if latest - (remark.turn.time or latest) <= _RECENT]
    recent = list({wording(bare(remark.text)): remark for remark in recent}.values())
    settled = [remark for remark in recent if remark.category not in _OPEN]
    surest = sorted(settled, key=lambda remark: -remark.confidence)[:_MOST_SUMMARISED]
    if summary := [remark for remark in settled if remark in surest and wording(bare(remark.text)) not in written]:
        text = "; ".join(remark.text.rstrip(".。") for remark in summary)
        origin = Origin.OTHER if any(remark.origin is Origin.OTHER for remark in summary) else Origin.AGENT
        yield Add(path, ("摘要：" if has_cjk(text) else "Summary: ") + text, CONTEXT, origin=origin, audience=audience)
    for remark in [remark for remark in recent if remark.category in _OPEN][-_MOST_OPEN:]:
        if wording(bare(remark.text)) not in written:
            label = "未结：" if has_cjk(remark.text) else "Open: "
            yield Add(path, label + remark.text, CONTEXT, origin=remark.origin, passing=True, audience=audience)


def flush_turns(writer: Writer, readers: Readers, turns: Sequence[Turn], in_doubt: bool) -> Flushed:
    """Outside the main session nothing is consolidated, and all goes to the session's note for today.

    That is the private one, with no duplicate check, if the session is `in_doubt`.
    """
    workspace, today, is_main = writer.workspace, writer.now.date(), writer.session is Session.MAIN
    audience = (not in_doubt and workspace.audience_of(writer.session)) or Audience.PRIVATE
    path = private_note(workspace, today) if in_doubt else day_note(workspace, today, audience)
    forgot = forgotten_in(workspace, guests_only=not is_main)
    messages = _own_messages(writer, turns, audience, forgot)
    remarks = remarks_to_keep(writer, readers, messages[-_MOST_MESSAGES:], lambda _: True, forgot)
    if not is_main:
        remarks = [_for_todays_note(remark, writer, audience) for remark in remarks]
        messages = [replace(message, turn=_in_own_chat(message.turn, writer, audience)) for message in messages]
    if remarks and not in_doubt:
        readers.prepare(path)
    saved: list[int] = []

    def keep_the_chat(draft: Draft) -> None:
        saved.append(keep_chats(draft, writer.now, messages, lambda _: writer.session is not Session.SUBAGENT, forgot))

    with writer:
        captured = plan_capture(writer, None if in_doubt else readers, remarks)
        handover = _handover(writer, path, audience, [remark for _, remark in captured.noted], blind=in_doubt)
        changes = [*captured.changes, *handover]
        if not is_main:
            keep_the_chat(draft := writer.draft(changes))
            report = writer.commit(draft, captured.skipped)
            return replace(Flushed(**vars(report)), changes=without_chats(report.changes))
        job = _ChatConsolidation(writer, captured, [*retractions(writer, messages), *changes], keep_the_chat)
        done = job.apply(BuiltIn(readers.indexes.encoder), readers.indexes.encoder)
    for notice in done.notices:
        log.warning("%s", notice)
    report = Flushed(**{field.name: getattr(done, field.name) for field in fields(Report)}, turns=sum(saved))
    return replace(report, changes=without_chats(done.changes), skipped=(*captured.skipped, *done.skipped))
