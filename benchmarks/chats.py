"""Measure imported chats.

python benchmarks/chats.py recall SET...   Recall @4k of LoCoMo's conversations as notes, and imported from each export.
python benchmarks/chats.py scale           Time and memory of a large import, and `context` on it. On a quiet machine.
"""

import json
import os
import random
import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from scoring import RESULTS_ASKED, LabelledSet, lines_of, measures, read_set
from speed import HERE, machine, step
from timing.lived_in import write_lived_in
from timing.measures import MEMSEARCH, forget_settings, peak_of, stop_daemon
from timing.notes import TODAY, questions, sentences
from year import command

from agent_memsearch.api import Memory


class Said(NamedTuple):
    by_owner: bool
    text: str
    time: datetime


def as_claude(name: str, turns: list[Said]) -> dict[str, Any]:
    messages = [
        {"sender": "human" if by_owner else "assistant", "text": text, "created_at": time.isoformat()}
        for by_owner, text, time in turns
    ]
    return {"uuid": name, "name": "", "chat_messages": messages}


def as_chatgpt(name: str, turns: list[Said]) -> dict[str, Any]:
    nodes: dict[str, Any] = {"0": {"parent": None, "message": None}}
    for number, (by_owner, text, time) in enumerate(turns, 1):
        content, author = {"content_type": "text", "parts": [text]}, {"role": "user" if by_owner else "assistant"}
        message = {"author": author, "content": content, "create_time": time.timestamp()}
        nodes[str(number)] = {"parent": str(number - 1), "message": message}
    return {"conversation_id": name, "title": "", "mapping": nodes, "current_node": str(len(turns))}


def conversations(workspace: Path) -> Iterator[tuple[str, list[Said]]]:
    """Each daily note is one. Whoever speaks first in the set plays the owner."""
    owner = ""
    for note in sorted(workspace.rglob("*.md")):
        said = [line[2:] for line in lines_of(note) if line.startswith("- ")]
        owner = owner or said[0].partition(":")[0]
        clock = re.search(r"## (\d\d:\d\d)", note.read_text())
        start = datetime.fromisoformat(f"{note.stem}T{clock[1] if clock else '12:00'}Z")
        yield note.stem, [Said(text.startswith(owner), text, start + timedelta(0, n)) for n, text in enumerate(said)]


def in_chats(place: dict[str, Any], labelled: LabelledSet, root: Path) -> dict[str, Any]:
    """Where that line of the notes stands among the saved chats."""
    words = " ".join(lines_of(labelled.workspace / place["path"])[place["start"] - 1][2:].split())[:80]
    for file in root.rglob(f"{Path(place['path']).stem}-*.md"):
        for number, line in enumerate(lines_of(file), 1):
            if words in " ".join(line.split()):
                return {"path": str(file.relative_to(root)), "start": number, "end": number}
    return place  # It was not imported, and counts as a miss.


def recalls(labelled: LabelledSet, root: Path, form: Any) -> Iterator[float]:
    """The budget is charged for the saved lines, with their times and labels."""
    if form is None:
        shutil.copytree(labelled.workspace, root, copy_function=shutil.copyfile)
    (root / "memory").mkdir(parents=True, exist_ok=True)
    memory = Memory(root, today=labelled.today)
    if form:
        export = root.with_suffix(".json")
        export.write_text(json.dumps([form(*each) for each in conversations(labelled.workspace)]))
        memory.import_chats(export)
    memory.index(session="main")
    for question in labelled.questions:
        evidence = [in_chats(place, labelled, root) if form else place for place in question["evidence"]]
        found = memory.search(question["q"], session="main", k=RESULTS_ASKED)
        results = [{"path": each.path, "start_line": each.start_line, "end_line": each.end_line} for each in found]
        yield measures(root, {**question, "evidence": evidence}, results)["recall@4k"]


def recall(scratch: Path, folders: list[str]) -> None:
    os.environ["MEMSEARCH_TIMEZONE"] = "UTC"
    for name, form in (("notes", None), ("ChatGPT", as_chatgpt), ("Claude", as_claude)):
        sets = enumerate(map(read_set, folders))
        scores = [score for number, each in sets for score in recalls(each, scratch / f"{name}-{number}", form)]
        print(f"{name:8} recall@4k {statistics.fmean(scores):.3f} of {len(scores)} questions", flush=True)


def write_export(file: Path, count: int) -> Path:
    """Invented chats of one to four exchanges, a fifth of them in Chinese. No two turns are alike."""
    pools, rng = sentences(), random.Random(count)

    def chat(number: int) -> dict[str, Any]:
        pool, start = pools[number % 5 == 0], datetime.combine(TODAY, datetime.min.time(), UTC)
        texts = (" ".join(rng.sample(pool, size)) for _ in range(rng.randint(1, 4)) for size in (2, 5))
        times = (start - timedelta(hours=3 * number, minutes=-place) for place in range(8))
        turns = [Said(n % 2 == 0, *each) for n, each in enumerate(zip(texts, times, strict=False))]
        return as_chatgpt(str(number), turns)

    file.write_text(json.dumps([chat(number) for number in range(count)]))
    return file


def scale(scratch: Path) -> None:
    figures: dict[str, Any] = {"machine": machine()}
    for count in (500, 5000):
        step(f"importing {count} chats")
        root, export = scratch / str(count), write_export(scratch / f"{count}.json", count)
        (root / "memory").mkdir(parents=True)
        seconds, peak = peak_of(MEMSEARCH, "import", export, "--workspace", root, env={"MEMSEARCH_DAEMON": "off"})
        figures[f"import_{count}"] = {"bytes": export.stat().st_size, "seconds": round(seconds, 1), "peak": peak}
    roots = {"chats": scratch / "5000", "year": write_lived_in(scratch / "year")}
    for name, root in roots.items():
        step(f"embedding the {name}")
        seconds = round(command(root, "index"))
        figures[name] = {"index_seconds": seconds, "entries": Memory(root).status(session="main").chunks}
    step("warm context, by turns")
    asked = (("--session", "main", "--", question) for question in questions()[:60])
    times = [[command(root, "context", *words, daemon=True) for root in roots.values()] for words in asked]
    for name, seconds in zip(roots, zip(*times[10:], strict=True), strict=True):
        figures[name]["context_seconds"] = round(statistics.median(seconds), 3)
    (HERE / "results/chats.json").write_text(json.dumps(figures, indent=1) + "\n")
    print(json.dumps(figures, indent=1))


def main() -> None:
    forget_settings()
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory(dir="/tmp") as runtime:
        os.environ["MEMSEARCH_RUNTIME_DIR"] = runtime
        if sys.argv[1:2] == ["recall"] and sys.argv[2:]:
            recall(Path(scratch), sys.argv[2:])
        elif sys.argv[1:] == ["scale"]:
            try:
                scale(Path(scratch))
            finally:
                stop_daemon()
        else:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
