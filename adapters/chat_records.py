"""A transcript's records as turns: when each was said, in which chat, and by whom."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from enum import Enum, auto
from typing import Any

from pydantic import TypeAdapter

from ..upkeep.capturing.turns import Chat, Sender, Turn
from ..workspace.errors import InputError
from ..workspace.privacy.groups import group_name
from .chat_dialogs import with_dialogs
from .chat_edits import as_edited
from .chat_speech import calls_a_tool, has_strange_role, is_from_others, is_geminis, message_of, speech_of
from .openclaw_config import config_value
from .relayed_turns import is_passed_on

log = logging.getLogger("agent_memsearch")

_ENVELOPE_SENDER = re.compile(
    r"\A[^\n]{0,120}(?:metadata\):|⟦openclaw:ctx⟧)\s*```json[^`]*?"
    r'(?:"sender_?[iI]d"|"sender": *\{\s*"id"): *"?([^",\s}]+)'
)
_NAMED_CHATS = {"main": Chat.DIRECT, "dm": Chat.DIRECT, "private": Chat.DIRECT, "channel": Chat.GROUP}
_KEY = re.compile(
    r"(?:agent:[^:]+:)?(?:(?P<automated>(?:cron|hook):.*|.*:heartbeat|.*:active-memory:.*)"
    r"|(?P<subagent>subagent:.*)|(?P<main>main(?::thread:.*)?)"
    r"|(?:(?P<channel>[^:]+):)?(?:[^:]+:)??(?:(?:direct|dm):(?P<peer>.+?)(?::(?:thread|topic):.*)?"
    r"|(?P<group>(?:group|channel|room):.+)))",
    re.IGNORECASE,
)
_DATETIME = TypeAdapter(datetime)


@dataclass(frozen=True)
class Conversation:
    """What is known of a transcript from outside it. `peer` is the other side of a direct chat."""

    name: str = ""
    chat: Chat | None = None
    peer: Sender = field(default_factory=Sender)
    group: str | None = None

    @classmethod
    def of_key(cls, key: str) -> "Conversation":
        """From an OpenClaw session key, or a plain word such as `main` or `group`."""
        word = key.strip().casefold()
        if word in _NAMED_CHATS or word in list(Chat):
            return cls(key, _NAMED_CHATS.get(word) or Chat(word))
        # A peer's id may hold anything, so "direct" anywhere in a key outweighs "group".
        found = _KEY.fullmatch(word)
        if not found or (found["group"] and {"direct", "dm"} & set(word.split(":"))):
            return cls(key, Chat.UNKNOWN)
        chat = next((chat for chat in (Chat.AUTOMATED, Chat.SUBAGENT, Chat.GROUP) if found[chat]), Chat.DIRECT)
        peer = Sender(found["peer"] or "", found["channel"] or "")
        return cls(key, chat, peer, group_name(key) if chat is Chat.GROUP else None)


def said_in(key: str | None, turns: list[Turn]) -> list[Turn]:
    """The turns, with those that don't say which chat they are from put in this one."""
    if not key:
        return turns
    group = group_name(key)
    chat = Chat.GROUP if group else Conversation.of_key(key).chat
    unplaced = (None, Chat.GROUP) if group else (None,)
    return [
        replace(turn, chat=chat, group=group) if turn.chat in unplaced and not turn.group else turn for turn in turns
    ]


def is_scripted(record: Any) -> bool:
    """Whether the record shows that a program started its session, and no person at a terminal."""
    by_claude_code = str(config_value(record, "entrypoint")).startswith("sdk")
    return by_claude_code or config_value(record, "payload", "source") == "exec" or _is_openclaws_codex(record)


def _is_openclaws_codex(record: Any) -> bool:
    return "openclaw" in str(config_value(record, "payload", "originator")).casefold()


def time_of(value: Any, now: datetime) -> datetime | None:
    """A time with no zone is in that of `now`, and one with no date is on its day."""
    if value is None or value == "":
        return None
    with suppress(ValueError, OverflowError):
        if isinstance(value, str) and re.fullmatch(r"\d\d?:\d\d(?::\d\d)?", value.strip()):
            return datetime.combine(now.date(), time.fromisoformat(re.sub(r"^(?=\d:)", "0", value.strip())), now.tzinfo)
        moment = _DATETIME.validate_python(value.strip() if isinstance(value, str) else value)
        if 1990 <= moment.year < 2100:
            return (moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)).astimezone(now.tzinfo)
    raise ValueError(f"its time {str(value)[:40]!r} can't be read; write it like 2026-03-15T09:30:00Z")


def _sender(message: Mapping[str, Any], text: str, peer: Sender) -> Sender:
    about = message.get("__openclaw")
    enveloped = _ENVELOPE_SENDER.match(text)
    is_owner = config_value(about, "senderIsOwner")
    return Sender(
        str(config_value(about, "senderId") or peer.id or (enveloped[1] if enveloped else "")),
        str(config_value(about, "transport", "channel") or peer.channel),
        str(config_value(about, "senderName") or ""),
        is_owner if isinstance(is_owner, bool) else None,
    )


class _Driver(Enum):
    """Who gives a coding agent its prompts. Those of a `PERSON` are the owner's, and those of a `CHAT` anyone's."""

    PERSON = auto()
    PROGRAM = auto()
    CHAT = auto()


def _driver(records: Sequence[Mapping[str, Any]]) -> _Driver:
    if not any(map(is_scripted, records)):
        return _Driver.PERSON
    prompts = (speech.text for speech in map(speech_of, records) if speech and not speech.from_agent)
    relayed = any(map(_is_openclaws_codex, records)) or any(map(is_passed_on, prompts))
    return _Driver.CHAT if relayed else _Driver.PROGRAM


def _turn(
    index: int, record: Mapping[str, Any], conversation: Conversation, driver: _Driver, now: datetime
) -> Turn | None:
    if (speech := speech_of(record)) is None:
        return None
    message, (text, from_agent) = message_of(record), speech
    if conversation.chat is None and record.get("session"):
        conversation = Conversation.of_key(str(record["session"]))
    when = time_of(record.get("time") or record.get("timestamp") or message.get("timestamp"), now)
    sender = Sender() if from_agent else _sender(message, text, conversation.peer)
    if conversation.chat is None and ("sessionId" in record or "payload" in record or is_geminis(record)):
        conversation = replace(conversation, chat=Chat.UNKNOWN if driver is not _Driver.PERSON else Chat.DIRECT)
        if not from_agent and (driver is _Driver.CHAT or is_from_others(record) or is_passed_on(text)):
            conversation, sender = replace(conversation, chat=Chat.UNKNOWN), replace(sender, is_owner=False)
    return Turn(index, text, from_agent, when, conversation.chat, conversation.name, sender, conversation.group)


def turns_of(
    records: Iterable[tuple[int, Any]], name: str, now: datetime, conversation: Conversation | None = None
) -> list[Turn]:
    """The turns among numbered records. `name` is what errors call the transcript."""
    objects = [(index, record) for index, record in records if isinstance(record, dict)]
    driver = _driver([record for _, record in objects])
    objects, withdrawn = as_edited(objects)
    turns: list[Turn] = []
    strange: list[int] = []
    settled = 0  # The turns from here on are the agent's, and no tool call has followed them yet.
    for index, record in with_dialogs(objects):
        try:
            turn = _turn(index, record, conversation or Conversation(name), driver, now)
        except ValueError as error:
            raise InputError(f"{name}, message {index + 1}: {error}") from None
        if turn:
            turns.append(replace(turn, withdrawn=index in withdrawn))
            settled = settled if turn.from_agent else len(turns)
        elif has_strange_role(record):
            strange.append(index + 1)
        if calls_a_tool(record) and not record.get("isSidechain"):
            turns[settled:] = [replace(each, interim=True) for each in turns[settled:]]
            settled = len(turns)
    if strange:
        message = '%s: skipped %d message(s), from message %d, whose "role" is neither user nor assistant'
        log.warning(message, name, len(strange), strange[0])
    return turns
