"""What `doctor` checks about the hosts."""

import json
from collections.abc import Callable, Iterator
from functools import partial

from ...adapters.agents import configured_agents
from ...adapters.openclaw_admission import host_owners
from ...adapters.openclaw_config import config_path, read_config
from ...api.memory import Memory
from ...workspace.errors import MemsearchError
from ..connect.coding_agents import CODING_AGENTS
from ..connect.host_files import FileEdit
from ..openclaw import connection as openclaw
from ..openclaw import routes
from ..openclaw.unproven_senders import doubted_senders
from .findings import Finding, Level

_MOST_NAMED = 5


def _wiring(host: str, edits: list[FileEdit], level: Level) -> Finding:
    """A connection is sound if making it again would change nothing."""
    if stale := [str(edit.path) for edit in edits if edit.after != edit.before]:
        message = f"the connection is out of date or incomplete in {', '.join(stale[:_MOST_NAMED])}"
        return Finding(host, level, message, f"run `memsearch connect {host}`")
    return Finding(host, Level.OK, "connected")


def openclaw_warnings(memory: Memory) -> Iterator[Finding]:
    """Where OpenClaw gives private memory to others, and where the owner may not be getting it."""
    config, owners = read_config(memory.env), memory.workspace.settings.owner_ids
    connected = openclaw.connected_agents(config, memory.workspace.root)
    fault = openclaw.why_inactive(config)

    def warning(message: str, remedy: str) -> Finding:
        return Finding("openclaw", Level.WARNING, message, remedy)

    if connected and fault:
        remedy = f"change that in {config_path(memory.env)}"
        yield Finding("openclaw", Level.ERROR, f"the plugin can't run, because {fault}", remedy)
    if (fault or not connected) and (channels := routes.open_channels(config)):
        yield warning(
            f"OpenClaw's own memory_search and memory_get can give MEMORY.md to groups on {', '.join(channels)}",
            "run `memsearch connect openclaw`, and keep its plugin enabled",
        )
    for route in routes.open_routes(config, owners or host_owners(config), memory.env):
        setting = f"{'.'.join(route.keys)} to {json.dumps(route.closed)}"
        remedy = f"run `memsearch connect openclaw`, or set {setting} in OpenClaw's config"
        yield Finding("openclaw", Level.ERROR if connected else Level.WARNING, route.leak, remedy)
    for agent in configured_agents(memory.env):
        if agent.id in connected and agent.workspace.resolve() != memory.workspace.root:
            yield warning(
                f"the agent {agent.id} keeps its own notes in {agent.workspace}, which is neither searched nor "
                "guarded, and `capture` doesn't read its chats",
                f"run `memsearch connect openclaw --agent {agent.id}`, or make this its workspace",
            )
    strangers = [
        sender for sender in doubted_senders(memory.workspace) if {sender, sender.partition(":")[2]}.isdisjoint(owners)
    ]
    if routes.groups_share_history(config):
        yield warning(
            "groups share the main conversation, so their prompts can hold what was said to the owner, and a direct "
            "chat that can't be told from a group reads as one",
            "unset session.groupScope (in bindings too) and session.scope in OpenClaw's config",
        )
    if connected and not owners and config.get("channels"):
        yield warning(
            "owner_ids is empty, so every direct chat reads as a group",
            "run `memsearch connect openclaw --owner CHANNEL:ID`",
        )
    if connected and strangers:
        yield warning(
            f"direct chats with {', '.join(strangers[-_MOST_NAMED:])} were read as groups",
            "if one of them is you, add it to owner_ids",
        )


def _openclaw(memory: Memory) -> Iterator[Finding]:
    root, env = memory.workspace.root, memory.env
    if openclaw.connected_agents(read_config(env), root):
        # An outdated plugin may lack a guard, so that is an error.
        yield _wiring("openclaw", openclaw.plan(root, env, memory.workspace.settings.owner_ids)[1:], Level.ERROR)
    elif config_path(env).exists() and any(agent.workspace.resolve() == root for agent in configured_agents(env)):
        message = "an agent lives here but isn't connected, so it doesn't recall before it replies"
        yield Finding("openclaw", Level.WARNING, message, "run `memsearch connect openclaw`")
    else:
        return
    yield from openclaw_warnings(memory)


def _coding_agent(host: str, memory: Memory) -> Iterator[Finding]:
    connection, root, env = CODING_AGENTS[host], memory.workspace.root, memory.env
    if connection.is_connected(root, env):
        wiring = _wiring(host, connection.plan(root, env), Level.WARNING)
        remedy = connection.hooks_remedy(memory.workspace, env)
        if wiring.level is not Level.OK or not remedy:
            yield wiring
        if remedy:
            yield Finding(host, Level.ERROR, "the hooks don't run, so nothing is recalled before a reply", remedy)


_CHECKS: dict[str, Callable[[Memory], Iterator[Finding]]] = {
    "openclaw": _openclaw,
    **{host: partial(_coding_agent, host) for host in CODING_AGENTS},
}


def host_findings(memory: Memory) -> list[Finding]:
    """A finding or more for each host that uses this workspace."""
    findings = []
    for host, check in _CHECKS.items():
        try:
            findings += list(check(memory))
        except MemsearchError as error:
            findings.append(Finding.of_message(host, Level.WARNING, str(error)))
    none = "no host is connected; run `memsearch connect HOST`, with openclaw, claude-code, codex or gemini"
    return findings or [Finding("hosts", Level.OK, none)]
