"""Gemini CLI's side of a connection: a hook and the MCP server, in the user's settings."""

from collections.abc import Mapping
from pathlib import Path

from ...adapters.agent_homes import gemini_home
from ...adapters.openclaw_config import config_value
from ...workspace.errors import InputError
from ..connect.hook_settings import HookSettings
from ..connect.host_files import SERVER_NAME, FileEdit, JsonFile, mcp_server, pinned_workspace

# Gemini CLI shows a hook's name while it runs, and else its whole command.
_HOOK_NAME = "memsearch"
_HOOKS = HookSettings("gemini", 1000, {"load and recall": {"name": _HOOK_NAME}})


def _settings(env: Mapping[str, str]) -> JsonFile:
    return JsonFile(gemini_home(env) / "settings.json")


def _server_workspace(settings: JsonFile) -> str | None:
    return pinned_workspace(config_value(settings.data, "mcpServers", SERVER_NAME, "args"))


def is_connected(root: Path, env: Mapping[str, str]) -> bool:
    settings = _settings(env)
    return _server_workspace(settings) == str(root) or any(_HOOKS.find(settings, root))


def hooks_remedy(_root: Path, env: Mapping[str, str]) -> str | None:
    """What the user must do before the hooks run, if anything."""
    settings = _settings(env)
    if config_value(settings.data, "hooksConfig", "enabled") is False:
        return f"remove hooksConfig.enabled from {settings.path}"
    disabled = config_value(settings.data, "hooksConfig", "disabled")
    switched_off = isinstance(disabled, list) and _HOOK_NAME in disabled
    return f"run `/hooks enable {_HOOK_NAME}` in Gemini CLI" if switched_off else None


def plan(root: Path, env: Mapping[str, str]) -> list[FileEdit]:
    """Gemini CLI has one workspace for all projects, so this replaces any other."""
    settings = _settings(env)
    server = settings.at(("mcpServers", SERVER_NAME), dict)
    if server and _server_workspace(settings) is None:
        remedy = f"gemini mcp remove --scope user {SERVER_NAME}"
        raise InputError(f"Gemini CLI has another MCP server named {SERVER_NAME}; run `{remedy}`")
    server.update(mcp_server(root))
    _HOOKS.add(settings, root, sole=True)
    return [settings.edit()]


def plan_removal(root: Path, env: Mapping[str, str]) -> list[FileEdit]:
    settings = _settings(env)
    if _server_workspace(settings) == str(root):
        del settings.data["mcpServers"][SERVER_NAME]
        settings.prune(("mcpServers",))
    _HOOKS.remove(settings, root)
    return [settings.edit(drop_empty=True)]
