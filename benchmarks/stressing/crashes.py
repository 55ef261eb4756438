"""SIGKILL at random moments of each writing command, then the same command again."""

import json
import os
import random
import select
import shutil
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from . import notes
from .contents import contents, require_same, unfinished_plans
from .forks import PATIENCE, Ended, Fork, command, succeed

_CHAT = "\n".join(map(json.dumps, notes.CHAT))
_COMMANDS = {
    "index": ["index"],
    "remember": ["remember", notes.FACT],
    "capture": ["capture", "--from", "-"],
    "undo": ["undo", "1"],
    "consolidate": ["consolidate"],
    "compress": ["compress"],
}
_STATE_FILES_TOO = 1.5
"""A plan's state files are saved just after it, so aimed kills reach this far past its own length."""
_MOST_ATTEMPTS = 30
_SOONER = 0.7


@dataclass
class _Run:
    """One command under way, which tells when it starts and ends a plan in the journal."""

    fork: Fork
    news: int

    @classmethod
    def of(cls, work: Callable[[], None]) -> "_Run":
        news, telling = os.pipe()

        def tell(event: str, arguments: tuple[Any, ...]) -> None:
            begins = event == "open" and str(arguments[0]).endswith(".staging.tmp")
            if begins or (
                event == "os.rename" and str(arguments[1]).endswith(".json") and ".pending" in str(arguments)
            ):
                os.write(telling, f"{time.monotonic()} ".encode())

        def watched() -> None:
            sys.addaudithook(tell)
            work()

        fork = Fork(watched, _CHAT)
        os.close(telling)
        return cls(fork, news)

    def await_the_plan(self) -> None:
        select.select([self.news], [], [], PATIENCE)

    def end(self, seconds: float = PATIENCE) -> tuple[Ended, float]:
        """How it ended, and how long its plan took."""
        ended = self.fork.wait(seconds)
        with os.fdopen(self.news) as news:
            times = [float(word) for word in news.read().split()] or [0.0]
        return ended, times[-1] - times[0]


class _Subject:
    """A command, the workspace that it starts from, and what it gives when nothing interrupts it."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.start, self.root = notes.lay_out(folder / "start"), folder / "workspace"
        self.work = command(self.root, _COMMANDS[name])
        if name == "undo":
            succeed(command(self.start, ["compress"]))
            shutil.rmtree(self.start / "memory/embeddings")
        self._reset()
        self.before = notes.read(self.root)
        run = _Run.of(self.work)
        ended, self.plan_seconds = run.end()
        self.seconds = time.monotonic() - run.fork.started
        assert ended.code == 0, ended.stderr
        self.after, self.wanted = notes.read(self.root), contents(self.root)
        assert name == "index" or (self.after != self.before and self.plan_seconds), f"{name} wrote nothing"

    def _reset(self, indexed: bool = False) -> None:
        """With `indexed`, there is an index of other notes to bring up to date. Otherwise there is none yet."""
        with suppress(FileNotFoundError):
            shutil.rmtree(self.root)
        shutil.copytree(self.start, self.root)
        if indexed:
            for path in self.before:
                (self.root / path).write_text(self.before[path].replace("the", "a"), "utf-8")
            succeed(self.work)
            shutil.copytree(self.start, self.root, dirs_exist_ok=True)

    def kill(self, share: float, second_kind: bool) -> bool:
        """Kill the command after that share of its usual time. False if it had ended by then.

        Most of a command's time goes on reading, so the second kind of kill is timed from the start of its plan.
        `index` has no plan, and its second kind starts from an index that is out of date.
        """
        self._reset(indexed=second_kind and self.name == "index")
        run, span = _Run.of(self.work), self.seconds
        if second_kind and self.plan_seconds:
            run.await_the_plan()
            span = self.plan_seconds * _STATE_FILES_TOO
        ended, _ = run.end(share * span)
        assert ended.code in (0, -signal.SIGKILL), f"exit {ended.code}: {ended.stderr}"
        return ended.code != 0

    def check_notes(self) -> None:
        found = notes.read(self.root)
        whole = {*self.before.values(), *self.after.values()}
        for path, text in found.items():
            coming_or_going = not text and (path not in self.before or path not in self.after)
            assert text in whole or coming_or_going, f"{path} is torn: {text!r}"
        before, after, now = (set("\n".join(n.values()).split("\n")) for n in (self.before, self.after, found))
        assert before & after <= now, f"lines are lost: {before & after - now}"

    def check_recovery(self) -> None:
        ended = Fork(self.work, _CHAT).wait()
        assert ended.code == 0 or "change 1 was taken back" in ended.stderr, f"exit {ended.code}: {ended.stderr}"
        require_same(contents(self.root), self.wanted)


def _kill_often(name: str, folder: Path, kills: int, seed: int) -> None:
    """Land so many kills on one command, and print the counts and faults. A late one is tried again, sooner."""
    subject, dice = _Subject(name, folder / name), random.Random(f"{seed} {name}")
    counts, faults = dict.fromkeys(("landed", "inside a plan", "recovered", "too late"), 0), []
    for number in range(kills):
        try:
            for attempt in range(_MOST_ATTEMPTS):
                if subject.kill(dice.random() * _SOONER**attempt, second_kind=number % 2 == 0):
                    break
                counts["too late"] += 1
            else:
                raise AssertionError("no kill landed")
            counts["landed"] += 1
            counts["inside a plan"] += bool(unfinished_plans(subject.root))
            subject.check_notes()
            subject.check_recovery()
            counts["recovered"] += 1
        except AssertionError as fault:
            faults.append(f"kill {number} of {name}: {fault}")
    print(json.dumps([counts, faults]))


def crashes(folder: Path, kills: int, seed: int, faults: list[str]) -> dict[str, dict[str, int]]:
    """Share the kills among the commands, and work on two commands at a time, each in its own workspace."""
    names, figures = list(_COMMANDS), {}
    shares = Counter(islice(cycle(names), kills))
    for pair in zip(names[::2], names[1::2], strict=True):
        forks = {name: Fork(partial(_kill_often, name, folder, shares[name], seed)) for name in pair}
        for name, fork in forks.items():
            ended = fork.wait(None)
            figures[name], found = ({}, [ended.stderr]) if ended.code else json.loads(ended.stdout)
            faults += found
    return figures
