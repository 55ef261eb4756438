"""Codex's side of a connection: the MCP server in config.toml, and a block in the global instructions."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from ...adapters.codex_model import codex_home
from ...adapters.openclaw_config import config_value
from ...workspace.errors import InputError, SettingsError
from ..connect.host_files import SERVER_NAME, FileEdit, differences, mcp_server, pinned_workspace, text_or_none

_INSTRUCTIONS = Path(__file__).parent / "data" / "instructions.md"
_START, _END = "<!-- memsearch:instructions:start -->", "<!-- memsearch:instructions:end -->"
_BLOCK = re.compile(rf"(\n?){_START}.*?{_END}\n?", re.DOTALL)
# Codex's own limits are 10 s and 60 s, which a busy machine or a first index can pass.
_TIME_LIMITS = {"startup_timeout_sec": 30, "tool_timeout_sec": 300}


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


def is_connected(root: Path, env: Mapping[str, str]) -> bool:
    return pinned_workspace(config_value(_server(_config(env)[2]), "args")) == str(root)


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
    if server is None:
        config = _with_server(config, mcp_server(root) | _TIME_LIMITS)
    elif pinned_workspace(config_value(server, "args")) is None:
        raise InputError(f"Codex has another MCP server named {SERVER_NAME}; run `codex mcp remove {SERVER_NAME}`")
    elif server != server | mcp_server(root):
        config["mcp_servers"][SERVER_NAME].update(mcp_server(root))
    edit = FileEdit(path, text, config.as_string(), tuple(differences(before, config.unwrap())))
    return [edit, *_instructions(env, wanted=True)]


def plan_removal(root: Path, env: Mapping[str, str]) -> list[FileEdit]:
    """Nothing, if Codex is connected to another workspace."""
    path, text, config = _config(env)
    if not is_connected(root, env):
        return [] if _server(config) else _instructions(env, wanted=False)
    del config["mcp_servers"][SERVER_NAME]
    rest = config.as_string().rstrip("\n")
    edit = FileEdit(path, text, f"{rest}\n" if rest else None, (f"unset mcp_servers.{SERVER_NAME}",))
    return [edit, *_instructions(env, wanted=False)]
