"""Invented daily notes of any length, and questions to ask of them. The same each run.

An entry joins two of the sentences written for the evaluation sets, with new numbers and a made-up name. So no two
are alike, topics come back over the years as they do in real notes, and a fifth of the days are in Chinese.
"""

import random
import re
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from agent_memsearch.language.words import has_cjk

SETS = Path(__file__).parents[1] / "sets"
TODAY = date(2026, 6, 30)
ENTRIES_A_DAY = 100_000 / 3650

_CHINESE_SHARE = 0.2
HEADINGS = {
    False: ("Work", "Decisions", "Home", "Follow-ups", "Incidents", "Reading", "Calls", "Errands", "Health"),
    True: ("工作", "决定", "家里", "待办", "故障", "学习", "会议", "杂事", "健康"),
}
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


class Entry(NamedTuple):
    text: str
    sentences: list[str]


def sentences() -> dict[bool, list[str]]:
    """By whether they are Chinese."""
    files = (SETS / "pairs.txt", *sorted(SETS.glob("messy-*/notes.txt")))
    lines = (line.lstrip("-=~! ").replace("**", "") for file in files for line in file.read_text("utf-8").split("\n"))
    prose = {line.rstrip(".。") for line in lines if 24 <= len(line.encode()) <= 200 and re.match(r"\w[^|<>`]*$", line)}
    return {chinese: sorted(line for line in prose if has_cjk(line) == chinese) for chinese in (False, True)}


def _entry(pool: list[str], chinese: bool, rng: random.Random) -> Entry:
    chosen = rng.sample(pool, 2)
    text = re.sub(r"\d", lambda _: str(rng.randint(1, 9)), ("。" if chinese else ". ").join(chosen))
    name = "".join(rng.choices(_SYLLABLES, k=3))
    return Entry(f"{text} ({rng.choice((name.title(), f'{name[:3].upper()}-{rng.randint(1, 999)}'))})", chosen)


def days(entries: int) -> Iterator[tuple[date, list[tuple[str, list[Entry]]]]]:
    """Each day, from today backwards, with its headings and their entries. A smaller set begins a larger one."""
    pool, rng = sentences(), random.Random(0)
    for age in range(round(entries / ENTRIES_A_DAY)):
        chinese = rng.random() < _CHINESE_SHARE
        count = round((age + 1) * ENTRIES_A_DAY) - round(age * ENTRIES_A_DAY)
        written = [_entry(pool[chinese], chinese, rng) for _ in range(count)]
        headings = rng.sample(HEADINGS[chinese], 4)
        yield TODAY - timedelta(age), [(heading, written[place::4]) for place, heading in enumerate(headings)]


def write_workspace(root: Path, entries: int) -> Path:
    (root / "memory").mkdir(parents=True)
    for day, sections in days(entries):
        body = "".join(f"\n## {heading}\n" + "".join(f"- {e.text}\n" for e in under) for heading, under in sections)
        (root / f"memory/{day}.md").write_text(f"# {day}\n{body}", "utf-8")
    return root


def new_entries() -> Iterator[str]:
    english, rng = sentences()[False], random.Random(1)
    while True:
        yield _entry(english, False, rng).text


def questions() -> list[str]:
    """The questions of the evaluation sets, in both languages and of every kind, shuffled."""
    files = sorted(SETS.glob("messy-*/questions.txt"))
    lines = [line for file in files for line in file.read_text("utf-8").split("\n") if not line.startswith("#")]
    found = [line.split(" :: ")[1] for line in lines if " :: " in line]
    random.Random(2).shuffle(found)
    return found
