"""Reading chats through the adapters, for `capture` and `flush`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..adapters.chat_records import said_in
from ..adapters.transcripts import read_messages, read_session, read_sessions, read_transcript
from ..upkeep.capturing.capture import capture_sessions, capture_turns
from ..upkeep.capturing.flush import flush_turns
from ..upkeep.capturing.results import Captured, Flushed
from ..upkeep.capturing.turns import Turn
from ..workspace.errors import InputError
from ..workspace.files.tilde import expanded
from ..workspace.privacy.sessions import Session
from .access import Access

FULL_FROM = 0.8

File = str | os.PathLike[str] | None
Messages = Iterable[Mapping[str, Any]] | None


def read_turns(access: Access, source: File, messages: Messages, session_id: str | None = None) -> list[Turn]:
    if source is not None and messages is None:
        return read_transcript(expanded(source), access.now(), session_id)
    if messages is not None and source is None:
        return read_messages(enumerate(messages), "the input", access.now())
    if session_id is not None and source is None:
        return read_session(access.workspace, access.env, access.now(), session_id)
    raise InputError("give one transcript: a file (--from), its messages, or an OpenClaw session's id")


def capture(access: Access, source: File, messages: Messages, chat: str | None, dry_run: bool) -> Captured:
    writer, readers = access.writer("capture", dry_run), access.readers()
    if source is not None or messages is not None:
        return capture_turns(writer, readers, said_in(chat, read_turns(access, source, messages)))
    if chat:
        raise InputError("--chat says whose transcript it is; give one with --from")
    return capture_sessions(
        writer, readers, lambda start: read_sessions(writer.workspace, access.env, writer.now, start)
    )


def is_filling(used: int | None, limit: int | None) -> bool:
    """Whether a context window of this size is full enough to flush. With no figures, it is."""
    if used is None and limit is None:
        return True
    if used is None or limit is None or used < 0 or limit <= 0:
        raise InputError("give both --used and --limit, as counts of tokens, or neither")
    return used >= FULL_FROM * limit


def flush(access: Access, turns: Sequence[Turn], *, in_doubt: bool, own_only: bool, dry_run: bool) -> Flushed:
    """With `own_only`, the turns of any other chat are left out."""
    groups = {turn.group for turn in turns}
    if access.session is Session.GROUP and not access.workspace.group and len(groups) == 1:
        access = access.of(Session.GROUP, groups.pop())
    if own_only:
        own, separate = access.workspace.group, access.workspace.rules.separate_groups
        turns = [turn for turn in turns if turn.chat == access.session and (turn.group == own or not separate)]
    return flush_turns(access.writer("flush", dry_run), access.readers(), turns, in_doubt or access.is_in_doubt)
