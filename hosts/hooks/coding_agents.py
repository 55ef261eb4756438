"""What the hooks of Claude Code, Codex and Gemini CLI do. The three ask and are answered in the same form."""

import json
import os
import time
from contextlib import suppress

from ...adapters.relayed_turns import is_passed_on, takes_channel_messages
from ...workspace.errors import BusyError, InputError
from ...workspace.sessions import started_by_openclaw
from .call import HookCall

EVENTS = {
    "claude-code": {"SessionStart": "load", "UserPromptSubmit": "recall", "PreCompact": "flush"},
    "codex": {"SessionStart": "load", "UserPromptSubmit": "recall", "PreCompact": "flush"},
    # Gemini CLI fires PreCompress before every request, whether it then compresses or not. And with -p it puts what
    # SessionStart gives in front of the user's message, which it then leaves out when the session is resumed.
    "gemini": {"BeforeAgent": "load and recall"},
}
"""For each host, its events and the step that each one runs."""

# The others have one workspace for all projects.
_BY_PROJECT = ("claude-code",)
# Past this, Claude Code gives the model only a preview. It counts UTF-16 units, so an emoji counts twice.
_MOST_UNITS = 10_000
_LOAD_BUDGET = 9_500
# Claude Code's `source` of a prompt or of a session's start. Some versions and the other hosts leave it out.
_OWN_SOURCES = (None, "user", "sdk", "loop_wakeup", "schedule_wakeup", "startup", "resume", "clear", "compact")


def _session(call: HookCall) -> str:
    """`main` for what the owner typed or scheduled. A turn that others can have written reads as a group."""
    prompt = call.get("prompt")
    if isinstance(prompt, str) and (call.get("source") not in _OWN_SOURCES or is_passed_on(prompt)):
        return "group"
    pid = os.environ.get("CLAUDE_PID", "")
    vouched_for = os.environ.get("MEMSEARCH_SESSION") == "main"
    return "group" if pid.isdecimal() and not vouched_for and takes_channel_messages(int(pid)) else "main"


def _conversation(call: HookCall) -> str | None:
    """What a conversation was given is left out later only if the host says when it drops that from the prompt."""
    return call.text("session_id") if "flush" in EVENTS[call.host].values() else None


def _load(call: HookCall) -> str:
    from ...api.loaded_notes import record_loaded

    call.job = "load hook"
    budget, read_at = _LOAD_BUDGET, time.time_ns()
    while True:
        bundle = call.memory.load(session=_session(call), budget=budget)
        units = len(bundle.text.encode("utf-16-le", "replace")) // 2
        if units <= _MOST_UNITS:
            break
        budget = budget * _LOAD_BUDGET // units
    if call.get("session_id") and (conversation := _conversation(call)) and call.seconds_left():
        whole = (path for path in bundle.files if path not in bundle.cut)
        record_loaded(call.memory.workspace, conversation, whole, read_at)
    return bundle.text


def _typed(prompt: str) -> str:
    """`gemini -p` puts what any start-up hook gave in front of the user's words."""
    return prompt.partition("</hook_context>")[2].lstrip() if prompt.startswith("<hook_context>") else prompt


def _recall(call: HookCall) -> str:
    conversation, named = _conversation(call), call.get("transcript_path")
    # The daemon has another working folder. pathlib is slow to import.
    transcript = os.path.abspath(named) if named and isinstance(named, str) else []  # noqa: PTH100
    session = _session(call)
    host_chat = {"transcript": transcript, "started": conversation} if session == "main" else {}
    project = call.text("cwd") if call.host in _BY_PROJECT else None
    return call.recall(_typed(call.text("prompt")), session, host_chat, conversation, project)


def _is_unanswered(transcript: object) -> bool:
    """Whether this is a transcript of Gemini CLI's in which the model has not yet spoken."""
    with suppress(OSError, ValueError):
        if isinstance(transcript, str) and os.path.isfile(transcript):  # noqa: PTH113
            with open(transcript, "rb") as file:  # noqa: PTH123
                return b'"sessionId"' in file.readline() and not any(b'"type":"gemini"' in line for line in file)
    return False


def _load_and_recall(call: HookCall) -> str:
    if not _is_unanswered(call.get("transcript_path")):
        return _recall(call)
    loaded = _load(call)
    with suppress(BusyError):
        return f"{loaded}\n\n{_recall(call)}".strip()
    return loaded


def _flush(call: HookCall) -> str:
    from ...api.loaded_notes import record_loaded

    call.job = "flush hook"
    record_loaded(call.memory.workspace, call.text("session_id"))
    call.memory.reset_conversation(call.text("session_id"))
    # Codex gives null for a session that it doesn't save.
    if call.get("transcript_path") is not None:
        call.memory.flush(call.text("transcript_path"), session="main")
    return ""


_STEPS = {"load": _load, "recall": _recall, "load and recall": _load_and_recall, "flush": _flush}


def answer(call: HookCall) -> str:
    event, events = call.text("hook_event_name"), EVENTS[call.host]
    if event not in events:
        raise InputError(f"there is no hook for {event!r}; use it for {', '.join(events)}")
    # A subagent's words are not the user's, and it comes with its parent's session id.
    # When OpenClaw runs a chat's turn through this host, our plugin there knows whose turn it is, and recalls for it.
    if call.get("agent_id") or started_by_openclaw(os.environ):
        return ""
    # For a prompt the daemon checks the project, which saves loading the settings here.
    wanted = call.host not in _BY_PROJECT or events[event] == "recall" or call.covers(call.text("cwd"))
    context = _STEPS[events[event]](call) if wanted else ""
    # Always wrapped: a note that is itself JSON must not be taken for a decision.
    return context and json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}})
