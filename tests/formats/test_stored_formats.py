"""What a release stored opens whole in every later one. The folders beside this file are invented, and frozen."""

import shutil
from pathlib import Path

import pytest

from agent_memsearch.api import Memory
from agent_memsearch.workspace.writing.forgotten import Forgotten
from support import TODAY


@pytest.fixture
def stored(request, tmp_path):
    root = shutil.copytree(Path(__file__).with_name(getattr(request, "param", "1")), tmp_path / "workspace")
    yield Memory(root, today=TODAY)
    assert list(root.rglob("*.kept-*")) == []


def test_format_1_history_can_be_read_and_undone(stored):
    commands = [event.command for event in stored.history(session="main")]
    assert commands == ["remember", "consolidate", "compress", "capture", "forget", "remember", "remember", "init"]
    assert Forgotten(stored.workspace).holds("My locker number is 88")
    stored.undo(4, session="main")
    assert "My locker number is 88" in stored.show(session="main").text


def test_format_1_jobs_go_on_where_they_stopped(stored):
    assert {job.job for job in stored.status(session="main").jobs} == {"compress", "consolidate"}
    assert stored.consolidate(dry_run=True).changes == ()
    stored.review(accept="all")
    assert "short answers" in stored.show("USER.md", session="group").text


@pytest.mark.parametrize("stored", ["b38a0fb"], indirect=True)
def test_b38a0fb_history_can_be_read_and_undone(stored):
    assert [event.id for event in stored.history(session="main")] == list(range(9, 0, -1))
    assert Forgotten(stored.workspace).holds("My locker number is 88")
    stored.undo(5, session="main")
    assert "My locker number is 88" in stored.show(session="main").text
    assert not Forgotten(stored.workspace).holds("My locker number is 88")


@pytest.mark.parametrize("stored", ["b38a0fb"], indirect=True)
def test_b38a0fb_jobs_go_on_where_they_stopped_and_its_decisions_hold(stored):
    assert {job.job for job in stored.status(session="main").jobs} >= {"compress", "consolidate"}
    assert stored.consolidate(dry_run=True).changes == () and not stored.conflicts(session="main")
    stored.review(accept="all")
    assert "short answers" in stored.show("USER.md", session="group").text


@pytest.mark.parametrize("stored", ["1", "b38a0fb"], indirect=True)
def test_what_the_jobs_had_dealt_with_moves_to_the_annotations(stored):
    root, history = stored.workspace.root, len(stored.history(session="main", limit=99))
    kept = [line for line in (root / "MEMORY.md").read_text().splitlines(keepends=True) if "source=" not in line]
    (root / "MEMORY.md").write_text("".join(kept))
    for _ in range(2):
        assert stored.consolidate().changes == () and not stored.conflicts(session="main")
    assert {"promoted.json", "conflicts.json"}.isdisjoint(path.name for path in (root / "memory/.state").iterdir())
    assert len(stored.history(session="main", limit=99)) <= history + 1  # The night's entry in its log.
