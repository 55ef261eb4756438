"""Where Claude Code, Codex and Gemini CLI keep their files."""

from collections.abc import Mapping
from pathlib import Path

from ..workspace.files.tilde import expanded


def user_home(env: Mapping[str, str]) -> Path:
    return Path(env.get("HOME") or Path.home())


def claude_home(env: Mapping[str, str]) -> Path:
    return expanded(env.get("CLAUDE_CONFIG_DIR") or user_home(env) / ".claude")


def codex_home(env: Mapping[str, str]) -> Path:
    return expanded(env.get("CODEX_HOME") or user_home(env) / ".codex")


def gemini_home(env: Mapping[str, str]) -> Path:
    return expanded(env.get("GEMINI_CLI_HOME") or user_home(env)) / ".gemini"
