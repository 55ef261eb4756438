"""OpenClaw's side of a connection: the plugin, its entry in the config file, and the routes that are closed."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...adapters.agents import configured_agents
from ...adapters.openclaw_config import config_path, config_value
from ...upkeep.migration import migrated_receipt
from ...workspace.errors import InputError, ServiceError
from ...workspace.locate import openclaw_state_dir
from ...workspace.state import read_state
from ..connect.host_files import FileEdit, settings_edit, text_or_none
from ..jobs.runner import MEMSEARCH
from ..mcp.tools import TOOLS
from . import routes
from .config_files import ConfigFiles

PLUGIN_ID = "agent-memsearch"
_SOURCE = Path(__file__).parent / "data" / "plugin"
_ENTRY = ("plugins", "entries", PLUGIN_ID)
_LOAD_PATHS = ("plugins", "load", "paths")


def plugin_folder(env: Mapping[str, str]) -> Path:
    return openclaw_state_dir(env).absolute() / PLUGIN_ID


def connected_agents(config: dict[str, Any], root: Path) -> list[str]:
    pinned = config_value(config, *_ENTRY, "config", "workspaces") or {}
    return [agent for agent, workspace in pinned.items() if workspace == str(root)]


def why_inactive(config: dict[str, Any]) -> str | None:
    """The setting, if any, that keeps an installed plugin from running."""
    plugins = config.get("plugins") or {}
    entry = config_value(config, *_ENTRY) or {}
    hooks = entry.get("hooks") or {}
    faults = {
        "plugins.enabled is false": plugins.get("enabled") is False,
        "plugins.deny names it": PLUGIN_ID in (plugins.get("deny") or []),
        "plugins.allow doesn't name it": PLUGIN_ID not in (plugins.get("allow") or [PLUGIN_ID]),
        "its entry is not enabled": entry.get("enabled") is False,
        "its hooks.allowConversationAccess is not true": hooks.get("allowConversationAccess") is not True,
        "its hooks.allowPromptInjection is false": hooks.get("allowPromptInjection") is False,
    }
    return next((fault for fault, found in faults.items() if found), None)


def _agents_of(root: Path, env: Mapping[str, str]) -> list[str]:
    """The agents that live in this workspace, else the only agent there is."""
    agents = configured_agents(env)
    found = [agent for agent in agents if agent.workspace.resolve() == root or len(agents) == 1]
    if not found:
        names = ", ".join(agent.id for agent in agents)
        raise InputError(f"no OpenClaw agent has the workspace {root}; pass --agent with one of: {names}")
    return [agent.id for agent in found]


def _plugin_files() -> dict[str, str]:
    tools = [
        {"name": name, "hostName": f"memsearch_{name}", "description": tool.description()}
        | {"parameters": tool.input_schema()}
        for name, tool in TOOLS.items()
        # The plugin recalls by itself, and OpenClaw loads the session's files.
        if name not in ("context", "load")
    ]
    settings = {
        "command": {"type": "array", "items": {"type": "string"}},
        "workspaces": {"type": "object", "additionalProperties": {"type": "string"}},
    }
    manifest = {
        "id": PLUGIN_ID,
        "name": "memsearch",
        "activation": {"onStartup": True},
        "skills": ["./skills"],
        "contracts": {"tools": [tool["hostName"] for tool in tools]},
        "toolMetadata": {tool["hostName"]: {"profiles": ["coding", "messaging"]} for tool in tools},
        "configSchema": {"type": "object", "properties": settings},
    }
    shipped = (path for path in sorted(_SOURCE.rglob("*")) if path.is_file())
    return {path.relative_to(_SOURCE).as_posix(): path.read_text(encoding="utf-8") for path in shipped} | {
        "tools.json": json.dumps(tools, indent=2) + "\n",
        "openclaw.plugin.json": json.dumps(manifest, indent=2) + "\n",
    }


def _plugin_edits(env: Mapping[str, str], wanted: bool) -> list[FileEdit]:
    files = {plugin_folder(env) / name: text for name, text in _plugin_files().items()}
    return [FileEdit(path, text_or_none(path), text if wanted else None) for path, text in files.items()]


def _receipt_path(env: Mapping[str, str]) -> Path:
    """What `connect` added among the user's own settings, so that `--remove` takes back just that."""
    return plugin_folder(env) / "added.json"


def _close_routes(config: ConfigFiles, owners: Sequence[str], env: Mapping[str, str]) -> FileEdit:
    path = _receipt_path(env)
    added = migrated_receipt(read_state(path))
    denials = added.setdefault("denials", [])
    for keys, tool in routes.missing_denials(config.data):
        config.at(keys, list).append(tool)
        denials.append([list(keys), tool])
    for route in routes.open_routes(config.data, owners, env):
        holder, key = config.at(route.keys[:-1], dict), route.keys[-1]
        if holder.get(key) != route.closed:
            others = [setting for setting in added.get("settings", []) if setting["keys"] != list(route.keys)]
            added["settings"] = [*others, {"keys": list(route.keys), "was": holder.get(key), "set": route.closed}]
            holder[key] = route.closed
    return FileEdit(path, text_or_none(path), json.dumps({"memsearch_format": 1, **added}))


def _restore(config: ConfigFiles, keys: Sequence[str], was: Any) -> None:
    holder = config.at(keys[:-1], dict)
    if was is None:
        holder.pop(keys[-1], None)
        config.prune(keys[:-1])
    else:
        holder[keys[-1]] = was


def _reopen_routes(config: ConfigFiles, env: Mapping[str, str]) -> FileEdit:
    path = _receipt_path(env)
    added = migrated_receipt(read_state(path))
    for keys, tool in added.get("denials", []):
        if tool in (config_value(config.data, *keys) or []) and tool in config.at(keys, list):
            config.at(keys, list).remove(tool)
            # An empty group or sender still admits someone, or overrides something, so it stays.
            config.prune(keys, keep=len(keys) - (2 if keys[-2] == "tools" else 1))
    for setting in added.get("settings", []):
        if config_value(config.data, *setting["keys"]) == setting["set"]:  # Or else the user has chosen since.
            _restore(config, setting["keys"], setting["was"])
    return FileEdit(path, text_or_none(path), None)


def plan(root: Path, env: Mapping[str, str], owners: Sequence[str]) -> list[FileEdit]:
    if not openclaw_state_dir(env).is_dir() and not config_path(env).exists():
        raise ServiceError(f"{openclaw_state_dir(env)} is missing; run `openclaw onboard`, or set OPENCLAW_STATE_DIR")
    config = ConfigFiles(config_path(env))
    config.at(_ENTRY, dict)["enabled"] = True
    hooks = config.at((*_ENTRY, "hooks"), dict)
    hooks["allowConversationAccess"] = True
    if hooks.get("allowPromptInjection") is False:
        hooks["allowPromptInjection"] = True
    if PLUGIN_ID in (config_value(config.data, "plugins", "deny") or []):
        denied = config.at(("plugins", "deny"), list)
        denied[:] = [name for name in denied if name != PLUGIN_ID]
    config.at((*_ENTRY, "config"), dict)["command"] = list(MEMSEARCH)
    config.at((*_ENTRY, "config", "workspaces"), dict).update(dict.fromkeys(_agents_of(root, env), str(root)))
    if str(plugin_folder(env)) not in (config_value(config.data, *_LOAD_PATHS) or []):
        config.at(_LOAD_PATHS, list).append(str(plugin_folder(env)))
    # With no allow-list every plugin loads, and a list of one would stop the rest.
    if (allowed := config.data["plugins"].get("allow")) and PLUGIN_ID not in allowed:
        config.at(("plugins", "allow"), list).append(PLUGIN_ID)
    receipt = _close_routes(config, owners, env)
    return [settings_edit(root, owner_ids=owners), *_plugin_edits(env, wanted=True), receipt, *config.edits()]


def plan_removal(root: Path, env: Mapping[str, str]) -> list[FileEdit]:
    """Unpin the workspace. The plugin goes with the last one. `owner_ids` stays, for `capture`."""
    config = ConfigFiles(config_path(env))
    if config_value(config.data, *_ENTRY) is None and not plugin_folder(env).exists():
        return []
    pinned = config.at((*_ENTRY, "config", "workspaces"), dict)
    for agent in connected_agents(config.data, root):
        pinned.pop(agent, None)
    if pinned:
        return config.edits()
    del config.at(_ENTRY[:-1], dict)[PLUGIN_ID]
    config.prune(_ENTRY[:-1])
    if str(plugin_folder(env)) in (paths := config.at(_LOAD_PATHS, list)):
        paths.remove(str(plugin_folder(env)))
    config.prune(_LOAD_PATHS)
    # Emptying the allow-list would let every plugin load.
    if PLUGIN_ID in (allowed := config_value(config.data, "plugins", "allow") or []) and len(allowed) > 1:
        own = config.at(("plugins", "allow"), list)
        own[:] = [name for name in own if name != PLUGIN_ID]
        config.prune(("plugins", "allow"))
    receipt = _reopen_routes(config, env)
    return [*config.edits(), *_plugin_edits(env, wanted=False), receipt]
