"""Gemini CLI's side of a connection: a hook and the MCP server, in the user's settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...adapters.agent_homes import gemini_home
from ...adapters.openclaw_config import config_value
from ...workspace.errors import InputError
from ...workspace.files.tilde import expanded
from ...workspace.layout import Workspace
from ..connect.hook_settings import HookSettings
from ..connect.host_files import SERVER_NAME, FileEdit, JsonFile, mcp_server, pinned_workspace

# Gemini CLI shows a hook's name while it runs, and else its whole command.
_HOOK_NAME = "memsearch"
_HOOKS = HookSettings(
    "gemini", 1000, {"load and recall": {"name": _HOOK_NAME}}, "^(run_shell_command|write_file|replace)$"
)


def _settings(env: Mapping[str, str]) -> JsonFile:
    return JsonFile(gemini_home(env) / "settings.json")


def _server_workspace(settings: JsonFile) -> str | None:
    return pinned_workspace(config_value(settings.data, "mcpServers", SERVER_NAME, "args"))


def is_connected(root: Path, env: Mapping[str, str]) -> bool:
    settings = _settings(env)
    return _server_workspace(settings) == str(root) or any(_HOOKS.find(settings, root))


def _trust_rules(env: Mapping[str, str]) -> dict[str, Any]:
    named = env.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
    return JsonFile(Path(named) if named else gemini_home(env) / "trustedFolders.json").data


def _is_trusted(folder: Path, rules: Mapping[str, Any]) -> bool:
    """As Gemini CLI decides it: by the longest of the rules that cover the folder."""
    covering = [
        path
        for path, level in rules.items()
        if folder.is_relative_to((Path(path).parent if level == "TRUST_PARENT" else Path(path)).resolve())
    ]
    return bool(covering) and rules[max(covering, key=len)] in ("TRUST_FOLDER", "TRUST_PARENT")


def hooks_remedy(workspace: Workspace, env: Mapping[str, str]) -> str | None:
    """What the user must do before the hooks run, if anything."""
    settings = _settings(env)
    if config_value(settings.data, "hooksConfig", "enabled") is False:
        return f"remove hooksConfig.enabled from {settings.path}"
    disabled = config_value(settings.data, "hooksConfig", "disabled")
    if isinstance(disabled, list) and _HOOK_NAME in disabled:
        return f"run `/hooks enable {_HOOK_NAME}` in Gemini CLI"
    checks_trust = config_value(settings.data, "security", "folderTrust", "enabled") is not False
    if not checks_trust or env.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return None
    folders = [(workspace.root / expanded(name)).resolve() for name in workspace.settings.project_dirs or ["."]]
    untrusted = [str(folder) for folder in folders if folder.is_dir() and not _is_trusted(folder, _trust_rules(env))]
    return f"start Gemini CLI in {' and '.join(untrusted)}, and trust the folder" if untrusted else None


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
