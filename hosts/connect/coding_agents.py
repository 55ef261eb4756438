"""The hosts that run at the owner's own terminal, and what `connect` and `doctor` ask of each."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Protocol

from ...adapters.openclaw_config import read_config
from ...workspace.layout import Workspace
from ..claude_code import connection as claude_code
from ..codex import connection as codex
from ..gemini import connection as gemini
from ..openclaw.connection import connected_agents
from .host_files import FileEdit


class CodingAgent(Protocol):
    def is_connected(self, root: Path, env: Mapping[str, str], /) -> bool: ...
    def plan(self, root: Path, env: Mapping[str, str], /) -> list[FileEdit]: ...
    def hooks_remedy(self, workspace: Workspace, env: Mapping[str, str], /) -> str | None: ...


CODING_AGENTS: dict[str, CodingAgent] = {"claude-code": claude_code, "codex": codex, "gemini": gemini}


def connected_hosts(root: Path, env: Mapping[str, str]) -> Iterator[str]:
    if connected_agents(read_config(env), root):
        yield "openclaw"
    yield from (name for name, host in CODING_AGENTS.items() if host.is_connected(root, env))
