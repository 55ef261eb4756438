"""One chat of a ChatGPT or Claude export as turns. Neither format is published."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from ..upkeep.capturing.turns import Chat, Turn
from .chat_records import time_of
from .openclaw_config import config_value

# ChatGPT's citations, and its names of things, which stand between private-use characters.
_CITATION = re.compile("【[^【】†]{0,40}†[^【】]{0,200}】|\ue200[^\ue201]{0,2000}\ue201|[\ue200-\ue206]")
_NAMED_THING = re.compile(r'\ue200entity\ue202\["[^"]*", ?"([^"]*)"[^\ue201]{0,2000}\ue201')
_HIDDEN = ("is_visually_hidden_from_conversation", "is_user_system_message")
_PASTE = re.compile(r"|paste(?:-\d+)?\.txt|pasted.*", re.IGNORECASE)


class _Said(NamedTuple):
    text: str
    from_agent: bool
    time: Any
    pasted: str = ""
    interim: bool = False


def _branch(parents: Mapping[str, Any], leaf: str) -> list[str]:
    """From the root to the leaf. The other branches were edited or regenerated away."""
    found: dict[str, None] = {}
    while leaf in parents and leaf not in found:
        found[leaf] = None
        leaf = parents[leaf]
    return list(found)[::-1]


def _of_chatgpt(chat: dict[str, Any]) -> Iterator[_Said]:
    nodes, leaf = chat["mapping"], chat.get("current_node")
    if nodes and leaf not in nodes:
        leaf = max(reversed(nodes), key=lambda name: config_value(nodes[name], "message", "create_time") or 0)
    for name in _branch({name: node.get("parent") for name, node in nodes.items()}, str(leaf)):
        message = nodes[name].get("message")
        role, content = config_value(message, "author", "role"), config_value(message, "content")
        is_shown = role in ("user", "assistant") and not any(config_value(message, "metadata", key) for key in _HIDDEN)
        if is_shown and message.get("recipient") in (None, "all"):
            parts = content["parts"] if content["content_type"] in ("text", "multimodal_text") else ()
            texts = (part if isinstance(part, str) else config_value(part, "text") for part in parts)
            text = _CITATION.sub("", _NAMED_THING.sub(r"\1", "\n".join(filter(None, texts))))
            interim = message.get("channel") in ("analysis", "commentary")
            yield _Said(text, role == "assistant", message.get("create_time"), interim=interim)


def _final_text(message: dict[str, Any]) -> str:
    """`text` may hold the thinking too, so the blocks come first: those after the last tool call, if it has any."""
    runs: list[list[str]] = [[]]
    for block in message.get("content") or ():
        if block.get("type") == "text" and (block.get("text") or "").strip():
            runs[-1].append(block["text"])
        elif block.get("type") == "tool_use":
            runs.append([])
    return "\n\n".join(next(filter(None, reversed(runs)), ())) if message.get("content") else message.get("text") or ""


def _of_claude(chat: dict[str, Any]) -> Iterator[_Said]:
    messages = chat["chat_messages"]
    if messages and all(message.get("parent_message_uuid") for message in messages[1:]) and "uuid" in messages[0]:
        by_name = {message["uuid"]: message for message in messages}
        newest = max(reversed(messages), key=lambda message: message.get("created_at") or "")["uuid"]
        leaf = chat.get("current_leaf_message_uuid")
        parents = {name: message.get("parent_message_uuid") for name, message in by_name.items()}
        messages = [by_name[name] for name in _branch(parents, str(leaf) if leaf in parents else newest)]
    for message in messages:
        # A long paste is stored as an attachment. Files that were uploaded are left out.
        pastes = (each for each in message.get("attachments") or () if _PASTE.fullmatch(each.get("file_name") or ""))
        pasted = "\n".join(each.get("extracted_content") or "" for each in pastes)
        yield _Said(_final_text(message), message["sender"] != "human", message.get("created_at"), pasted)


def title_of(chat: Any) -> str:
    return str(config_value(chat, "title") or config_value(chat, "name") or "")


def turns_in_export(chat: Any, now: datetime) -> list[Turn]:
    """Raises `ValueError` if the chat is damaged. One that its owner kept out of ChatGPT's memory has no turns."""
    try:
        said = [] if chat.get("is_do_not_remember") else [*(_of_chatgpt if "mapping" in chat else _of_claude)(chat)]
        name = str(chat.get("conversation_id") or chat.get("id") or chat.get("uuid") or title_of(chat))
        turns, time = list[Turn](), time_of(chat.get("create_time") or chat.get("created_at"), now)
        for index, each in enumerate(each for each in said if (each.text + each.pasted).strip()):
            time = time_of(each.time or None, now) or time
            turn = Turn(index, each.text, each.from_agent, time, Chat.DIRECT, name)
            turns.append(replace(turn, title=title_of(chat), pasted=each.pasted, interim=each.interim))
    except (KeyError, TypeError, AttributeError):
        raise ValueError("it doesn't have the form of a ChatGPT or Claude chat") from None
    return turns
