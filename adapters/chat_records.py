"""One record of a transcript as a turn. Each record's shape tells which program wrote it."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from enum import Enum, auto
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from ..upkeep.capturing.turns import Chat, Sender, Turn
from ..workspace.errors import InputError
from ..workspace.privacy.groups import group_name
from .openclaw_config import config_value
from .relayed_turns import is_passed_on

log = logging.getLogger("agent_memsearch")

_AGENT_ROLES = {"assistant", "agent", "ai", "bot", "model"}
_USER_ROLES = {"user", "human"}
_OTHER_ROLES = {"system", "developer", "tool", "toolresult", "function"}
_NOT_SPOKEN = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "runtimeContextCarrier")
_CODEX_ROLES = {"user_message": "user", "UserMessage": "user", "agent_message": "agent", "AgentMessage": "agent"}
_ENVELOPE_SENDER = re.compile(
    r"\A[^\n]{0,120}(?:metadata\):|⟦openclaw:ctx⟧)\s*```json[^`]*?"
    r'(?:"sender_?[iI]d"|"sender": *\{\s*"id"): *"?([^",\s}]+)'
)
_OTHERS = ("channel", "peer")  # The kinds of Claude Code's `origin` that are someone else speaking.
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


def _text(content: Any) -> str:
    """A string, or the text blocks of a list. Thinking, tool calls and their results are left out."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    blocks = (block for block in content if str(config_value(block, "type")).casefold().endswith("text"))
    return "\n\n".join(block["text"] for block in blocks if isinstance(block.get("text"), str))


def _is_geminis(record: Mapping[str, Any]) -> bool:
    return record.get("type") in ("user", "gemini") and {"id", "content"} <= record.keys() and "role" not in record


def _gemini_message(record: Mapping[str, Any]) -> dict[str, Any]:
    """`displayContent` is what was typed, without the files and the hooks' text that went with it."""
    content = record.get("displayContent") or record["content"]
    if isinstance(content, list):
        spoken = (part for part in content if not config_value(part, "thought"))
        content = [{"type": "text", "text": config_value(part, "text")} for part in spoken]
    return {"role": "user" if record["type"] == "user" else "agent", "content": content}


def _is_from_others(record: Mapping[str, Any]) -> bool:
    return any(config_value(part, "origin", "kind") in _OTHERS for part in (record, record.get("attachment")))


def is_scripted(record: Any) -> bool:
    """Whether the record shows that a program started its session, and no person at a terminal."""
    by_claude_code = str(config_value(record, "entrypoint")).startswith("sdk")
    return by_claude_code or config_value(record, "payload", "source") == "exec" or _is_openclaws_codex(record)


def _is_openclaws_codex(record: Any) -> bool:
    return "openclaw" in str(config_value(record, "payload", "originator")).casefold()


def _message(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """The part of a record that has the role and the text, or nothing if it is no turn."""
    if record.get("type") == "event_msg":  # Codex. Its `response_item` records only repeat these.
        item = config_value(record, "payload", "item") or record.get("payload")
        role = _CODEX_ROLES.get(str(config_value(item, "type")))
        spoken = role and config_value(item, "phase") != "commentary"
        return {"role": role, "content": item.get("message") or item.get("content")} if spoken and item else {}
    if record.get("type") == "api-request-blob":  # Claude Code's copy of what it sent, with all that it added.
        return {}
    if _is_geminis(record):
        return _gemini_message(record)
    message = record["message"] if isinstance(record.get("message"), dict) else record
    # Claude Code flags these as not spoken. They are kept, so that the reply to one doesn't pass for the agent's own.
    if _is_from_others(record):
        return {"role": "user", "content": message.get("content") or config_value(record, "attachment", "prompt")}
    if config_value(record, "attachment", "type") == "queued_command":  # Typed while Claude Code was at work.
        queued = record["attachment"]
        typed = queued.get("commandMode") in (None, "prompt") and config_value(queued, "origin", "kind") in (
            None,
            "human",
        )
        message = {**queued, "role": "user", "content": queued.get("prompt")} if typed else {}
    parts = (record, message, message.get("__openclaw"))
    injected = any(config_value(part, flag) for part in parts for flag in _NOT_SPOKEN)
    relayed = config_value(message, "provenance", "kind") in ("inter_session", "internal_system")
    return {} if injected or relayed else message


def _time(value: Any, now: datetime) -> datetime | None:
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


def _role(message: Mapping[str, Any]) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", str(message.get("role") or ""))).casefold()


class Speech(NamedTuple):
    text: str
    from_agent: bool


def speech_of(record: Mapping[str, Any]) -> Speech | None:
    """What a person or the agent says in a record, if it is a turn."""
    message = _message(record)
    role = _role(message)
    text = _text(message.get("text") or message.get("content"))
    if role not in _AGENT_ROLES | _USER_ROLES or not text.strip():
        return None
    return Speech(text, role in _AGENT_ROLES)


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
    message, (text, from_agent) = _message(record), speech
    if conversation.chat is None and record.get("session"):
        conversation = Conversation.of_key(str(record["session"]))
    when = _time(record.get("time") or record.get("timestamp") or message.get("timestamp"), now)
    sender = Sender() if from_agent else _sender(message, text, conversation.peer)
    if conversation.chat is None and ("sessionId" in record or "payload" in record or _is_geminis(record)):
        conversation = replace(conversation, chat=Chat.UNKNOWN if driver is not _Driver.PERSON else Chat.DIRECT)
        if not from_agent and (driver is _Driver.CHAT or _is_from_others(record) or is_passed_on(text)):
            conversation, sender = replace(conversation, chat=Chat.UNKNOWN), replace(sender, is_owner=False)
    return Turn(index, text, from_agent, when, conversation.chat, conversation.name, sender, conversation.group)


def turns_of(
    records: Iterable[tuple[int, Any]], name: str, now: datetime, conversation: Conversation | None = None
) -> Iterator[Turn]:
    """The turns among numbered records. `name` is what errors call the transcript."""
    strange: list[int] = []
    objects = {index: record for index, record in records if isinstance(record, dict)}
    driver = _driver(list(objects.values()))
    for index, record in objects.items():
        try:
            turn = _turn(index, record, conversation or Conversation(name), driver, now)
        except ValueError as error:
            raise InputError(f"{name}, message {index + 1}: {error}") from None
        if turn:
            yield turn
        elif config_value(record, "text") and _role(record) not in _AGENT_ROLES | _USER_ROLES | _OTHER_ROLES:
            strange.append(index + 1)
    if strange:
        message = '%s: skipped %d message(s), from message %d, whose "role" is neither user nor assistant'
        log.warning(message, name, len(strange), strange[0])
