"""An invented workspace as large and as untidy as a real one after a year. The same each run.

A third of its lines repeat another: routine reports, condensed twins of notes, old copies of MEMORY.md. It also has
saved chats with their envelopes, topic pages, tables, code and very long lines. Other lines are the start of one
sentence and the end of another, so that few of them are alike.
"""

import random
import tomllib
from datetime import date, timedelta
from pathlib import Path

from messy import Filler, as_saved_chat, compressed

from .notes import HEADINGS, SETS, TODAY, sentences

DAYS = 365
_ROUTINE = (
    "Heartbeat check ran, nothing new in the inbox.",
    "Backup finished in ${2-40} minutes, ${100-999} MB copied.",
    "Job ${job}: ${ok|ok|ok|failed, retried once}.",
    "Status: ${done|in progress|waiting}",
    "[ ] ${errand}",
)


class _Author:
    def __init__(self) -> None:
        self.rng = random.Random(0)
        self.bulk = tomllib.loads((SETS / "messy-en/bulk.toml").read_text("utf-8"))
        self.filler = Filler(self.bulk["words"], self.rng)
        self.sentences = sentences()
        self.said: list[str] = []

    def line(self, chinese: bool) -> str:
        first, second, third = (list(s) if chinese else s.split() for s in self.rng.sample(self.sentences[chinese], 3))
        parts = (*first[: len(first) // 2], *second[len(second) // 3 : -len(second) // 3], *third[len(third) // 2 :])
        self.said.append(("" if chinese else " ").join(parts))
        return self.said[-1]

    def paragraph(self, chinese: bool, length: int) -> str:
        return ("。" if chinese else ". ").join(self.line(chinese) for _ in range(length))

    def section(self, chinese: bool, day: date) -> str:
        rng, title = self.rng, self.line(chinese)[: 8 if chinese else 30]
        bullets = [f"- {self.line(chinese)}" for _ in range(rng.randint(2, 6))]
        rows = (f"| {self.line(chinese)[:40]} | {rng.randint(1, 99)} |" for _ in range(4))
        extra = rng.choices(
            (
                f"  - {self.line(chinese)}\n  - {self.line(chinese)}",
                f"- {rng.choice(self.said)}",
                self.filler.fill(f"- {rng.choice(self.bulk['words']['work'])}", day),
                "\n".join(["", "| item | count |", "|---|---|", *rows]),
                self.filler.fill("\n```sh\n$ git show ${hex}\n${2-30} files changed\n```", day),
                f"\n{self.paragraph(chinese, 40)}",
            ),
            weights=(25, 25, 25, 12, 12, 1),
        )
        return "\n".join([f"## {rng.choice((title, rng.choice(HEADINGS[chinese])))}", *bullets, *extra, "", ""])

    def day(self, day: date) -> dict[str, str]:
        rng = self.rng
        chinese = rng.random() < 0.2
        routine = "".join(f"- {self.filler.fill(line, day)}\n" for line in _ROUTINE)
        note = f"# {day}\n\n" + "".join(self.section(chinese, day) for _ in range(5)) + f"## Checks\n{routine}"
        files = {f"memory/{day}.md": note}
        if rng.random() < 0.1:
            files[f"memory/{day}-compressed.md"] = compressed(note, "# Condensed")
        if rng.random() < 0.35:
            path = f"memory/{day}-{rng.randint(10, 23)}00.md"
            turns = (f"user: {self.line(chinese)}\nassistant: {self.paragraph(chinese, 5)}\n" for _ in range(8))
            files[path] = as_saved_chat(path, "".join(turns), self.bulk["transcript"], self.filler)
        if rng.random() < 0.15:
            body = "".join(self.section(chinese, day) for _ in range(5))
            files[f"memory/topics/page-{day:%j}.md"] = f"# {self.line(chinese)[:24]}\n\n{body}"
        return files

    def long_term(self) -> str:
        """Half of it is copied from the notes."""
        lines = (f"- {self.rng.choice(self.said) if number % 2 else self.line(False)}\n" for number in range(150))
        return "# Memory\n" + "".join(
            f"\n## {heading}\n" + "".join(next(lines) for _ in range(15)) for heading in HEADINGS[False]
        )


def write_lived_in(root: Path, days: int = DAYS) -> Path:
    """The last `days` days of it."""
    author, files = _Author(), {}
    for age in range(days):
        files |= author.day(TODAY - timedelta(age))
    files["MEMORY.md"] = author.long_term()
    for age in range(30, days, 90):
        files[f"memory/archives/MEMORY-{TODAY - timedelta(age)}.md"] = files["MEMORY.md"]
    files["USER.md"] = "# User\n\n" + "".join(f"- {author.line(False)}\n" for _ in range(20))
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, "utf-8")
    return root
