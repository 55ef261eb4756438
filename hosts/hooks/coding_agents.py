"""What the hooks of Claude Code, Codex and Gemini CLI do. The three ask and are answered in the same form."""

import json
import time
from contextlib import suppress
from pathlib import Path

from ...adapters.relayed_turns import is_passed_on, takes_channel_messages
from ...workspace.errors import BusyError, InputError
from ...workspace.privacy.sessions import started_by_openclaw
from .call import HookCall
from .loaded_notes import record_loaded, still_loaded
from .reminders import forget_reminders, note_whose_turn, reminder

EVENTS = {
    "claude-code": {
        "SessionStart": "load",
        "UserPromptSubmit": "recall",
        "PreCompact": "flush",
        "PreToolUse": "remind",
    },
    "codex": {"SessionStart": "load", "UserPromptSubmit": "recall", "PreCompact": "flush", "PreToolUse": "remind"},
    # Gemini CLI fires PreCompress before every request, whether it then compresses or not. And with -p it puts what
    # SessionStart gives in front of the user's message, which it then leaves out when the session is resumed.
    "gemini": {"BeforeAgent": "load and recall", "BeforeTool": "remind"},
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
    pid = call.env.get("CLAUDE_PID", "")
    vouched_for = call.env.get("MEMSEARCH_SESSION") == "main"
    return "group" if pid.isdecimal() and not vouched_for and takes_channel_messages(int(pid)) else "main"


def _conversation(call: HookCall) -> str | None:
    """What a conversation was given is left out later only if the host says when it drops that from the prompt."""
    return call.text("session_id") if "flush" in EVENTS[call.host].values() else None


def _load(call: HookCall) -> str:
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


def _transcript(call: HookCall) -> Path | None:
    """Codex gives null for a session that it doesn't save."""
    named = call.get("transcript_path")
    return call.path("transcript_path") if named and isinstance(named, str) else None


def _recall(call: HookCall) -> str:
    message, session, conversation = _typed(call.text("prompt")), _session(call), _conversation(call)
    if call.get("session_id"):
        note_whose_turn(call.memory.workspace, call.text("session_id"), is_owners=session == "main")
    if session != "main":
        return call.recall(message, session, [], [], conversation)
    transcript = _transcript(call)
    loaded = still_loaded(call.memory.workspace, conversation) if conversation else []
    return call.recall(message, session, str(transcript) if transcript else [], loaded, conversation)


def _is_unanswered(transcript: Path | None) -> bool:
    """Whether this is a transcript of Gemini CLI's in which the model has not yet spoken."""
    with suppress(OSError, ValueError):
        if transcript and transcript.is_file():
            with transcript.open("rb") as file:
                return b'"sessionId"' in file.readline() and not any(b'"type":"gemini"' in line for line in file)
    return False


def _load_and_recall(call: HookCall) -> str:
    if not _is_unanswered(_transcript(call)):
        return _recall(call)
    loaded = _load(call)
    with suppress(BusyError):
        return f"{loaded}\n\n{_recall(call)}".strip()
    return loaded


def _flush(call: HookCall) -> str:
    call.leave_the_daemon()
    call.job = "flush hook"
    record_loaded(call.memory.workspace, call.text("session_id"))
    forget_reminders(call.memory.workspace, call.text("session_id"))
    call.memory.reset_conversation(call.text("session_id"))
    if transcript := _transcript(call):
        call.memory.flush(transcript, session="main")
    return ""


def _remind(call: HookCall) -> str:
    return reminder(call, _session(call))


_STEPS = {"remind": _remind, "load": _load, "recall": _recall, "load and recall": _load_and_recall, "flush": _flush}


def answer(call: HookCall) -> str:
    event, events = call.text("hook_event_name"), EVENTS[call.host]
    if event not in events:
        raise InputError(f"there is no hook for {event!r}; use it for {', '.join(events)}")
    # A subagent's words are not the user's, and it comes with its parent's session id.
    # When OpenClaw runs a chat's turn through this host, our plugin there knows whose turn it is, and recalls for it.
    if call.get("agent_id") or started_by_openclaw(call.env):
        return ""
    wanted = call.host not in _BY_PROJECT or call.memory.workspace.covers(call.path("cwd"))
    context = _STEPS[events[event]](call) if wanted else ""
    if context and events[event] == "remind":
        return json.dumps({"decision": "block", "reason": context})
    # Always wrapped: a note that is itself JSON must not be taken for a decision.
    return context and json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}})
