"""Time the commands on a year's untidy notes, as ratios within one run: python benchmarks/year.py

It wants a quiet machine, prints a table, and writes the figures to benchmarks/results/year.json.
"""

import json
import os
import statistics
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from speed import HERE, machine, step
from timing import measures
from timing.lived_in import DAYS, write_lived_in
from timing.notes import TODAY, questions
from timing.report import Row, ratios_table, within

from agent_memsearch.api import Memory


def command(root: Path, *words: str, daemon: bool = False) -> float:
    flags = ("--workspace", root, *(() if words[0] in ("index", "audit", "dedup") else ("--today", str(TODAY))))
    env = {} if daemon else {"MEMSEARCH_DAEMON": "off"}
    return measures.process(measures.MEMSEARCH, words[0], *flags, *words[1:], env=env)


def sweep(root: Path) -> float:
    """`dedup` without the start of a process, which would hide how it grows."""
    began = time.perf_counter()
    Memory(root).dedup(session="main")
    return time.perf_counter() - began


def write_repeats(root: Path, days: int) -> Path:
    (root / "memory").mkdir(parents=True)
    for age in range(days):
        (root / f"memory/{TODAY - timedelta(age)}.md").write_text("- The watchdog ran and found nothing.\n")
    return root


def warm_processes(root: Path) -> dict[str, float]:
    """The reads take turns, and no question is asked twice. Then each fact is a new one."""
    asked, kinds = iter(questions()), {"query": (), "context": ("--session", "main"), "about": ()}
    times: dict[str, list[float]] = {name: [] for name in kinds}
    for _ in range(60):
        for name, flags in kinds.items():
            times[name].append(command(root, name, *flags, "--", next(asked), daemon=True))
    facts = (f"Cabinet {number} belongs to the night shift." for number in range(30))
    times["remember"] = [command(root, "remember", fact, daemon=True) for fact in facts]
    return {name: statistics.median(seconds[10:]) for name, seconds in times.items()}


def measure(scratch: Path) -> tuple[dict[str, int], dict[str, float]]:
    root, tenth = write_lived_in(scratch / "year"), write_lived_in(scratch / "tenth", DAYS // 10)
    command(tenth, "consolidate", "--dry-run")  # Whatever is fetched or fitted once.
    step("the first index, audit, dedup and consolidate")
    seconds = {name: command(root, name) for name in ("index", "audit", "dedup", "consolidate")}
    status = Memory(root).status(session="main")
    size = {"files": status.files, "entries": status.chunks}
    size["bytes"] = sum(note.stat().st_size for note in root.rglob("*.md"))
    step("how dedup grows")
    sweep(write_lived_in(scratch / "warm-up", 3))
    seconds |= {"sweep_tenth": sweep(tenth), "sweep_year": sweep(root)}
    seconds |= {f"sweep_{days}": sweep(write_repeats(scratch / str(days), days)) for days in (300, 3000)}
    step("warm queries")
    return size, seconds | warm_processes(root)


def rows(times: dict[str, float]) -> list[Row]:
    return [
        within(times, "Warm `query`, against warm `context`", "query", "context", 1.5),
        within(times, "Warm `about`, against warm `context`", "about", "context", 3),
        within(times, "Warm `remember`, against warm `context`", "remember", "context", 3),
        within(times, "`consolidate` of a week, against the first index", "consolidate", "index", 0.1),
        within(times, "`audit`, against the first index", "audit", "index", 0.2),
        within(times, "`dedup`, against the first index", "dedup", "index", 0.2),
        within(times, "`dedup` of the year, against a tenth of its days", "sweep_year", "sweep_tenth", 15),
        within(times, "`dedup` of 3,000 notes that repeat one line, against 300", "sweep_3000", "sweep_300", 15),
    ]


def main() -> None:
    measures.forget_settings()
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory(dir="/tmp") as runtime:
        os.environ["MEMSEARCH_RUNTIME_DIR"] = runtime
        try:
            size, seconds = measure(Path(scratch))
        finally:
            measures.stop_daemon()
    run = {"machine": machine(), "size": size, "seconds": {name: round(each, 4) for name, each in seconds.items()}}
    (HERE / "results/year.json").write_text(json.dumps(run, indent=1) + "\n")
    print(size, *ratios_table(rows(seconds)), sep="\n")


if __name__ == "__main__":
    main()
