"""How far a workspace is set up, and the safe step to take next. It loads no model and writes nothing."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from ...api.memory import Memory
from ...indexer.location import index_folder
from ...workspace.runs import read_runs
from ..connect.coding_agents import connected_hosts
from ..jobs.setups import read_setup


@dataclass(frozen=True)
class Progress:
    """Each of `steps` is a command and its purpose."""

    workspace: Path
    notes: int
    hosts: tuple[str, ...]
    jobs: tuple[str, ...]
    steps: tuple[tuple[str, str], ...]
    has_imported: bool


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
    notes, hosts = workspace.notes(chats=True), tuple(connected_hosts(workspace.root, memory.env))
    jobs = setup.jobs if (setup := read_setup(workspace.root)) else ()
    steps = tuple(_steps(memory, len(notes), bool(hosts), bool(jobs)))
    return Progress(workspace.root, len(notes), hosts, jobs, steps, any(note.is_imported for note in notes))
