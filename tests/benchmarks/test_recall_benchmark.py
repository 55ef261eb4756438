"""The side-by-side benchmark, on a set small enough to score by eye."""

import json
import subprocess
import sys

from support import ROOT, write


def place(day, line):
    return {"path": f"memory/2026-03-0{day}.md", "start": line, "end": line}


def test_it_scores_by_budget_and_resumes(tmp_path):
    questions = [
        {"q": "quince", "kind": "one", "need": "any", "evidence": [place(1, 1), place(2, 1)]},
        {"q": "rudder", "kind": "both", "need": "all", "evidence": [place(1, 1), place(2, 1)]},
        {"q": "walrus", "kind": "late", "need": "any", "evidence": [place(2, 2)]},
    ]
    files = {
        "workspace/memory/2026-03-01.md": "- quince\n" + "walrus " * 200,
        "workspace/memory/2026-03-02.md": "- rudder\n- a walrus was seen",
        "questions.jsonl": "\n".join(map(json.dumps, questions)),
    }
    for name in ("a", "b"):
        write(tmp_path / "pair" / name, files)
    results = tmp_path / "recall.json"
    command = [sys.executable, ROOT / "benchmarks/recall.py", "pair", "--only", "bm25", "--pieces", "1"]
    command += ["--work", "work", "--results", results, "--chart", "recall.svg"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert not results.exists()
    subprocess.run(command, cwd=tmp_path, check=True)
    found = json.loads(results.read_text())["sets"]["pair"]["bm25"]
    recall = {kind: (figures["recall@4k"], figures["recall@1k"]) for kind, figures in found["kinds"].items()}
    assert recall == {"one": (1, 1), "both": (0.5, 0.5), "late": (1, 0)}
    assert "pair (6 questions)" in (tmp_path / "recall.svg").read_text()
