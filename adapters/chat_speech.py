"""What a person or the agent says in one record of a transcript. Each record's shape tells which program wrote it."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any, NamedTuple

from .openclaw_config import config_value

_AGENT_ROLES = {"assistant", "agent", "ai", "bot", "model"}
_USER_ROLES = {"user", "human"}
_OTHER_ROLES = {"system", "developer", "tool", "toolresult", "function"}
_NOT_SPOKEN = ("isMeta", "isSidechain", "isCompactSummary", "isApiErrorMessage", "runtimeContextCarrier")
_CODEX_ROLES = {"user_message": "user", "UserMessage": "user", "agent_message": "agent", "AgentMessage": "agent"}
_TOOL_CALLS = ("tool_use", "toolCall", "function_call", "custom_tool_call")
_OTHERS = ("channel", "peer")  # The kinds of Claude Code's `origin` that are someone else speaking.


def text_of(content: Any) -> str:
    """A string, or the text blocks of a list. Thinking, tool calls and their results are left out."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    blocks = (block for block in content if str(config_value(block, "type")).casefold().endswith("text"))
    return "\n\n".join(block["text"] for block in blocks if isinstance(block.get("text"), str))


def is_geminis(record: Mapping[str, Any]) -> bool:
    return record.get("type") in ("user", "gemini") and {"id", "content"} <= record.keys() and "role" not in record


def _gemini_message(record: Mapping[str, Any]) -> dict[str, Any]:
    """`displayContent` is what was typed, without the files and the hooks' text that went with it."""
    content = record.get("displayContent") or record["content"]
    if isinstance(content, list):
        spoken = (part for part in content if not config_value(part, "thought"))
        content = [{"type": "text", "text": config_value(part, "text")} for part in spoken]
    return {"role": "user" if record["type"] == "user" else "agent", "content": content}


def is_from_others(record: Mapping[str, Any]) -> bool:
    return any(config_value(part, "origin", "kind") in _OTHERS for part in (record, record.get("attachment")))


def message_of(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """The part of a record that has the role and the text, or nothing if it is no turn."""
    if record.get("type") == "event_msg":  # Codex. Its `response_item` records only repeat these.
        item = config_value(record, "payload", "item") or record.get("payload")
        role = _CODEX_ROLES.get(str(config_value(item, "type")))
        spoken = role and config_value(item, "phase") != "commentary"
        return {"role": role, "content": item.get("message") or item.get("content")} if spoken and item else {}
    if record.get("type") == "api-request-blob":  # Claude Code's copy of what it sent, with all that it added.
        return {}
    if is_geminis(record):
        return _gemini_message(record)
    message = record["message"] if isinstance(record.get("message"), dict) else record
    # Claude Code flags these as not spoken. They are kept, so that the reply to one doesn't pass for the agent's own.
    if is_from_others(record):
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


def _role(message: Mapping[str, Any]) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", str(message.get("role") or ""))).casefold()


class Speech(NamedTuple):
    text: str
    from_agent: bool


def speech_of(record: Mapping[str, Any]) -> Speech | None:
    """What a person or the agent says in a record, if it is a turn."""
    message = message_of(record)
    role = _role(message)
    text = text_of(message.get("text") or message.get("content"))
    if role not in _AGENT_ROLES | _USER_ROLES or not text.strip():
        return None
    return Speech(text, role in _AGENT_ROLES)


def has_strange_role(record: Mapping[str, Any]) -> bool:
    return bool(record.get("text")) and _role(record) not in _AGENT_ROLES | _USER_ROLES | _OTHER_ROLES


def calls_a_tool(record: Mapping[str, Any]) -> bool:
    message = record.get("message") or record
    blocks = config_value(message, "content")
    kinds = {str(config_value(block, "type")) for block in (blocks if isinstance(blocks, list) else ())}
    kinds.add(str(config_value(record, "payload", "type")))
    return not kinds.isdisjoint(_TOOL_CALLS) or bool(record.get("toolCalls") or config_value(message, "tool_calls"))
