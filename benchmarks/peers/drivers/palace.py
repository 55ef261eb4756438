"""MemPalace as its quick start has it (`init`, `mine`), searched with the function behind its MCP tool.

It takes the model from an OpenAI-compatible endpoint, which is its documented way to use a model of one's choice.
"""

import os
import subprocess
import sys
from pathlib import Path

from protocol import Search, cite, serve

OVERLAP = 100  # characters that each of its drawers repeats of the one before


def span_of(hit: str, note: str) -> tuple[int, int]:
    """Where a hit stands in its note. It is one drawer, or neighbouring drawers with blank lines between."""
    if (start := note.find(hit)) >= 0:
        return start, start + len(hit)
    parts = [part for part in map(str.strip, hit.split("\n\n")) if part and part in note]
    longest = max(parts, key=len)
    near = max(0, note.index(longest) - hit.index(longest))
    start = end = note.index(parts[0], near) if parts[0] in note[near:] else note.index(longest)
    for part in parts:
        if 0 <= (found := note.find(part, max(start, end - OVERLAP))) <= end + OVERLAP:
            end = max(end, found + len(part))
    return start, end


def lines_shown(hit: str, note: str) -> tuple[int, int]:
    """The first and last line of a hit. Drawers are cut in mid-line, and such a line counts if half of it shows."""
    start, end = span_of(hit, note)
    first, last = note.count("\n", 0, start) + 1, note.count("\n", 0, end) + 1
    lines, shown = note.split("\n"), note[start:end].split("\n")
    if first < last and 2 * len(shown[0]) < len(lines[first - 1]):
        first += 1
    if first < last and 2 * len(shown[-1]) < len(lines[last - 1]):
        last -= 1
    return first, last


def index(workspace: Path, store: Path, model: str) -> Search:
    palace = str(store / "palace")
    os.environ.update(
        MEMPALACE_PALACE_PATH=palace,
        MEMPALACE_EMBEDDING_MODEL="openai-compat",
        MEMPALACE_EMBEDDING_API_URL=os.environ["BENCHMARK_EMBEDDINGS"],
        MEMPALACE_EMBEDDING_API_MODEL=model,
    )
    command = [sys.executable, "-m", "mempalace", "init", str(workspace), "--yes", "--no-llm", "--auto-mine"]
    subprocess.run(command, stdin=subprocess.DEVNULL, check=True)
    from mempalace.miner import chunk_text
    from mempalace.searcher import search_memories

    def cited(hit: dict) -> list[dict]:
        """Some hits show their best drawer between its neighbours. It is counted as read first, in their favour."""
        file = Path(hit["source_path"])
        note = file.read_text(encoding="utf-8")
        best = [chunk_text(note, "")[hit["drawer_index"]]["content"]] if "drawer_index" in hit else []
        return [cite(file.relative_to(workspace).as_posix(), *lines_shown(text, note)) for text in (*best, hit["text"])]

    def search(question: str, k: int) -> list[dict]:
        # "union" adds keyword candidates to those of the vectors.
        hits = search_memories(question, palace, n_results=k, candidate_strategy="union")["results"]
        return [place for hit in hits if hit["source_path"].endswith(".md") for place in cited(hit)]

    return search


serve(index)
