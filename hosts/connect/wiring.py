"""`connect`: wire a host to a workspace, or take the wiring out."""

import difflib
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from ...adapters.agent_homes import user_home
from ...adapters.language_models import HOST_MODELS, distiller_name
from ...adapters.openclaw_admission import host_owners
from ...adapters.openclaw_config import read_config
from ...api.memory import Memory
from ...upkeep.capturing.saved_chats import keeping_of_chats
from ...workspace.errors import InputError
from ...workspace.files.tilde import expanded
from ...workspace.settings import CONFIG_PATH, Settings
from ..claude_code import connection as claude_code
from ..codex import connection as codex
from ..doctor.host_checks import openclaw_warnings
from ..gemini import connection as gemini
from ..jobs.distiller_choice import ADVICE
from ..openclaw import connection as openclaw
from ..openclaw.routes import open_routes
from .agent_memories import unsearched_memories
from .coding_agents import CODING_AGENTS
from .host_files import SERVER_NAME, FileEdit, mcp_server, settings_edit


class Host(StrEnum):
    OPENCLAW = "openclaw"
    CLAUDE_CODE = "claude-code"
    CODEX = "codex"
    GEMINI = "gemini"
    MCP = "mcp"
    """Any other MCP client, whose settings the user edits."""

    @classmethod
    def named(cls, name: str) -> "Host":
        """A name that is none of ours is another MCP client's, unless it looks like a slip."""
        word, own = name.strip().casefold(), [host.value for host in cls]
        if word in own:
            return cls(word)
        slips = [host for host in own if host.startswith(word) or word.startswith(host)]
        if slips := slips or difflib.get_close_matches(word, own, cutoff=0.8):
            raise InputError(f"there is no host {name!r}; did you mean {slips[0]}? For any other MCP client, use mcp")
        return cls.MCP


@dataclass(frozen=True)
class HostChange:
    op: str
    path: Path
    details: tuple[str, ...]


@dataclass(frozen=True)
class GroupReach:
    """How much of the workspace a group can search."""

    files: int
    entries: int


@dataclass(frozen=True)
class Connection:
    """What `connect` changed, or with `dry_run` would change, and what the user should know.

    `paste` is for the settings of a client that we don't edit, and `offered` are folders that `extra_paths` could take.
    """

    host: Host
    workspace: Path
    changes: tuple[HostChange, ...]
    dry_run: bool
    group_reach: GroupReach | None = None
    notices: tuple[str, ...] = ()
    paste: str | None = None
    offered: tuple[Path, ...] = ()


def known_owners(memory: Memory) -> list[str]:
    """`owner_ids`, else the owners that OpenClaw names."""
    return list(memory.workspace.settings.owner_ids) or host_owners(read_config(memory.env))


def _checked_owners(given: Sequence[str]) -> list[str]:
    owners = [owner for text in given for owner in re.split(r"[\s,，]+", text) if owner]
    if wildcard := next((owner for owner in owners if "*" in owner or owner.endswith(":")), None):
        raise InputError(f"the owner {wildcard!r} names nobody; give a channel and an id, such as telegram:123456789")
    return list(dict.fromkeys(owners))


def _checked_project(memory: Memory, project: Path | None) -> Path:
    folder = expanded(project or Path.cwd()).resolve()
    if not folder.is_dir():
        raise InputError(f"the project {folder} is not a folder; check --project")
    if project is None and user_home(memory.env).resolve().is_relative_to(folder):
        raise InputError(f"{folder} holds all of your projects; run this in one of them, or pass --project")
    return folder


def _plan(memory: Memory, host: Host, project: Path | None, owners: Sequence[str]) -> list[FileEdit]:
    workspace, env = memory.workspace, memory.env
    if host is Host.OPENCLAW:
        return openclaw.plan(workspace.root, env, _checked_owners(owners) or known_owners(memory))
    if host is Host.MCP:
        return []
    if not project and host is not Host.CLAUDE_CODE:
        return CODING_AGENTS[host].plan(workspace.root, env)
    folder = _checked_project(memory, project)
    mapped = settings_edit(
        workspace.root, project_dirs=[*dict.fromkeys([*workspace.settings.project_dirs, str(folder)])]
    )
    if host is Host.CLAUDE_CODE:
        return [mapped, *claude_code.plan(workspace.root, env, folder)]
    return [mapped, *CODING_AGENTS[host].plan(workspace.root, env)]


def _plan_removal(memory: Memory, host: Host, project: Path | None) -> list[FileEdit]:
    workspace, env = memory.workspace, memory.env
    project = project and expanded(project).resolve()
    if host is Host.OPENCLAW:
        return openclaw.plan_removal(workspace.root, env)
    if host is Host.CLAUDE_CODE:
        return claude_code.plan_removal(workspace, env, project)
    if host is Host.MCP:
        raise InputError(f"memsearch doesn't edit that client's settings; delete the server {SERVER_NAME} there")
    kept = [name for name in workspace.settings.project_dirs if name != str(project)]
    removal = codex.plan_removal if host is Host.CODEX else gemini.plan_removal
    return [*removal(workspace.root, env), settings_edit(workspace.root, project_dirs=kept)]


def _carry_out(plan: list[FileEdit], dry_run: bool) -> tuple[HostChange, ...]:
    edits = [edit for edit in plan if edit.after != edit.before]
    for edit in () if dry_run else edits:
        edit.apply()
    return tuple(HostChange(edit.op, edit.path, edit.details) for edit in edits)


def _notices(memory: Memory, host: Host, dry_run: bool) -> list[str]:
    notices = [] if host is Host.MCP else [keeping_of_chats(memory.workspace)]
    variables = [f"MEMSEARCH_{key.upper()}" for key in Settings.model_fields]
    if passing := [name for name in variables if memory.env.get(name)]:
        notices.append(f"The host may not get {', '.join(passing)} from this shell; put settings in {CONFIG_PATH}.")
    distiller = distiller_name(memory.workspace.settings)
    # Once such a host is connected, the command offers its model, with the terms.
    is_offered = host in HOST_MODELS and not dry_run
    if distiller == "builtin" and not is_offered:
        advice = ADVICE.format(host if host in HOST_MODELS else "|".join(HOST_MODELS))
        notices.append(f"The distiller is builtin; {advice}. It sends your notes to that model.")
    else:
        notices.append(f"The distiller is {distiller}; `memsearch schedule install --distiller NAME` changes that.")
    if dry_run:
        return notices
    if host is Host.OPENCLAW:
        connected = Memory(memory.workspace.root, env=memory.env)
        notices += [f"{found.message}; {found.remedy}." for found in openclaw_warnings(connected)]
        return [*notices, "Run `openclaw gateway restart` to load the plugin."]
    if host is not Host.MCP and (remedy := CODING_AGENTS[host].hooks_remedy(memory.reopened().workspace, memory.env)):
        notices.append(f"Nothing is recalled before a reply until you {remedy}.")
    return [*notices, "It takes effect in the host's next session, which is a main one: it sees private memory."]


def _closed_routes(memory: Memory, owners: Sequence[str]) -> list[str]:
    found = open_routes(read_config(memory.env), _checked_owners(owners) or known_owners(memory), memory.env)
    return [
        f"Others may reach the agent, and {route.leak}; setting {'.'.join(route.keys)} stops that." for route in found
    ]


def connect(
    memory: Memory,
    host: Host,
    *,
    project: Path | None = None,
    owners: Sequence[str] = (),
    agent_memories: bool = False,
    dry_run: bool = False,
) -> Connection:
    """Fetch the model, build the index, then change the host's settings. Safe to repeat.

    `agent_memories` adds the memory folders of Claude Code and Codex to `extra_paths`.
    """
    memory.require_main("connect a host")
    if memory.config:
        raise InputError(f"a host reads only the workspace's own settings; move those of --config into {CONFIG_PATH}")
    if owners and host is not Host.OPENCLAW:
        raise InputError("--owner is for openclaw only; leave it out")
    if project and host not in CODING_AGENTS:
        raise InputError(f"--project is for {', '.join(CODING_AGENTS)}; to choose an OpenClaw agent, pass --agent")
    # Planned once before the long step, to fail early, and again after it, in case the host wrote meanwhile.
    _plan(memory, host, project, owners)
    root, changes, offered = memory.workspace.root, (), tuple(unsearched_memories(memory.workspace, memory.env))
    if agent_memories and offered:
        extra_paths = [*memory.workspace.settings.extra_paths, *map(str, offered)]
        changes, offered = _carry_out([settings_edit(root, extra_paths=extra_paths)], dry_run), ()
        memory = memory.reopened()
    if not dry_run:
        memory.index()
    group = memory.audit("group", repeats=False)
    closed = _closed_routes(memory, owners) if host is Host.OPENCLAW else []
    changes += _carry_out(_plan(memory, host, project, owners), dry_run)
    notices = (*closed, *_notices(memory, host, dry_run))
    paste = json.dumps({"mcpServers": {SERVER_NAME: mcp_server(root)}}, indent=2) if host is Host.MCP else None
    return Connection(
        host, root, changes, dry_run, GroupReach(len(group.files), group.entries), notices, paste, offered
    )


def disconnect(memory: Memory, host: Host, *, project: Path | None = None, dry_run: bool = False) -> Connection:
    """Take out what `connect` put in for this workspace. Notes and the index stay."""
    memory.require_main("disconnect a host")
    changes = _carry_out(_plan_removal(memory, host, project), dry_run)
    if host is Host.OPENCLAW and not dry_run:
        for folder, _, _ in os.walk(openclaw.plugin_folder(memory.env), topdown=False):
            with suppress(OSError):
                Path(folder).rmdir()
    return Connection(host, memory.workspace.root, changes, dry_run)
