"""Crashes, full disks, read-only workspaces and other writers: real processes, and no model."""

import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import mishaps
import pytest

from agent_memsearch.api import Memory, WorkspaceError
from agent_memsearch.workspace.files.jsonfiles import scratch_of
from agent_memsearch.workspace.state import read_state, save_state
from agent_memsearch.workspace.writing.commits import Commit
from agent_memsearch.workspace.writing.journal import JournalRecord
from agent_memsearch.workspace.writing.notefiles import finish_append
from agent_memsearch.workspace.writing.plans import Add, Remove, Update
from agent_memsearch.workspace.writing.writer import Writer, recover
from support import MEMSEARCH, TODAY, run, write

NOTE = f"memory/{TODAY}.md"
START = {
    "MEMORY.md": "# Memory\n\n## People\n- Ana runs the shop.\n\n## Lessons\n"
    + "- "
    + "Test the restore. " * 450
    + "\n",
    "memory/2026-03-01.md": "# Old\n- promote me\n- stay\n",
    NOTE: "# Today\n" + ("- " + "filler " * 400 + "\n") * 10 + "- no newline",
}


@pytest.fixture(autouse=True)
def no_model(environment, monkeypatch):
    """`remember` carries on without its model, which keeps these many runs quick."""
    monkeypatch.setenv("MEMSEARCH_MODEL", "invented/not-downloaded")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


def notes(root, hidden=True):
    paths = (path for path in root.rglob("*") if path.is_file() and (hidden or not path.name.startswith(".")))
    kept = (path for path in paths if {".history", ".state", "embeddings"}.isdisjoint(path.parts))
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in kept}


def after_mishaps(folder, mishap, work):
    """The notes before and after an untroubled run, and the workspaces that the mishaps left."""
    write(folder / "start", START)
    if work == "undo":
        mishaps.plan(Memory(folder / "start"))
    subprocess.run([sys.executable, Path(mishaps.__file__), mishap, work, folder], check=True, timeout=200)
    *troubled, last = sorted((path for path in folder.iterdir() if path.name.isdigit()), key=lambda p: int(p.name))
    assert len(troubled) >= 3
    return notes(folder / "start"), notes(last), troubled


@pytest.mark.parametrize("work", ["remember", "plan", "undo"])
@pytest.mark.parametrize("mishap", ["kill", "full"])
def test_every_note_stays_whole_and_the_next_command_recovers(tmp_path, mishap, work):
    before, after, troubled = after_mishaps(tmp_path, mishap, work)
    assert before != after
    whole = {*before.values(), *after.values(), b"", b"# Old\n- stay\n"}
    for root in troubled:
        left = notes(root, hidden=False)
        assert set(left.values()) <= whole
        assert all(line in b"".join(left.values()) for line in (b"promote me", b"- stay", b"Ana runs", b"no newline"))
        memory = Memory(root, today=TODAY)
        recover(memory.workspace)
        if notes(root) == before:
            getattr(mishaps, work)(memory)
        assert notes(root) == after, root.name


def test_recovery_keeps_what_was_written_after_the_crash(tmp_path):
    _, _, troubled = after_mishaps(tmp_path, "kill", "plan")
    for root in troubled:
        write(root, {"MEMORY.md": b"By hand.\n" + (root / "MEMORY.md").read_bytes()})
        with (root / NOTE).open("a") as file:
            file.write("\n- appended\n")
        recover(Memory(root).workspace)
        lines = Counter(b"\n".join(notes(root).values()).splitlines())
        assert [lines[line] for line in (b"By hand.", b"- appended", b"- promote me", b"- stay")] == [1] * 4, root.name
        assert lines[b"- " + b"long " * 1999 + b"long"] <= 1


@pytest.mark.parametrize("written", [b"", b"\n", b"\n- ne", b"\n- new\n"])
def test_an_append_that_was_cut_short_is_completed(tmp_path, written):
    (tmp_path / "note.md").write_bytes(b"- old" + written)
    finish_append(tmp_path / "note.md", b"- new\n", offset=5)
    assert (tmp_path / "note.md").read_bytes() == b"- old\n- new\n"


@pytest.mark.parametrize("locked", ["MEMORY.md", "memory/2026-03-01.md", "memory", "."])
def test_a_read_only_workspace_is_named_and_unchanged(root, locked):
    before = notes(write(root, START))
    (root / locked).chmod(0o555)
    try:
        with pytest.raises(WorkspaceError, match="read-only"):
            mishaps.plan(Memory(root))
        assert run(root, "log", "a line", "--dry-run").stdout.endswith("nothing was changed.\n")
    finally:
        (root / locked).chmod(0o755)
    assert notes(root) == before


def test_an_edit_between_planning_and_applying_is_kept(root):
    write(root, START)
    with Writer(Memory(root).workspace, "test", datetime.now()) as writer:
        steps = writer.draft([Add("MEMORY.md", "Bo keeps the books.", ("People",))]).steps()
        write(root, {"MEMORY.md": "## Pets\n- A cat.\n\n## People\n- Ana runs the shop.\n"})
        Commit(writer.workspace, JournalRecord(1, "", "test", (), steps)).run()
    assert (
        root / "MEMORY.md"
    ).read_text() == "## Pets\n- A cat.\n\n## People\n- Ana runs the shop.\n- Bo keeps the books.\n"


def test_no_line_is_removed_if_its_new_home_was_edited_away(root):
    write(root, START)
    with Writer(Memory(root).workspace, "test", datetime.now()) as writer:
        plan = [Remove("memory/2026-03-01.md", 3, "- stay"), Update("MEMORY.md", 4, "- Ana runs the shop.", "stay")]
        steps = writer.draft(plan).steps()
        edited = notes(write(root, {"MEMORY.md": "- Ana left.\n"}))
        with pytest.raises(WorkspaceError, match="edited meanwhile"):
            Commit(writer.workspace, JournalRecord(1, "", "test", (), steps)).run()
    assert notes(root).items() >= edited.items()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
def test_a_slow_appender_that_opened_the_old_file_is_waited_for(root):
    inode = (write(root, {NOTE: "- one\n- two\n"}) / NOTE).stat().st_ino
    file = (root / NOTE).open("a")

    def append_late():
        with file:
            while (root / NOTE).stat().st_ino == inode:
                time.sleep(0.005)
            time.sleep(0.1)
            file.write("- late\n")

    appender = threading.Thread(target=append_late, daemon=True)
    appender.start()
    with Writer(Memory(root).workspace, "test", datetime.now()) as writer:
        writer.apply([Remove(NOTE, 1, "- one")])
    appender.join()
    assert (root / NOTE).read_text() == "- two\n- late\n"


def test_plain_appends_race_adds_and_undos_with_no_line_lost_or_doubled(root):
    write(root, {NOTE: "# Today\n", ".memsearch/config.json": '{"group_chats": "shared"}'})
    script = 'i=0; while [ ! -e stop ]; do i=$((i+1)); echo "- theirs $i" >> "$0"; sleep 0.001; done; echo $i'
    memory = Memory(root, today=TODAY)
    with subprocess.Popen(["sh", "-c", script, NOTE], cwd=root, stdout=subprocess.PIPE) as appender:
        try:
            for number in range(24):
                memory.log(f"ours {number}", session="group")
                if number % 2:
                    memory.undo(session="main")
        finally:
            (root / "stop").touch()
        count = int(appender.communicate()[0])
    lines = [line.partition(" <!--")[0] for line in (root / NOTE).read_text().splitlines() if line.startswith("- ")]
    expected = [f"- theirs {n}" for n in range(1, count + 1)] + [f"- **Request:** ours {n}" for n in range(0, 24, 2)]
    assert sorted(lines) == sorted(expected)


def test_concurrent_writers_add_each_fact_once(root):
    facts = ["The gate code changes monthly.", "Ana runs the shop."] * 3
    jobs = [subprocess.Popen([MEMSEARCH, "remember", fact, "-w", root], stderr=subprocess.DEVNULL) for fact in facts]
    assert [job.wait(120) for job in jobs] == [0] * len(facts)
    assert [(root / "MEMORY.md").read_text().count(fact) for fact in set(facts)] == [1, 1]


def test_what_a_killed_write_left_goes_with_the_next_even_among_many(tmp_path):
    state = tmp_path / "state.json"
    scratch_of(state).write_text("private " * 100)

    def rewrite(number):
        save_state({"text": "x" * number}, state)
        return read_state(state)["text"]

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(rewrite, range(1, 60)))
    assert list(tmp_path.iterdir()) == [state]
