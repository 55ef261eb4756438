"""The time zone by which OpenClaw names an agent's daily notes."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ..workspace.errors import MemsearchError
from ..workspace.files.text import read_text
from .openclaw_config import INCLUDE, config_path, config_value, read_config

_KEY = "userTimezone"


def user_timezone(root: Path, env: Mapping[str, str]) -> str | None:
    """`agents.defaults.userTimezone`, if the workspace is an OpenClaw agent's. `doctor` reports a broken config."""
    with suppress(MemsearchError, OSError, RuntimeError, ValueError):
        text = read_text(config_path(env))
        if _KEY in text or INCLUDE in text:  # Every command comes here, and parsing JSON5 is slow.
            from .agents import configured_agents

            name = config_value(read_config(env), "agents", "defaults", _KEY)
            if isinstance(name, str) and any(agent.workspace.resolve() == root for agent in configured_agents(env)):
                return name.strip()
    return None
