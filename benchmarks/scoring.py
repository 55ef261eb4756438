"""Read labelled sets, and measure how well a list of search results answers a question.

A set is a folder with workspace/ and questions.jsonl. A question has `q`, `kind`, `need` and `evidence`, a list
of places (`path`, `start`, `end`; lines count from 1, both ends included). A result has `path`, `start_line` and
`end_line`. A question that needs `all` its places scores the share found; one that needs `any` scores 1 for one.

A set of daily use has messages.jsonl instead: questions that may have earlier turns in `before`, and whose places may
have others that say the same in `also`. Its topics.jsonl has a `topic`, its `evidence` and its `stale` places.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

Question = Mapping[str, Any]
Result = Mapping[str, Any]

BUDGETS = {"recall@4k": 4000, "recall@1k": 1000}
MEASURES = (*BUDGETS, "file R@1", "file R@5", "file R@10")
RESULTS_ASKED = 100
# A result may quote only a part of a huge line, so no line is charged more than this.
DEAREST_LINE = 1000


@dataclass(frozen=True)
class LabelledSet:
    """`today` is the last date in a note's name; `unanswerable` holds the lines of unanswerable.txt or quiet.txt."""

    workspace: Path
    questions: list[Question]
    today: str
    unanswerable: list[str]
    messages: list[Question]
    topics: list[Question]


def read_set(folder: Path | str) -> LabelledSet:
    folder = Path(folder)
    workspace = folder / "workspace"
    names = " ".join(note.name for note in workspace.rglob("*.md"))

    def rows(name: str) -> list[str]:
        return [line for line in lines_of(folder / name) if line] if (folder / name).exists() else []

    return LabelledSet(
        workspace=workspace,
        questions=list(map(json.loads, rows("questions.jsonl"))),
        today=max(re.findall(r"20\d\d-\d\d-\d\d", names)),
        unanswerable=rows("unanswerable.txt") + rows("quiet.txt"),
        messages=list(map(json.loads, rows("messages.jsonl"))),
        topics=list(map(json.loads, rows("topics.jsonl"))),
    )


def measures(workspace: Path, question: Question, results: Sequence[Result]) -> dict[str, float]:
    """Each of MEASURES for one question, given its results, best first.

    recall@Nk: is the evidence among the cited lines, read in order until N thousand characters are spent?
    file R@k: is the evidence's file among the first k distinct files? R@1 asks only that the first be one of them.
    """
    places = question["evidence"]
    overall = fmean if question["need"] == "all" else max
    scores: dict[str, float] = {}
    for name, budget in BUDGETS.items():
        read = set(affordable(workspace, results, budget))
        scores[name] = overall([float(not read.isdisjoint(_lines_at(place))) for place in places])
    ranked = list(dict.fromkeys(result["path"] for result in results))
    holding = {place["path"] for place in places}
    scores["file R@1"] = float(not holding.isdisjoint(ranked[:1]))
    for k in (5, 10):
        scores[f"file R@{k}"] = overall([float(path in ranked[:k]) for path in holding])
    return scores


def averages(rows: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """The mean of each measure over questions."""
    rows = list(rows)
    return {name: fmean(row[name] for row in rows) for name in MEASURES}


def affordable(workspace: Path, results: Iterable[Result], budget: int) -> Iterator[tuple[str, int]]:
    """The (path, line) pairs that `budget` characters pay for. A line cited twice is paid for once."""
    paid: set[tuple[str, int]] = set()
    for result in results:
        path = result["path"]
        cited = lines_of(workspace / path)[result["start_line"] - 1 : result["end_line"]]
        for number, line in enumerate(cited, result["start_line"]):
            if (path, number) in paid:
                continue
            budget -= min(len(line), DEAREST_LINE)
            if budget < 0:
                return
            paid.add((path, number))
            yield path, number


@cache
def lines_of(file: Path) -> list[str]:
    """A file's lines, read once: a set doesn't change while it is scored."""
    return file.read_text(encoding="utf-8", errors="replace").split("\n")


def _lines_at(place: Mapping[str, Any]) -> list[tuple[str, int]]:
    return [(place["path"], number) for number in range(place["start"], place["end"] + 1)]
