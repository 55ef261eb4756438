"""What Claude Code's hooks do. In a project that isn't mapped to the workspace, they do nothing."""

import json
from pathlib import Path

from ..workspace.errors import InputError
from .hook_call import HookCall

# Past this, Claude Code gives the model only a preview. It counts UTF-16 units, so an emoji counts twice.
_MOST_UNITS = 10_000
_LOAD_BUDGET = 9_500


def _is_mapped(call: HookCall) -> bool:
    workspace = call.memory.workspace
    cwd = Path(call.text("cwd")).resolve()
    folders = (workspace.root, *workspace.settings.project_dirs)
    return any(cwd.is_relative_to((workspace.root / Path(folder).expanduser()).resolve()) for folder in folders)


def _session_start(call: HookCall) -> str:
    call.job = "load hook"
    if call.get("source") in ("clear", "compact"):
        call.memory.reset_conversation(call.text("session_id"))
    budget = _LOAD_BUDGET
    while True:
        text = call.memory.load(session="main", budget=budget).text
        units = len(text.encode("utf-16-le", "replace")) // 2
        if units <= _MOST_UNITS:
            return text
        budget = budget * _LOAD_BUDGET // units


def _prompt(call: HookCall) -> str:
    return call.recall(call.text("prompt"), "main", call.text("session_id"))


def _pre_compact(call: HookCall) -> str:
    call.job = "flush hook"
    call.memory.reset_conversation(call.text("session_id"))
    call.memory.flush(Path(call.text("transcript_path")).expanduser(), session="main")
    return ""


_EVENTS = {"SessionStart": _session_start, "UserPromptSubmit": _prompt, "PreCompact": _pre_compact}


def answer(call: HookCall) -> str:
    event = call.text("hook_event_name")
    if event not in _EVENTS:
        raise InputError(f"there is no hook for {event!r}; use it for {', '.join(_EVENTS)}")
    context = _EVENTS[event](call) if _is_mapped(call) else ""
    # Always wrapped: a note that is itself JSON must not be taken for a decision.
    return context and json.dumps({"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}})
