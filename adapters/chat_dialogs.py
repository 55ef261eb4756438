"""What the owner picks or types in a coding agent's dialog. The hosts store that as a tool's result."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .chat_edits import Records
from .chat_speech import text_of
from .openclaw_config import config_value

_REFUSAL = re.compile(
    r"The user doesn't want to proceed with this tool use\..{0,300}?the user said:\s*"
    r"(?!\s|The user wants to clarify)(.+?)(?:\n\nNote: The user's next message.*)?",
    re.DOTALL,
)
Exchange = tuple[str, str]
"""The agent's question, if there was one, and the owner's answer."""


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _parsed(text: Any) -> Any:
    with suppress(TypeError, ValueError, RecursionError):
        return json.loads(text)
    return None


def _answered(questions: Any, answers: Any) -> Iterator[Exchange]:
    """A host files an answer under its question's text, id or number."""
    for number, question in enumerate(_listed(questions)):
        asked, labels = config_value(question, "question"), _listed(config_value(question, "options"))
        keys = (asked, config_value(question, "id"), number)
        answer = next(filter(None, (config_value(answers, str(key)) for key in keys)), None)
        picked = ", ".join(map(str, _listed(config_value(answer, "answers") or answer))) or answer
        if isinstance(picked, str):
            options = (f"{place}. {config_value(each, 'label')}" for place, each in enumerate(labels, 1))
            yield "\n".join([str(asked or ""), *options]), picked


def _in_claude_code(record: dict[str, Any], calls: dict[str, Any]) -> Iterator[Exchange]:
    """Another tool's result may look the same, so the call must be the dialog's, or at least no MCP server's."""
    for block in _listed(config_value(record, "message", "content")):
        if config_value(block, "type") == "tool_use":
            calls[str(block.get("id"))] = block
        elif config_value(block, "type") == "tool_result":
            call = calls.get(str(block.get("tool_use_id")), {})
            if block.get("is_error") and not str(call.get("name")).startswith("mcp__"):
                yield from (("", found[1]) for found in [_REFUSAL.fullmatch(text_of(block.get("content")))] if found)
            elif call.get("name") == "AskUserQuestion":
                questions = config_value(record, "toolUseResult", "questions") or config_value(
                    call, "input", "questions"
                )
                yield from _answered(questions, config_value(record, "toolUseResult", "answers"))


def _in_codex(record: dict[str, Any], calls: dict[str, Any]) -> Iterator[Exchange]:
    payload, name = record.get("payload"), str(config_value(record, "payload", "call_id"))
    if config_value(payload, "name") == "request_user_input":
        calls[name] = config_value(_parsed(config_value(payload, "arguments")), "questions")
    elif name in calls:
        yield from _answered(calls[name], config_value(_parsed(config_value(payload, "output")), "answers"))


def _in_gemini(record: dict[str, Any]) -> Iterator[Exchange]:
    for call in _listed(record.get("toolCalls")):
        for part in _listed(call.get("result")) if config_value(call, "name") == "ask_user" else ():
            output = _parsed(config_value(part, "functionResponse", "response", "output"))
            yield from _answered(config_value(call, "args", "questions"), config_value(output, "answers"))


def with_dialogs(records: Records) -> Iterator[tuple[int, dict[str, Any]]]:
    """After a record that holds answers come a question and an answer for each, as records of Claude Code's shape."""
    calls: dict[str, Any] = {}
    for index, record in records:
        yield index, record
        for exchange in (*_in_claude_code(record, calls), *_in_codex(record, calls), *_in_gemini(record)):
            about = {"sessionId": "", "timestamp": record.get("timestamp"), "isSidechain": record.get("isSidechain")}
            for role, text in zip(("assistant", "user"), exchange, strict=True):
                yield index, {**about, "role": role, "text": text}
