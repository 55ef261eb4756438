"""The turns of a transcript of any kind, and of all the sessions that belong to a workspace."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from ..upkeep.capturing.turns import Chat, Reading, Sender, Turn
from ..workspace.errors import InputError, MemsearchError
from ..workspace.layout import Workspace
from ..workspace.runs import error_message
from .agents import Agent, configured_agents
from .chat_files import changed_since, read_records, terminal_sessions
from .chat_records import Conversation, turns_of
from .openclaw_admission import admits_strangers, host_owners
from .openclaw_chats import files_of, is_store, listed_conversation, read_store, stores_of
from .openclaw_config import read_config

log = logging.getLogger("agent_memsearch")

# What a turn answers may lie before the time from which turns are wanted, even on the evening before.
_LEAD_IN = timedelta(hours=24)


def read_messages(
    records: Iterable[tuple[int, Any]], name: str, now: datetime, conversation: Conversation | None = None
) -> list[Turn]:
    turns = turns_of(records, name, now, conversation)
    if not turns:
        log.warning('%s yields no turns; a turn has a "role" of user or assistant, and a "text"', name)
    return turns


def read_transcript(path: Path, now: datetime, session_id: str | None = None) -> list[Turn]:
    """The turns in a file. `session_id` picks one of the sessions in OpenClaw's store."""
    if not is_store(path):
        return read_messages(read_records(path), str(path), now, listed_conversation(path))
    turns = read_store(path, now, session_id=session_id)
    if not turns:
        log.warning("%s yields no turns%s", path, f" for the session {session_id}" if session_id else "")
    return turns


def _agents(workspace: Workspace, env: Mapping[str, str]) -> list[Agent]:
    return [agent for agent in configured_agents(env) if agent.workspace.resolve() == workspace.root]


def unproven(turns: list[Turn], workspace: Workspace, env: Mapping[str, str]) -> list[Turn]:
    """Where others can write to the agent, a direct chat's turn that names no sender is not taken for the owner's."""
    config = read_config(env)
    if not admits_strangers(config, workspace.settings.owner_ids or host_owners(config), env):
        return turns
    nameless = (turn.chat is Chat.DIRECT and not turn.sender.id and turn.sender.is_owner is None for turn in turns)
    stranger = Sender(is_owner=False)
    return [replace(turn, sender=stranger) if doubt else turn for turn, doubt in zip(turns, nameless, strict=True)]


def read_session(workspace: Workspace, env: Mapping[str, str], now: datetime, session_id: str) -> list[Turn]:
    """The turns of one OpenClaw session of this workspace."""
    for agent in _agents(workspace, env):
        for store in stores_of(agent, env):
            if turns := read_store(store, now, session_id=session_id, agent_id=agent.id):
                return unproven(turns, workspace, env)
    raise InputError(f"no OpenClaw session of this workspace has the id {session_id!r} and any turns; check the id")


def _readers(
    workspace: Workspace, env: Mapping[str, str], now: datetime, start: datetime
) -> Iterator[Callable[[], list[Turn]]]:
    def stored(path: Path, agent: Agent) -> list[Turn]:
        return unproven(read_store(path, now, start - _LEAD_IN, agent_id=agent.id), workspace, env)

    def filed(path: Path) -> list[Turn]:
        conversation = listed_conversation(path) or Conversation(path.name.partition(".jsonl")[0], Chat.UNKNOWN)
        return unproven(turns_of(read_records(path), str(path), now, conversation), workspace, env)

    for agent in _agents(workspace, env):
        yield from (partial(stored, store, agent) for store in stores_of(agent, env))
        yield from (partial(filed, path) for path in changed_since(files_of(agent), start))
    openclaws = {agent.workspace.resolve() for agent in configured_agents(env)}
    for path in terminal_sessions(workspace.covers, openclaws, env, start):
        yield partial(read_transcript, path, now)


def read_sessions(workspace: Workspace, env: Mapping[str, str], now: datetime, start: datetime) -> Reading:
    """The turns of the workspace's chats that were active since `start`, by time. Some may be older than that."""
    turns: list[Turn] = []
    readers = list(_readers(workspace, env, now, start))
    failures = 0
    for read in readers:
        try:
            turns += (turn for turn in read() if turn.chat is not Chat.SUBAGENT)
        except (MemsearchError, OSError) as error:
            failures += 1
            log.warning("%s (the next capture tries it again)", error_message(error))
    if not (readers or _agents(workspace, env) or workspace.settings.project_dirs):
        log.warning(
            "no recent chat began in this workspace or its projects; "
            "add a project with `memsearch connect HOST --project FOLDER`, or pass --from FILE"
        )
    return Reading(sorted(turns, key=lambda turn: turn.time or now), failures)
