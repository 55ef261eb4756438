"""Eight commands at a time on one workspace, while a shell appends to today's note."""

import json
import random
import select
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from . import notes
from .contents import contents, require_same
from .forks import PATIENCE, Ended, Fork, command, succeed

PROCESSES = 8
_MIX = ("query", "remember", "index", "query", "remember", "consolidate", "query", "remember")
_APPENDER = 'n=0; while [ ! -e "$1" ]; do n=$((n + 1)); echo "- tick $n" >> "$0"; sleep 0.1; done; echo $n'
_MOST_GROWTH = 3
"""How many times the size of a fresh index the used one may have, which keeps free pages and Chroma's log."""


class _Crowd:
    def __init__(self, root: Path, dice: random.Random, env: dict[str, str]) -> None:
        self.root = root
        self.dice = dice
        self.env = env
        self.slowest = 0.0
        self.asked: list[list[str]] = []
        self.added: dict[str, str] = {}
        """The path of each fact that a finished `remember` says it wrote."""
        self.replaced: list[str] = []
        self.missed: list[str] = []

    def _arguments(self, name: str) -> list[str]:
        if name == "query":
            return [name, self.dice.choice([*self.added] or ["who likes tea"]), "-k", "50"]
        if name != "remember":
            return [name]
        # Some ask for what another process may be writing at this moment.
        if not self.asked or self.dice.random() < 0.75:
            self.asked.append([name, notes.fact(self.dice), "--to", self.dice.choice(("memory", "daily"))])
        return self.asked[-1]

    def _take_in(self, arguments: list[str], ended: Ended) -> None:
        assert ended.code == 0, f"{arguments} ended with {ended.code}: {ended.stderr[-1500:]}"
        # A line that arrives during a query may rightly lack its vector. Any other notice tells of damage.
        notices = [line for line in ended.stderr.split("\n") if "memsearch:" in line and "still indexing" not in line]
        assert not notices, f"{arguments} warned: {notices}"
        answer = json.loads(ended.stdout)
        self.replaced += [change["old"] for change in answer.get("changes", ()) if change.get("old")]
        if arguments[0] == "remember" and answer["changes"]:
            self.added[arguments[1]] = answer["changes"][0]["path"]
        if arguments[0] == "query" and not any(arguments[1] in result["text"] for result in answer["results"]):
            self.missed.append(arguments[1])

    def run(self, count: int) -> None:
        waiting = [_MIX[number % len(_MIX)] for number in reversed(range(count))]
        running: dict[Fork, list[str]] = {}
        try:
            while waiting or running:
                while waiting and len(running) < PROCESSES:
                    arguments = self._arguments(waiting.pop())
                    running[Fork(command(self.root, [*arguments, "--json"], self.env))] = arguments
                left = min(fork.started for fork in running) + PATIENCE - time.monotonic()
                finished = select.select(running, [], [], max(left, 0))[0]
                assert finished, f"deadlock among {list(running.values())}"
                for fork in finished:
                    self.slowest = max(self.slowest, time.monotonic() - fork.started)
                    self._take_in(running.pop(fork), fork.wait())
        finally:
            for fork in running:
                fork.wait(0)

    def check_lines(self, ticks: int) -> None:
        found = notes.read(self.root)
        today = found[notes.TODAYS_NOTE].split("\n")
        assert [line for line in today if "tick" in line] == [f"- tick {n + 1}" for n in range(ticks)], "ticks differ"
        for fact, path in self.added.items():
            if fact not in self.replaced:
                assert found[path].count(fact) == 1, f"{fact!r} is in {path} {found[path].count(fact)} times"
                assert fact not in self.missed, f"a query missed {fact!r} after it had been written"
        for path, text in found.items():
            bullets = Counter(line for line in text.split("\n") if line.startswith("- ") and path != notes.LOG)
            assert max(bullets.values(), default=1) == 1, f"{path} has a line twice: {bullets.most_common(1)}"


@contextmanager
def _daemon(root: Path, on: bool) -> Iterator[dict[str, str]]:
    """The variables that give the commands a daemon of their own, which they race to start, or none."""
    with tempfile.TemporaryDirectory(prefix="ms-", dir="/tmp") as runtime:  # Short enough for a socket's path.
        env = {"MEMSEARCH_DAEMON": "on" if on else "off", "MEMSEARCH_RUNTIME_DIR": runtime}
        try:
            yield env
            status = json.loads(succeed(command(root, ["daemon", "status", "--json"], env)))
            assert status["running"] == on, f"the daemon's status is {status}"
        finally:
            succeed(command(root, ["daemon", "stop"], env))


def _index_size(root: Path) -> tuple[int, int]:
    sizes = [file.stat().st_size for file in (root / "memory/embeddings").rglob("*") if file.is_file()]
    return len(sizes), sum(sizes)


def crowd(folder: Path, commands: int, daemon: bool, dice: random.Random) -> dict[str, Any]:
    """Run so many commands, starting with no index. A broken guarantee is an `AssertionError`."""
    root, stop = notes.lay_out(folder / "workspace"), folder / "stop"
    with _daemon(root, daemon) as env:
        busy = _Crowd(root, dice, env)
        appender = subprocess.Popen(["sh", "-c", _APPENDER, root / notes.TODAYS_NOTE, stop], stdout=subprocess.PIPE)
        try:
            busy.run(commands)
        finally:
            stop.touch()
            ticks = int(appender.communicate()[0])
    busy.check_lines(ticks)
    fresh = shutil.copytree(root, folder / "fresh", ignore=shutil.ignore_patterns("embeddings"))
    require_same(contents(root), contents(fresh) | {"leftovers": [], "unfinished plans": []})
    (files, size), (fresh_files, fresh_size) = _index_size(root), _index_size(fresh)
    assert files <= fresh_files and size <= _MOST_GROWTH * fresh_size, f"the index has {files} files, {size} bytes"
    return {
        "commands": commands,
        "appended lines": ticks,
        "facts written": len(busy.added),
        "slowest command, s": round(busy.slowest, 1),
        "index files, used and fresh": [files, fresh_files],
        "index bytes, used and fresh": [size, fresh_size],
    }
