"""Two machines share one workspace through git."""

import json
import subprocess

from agent_memsearch.api import Memory
from support import run, run_json, write

CONFLICT = "<<<<<<< HEAD\n- The van is blue.\n=======\n- The van is green.\n>>>>>>> laptop\n"


def git(folder, *arguments):
    command = ["git", "-C", folder, "-c", "user.name=t", "-c", "user.email=t@t.example", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def run_jobs_and_commit(folder, day):
    Memory(folder, today=day).consolidate()
    Memory(folder, today=day).compress()
    git(folder, "add", "-A")
    git(folder, "commit", "--allow-empty", "-m", day)


def test_our_files_merge_without_a_conflict(root, tmp_path):
    write(root, {"MEMORY.md": "# Memory\n", "memory/.gitattributes": "*.png binary"})
    Memory(root, today="2026-03-01").compress()
    before_git = (root / "memory/.compression_state.json").read_bytes()
    git(root, "init")
    run_jobs_and_commit(root, "2026-03-10")
    git(root, "clone", ".", tmp_path / "laptop")
    run_jobs_and_commit(root, "2026-03-12")
    run_jobs_and_commit(tmp_path / "laptop", "2026-03-13")
    git(tmp_path / "laptop", "pull", "--no-rebase")
    log = (tmp_path / "laptop/memory/consolidation-log.md").read_text()
    assert "2026-03-12" in log and "2026-03-13" in log and "<<<" not in log
    assert (root / "memory/.compression_state.json").read_bytes() == before_git
    attributes = "*.png binary\nconsolidation-log.md merge=union\nmemory-archive.md merge=union\n"
    assert (root / "memory/.gitattributes").read_text() == attributes


def test_a_checkpoint_that_a_merge_spoiled_is_left_alone(root):
    write(root, {"memory/.compression_state.json": CONFLICT, "memory/2026-03-01.md": "- Swept the yard.\n"})
    git(root, "init")
    assert Memory(root, today="2026-03-15").compress().counts["moved"] == 1
    assert (root / "memory/.compression_state.json").read_text() == CONFLICT
    assert json.loads((root / "memory/.state/compression.json").read_bytes())["last_run"]


def test_conflict_marks_are_reported_to_the_owner_alone(root):
    write(root, {"MEMORY.md": f"# Memory\n{CONFLICT}", "memory/git.md": f"How one looks:\n\n```\n{CONFLICT}```\n"})
    said = "MEMORY.md:2 has the marks of a git conflict"
    findings = run_json(root, "doctor", check=False)["findings"]
    assert [found["message"] for found in findings if found["check"] == "git"] == [said]
    assert said in run(root, "load", "--session", "main").stderr
    assert any(said in notice for notice in Memory(root).consolidate().notices)
    assert run(root, "load", "--session", "group").stderr == ""
