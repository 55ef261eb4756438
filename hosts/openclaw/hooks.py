"""What the OpenClaw plugin asks for. The plugin has judged the session; each answer is one JSON object."""

import json
from datetime import date

from ...adapters.agents import configured_agents
from ...adapters.openclaw_chats import read_store, stores_of
from ...workspace.errors import InputError, MemsearchError
from ...workspace.layout import Workspace
from ...workspace.privacy.groups import asker
from ...workspace.privacy.sessions import Session
from ..hooks.call import HookCall
from ..hooks.reminders import forget_reminders, reminder
from ..mcp.tools import ToolCaller, call_tool
from .shared_files import for_the_prompt, may_read
from .unproven_senders import note_doubt

_IN_DOUBT = "unknown"


def _session(call: HookCall) -> str:
    return "group" if call.text("session") == _IN_DOUBT else call.text("session")


def _settings(call: HookCall) -> dict[str, object]:
    settings = call.memory.workspace.settings
    return {"owner_ids": settings.owner_ids, "group_tools": settings.group_tools}


def _context(call: HookCall) -> dict[str, object]:
    if call.get("doubted"):
        note_doubt(call.memory.workspace, call.text("doubted"))
    messages, loaded = (given if isinstance(given, list) else [] for given in map(call.get, ("messages", "loaded")))
    # No conversation is named: OpenClaw drops the block from its history, so the next turn needs it again.
    return {"text": call.recall(call.text("text"), _session(call), messages, loaded)}


def _tool(call: HookCall) -> dict[str, object]:
    call.leave_the_daemon()
    caller = ToolCaller(call.memory, call.memory.session(_session(call)), call.text("session") == _IN_DOUBT, call.chat)
    try:
        return vars(call_tool(caller, call.text("tool"), call.get("arguments") or {}))
    except MemsearchError as error:
        return {"error": str(error)}


def _reader(call: HookCall) -> tuple[Workspace, Session, date]:
    session, group = asker(_session(call), call.chat, call.memory.env)
    return call.memory.workspace.seen_by(group), session, call.memory.today()


def _readable(call: HookCall) -> dict[str, object]:
    return {"readable": may_read(call.text("path"), *_reader(call))}


def _bootstrap(call: HookCall) -> dict[str, object]:
    files = call.get("files")
    return {"contents": [for_the_prompt(file, *_reader(call)) for file in (files if isinstance(files, list) else [])]}


def _flush(call: HookCall) -> dict[str, object]:
    call.leave_the_daemon()
    call.job = "flush hook"
    forget_reminders(call.memory.workspace, call.text("session_id"))
    # The hook is rarely given the messages, so they come from the agent's store.
    env, session_id = call.memory.env, call.text("session_id")
    agents = (agent for agent in configured_agents(env) if agent.id == call.text("agent"))
    stores = [store for agent in agents for store in stores_of(agent, env)]
    store = next((store for store in stores if read_store(store, call.memory.now(), session_id=session_id)), None)
    session = None if call.text("session") == _IN_DOUBT else call.text("session")
    return {"changes": len(call.memory.flush(store, session=session, chat=call.chat, session_id=session_id).changes)}


_EVENTS = {
    "owners": _settings,
    "context": _context,
    "tool": _tool,
    "readable": _readable,
    "bootstrap": _bootstrap,
    "flush": _flush,
    "remind": lambda call: {"text": reminder(call, _session(call))},
}


def answer(call: HookCall) -> str:
    # OpenClaw marks all its children as in doubt. This one is told whose turn it is.
    call.env.pop("OPENCLAW_CLI", None)
    event = call.text("hook_event_name")
    if event not in _EVENTS:
        raise InputError(f"the plugin asked for {event!r}, which is unknown; run `memsearch connect openclaw` again")
    return json.dumps(_EVENTS[event](call))
