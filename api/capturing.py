"""The methods of `Memory` that judge text: whether it is known, and whether it is worth keeping."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..upkeep.capturing.results import Captured, Flushed
from ..upkeep.judging.comparisons import Comparison
from ..workspace.errors import InputError
from ..workspace.sessions import Session
from ..workspace.tilde import expanded
from .base import MemoryBase, public

if TYPE_CHECKING:
    from ..upkeep.capturing.turns import Turn


class Capturing(MemoryBase):
    def compare(self, a: str, b: str) -> Comparison:
        """Whether `b` is a duplicate of `a`, an update of it, or distinct. Reads no memory."""
        return self.compare_many([(a, b)])[0]

    @public
    def compare_many(self, pairs: Iterable[tuple[str, str]]) -> list[Comparison]:
        """`compare` for each pair, and faster than one at a time."""
        from ..language.records import Record

        pairs = list(pairs)
        if not all(isinstance(text, str) and text.strip() for pair in pairs for text in pair):
            raise InputError("a text to compare is empty or is no string; give two texts")
        readers = self._readers()
        readers.indexes.prepare(readers.indexes.encoder)
        return readers.judge.compare_many([(Record().read(old), Record().read(new)) for old, new in pairs])

    def _turns(
        self,
        source: str | os.PathLike[str] | None,
        messages: Iterable[Mapping[str, Any]] | None,
        session_id: str | None = None,
    ) -> list[Turn]:
        from ..adapters.transcripts import read_messages, read_session, read_transcript

        if source is not None and messages is None:
            return read_transcript(expanded(source), self.now(), session_id)
        if messages is not None and source is None:
            return read_messages(enumerate(messages), "the input", self.now())
        if session_id is not None and source is None:
            return read_session(self.workspace, self.env, self.now(), session_id)
        raise InputError("give one transcript: a file (--from), its messages, or an OpenClaw session's id")

    @public
    def capture(
        self,
        source: str | os.PathLike[str] | None = None,
        *,
        messages: Iterable[Mapping[str, Any]] | None = None,
        chat: str | None = None,
        dry_run: bool = False,
    ) -> Captured:
        """Add what is worth keeping from chats to the notes of their days, unless it is known already.

        It reads the transcript at `source`, or `messages` such as `{"role": "user", "text": "..."}`, or else what
        this workspace's own sessions have said since the last capture. `chat` is the session key of the messages that
        name none.
        """
        from ..adapters.chat_records import said_in
        from ..adapters.transcripts import read_sessions
        from ..upkeep.capturing.capture import capture_sessions, capture_turns

        self.require_main("capture chats")
        writer, readers = self._writer("capture", dry_run=dry_run), self._readers()
        if source is None and messages is None:
            if chat:
                raise InputError("--chat says whose transcript it is; give one with --from")
            return capture_sessions(
                writer, readers, lambda start: read_sessions(self.workspace, self.env, writer.now, start)
            )
        return capture_turns(writer, readers, said_in(chat, self._turns(source, messages)))

    @public
    def flush(
        self,
        source: str | os.PathLike[str] | None = None,
        *,
        session: Session | str | None,
        chat: str | None = None,
        messages: Iterable[Mapping[str, Any]] | None = None,
        session_id: str | None = None,
        used: int | None = None,
        limit: int | None = None,
        dry_run: bool = False,
    ) -> Flushed:
        """Save a conversation before it is compacted: what lasts to MEMORY.md, and what is open to the day's note.

        The conversation is the transcript at `source`, or `messages`, or the OpenClaw session `session_id`. Given
        `used` and `limit`, it acts only from 80%. A group or subagent writes only to its note for today. A
        `session` of None is one in doubt, which writes to the private note alone, as does a group with no `chat`.
        """
        from ..upkeep.capturing.flush import flush, is_filling

        asked = self.session(Session.GROUP if session is None else session)
        if not is_filling(used, limit):
            return Flushed(dry_run=dry_run, acted=False)
        turns = self._turns(source, messages, session_id)
        named = {turn.group for turn in turns}
        view = self._in(named.pop() if not chat and asked is Session.GROUP and len(named) == 1 else chat)
        actual = view.session(asked)
        in_doubt = session is None or view.workspace.audience_of(actual) is None
        if session_id and self.session(session or Session.MAIN) is not Session.MAIN:
            # The store holds every chat, and the report shows the caller what was saved.
            own = view.workspace.group
            separate = self.workspace.rules.separate_groups
            turns = [turn for turn in turns if turn.chat == actual and (turn.group == own or not separate)]
        return flush(view._writer("flush", actual, dry_run), view._readers(actual), turns, in_doubt)
