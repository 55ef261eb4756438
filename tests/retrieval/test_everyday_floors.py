"""Floors on the invented workspaces of everyday messages. The networks were fitted on them, so these catch breakage."""

import json
from statistics import fmean

import pytest

from agent_memsearch.api import Memory, ModelError
from agent_memsearch.workspace.settings import DEFAULT_MODEL
from support import MODEL, build_set

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FLOORS = {"task": 0.5, "status": 0.8, "followup": 0.75, "list": 0.5, "why": 0.6, "silent": 0.45, "topics": 0.65}


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def shown(places, results):
    def cited(at):
        return any(r.path == at["path"] and r.start_line <= at["start"] <= r.end_line for r in results)

    return [any(map(cited, [place, *place["also"]])) for place in places]


def figures(folder, memory):
    messages = rows(folder / "messages.jsonl")
    unrelated = next(message["before"] for message in messages if message["before"])
    scores = {}
    for message in messages:
        block = memory.context(message["q"], session="main", before=message["before"] or unrelated)
        found = shown(message["evidence"], block.results)
        scores.setdefault(message["kind"], []).append(fmean(found) if message["need"] == "all" else max(found))
    quiet = (folder / "quiet.txt").read_text().splitlines()
    scores["silent"] = [not memory.context(line, session="main", before=unrelated).text for line in quiet]
    for topic in rows(folder / "topics.jsonl"):
        parts = memory.about(topic["topic"], session="main").briefing.parts().values()
        scores.setdefault("topics", []).append(fmean(shown(topic["evidence"], [r for part in parts for r in part])))
    return {name: fmean(values) for name, values in scores.items()}


@pytest.mark.parametrize(
    ("name", "model", "floors"),
    [
        ("everyday-en", MODEL, FLOORS),
        ("everyday-zh", MULTILINGUAL, FLOORS | {"task": 0.45, "silent": 0.3, "list": 0.38}),
        ("everyday-zh", DEFAULT_MODEL, FLOORS | {"task": 0.65, "silent": 0.6, "list": 0.38}),
    ],
)
def test_each_kind_of_message_stays_above_its_floor(tmp_path, monkeypatch, name, model, floors):
    monkeypatch.setenv("MEMSEARCH_MODEL", model)
    folder = build_set(tmp_path, name)
    today = max(note.name[:10] for note in (folder / "workspace/memory").glob("20*.md"))
    memory = Memory(folder / "workspace", today=today)
    try:
        memory.index()
    except ModelError:
        if model != DEFAULT_MODEL:
            raise
        pytest.skip("the default model can't be downloaded here")
    assert {kind: figure for kind, figure in figures(folder, memory).items() if figure < floors[kind]} == {}
