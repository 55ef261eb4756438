"""Damage, crashes, rivals and disks that refuse: the next command gives right answers by itself."""

import json
import os
import random
import resource
import shutil
import subprocess
import sys
import time

import pytest
from reading_support import ENTRIES, NOTES, append, best, opened, stored, texts, without_index

from agent_memsearch.indexer import nearest
from support import MEMSEARCH, run, run_json, write

OTHER_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MANY = {
    f"memory/{folder}2026-02-{day:02}.md": "".join(f"- Crate {folder}{day}x{n} arrived.\n" for n in range(60))
    for day in range(1, 11)
    for folder in ("", "private/")
}


def answers(root):
    return [opened(root).search("fruit trees", session=session) for session in ("group", "main")]


def garble(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 4096] = random.Random(0).randbytes(4096)
    file.write_bytes(data)


DAMAGE = {"truncate": lambda file: os.truncate(file, file.stat().st_size // 2), "garble": garble, "delete": os.unlink}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_any_index_file_is_mended(root, damage, caplog, monkeypatch):
    monkeypatch.setattr(nearest, "SCAN_UP_TO", 0)  # So that reads ask Chroma, as those of a large workspace do.
    opened(write(root, NOTES)).index()
    right, folder = answers(root), root / "memory/embeddings/shared"
    names = sorted({file.name for file in folder.rglob("*") if file.is_file()})
    assert {"index.sqlite3", "chroma.sqlite3"} <= set(names)
    for name in names:
        opened(root).index()
        caplog.clear()
        DAMAGE[damage](next(folder.rglob(name)))
        assert answers(root) == right, name
        assert len(caplog.messages) == (not name.endswith(".lock")), (name, caplog.messages)


def test_a_deleted_index_comes_back(root):
    right = answers(write(root, NOTES))
    shutil.rmtree(root / "memory/embeddings")
    assert answers(root) == right
    assert (root / "memory/embeddings/.gitignore").exists()


def test_another_model_gets_vectors_of_its_own(root, tmp_path, caplog):
    right = answers(write(root, NOTES))
    fresh = without_index(root, tmp_path / "fresh")
    found = opened(root, model=OTHER_MODEL).search("果树", session="group")
    assert found == opened(fresh, model=OTHER_MODEL).search("果树", session="group")
    assert "quince" in found[0].text
    assert caplog.messages == ["the index is from another model; rebuilding it from the notes"]
    assert answers(root) == right


@pytest.mark.parametrize("carry", [shutil.copytree, shutil.move])
def test_a_copied_or_moved_workspace_keeps_its_vectors(root, tmp_path, carry):
    opened(write(root, NOTES)).index()
    right = answers(root)
    carry(root, other := tmp_path / "elsewhere")
    assert opened(other).index().embedded == 0
    assert answers(other) == right
    write(other, {"memory/boats.md": "- The canoe is sold."})
    assert best(other, "canoe").text == "- The canoe is sold."
    assert not root.exists() or answers(root) == right


def test_a_workspace_restored_from_a_backup_is_read_anew(root, tmp_path):
    right = answers(write(root, NOTES))
    shutil.copytree(root, tmp_path / "backup")
    append(root / "memory/2026-03-01.md", "- Planted more fruit trees.\n")
    assert answers(root) != right
    shutil.rmtree(root)
    shutil.copytree(tmp_path / "backup", root)
    assert answers(root) == right


def test_a_copy_is_called_a_copy_and_only_once(root, tmp_path):
    run(write(root, NOTES), "index")
    done = run(shutil.copytree(root, tmp_path / "copy"), "query", "quince")
    assert done.stderr == "memsearch: the index came with a copy of the workspace; rebuilding it from the notes\n"


def start(root, *arguments, **options):
    command = [MEMSEARCH, *arguments, "--json", "--workspace", root]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def kill_when(process, ready):
    while process.poll() is None and not ready():
        time.sleep(0.001)
    process.kill()
    process.communicate()


@pytest.fixture(scope="module")
def uninterrupted():
    return []


@pytest.fixture
def right_contents(uninterrupted, tmp_path):
    if not uninterrupted:
        opened(fresh := write(tmp_path / "fresh", MANY)).index()
        uninterrupted += stored(fresh)
    return uninterrupted


def test_killed_at_every_stage_it_resumes(root, right_contents):
    write(root, MANY)
    index = root / "memory/embeddings"
    for sign in ("shared/index.sqlite3-journal", "private/embedding.lock", "shared/chroma/chroma.sqlite3"):
        process = start(root, "index")
        kill_when(process, (index / sign).exists)
        assert process.returncode == -9, sign
        if sign == "private/embedding.lock":
            assert 0 < opened(root).status(session="main").pending <= 600
    assert opened(root).index().embedded == 0
    assert stored(root) == right_contents


def test_indexers_side_by_side_with_one_killed(root, right_contents):
    write(root, MANY)
    doomed, *others = (start(root, *command) for command in (["index"], ["index"], ["index"], ["query", "3x7"]))
    kill_when(doomed, lambda: any((root / "memory/embeddings").glob("*/embedding.lock")))
    outputs = [process.communicate(timeout=120) for process in others]
    assert [process.returncode for process in others] == [0, 0, 0], outputs
    assert json.loads(outputs[-1][0])["results"][0]["text"] == "- Crate 3x7 arrived."
    assert opened(root).index().embedded == 0
    assert stored(root) == right_contents


def test_a_reader_that_stays_open_sees_what_another_process_removed(root, monkeypatch):
    monkeypatch.setattr(nearest, "SCAN_UP_TO", 0)
    opened(write(root, NOTES)).index()
    assert "quince" in texts(root, "fruit trees")[0]
    (root / "memory/2026-03-01.md").unlink()
    assert run_json(root, "index")["removed"] == 1
    found = texts(root, "fruit trees")
    assert len(found) == ENTRIES - 1
    assert all(text and "quince" not in text for text in found)


@pytest.mark.parametrize("limit", [0, 150_000, 800_000])
def test_a_full_disk_is_one_line_and_the_next_run_recovers(root, limit, right_contents):
    write(root, MANY)
    process = start(root, "index", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    errors = [line for line in process.communicate()[1].replace("\r", "\n").splitlines() if "memsearch" in line]
    assert process.returncode == 1
    assert len(errors) == 1, errors
    assert "space" in errors[0] or "File too large" in errors[0]  # The limit has an error of its own.
    opened(root).index()
    assert stored(root) == right_contents


@pytest.mark.parametrize("indexed_before", [False, True])
def test_a_read_only_workspace_is_searched_and_left_alone(root, tmp_path, indexed_before):
    write(root, NOTES)
    if indexed_before:
        opened(root).index()
    (cache := tmp_path / "cache").mkdir()
    (cache / "models").symlink_to(f"{os.environ['MEMSEARCH_CACHE_DIR']}/models")
    append(root / "memory/boats.md", "- The canoe is sold.\n")
    subprocess.run(["chmod", "-R", "a-w", root], check=True)
    before = {file: file.stat().st_ctime_ns for file in root.rglob("*")}
    done = run(root, "query", "canoe", "-k", "1", env={"MEMSEARCH_CACHE_DIR": str(cache)})
    assert "The canoe is sold." in done.stdout
    assert before == {file: file.stat().st_ctime_ns for file in root.rglob("*")}
    subprocess.run(["chmod", "-R", "u+w", root], check=True)


def test_a_cached_model_needs_no_network(root):
    opened(write(root, NOTES)).index()
    shutil.rmtree(root / "memory/embeddings")
    script = """
import sys
from agent_memsearch.api import Memory
calls = []
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and calls.append(event))
memory = Memory(sys.argv[1])
memory.index()
assert "quince" in memory.search("fruit trees", session="main")[0].text
assert not calls, calls
"""
    subprocess.run([sys.executable, "-c", script, root], check=True)
