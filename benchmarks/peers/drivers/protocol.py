"""What every driver does: python DRIVER.py WORKSPACE STORE MODEL

It indexes the workspace into the folder STORE, prints one JSON line, then answers each line of stdin, a JSON
object with `q` and `k`, with one line of `results`. Every line says how many `seconds` its work took.
Only the standard library is imported here, because the peers' environments have little else in common.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Search = Callable[[str, int], list[dict[str, Any]]]


def cite(path: str, start_line: int, end_line: int) -> dict[str, Any]:
    return {"path": path, "start_line": start_line, "end_line": end_line}


def notes_in(workspace: Path) -> Iterator[tuple[str, list[str]]]:
    """The path and lines of each Markdown file."""
    for file in sorted(workspace.rglob("*.md")):
        yield file.relative_to(workspace).as_posix(), file.read_text(encoding="utf-8").split("\n")


def serve(index: Callable[[Path, Path, str], Search]) -> None:
    # Some systems print their progress, so the answers get stdout to themselves.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    workspace, store, model = sys.argv[1:]
    started = time.perf_counter()
    search = index(Path(workspace), Path(store), model)
    print(json.dumps({"seconds": time.perf_counter() - started}), file=answers, flush=True)
    for request in map(json.loads, sys.stdin):
        started = time.perf_counter()
        results = search(request["q"], request["k"])
        print(json.dumps({"results": results, "seconds": time.perf_counter() - started}), file=answers, flush=True)
