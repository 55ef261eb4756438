"""How far a workspace is set up, and the safe step to take next. It loads no model and writes nothing."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...adapters.openclaw_config import read_config
from ...api.memory import Memory
from ...indexer.indexes import index_folder
from ...workspace.runs import read_runs
from ..connect.coding_agents import CODING_AGENTS
from ..jobs.setups import read_setup
from ..openclaw.connection import connected_agents


@dataclass(frozen=True)
class Progress:
    """Each of `steps` is a command and its purpose."""

    workspace: Path
    notes: int
    hosts: tuple[str, ...]
    jobs: tuple[str, ...]
    steps: tuple[tuple[str, str], ...]


def _hosts(memory: Memory) -> Iterator[str]:
    root, env = memory.workspace.root, memory.env
    if connected_agents(read_config(env), root):
        yield "openclaw"
    yield from (name for name, host in CODING_AGENTS.items() if host.is_connected(root, env))


def _steps(memory: Memory, notes: int, connected: bool, scheduled: bool) -> list[tuple[str, str]]:
    if failing := [runs.job for runs in read_runs(memory.workspace) if runs.needs_attention]:
        return [("memsearch doctor", f"see what is wrong with {' and '.join(failing)}")]
    if not notes:
        return [("memsearch init", "create MEMORY.md, USER.md and today's note")]
    if not (connected or scheduled or any(index_folder(memory.workspace).glob("*/index.json"))):
        return [('memsearch query "a question"', "search the notes; the first time, this builds the index")]
    if not connected:
        return [
            ("memsearch audit", "see what a group chat could see"),
            ("memsearch connect HOST", "connect openclaw, claude-code, codex or gemini"),
        ]
    if not scheduled:
        # Named, or `install` would take every OpenClaw agent.
        root = memory.workspace.root
        named = "." if root == Path.cwd() else shlex.quote(str(root))
        return [
            ("memsearch consolidate --dry-run", "preview what a night would write to MEMORY.md"),
            (f"memsearch schedule install -w {named}", "if you like it, run it every night"),
        ]
    return [("memsearch ui", "see what the jobs wrote, and what waits for you")]


def progress(memory: Memory) -> Progress:
    memory.require_main("see how the workspace is set up")
    workspace = memory.workspace
    notes, hosts, setup = len(workspace.notes()), tuple(_hosts(memory)), read_setup(workspace.root)
    jobs = setup.jobs if setup else ()
    return Progress(workspace.root, notes, hosts, jobs, tuple(_steps(memory, notes, bool(hosts), bool(jobs))))
