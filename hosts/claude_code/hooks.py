"""What Claude Code's hooks do. In a project that isn't mapped to the workspace, they do nothing."""

import json
import os
import time

from ...workspace.errors import InputError
from ..hooks.call import HookCall

# Past this, Claude Code gives the model only a preview. It counts UTF-16 units, so an emoji counts twice.
_MOST_UNITS = 10_000
_LOAD_BUDGET = 9_500


def _session_start(call: HookCall) -> str:
    from ...api.loaded_notes import record_loaded

    call.job = "load hook"
    budget, read_at = _LOAD_BUDGET, time.time_ns()
    while True:
        bundle = call.memory.load(session="main", budget=budget)
        units = len(bundle.text.encode("utf-16-le", "replace")) // 2
        if units <= _MOST_UNITS:
            break
        budget = budget * _LOAD_BUDGET // units
    if call.get("session_id") and call.seconds_left():
        whole = (path for path in bundle.files if path not in bundle.cut)
        record_loaded(call.memory.workspace, call.text("session_id"), whole, read_at)
    return bundle.text


def _prompt(call: HookCall) -> str:
    conversation, named = call.text("session_id"), call.get("transcript_path")
    # The daemon has another working folder. pathlib is slow to import.
    transcript = os.path.abspath(named) if isinstance(named, str) else []  # noqa: PTH100
    host_chat = {"transcript": transcript, "started": conversation}
    return call.recall(call.text("prompt"), "main", host_chat, conversation, project=call.text("cwd"))


def _pre_compact(call: HookCall) -> str:
    from ...api.loaded_notes import record_loaded

    call.job = "flush hook"
    record_loaded(call.memory.workspace, call.text("session_id"))
    call.memory.reset_conversation(call.text("session_id"))
    call.memory.flush(call.text("transcript_path"), session="main")
    return ""


_EVENTS = {"SessionStart": _session_start, "UserPromptSubmit": _prompt, "PreCompact": _pre_compact}


def answer(call: HookCall) -> str:
    event = call.text("hook_event_name")
    if event not in _EVENTS:
        raise InputError(f"there is no hook for {event!r}; use it for {', '.join(_EVENTS)}")
    # For a prompt the daemon checks the project, which saves loading the settings here.
    wanted = event == "UserPromptSubmit" or call.covers(call.text("cwd"))
    context = _EVENTS[event](call) if wanted else ""
    # Always wrapped: a note that is itself JSON must not be taken for a decision.
    return context and json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}})
