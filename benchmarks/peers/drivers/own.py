"""This project, with its default settings. BENCHMARK_DEEP asks for `--deep`, and BENCHMARK_TODAY sets the date."""

import os
from pathlib import Path

from protocol import Search, cite, serve

from agent_memsearch.api import Memory


def index(workspace: Path, store: Path, model: str) -> Search:
    memory = Memory(workspace, today=os.environ["BENCHMARK_TODAY"] or None, env={"MEMSEARCH_MODEL": model})
    memory.index()
    deep = "BENCHMARK_DEEP" in os.environ
    return lambda question, k: [
        cite(result.path, result.start_line, result.end_line)
        for result in memory.search(question, session="main", k=k, deep=deep)
    ]


serve(index)
