"""The folders in which Claude Code and Codex keep memories of their own, which `connect` offers as `extra_paths`."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ...adapters.agent_homes import claude_home, codex_home
from ...workspace.files.tilde import expanded
from ...workspace.layout import Workspace


def _candidates(env: Mapping[str, str]) -> Iterator[Path]:
    yield from sorted(claude_home(env).glob("projects/*/memory"))
    with suppress(OSError, ValueError, LookupError, TypeError, RuntimeError):
        yield expanded(json.loads((claude_home(env) / "settings.json").read_bytes())["autoMemoryDirectory"])
    yield from sorted(codex_home(env).glob("memories*"))


def unsearched_memories(workspace: Workspace, env: Mapping[str, str]) -> list[Path]:
    """Those that hold notes, and that overlap neither the workspace nor one of its `extra_paths`."""
    searched = [(workspace.root / expanded(name)).resolve() for name in (".", *workspace.settings.extra_paths)]
    folders = dict.fromkeys(path.resolve() for path in _candidates(env) if path.is_absolute() and path.is_dir())
    return [
        folder
        for folder in folders
        if not any(folder.is_relative_to(other) or other.is_relative_to(folder) for other in searched)
        and any(folder.rglob("*.md"))
    ]
