"""The measurements themselves. Each returns plain figures, in seconds and bytes."""

import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from typing import Any

import psutil
from peers.systems import SYSTEMS, started

from agent_memsearch.api import Memory
from agent_memsearch.api.daemon.client import daemon_status
from agent_memsearch.embeddings.models import fetch, full_name

from .notes import TODAY, new_entries, questions, write_workspace

Figures = dict[str, Any]

MEMSEARCH = Path(sys.executable).with_name("memsearch")
AGENTS = 7
_BASELINE = Path(__file__).with_name("baseline.py")
_OFF = {"MEMSEARCH_DAEMON": "off"}
_BETWEEN_QUERIES = 0.2
_QUESTIONS = questions()
# No question is timed twice against one workspace, so that no cache can answer it.
_WARMING, _PLAIN, _AFTER_APPEND, _PROCESSES = _QUESTIONS[:10], _QUESTIONS[10:100], _QUESTIONS[100:190], _QUESTIONS[190:]


def _spread(seconds: Iterable[float]) -> Figures:
    times = sorted(seconds)
    return {"median": statistics.median(times), "p95": times[int(len(times) * 0.95)], "runs": len(times)}


def process(*command: str | Path, env: dict[str, str] | None = None) -> float:
    began = time.perf_counter()
    done = subprocess.run(command, env={**os.environ, **(env or {})}, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{command[0]} failed:\n{done.stderr[-2000:]}")
    return time.perf_counter() - began


def peak_of(*command: str | Path, env: dict[str, str]) -> tuple[float, int]:
    """Its time, and the most resident memory that it and its children held together."""
    began, peak = time.perf_counter(), 0
    running = psutil.Popen(command, env={**os.environ, **env}, stdout=subprocess.DEVNULL)
    while running.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [running, *running.children(recursive=True)]))
        time.sleep(0.02)
    if running.returncode:
        raise SystemExit(f"{command[0]} failed")
    return time.perf_counter() - began, peak


def _context_process(root: Path, question: str, env: dict[str, str] | None = None) -> float:
    flags = ("--session", "main", "--today", str(TODAY), "--workspace", root)
    return process(MEMSEARCH, "context", *flags, "--", question, env=env)


def _ask(root: Path, question: str) -> float:
    """One `context` call to the daemon, without the start of a process, which would hide every difference."""
    began = time.perf_counter()
    block = Memory(root, today=TODAY, daemon=True).context(question, session="main")
    seconds = time.perf_counter() - began
    if block.pending:
        raise SystemExit("the daemon did not answer in full; see its log")
    return seconds


def _warm_up(root: Path) -> None:
    Memory(root, daemon=True).search("warm up", session="main")
    for question in _WARMING:
        _ask(root, question)


def forget_settings() -> None:
    """So that the caller's own variables have no part in the figures."""
    for name in [name for name in os.environ if name.startswith(("MEMSEARCH_", "OPENCLAW_"))]:
        if name != "MEMSEARCH_CACHE_DIR":
            del os.environ[name]


def stop_daemon() -> None:
    process(MEMSEARCH, "daemon", "stop")


def disk_bytes(root: Path) -> int:
    return sum(file.stat().st_size for file in (root / "memory/embeddings").rglob("*") if file.is_file())


def against_baseline(root: Path, store: Path, model: str) -> Figures:
    """The first index and the whole processes. Both sides start from a model that is already on disk."""
    baseline = (sys.executable, _BASELINE, fetch(full_name(model)), store)
    figures: Figures = {
        "baseline_index": process(*baseline, "index", root),
        "index": process(MEMSEARCH, "index", "--workspace", root, env=_OFF),
        "baseline_process": _spread(process(*baseline, "query", question) for question in _PROCESSES[:3]),
        "process_daemon_off": _spread(_context_process(root, question, _OFF) for question in _PROCESSES[:7]),
        "process_daemon_cold": _context_process(root, _WARMING[0]),
    }
    _warm_up(root)
    return figures | {
        "process_daemon_warm": _spread(_context_process(root, question) for question in _PROCESSES),
        "python_alone": _spread(process(sys.executable, "-c", "") for _ in range(20)),
    }


def warm_queries(roots: dict[str, Path]) -> Figures:
    """The workspaces take turns, so that a busy moment of the machine slows them alike."""
    times: dict[str, list[float]] = {f"{kind}_{size}": [] for kind in ("query", "append") for size in roots}
    for root in roots.values():
        _warm_up(root)
    for plain, after, entry in zip(_PLAIN, _AFTER_APPEND, new_entries(), strict=False):
        for size, root in roots.items():
            times[f"query_{size}"].append(_ask(root, plain))
            with (root / f"memory/{TODAY}.md").open("a", encoding="utf-8") as note:
                note.write(f"- {entry}\n")
            times[f"append_{size}"].append(_ask(root, after))
    return {name: _spread(seconds) for name, seconds in times.items()}


def beside_a_first_index(root: Path, fresh: Path) -> Figures:
    """How soon a workspace with no index gives its first answer, and what that does to the queries of another."""
    asked = cycle(_PROCESSES)
    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(_context_process, fresh, _WARMING[0])
        reading = [_ask(root, next(asked))]
        while not first.done():
            time.sleep(_BETWEEN_QUERIES)
            reading.append(_ask(root, next(asked)))
    embedding = []
    for _ in range(30):
        time.sleep(_BETWEEN_QUERIES)
        embedding.append(_ask(root, next(asked)))
    return {
        "first_answer": first.result(),
        "query_beside_reading": _spread(reading),
        "query_beside_embedding": _spread(embedding),
    }


def daemon_peak_bytes(scratch: Path, served: int) -> int:
    """The most memory that the daemon has held, once small workspaces have made up the number of agents."""
    for agent in range(served, AGENTS):
        _warm_up(write_workspace(scratch / f"agent-{agent}", 250))
    status = daemon_status(os.environ)
    assert status is not None
    facts = Path(f"/proc/{status['pid']}/status")
    peak = re.search(r"VmHWM:\s*(\d+)", facts.read_text()) if facts.exists() else None
    return int(peak[1]) * 1024 if peak else status["memory_bytes"]


def peers(names: Sequence[str], entries: int, scratch: Path, work: Path, model: str) -> Figures:
    """Each system in a warm process of its own, through the drivers of the recall benchmark."""
    figures = {}
    for name in names:
        root = write_workspace(scratch / f"peer-{name}", entries)
        with started(name, root, scratch / f"store-{name}", work, model, str(TODAY)) as driver:
            times = [driver.search(question, 10)["seconds"] for question in _WARMING[:3] + _PLAIN[:40]]
            figures[SYSTEMS[name].label] = {"index": driver.index_seconds, "query": _spread(times[3:])}
    return figures
