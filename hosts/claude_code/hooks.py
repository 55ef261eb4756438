"""What Claude Code's hooks do. In a project that isn't mapped to the workspace, they do nothing."""

import json

from ...workspace.errors import InputError
from ..hooks.call import HookCall

# Past this, Claude Code gives the model only a preview. It counts UTF-16 units, so an emoji counts twice.
_MOST_UNITS = 10_000
_LOAD_BUDGET = 9_500


def _session_start(call: HookCall) -> str:
    call.job = "load hook"
    budget = _LOAD_BUDGET
    while True:
        text = call.memory.load(session="main", budget=budget).text
        units = len(text.encode("utf-16-le", "replace")) // 2
        if units <= _MOST_UNITS:
            return text
        budget = budget * _LOAD_BUDGET // units


def _prompt(call: HookCall) -> str:
    return call.recall(call.text("prompt"), "main", call.text("session_id"), project=call.text("cwd"))


def _pre_compact(call: HookCall) -> str:
    call.job = "flush hook"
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
