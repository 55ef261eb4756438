"""OpenClaw's transcripts: its SQLite store, and the files that hold reset, deleted and older sessions."""

import json
import logging
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import Any

import zstandard

from ..upkeep.capturing.turns import Chat, Turn
from ..workspace.errors import ServiceError
from .agents import Agent
from .chat_records import Conversation, turns_of
from .openclaw_config import config_value, expand, read_config

log = logging.getLogger("agent_memsearch")

STORE_NAME = "openclaw-agent.sqlite"
_LARGEST_EVENT = 4 * 2**20
_TRANSCRIPT = re.compile(r"(?!.*\.(?:trajectory|checkpoint)\.)(.+)\.jsonl(?:\.(?:reset|deleted)\..+|\.zst)?")


def stores_of(agent: Agent, env: Mapping[str, str]) -> list[Path]:
    """The agent's SQLite stores. `session.store` can move them."""
    stores = [agent.agent_dir / STORE_NAME] if agent.agent_dir else []
    if isinstance(moved := config_value(read_config(env), "session", "store"), str) and moved:
        named = expand(moved.replace("{agentId}", agent.id), env)
        folder, stem = named.parent, Path(STORE_NAME).stem if named.name == "sessions.json" else named.stem
        stores += [folder / f"{stem}.sqlite", folder / f"{stem}.{agent.id}.sqlite"]
        stores += [folder.parent / "agent" / STORE_NAME] if folder.name == "sessions" else []
    return [store for store in dict.fromkeys(stores) if store.exists()]


def is_transcript(path: Path) -> bool:
    """Whether it is named as JSON lines are, or as OpenClaw renames those of a session that has ended."""
    return _TRANSCRIPT.fullmatch(path.name) is not None


def files_of(agent: Agent) -> Iterator[Path]:
    """The agent's sessions that are in no store, such as one that was reset since the last capture."""
    return filter(is_transcript, agent.agent_dir.parent.glob("sessions/*") if agent.agent_dir else ())


def _is_anothers(key: Any, agent_id: str | None) -> bool:
    """Several agents may share one store."""
    prefix, _, rest = str(key).casefold().partition(":")
    return agent_id is not None and prefix == "agent" and rest.partition(":")[0] != agent_id


def is_store(path: Path) -> bool:
    if not path.is_file():  # A pipe can be read only once.
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _conversation(session_id: str, key: Any, chat_type: Any, agent_id: str | None) -> Conversation:
    """A chat counts as a group only if nothing says otherwise, because its words go where groups read them."""
    if _is_anothers(key, agent_id):
        return Conversation(session_id, Chat.AUTOMATED)  # Which nothing is taken from.
    found = replace(Conversation.of_key(str(key)), name=session_id) if key else Conversation(session_id, Chat.UNKNOWN)
    disputed = (found.chat, chat_type) in ((Chat.GROUP, "direct"), (Chat.DIRECT, "group"), (Chat.DIRECT, "channel"))
    return replace(found, chat=Chat.UNKNOWN, group=None) if disputed else found


def _event(row: sqlite3.Row) -> Any:
    """The row's event, dated by the row if it has no time of its own. None if it is damaged."""
    with suppress(ValueError, TypeError, IndexError, RecursionError, zstandard.ZstdError):
        event = json.loads(row["event_json"] or zstandard.decompress(row["event_zstd"], _LARGEST_EVENT))
        return {"timestamp": row["created_at"], **event}
    log.warning("event %s of OpenClaw's session %s is damaged; skipped it", row["seq"], row["session_id"])
    return None


def _conversations(store: sqlite3.Connection, agent_id: str | None) -> dict[str, Conversation]:
    # Early stores name this table otherwise, so it is known by its columns.
    for (table,) in store.execute(
        "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c"
        " WHERE t.name IN ('session_windows', 'sessions') AND c.name IN ('session_id', 'session_key')"
        " GROUP BY t.name HAVING count(*) = 2 ORDER BY t.name"
    ).fetchall():
        rows = map(dict, store.execute(f"SELECT * FROM {table}"))
        return {
            row["session_id"]: _conversation(row["session_id"], row["session_key"], row.get("chat_type"), agent_id)
            for row in rows
        }
    return {}


def _stored_turns(
    store: sqlite3.Connection, now: datetime, since: float, session_id: str | None, agent_id: str | None
) -> Iterator[Turn]:
    conversations = _conversations(store, agent_id)
    rows = store.execute(
        "SELECT * FROM transcript_events WHERE created_at >= :since AND (:id IS NULL OR session_id = :id)"
        " ORDER BY session_id, seq",
        {"since": since * 1000, "id": session_id},
    )
    for name, session_rows in groupby(rows, key=lambda row: row["session_id"]):
        events = [(row["seq"], _event(row)) for row in session_rows]
        conversation = conversations.get(name) or Conversation(name, Chat.UNKNOWN)
        turns = turns_of(events, f"OpenClaw's session {name}", now, conversation)
        if not turns and len(events) > 1 and not any(config_value(event, "type") == "custom" for _, event in events):
            log.warning("OpenClaw's session %s has events but no turns; its format may have changed", name)
        yield from turns


def _opened(path: Path) -> closing[sqlite3.Connection]:
    store = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=10)
    store.row_factory = sqlite3.Row
    return closing(store)


def read_store(
    path: Path, now: datetime, start: datetime | None = None, session_id: str | None = None, agent_id: str | None = None
) -> list[Turn]:
    """The turns stored since `start`, of one session or of all. The store is live, and is only read."""
    try:
        with _opened(path) as store:
            return list(_stored_turns(store, now, start.timestamp() if start else 0, session_id, agent_id))
    except sqlite3.Error as error:
        raise ServiceError(f"{path} can't be read as OpenClaw's transcripts ({error}); run `openclaw doctor`") from None


def listed_conversation(transcript: Path) -> Conversation | None:
    """What OpenClaw has recorded of a transcript's chat, so that a guest's is not taken for the owner's."""
    listing, store = transcript.with_name("sessions.json"), transcript.parent.parent / "agent" / STORE_NAME
    if not (listing.is_file() or store.is_file()):
        return None
    name = found[1] if (found := _TRANSCRIPT.fullmatch(transcript.name)) else transcript.stem
    with suppress(OSError, ValueError, AttributeError, RecursionError):
        for key, entry in json.loads(listing.read_bytes()).items():
            if name in (Path(str(config_value(entry, "sessionFile"))).stem, config_value(entry, "sessionId")):
                return _conversation(name, key, config_value(entry, "chatType"), None)
    with suppress(sqlite3.Error, KeyError), _opened(store) as opened:
        return _conversations(opened, None)[name]
    return Conversation(name, Chat.UNKNOWN)
