"""Codex's side of a connection: three hooks, the MCP server in config.toml, and a block in the global instructions."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from ...adapters.agent_homes import codex_home
from ...adapters.openclaw_config import config_value
from ...workspace.errors import InputError, SettingsError
from ...workspace.layout import Workspace
from ..connect.hook_settings import HookSettings
from ..connect.host_files import (
    SERVER_NAME,
    FileEdit,
    JsonFile,
    differences,
    mcp_server,
    pinned_workspace,
    text_or_none,
)

_INSTRUCTIONS = Path(__file__).parent / "data" / "instructions.md"
_START, _END = "<!-- memsearch:instructions:start -->", "<!-- memsearch:instructions:end -->"
_BLOCK = re.compile(rf"(\n?){_START}.*?{_END}\n?", re.DOTALL)
# Codex's own limits are 10 s and 60 s, which a busy machine or a first index can pass.
_TIME_LIMITS = {"startup_timeout_sec": 30, "tool_timeout_sec": 300}
# Codex keeps all other variables from a server. These say whose session it is, and which model the hooks use.
_PASSED_ON = (
    *("MEMSEARCH_SESSION", "MEMSEARCH_CHAT", "OPENCLAW_CLI", "OPENCLAW_SHELL"),
    *("MEMSEARCH_MODEL", "MEMSEARCH_DAEMON", "MEMSEARCH_CACHE_DIR", "MEMSEARCH_RUNTIME_DIR", "HF_HOME", "HF_ENDPOINT"),
)
# Codex would cut the middle out of a context of over 10,000 bytes. Ours have budgets of their own.
_HOOKS = HookSettings("codex", extras={step: {"additionalContextLimit": 0} for step in ("load", "recall")})


def _config(env: Mapping[str, str]) -> tuple[Path, str | None, Any]:
    path = codex_home(env) / "config.toml"
    text = text_or_none(path)
    try:
        config = tomlkit.parse(text or "")
    except TOMLKitError as error:
        raise SettingsError(f"{path} is not valid TOML ({error}); correct it") from None
    if not isinstance(config.get("mcp_servers", {}), dict):
        raise SettingsError(f"{path}: mcp_servers must be a table; correct it")
    return path, text, config


def _server(config: Any) -> Any:
    return config_value(config.unwrap(), "mcp_servers", SERVER_NAME)


def _hook_file(env: Mapping[str, str]) -> JsonFile:
    return JsonFile(codex_home(env) / "hooks.json")


def _serves(config: Any, root: Path) -> bool:
    return pinned_workspace(config_value(_server(config), "args")) == str(root)


def is_connected(root: Path, env: Mapping[str, str]) -> bool:
    return _serves(_config(env)[2], root) or any(_HOOKS.find(_hook_file(env), root))


def hooks_remedy(workspace: Workspace, env: Mapping[str, str]) -> str | None:
    """What the user must do before the hooks run, if anything. To trust a hook is the user's act, and never ours."""
    path, _, document = _config(env)
    config, hooks = document.unwrap(), _hook_file(env)
    if config_value(config, "features", "hooks") is False:
        return f"remove features.hooks from {path}"
    for hook in _HOOKS.find(hooks, workspace.root):
        event = re.sub("(?<=.)(?=[A-Z])", "_", hook.event).lower()
        files = (hooks.path, hooks.path.parent.resolve() / hooks.path.name)
        keys = (f"{file}:{event}:{hook.group}:{hook.number}" for file in files)
        states = [config_value(config, "hooks", "state", key) for key in keys]
        wanted = _hook_hash(event, hooks.data["hooks"][hook.event][hook.group].get("matcher"), hook.fields)
        if not any(config_value(state, "trusted_hash") == wanted and state.get("enabled", True) for state in states):
            return "open `/hooks` in Codex, and trust and enable the hooks of memsearch"
    return None


def _hook_hash(event: str, matcher: str | None, fields: Mapping[str, Any]) -> str:
    """What Codex records when a hook is trusted. It skips a hook that has changed since."""
    identity = {"event_name": event, "hooks": [{"async": False, **fields}], **({"matcher": matcher} if matcher else {})}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"


def _instructions_edit(path: Path, wanted: bool) -> FileEdit:
    before = text_or_none(path)
    text = before or ""
    if (text.count(_START), text.count(_END)) != (len(_BLOCK.findall(text)),) * 2:
        raise SettingsError(f"{path} has {_START} or its end mark alone; delete what is left of that block")
    if not _BLOCK.search(text) and not wanted:
        return FileEdit(path, before, before)
    if not wanted:
        return FileEdit(path, before, _BLOCK.sub("", text) or None, ("remove the memory instructions",))
    block = f"{_START}\n{_INSTRUCTIONS.read_text(encoding='utf-8')}{_END}\n"
    after = _BLOCK.sub(lambda old: old[1] + block, text) if _START in text else f"{text}\n{block}" if text else block
    return FileEdit(path, before, after, ("write the memory instructions",))


def _instructions(env: Mapping[str, str], wanted: bool) -> list[FileEdit]:
    usual, override = codex_home(env) / "AGENTS.md", codex_home(env) / "AGENTS.override.md"
    read_by_codex = override if (text_or_none(override) or "").strip() else usual
    return [_instructions_edit(path, wanted and path == read_by_codex) for path in (usual, override)]


def _with_server(config: Any, server: dict[str, Any]) -> Any:
    if isinstance(config.get("mcp_servers"), InlineTable):
        config["mcp_servers"][SERVER_NAME] = tomlkit.inline_table()
        config["mcp_servers"][SERVER_NAME].update(server)
        return config
    # At the very end: among dotted keys, tomlkit would put the table where it swallows the keys below.
    parts = (config.as_string().rstrip("\n"), tomlkit.dumps({"mcp_servers": {SERVER_NAME: server}}))
    return tomlkit.parse("\n\n".join(filter(None, parts)))


def plan(root: Path, env: Mapping[str, str]) -> list[FileEdit]:
    """Codex has one global memory, so this replaces any other workspace's."""
    path, text, config = _config(env)
    before, server = config.unwrap(), _server(config)
    variables = config_value(server, "env_vars") or []
    wanted = mcp_server(root) | {"env_vars": [*variables, *(name for name in _PASSED_ON if name not in variables)]}
    if server is None:
        config = _with_server(config, wanted | _TIME_LIMITS)
    elif pinned_workspace(config_value(server, "args")) is None:
        raise InputError(f"Codex has another MCP server named {SERVER_NAME}; run `codex mcp remove {SERVER_NAME}`")
    elif server != server | wanted:
        config["mcp_servers"][SERVER_NAME].update(wanted)
    edit = FileEdit(path, text, config.as_string(), tuple(differences(before, config.unwrap())))
    hooks = _hook_file(env)
    _HOOKS.add(hooks, root, sole=True)
    return [edit, hooks.edit(), *_instructions(env, wanted=True)]


def plan_removal(root: Path, env: Mapping[str, str]) -> list[FileEdit]:
    """Nothing, if Codex is connected to another workspace."""
    path, text, config = _config(env)
    hooks = _hook_file(env)
    _HOOKS.remove(hooks, root)
    unhooked = hooks.edit(drop_empty=True)
    if not _serves(config, root):
        return [unhooked, *(() if _server(config) else _instructions(env, wanted=False))]
    del config["mcp_servers"][SERVER_NAME]
    rest = config.as_string().rstrip("\n")
    edit = FileEdit(path, text, f"{rest}\n" if rest else None, (f"unset mcp_servers.{SERVER_NAME}",))
    return [edit, unhooked, *_instructions(env, wanted=False)]
