"""Consolidation and compression lose nothing when they are killed, and leak nothing when they finish."""

import random
import re
import signal
import subprocess
import sys

import pytest
from distilling_support import (
    BEHAVIOUR,
    CHORE,
    DECISION,
    LESSON,
    NOTE,
    OLD_NOTE,
    PREFERENCE,
    PRIVATE_NOTE,
    SECRET_PREFERENCE,
    bullets,
    memory,
    notes_of,
)

from support import TODAY, write

# Runs a job, and dies by SIGKILL just before its Nth rename, which is how every step on disk takes effect.
KILLED_AT = """
import os, signal, sys
from agent_memsearch.api import Memory
root, today, job, left = sys.argv[1:4] + [int(sys.argv[4])]
def hook(event, arguments):
    global left
    if event == "os.rename" and str(arguments[1]).startswith(root) and "embeddings" not in str(arguments[1]):
        left -= 1
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(hook)
getattr(Memory(root, today=today), job)()
"""


def outcome(root):
    """What a run leaves, apart from its log and the time on it."""
    files = notes_of(root)
    log = files.pop("memory/consolidation-log.md").decode()
    return files, re.findall(r"Replaced.*", log), memory(root).review().proposals


@pytest.mark.parametrize(
    ("job", "note", "renames"), [("consolidate", NOTE, (2, 6, 10)), ("compress", OLD_NOTE, (6, 11, 13))]
)
def test_a_killed_run_is_completed_by_the_next(tmp_path, job, note, renames):
    files = {
        "MEMORY.md": "## 2026-01-05\n- Decided to keep the server logs for 30 days, because of the audit.\n",
        note: bullets(DECISION, PREFERENCE, "Decided to now keep the server logs for 90 days, because of the audit."),
        note.replace("memory/", "memory/private/"): bullets(SECRET_PREFERENCE),
    }
    whole = write(tmp_path / "whole", files)
    assert getattr(memory(whole), job)().counts["updated"] == 1
    for count in renames:
        root = write(tmp_path / str(count), files)
        done = subprocess.run([sys.executable, "-c", KILLED_AT, root, TODAY, job, str(count)], timeout=120)
        assert done.returncode == -signal.SIGKILL, count
        getattr(memory(root), job)()
        assert outcome(root) == outcome(whole), count


SHARED = {
    "USER.md": "- Name: Noor\n- The user likes green tea.\n",
    NOTE: bullets(PREFERENCE, DECISION, CHORE, "The user no longer likes green tea."),
    OLD_NOTE: bullets(BEHAVIOUR, "The user prefers aisle seats on flights.", LESSON),
}
PRIVATE_LINES = [
    PREFERENCE,
    DECISION,
    BEHAVIOUR,
    SECRET_PREFERENCE,
    "The user prefers long answers with the command last.",
    "The user prefers window seats on flights.",
    "I should never joke about the divorce.",
]


def seen_by_groups(root):
    opened = memory(root)
    opened.consolidate()
    opened.compress()
    workspace = opened.workspace
    entries = [entry for note in workspace.notes() if note.shared for entry in workspace.entries(note)]
    hits = opened.search("what does the user prefer", session="group").results
    return [entry.text for entry in entries if not entry.private], [(hit.path, hit.text, hit.score) for hit in hits]


def test_nothing_private_changes_what_groups_see_after_the_jobs(tmp_path, monkeypatch):
    monkeypatch.setenv("MEMSEARCH_REVIEW_IDENTITY", "off")
    monkeypatch.setenv("MEMSEARCH_SHARED_PATHS", "**")
    monkeypatch.setenv("MEMSEARCH_USER_MAX_CHARS", "400")
    expected = seen_by_groups(write(tmp_path / "plain", SHARED))
    assert any(PREFERENCE in text for text in expected[0]) and any(BEHAVIOUR in text for text in expected[0])
    for seed in range(2):
        chance = random.Random(seed)
        places = ("MEMORY.md", PRIVATE_NOTE, "memory/private/2026-03-01.md")
        files = SHARED | {path: bullets(*chance.sample(PRIVATE_LINES, 4)) for path in places}
        for path in (NOTE, OLD_NOTE):
            files[path] += bullets(*(f"{line} <!-- private -->" for line in chance.sample(PRIVATE_LINES, 3)))
        marked = bullets(*(f"{line} <!-- private -->" for line in chance.sample(PRIVATE_LINES, 4)))
        files["USER.md"] += marked
        assert seen_by_groups(write(tmp_path / str(seed), files)) == expected, seed
