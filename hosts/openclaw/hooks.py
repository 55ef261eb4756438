"""What the OpenClaw plugin asks for. The plugin has judged the session; each answer is one JSON object.

Imports are late, because `context` runs before every reply and needs almost none of them.
"""

import json
import os

from ...workspace.errors import InputError, MemsearchError
from ...workspace.tilde import expanded
from ..hooks.call import HookCall

_IN_DOUBT = "unknown"


def _session(call: HookCall) -> str:
    return "group" if call.text("session") == _IN_DOUBT else call.text("session")


def _owners(call: HookCall) -> dict[str, object]:
    return {"owner_ids": call.memory.workspace.settings.owner_ids}


def _context(call: HookCall) -> dict[str, object]:
    if call.get("doubted"):
        from .unproven_senders import note_doubt

        note_doubt(call.memory.workspace, call.text("doubted"))
    messages, loaded = (given if isinstance(given, list) else [] for given in map(call.get, ("messages", "loaded")))
    host_chat = {"transcript": messages, "loaded": loaded}
    # No conversation is named: OpenClaw drops the block from its history, so the next turn needs it again.
    return {"text": call.recall(call.text("text"), _session(call), host_chat)}


def _tool(call: HookCall) -> dict[str, object]:
    from ..mcp.tools import Caller, call_tool

    caller = Caller(call.memory, call.memory.session(_session(call)), call.text("session") == _IN_DOUBT, call.chat)
    try:
        return vars(call_tool(caller, call.text("tool"), call.get("arguments") or {}))
    except MemsearchError as error:
        return {"error": str(error)}


def _readable(call: HookCall) -> dict[str, object]:
    """Whether OpenClaw's `read` may give the session this whole file."""
    from pathlib import Path
    from urllib.parse import unquote

    from ...workspace.entries import shared_lines
    from ...workspace.groups import asker

    session, group = asker(_session(call), call.chat, call.memory.env)
    workspace = call.memory.workspace.seen_by(group)
    # These are the spellings that `read` takes. In a sandbox, the workspace is /workspace.
    named = call.text("path").strip().removeprefix("@")
    named = unquote(named.removeprefix("file://")) if named.startswith("file://") else named
    path = workspace.root / expanded(named)
    if not path.exists() and path.is_relative_to("/workspace"):
        path = workspace.root / path.relative_to("/workspace")
    path = Path(os.path.realpath(os.path.normpath(path)))
    if not path.is_relative_to(workspace.root):
        return {"readable": True}
    note = workspace.note(workspace.relative(path))
    if note is None:
        # users/ID/USER.md is one person's profile.
        personal = workspace.relative(path).casefold().startswith("users/") or path.name.casefold() == "dreams.md"
        return {"readable": not personal and not path.is_relative_to(workspace.memory_dir)}
    if not workspace.sees(session, note, call.memory.today()):
        return {"readable": False}
    text = workspace.read(note.path) if path.is_file() else ""
    visible = {number for number, _ in shared_lines(text)}
    return {"readable": all(number in visible or not line.strip() for number, line in enumerate(text.split("\n"), 1))}


def _flush(call: HookCall) -> dict[str, object]:
    from ...adapters.agents import configured_agents
    from ...adapters.openclaw_chats import read_store, store_places

    call.job = "flush hook"
    # The hook is rarely given the messages, so they come from the agent's store.
    env, session_id = call.memory.env, call.text("session_id")
    agents = (agent for agent in configured_agents(env) if agent.id == call.text("agent"))
    stores = [store for agent in agents for store in store_places(agent, env)[0]]
    store = next((store for store in stores if read_store(store, call.memory.now(), session_id=session_id)), None)
    session = None if call.text("session") == _IN_DOUBT else call.text("session")
    return {"changes": len(call.memory.flush(store, session=session, chat=call.chat, session_id=session_id).changes)}


_EVENTS = {"owners": _owners, "context": _context, "tool": _tool, "readable": _readable, "flush": _flush}


def answer(call: HookCall) -> str:
    event = call.text("hook_event_name")
    if event not in _EVENTS:
        raise InputError(f"the plugin asked for {event!r}, which is unknown; run `memsearch connect openclaw` again")
    return json.dumps(_EVENTS[event](call))
