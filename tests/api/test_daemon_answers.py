"""What comes through the daemon is what would have come without it. One real daemon serves all of these."""

import json
import logging
import os
import pty
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from daemon_support import bullets, configure, eventually, runtime_folder

from agent_memsearch.api import Memory, ModelError, QueryError, engine
from agent_memsearch.api.engine import WAITED_FOR
from agent_memsearch.embeddings import onnx_backend
from agent_memsearch.embeddings.encoder import load_encoder
from agent_memsearch.embeddings.models import fetch
from support import MEMSEARCH, MODEL, TODAY, run, run_json, write

NOTES = {
    "MEMORY.md": "# Memory\n- Noor's birthday is on 4 May\n",
    "memory/2026-03-14.md": "## Releases\n- Deploys go out on Tuesday mornings\n- 周五决定把数据库迁到杭州机房\n",
    "memory/2026-03-15.md": "- The staging database listens on port 5433\n",
}
OFF = {"MEMSEARCH_DAEMON": "off"}


@pytest.fixture(scope="module")
def runtime():
    with runtime_folder() as folder:
        yield folder


@pytest.fixture(autouse=True)
def daemon(environment, monkeypatch, runtime, root):
    monkeypatch.setenv("HOME", str(runtime))
    monkeypatch.setenv("MEMSEARCH_RUNTIME_DIR", str(runtime))
    monkeypatch.delenv("MEMSEARCH_DAEMON")
    load_encoder(MODEL).prepare()
    write(root, NOTES)
    Memory(root, daemon=True).search("warm", session="main")


def texts(memory, text, session="main"):
    return [result.text for result in memory.search(text, session=session, k=50)]


def test_every_read_gives_the_records_that_it_gives_in_process(root, monkeypatch):
    configure(root, active_hours="8-23:30", nightly_time="3:05", private_paths=["memory/2026-03-14.md"])

    def reads(memory):
        return [
            *(memory.search("database", session=session, explain=True) for session in ("main", "group", "subagent")),
            memory.search("杭州", session="main", layer="daily", since="2026-03-01", until="2026-03-14"),
            memory.context("when is Noor's birthday?", session="main", budget=300),
            memory.about("database", session="main"),
            memory.status(session="group"),
        ]

    here = reads(Memory(root, today=TODAY))
    monkeypatch.delattr(engine, "Engine")  # Nothing may fall back on this process.
    assert reads(Memory(root, today=TODAY, daemon=True)) == here


def test_errors_keep_their_class_and_text(root):
    for env, text, kind in (({}, " ", QueryError), ({"MEMSEARCH_MODEL": "./absent"}, "port", ModelError)):
        messages = set()
        for daemon in (True, False):
            with pytest.raises(kind) as caught:
                Memory(root, env={**os.environ, **env}, daemon=daemon).search(text, session="main")
            messages.add(str(caught.value))
        assert len(messages) == 1


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        (["context", "when", "do", "deploys", "go", "out?", "--session", "main"], None),
        (["context", "--json", "--session=group", "--budget", "200", "--", "-staging database port"], None),
        (["context", "-", "--session", "main", "--json", "--timeout", "60"], "\ufeff数据库迁到哪里\r\n杭州\u2028\r\n"),
        (["context", "port", "--session", "nobody"], None),
        (["context", "port", "--session", "main", "--budget", "x"], None),
        (["query", "staging", "port", "-k", "3", "--explain"], None),
        (["query", "-", "--json", "--session", "group", "--layer", "daily", "--layer=profile"], "数据库"),
        (["query", "port", "--since", "2031-01-01"], None),
        (["query", "port", "--until", "0000086400"], None),
        (["query", "port", "-k", "0"], None),
        (["about", "database", "--today", TODAY], None),
        (
            ["remember", "-", "--dry-run", "--to", "daily", "--today", TODAY],
            "The staging database listens on port 5433",
        ),
    ],
)
def test_the_fast_path_prints_what_the_full_command_prints(root, arguments, stdin):
    write(root, {"memory/2026-03-01.md": b"\xff\xfe not UTF-8"})
    full = [sys.executable, "-c", "import sys; from agent_memsearch.cli import main, quick;"]
    full[-1] += "quick.run_quickly = lambda *arguments: None; main.main()"
    env = {**os.environ, "MEMSEARCH_WORKSPACE": str(root)}
    quick, slow = (
        subprocess.run([*command, *arguments], input=(stdin or "").encode(), env=env, capture_output=True)
        for command in ([MEMSEARCH], full)
    )
    assert quick.stdout or quick.returncode or b"no results" in quick.stderr
    assert (quick.returncode, quick.stdout, quick.stderr) == (slow.returncode, slow.stdout, slow.stderr)


@pytest.mark.parametrize("name", ["context", "query", "about", "remember"])
def test_the_fast_path_finds_the_callers_workspace_and_imports_nothing_heavy(root, name):
    command = [sys.executable, "-X", "importtime", MEMSEARCH, name, "staging database port 5433", "--session", "main"]
    done = subprocess.run(command, cwd=root / "memory", capture_output=True, text=True)
    assert "5433" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert not imported & {"typer", "pydantic", "numpy", "typing", "logging", "socket", "subprocess", "dataclasses"}


def test_the_fast_path_marks_the_matches_at_a_terminal(root):
    screen, terminal = pty.openpty()
    env = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    command = [sys.executable, "-X", "importtime", MEMSEARCH, "query", "staging database port", "-k", "1"]
    done = subprocess.run(command, cwd=root, env=env, stdout=terminal, stderr=subprocess.PIPE, text=True)
    os.close(terminal)
    with os.fdopen(screen, "rb", buffering=0) as shown:
        assert b"\x1b[1;33mport\x1b[0m" in shown.read(4096)
    assert "keywords" not in done.stderr and "typer" not in done.stderr


def test_a_request_carries_the_callers_ceiling_and_time_zone(root):
    asked = ("context", "when is Noor's birthday?", "--session", "main")
    assert "4 May" in run(root, *asked).stdout
    for env in ({"MEMSEARCH_SESSION": "group"}, {"OPENCLAW_SHELL": "exec"}):
        assert "4 May" not in run(root, *asked, env=env).stdout
    # These zones are 26 hours apart, so their dates always differ.
    days = {hours: (datetime.now(UTC) + timedelta(hours=hours)).date() for hours in (14, -12)}
    write(root, {f"memory/{day}.md": f"- The locker code is {9000 + hours}\n" for hours, day in days.items()})
    for hours, day in days.items():
        block = run_json(root, "context", "locker code", "--session", "subagent", env={"TZ": f"ABC{-hours:+}"})
        assert [result["date"] for result in block["results"]] == [str(day)]


def test_a_model_folder_is_found_from_the_callers_folder(root, tmp_path, monkeypatch):
    (tmp_path / "mine").symlink_to(fetch(MODEL))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEMSEARCH_MODEL", "./mine")
    assert Memory(root, daemon=True).status(session="main").model == str(fetch(MODEL).resolve())


def test_a_group_never_hears_of_the_private_index(root, caplog):
    write(root, {"memory/private/diagnosis.md": b"\xff"})
    (root / "memory/embeddings/private/index.sqlite3").write_bytes(b"damaged")
    asked = ("context", "staging database port", "--session")
    with ThreadPoolExecutor(6) as pool:
        main, *groups = pool.map(lambda session: run(root, *asked, session), ["main", *["group"] * 5])
    assert "diagnosis" in main.stderr and "rebuilding" in main.stderr
    assert {(done.stdout, done.stderr) for done in groups} == {(run(root, *asked, "group", env=OFF).stdout, "")}
    memory = Memory(root, daemon=True)
    with caplog.at_level(logging.WARNING):
        for _ in range(2):
            memory.search("port", session="main")
    assert ["diagnosis" in message for message in caplog.messages] == [True]


def test_every_kind_of_edit_shows_in_the_next_answer(root, tmp_path):
    memory, today = Memory(root, daemon=True), root / "memory/2026-03-15.md"

    def append():
        with today.open("a") as file:
            file.write("- Appended kiwi\n")

    def save_by_renaming():
        write(root, {"memory/2026-03-15.md.tmp": "- Renamed lemon\n"})
        (root / "memory/2026-03-15.md.tmp").replace(today)

    def swap_the_folder_above():
        shutil.copytree(root, tmp_path / "copy", ignore=shutil.ignore_patterns("embeddings"))
        write(tmp_path / "copy", {"memory/2026-03-15.md": "- Swapped olive\n"})
        root.rename(tmp_path / "old")
        (tmp_path / "copy").rename(root)

    def link():
        write(root, {"docs/plan.md": "- Linked peach\n"})
        (root / "memory/plan.md").symlink_to(root / "docs/plan.md")

    edits = [
        append,
        lambda: today.write_text(today.read_text().replace("kiwi", "plum")),
        save_by_renaming,
        lambda: write(root, {"memory/a/b/new.md": "- Nested mango\n"}),
        lambda: write(root, {"memory/a/b/new.md": "- Nested melon\n"}),
        lambda: (root / "memory/a").rename(root / "memory/c"),
        lambda: write(root, {"memory/c/b/new.md": ""}),
        lambda: (root / "memory/2026-03-14.md").unlink(),
        lambda: write(root, {"MEMORY.md": "- Root grape\n"}),
        swap_the_folder_above,
        append,
        link,
        lambda: write(root, {"docs/plan.md": "- Linked guava\n"}),
    ]
    for edit in edits:
        for _ in range(3):  # By now it relies on events.
            texts(memory, "fruit")
        edit()
        notes = [root / "MEMORY.md", *(root / "memory").rglob("*.md")]
        lines = {(str(p.relative_to(root)), line) for p in notes for line in p.read_text().split("\n") if "- " in line}
        lines |= {(str(p.relative_to(root)), p.stem) for p in notes if not p.read_text()}  # A blank page is its title.
        assert {(hit.path, hit.text) for hit in memory.search("fruit", session="main", k=50)} == lines


def test_a_large_backlog_fills_in_behind_the_answers(root, tmp_path):
    old, private = bullets(WAITED_FOR + 200), "- The spare key is under the heron statue\n"
    write(root, {"memory/2020-01-01.md": old, "memory/private/2026-03-15.md": private})
    memory = Memory(root, daemon=True)
    first = memory.context("where is the spare key?", session="main")
    assert first.pending > WAITED_FOR and "heron" in first.text and "Still indexing" in first.text
    other = Memory(write(tmp_path / "other", {"memory/2020-01-01.md": "- Another item\n"}), daemon=True)
    assert texts(other, "item") == ["- Another item"]
    [job] = eventually(lambda: memory.status(session="main").jobs)
    assert job.failures == 0 and 0 < job.counts["embedded"] <= first.pending
    assert memory.search("lot 919", session="main") == Memory(root).search("lot 919", session="main")


def test_a_failure_in_the_background_shows_in_status(root):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        configure(root, chroma_url=f"http://127.0.0.1:{deaf.getsockname()[1]}")
        memory = Memory(root, daemon=True)
        assert "5433" in memory.context("staging database port", session="main").text
        [job] = eventually(lambda: memory.status(session="main").jobs)
    assert job.failures == 1 and "the Chroma server" in job.error
    assert memory.status(session="group").jobs == ()


def test_a_model_that_is_not_ready_is_made_ready_where_its_progress_shows(root, tmp_path, monkeypatch):
    def export(role, name, progress):
        raise ModelError(f"in the caller's process, with progress {progress}")

    monkeypatch.setattr(onnx_backend, "ensure_export", export)
    monkeypatch.setenv("MEMSEARCH_MODEL", str(write(tmp_path / "model", {"config.json": "{}"})))
    monkeypatch.setenv("MEMSEARCH_BACKEND", "onnx")
    with pytest.raises(ModelError, match="with progress True"):
        Memory(root, daemon=True, progress=True).search("port", session="main")
    hurried = Memory(root).context("staging database port", session="main", timeout=60)
    assert "5433" in hurried.text and hurried.pending == 4


def imports_of(root, *arguments, stdin=""):
    command = [sys.executable, "-X", "importtime", MEMSEARCH, *arguments]
    done = subprocess.run(command, cwd=root, input=stdin, capture_output=True, text=True, check=True)
    return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize("command", ["capture --from -", "flush --from - --session main", "consolidate", "dedup"])
def test_a_writer_uses_the_daemons_model_and_does_the_same(root, command):
    chat = json.dumps({"role": "user", "text": "We decided to move the invoices to PostgreSQL.", "time": "09:00"})
    arguments = [*command.split(), "--dry-run", "--today", TODAY]
    printed, imported = imports_of(root, *arguments, stdin=chat)
    assert imported.isdisjoint({"onnxruntime", "torch"})
    assert printed == run(root, *arguments, stdin=chat, env=OFF).stdout


def test_a_workspace_that_switches_the_daemon_off_is_not_served(root):
    configure(root, daemon=False)
    printed, imported = imports_of(root, "context", "staging database port", "--session", "main")
    assert "5433" in printed and "onnxruntime" in imported


def test_a_note_that_remember_makes_has_the_callers_umask(root):
    command = [MEMSEARCH, "remember", "The kiln is in bay 4.", "--to", "daily", "--today", "2026-04-01"]
    subprocess.run(command, cwd=root, umask=0o077, check=True, capture_output=True)
    assert (root / "memory/2026-04-01.md").stat().st_mode & 0o777 == 0o600


def test_a_conversation_is_not_told_twice_nor_charged_for_an_answer_that_came_late(root):
    def recall(*flags):
        done = run(root, "context", "staging database port", "--session", "main", "--conversation=c", "--json", *flags)
        assert done.stderr == ""
        return json.loads(done.stdout)["text"]

    assert [bool(recall(*flags)) for flags in (["--timeout", "0"], [], [], ["--reset"])] == [False, True, False, True]


def test_index_jobs_beside_the_daemon_leave_it_right_when_one_is_killed(root):
    write(root, {"memory/2020-01-01.md": bullets(600)})
    memory, env = Memory(root, daemon=True), {**os.environ, "MEMSEARCH_WORKSPACE": str(root)}
    doomed, spared = (subprocess.Popen([MEMSEARCH, "index"], env=env, stdout=subprocess.DEVNULL) for _ in range(2))
    eventually(lambda: any(root.glob("memory/embeddings/*/chroma")) or doomed.poll() is not None)
    doomed.kill()
    assert texts(memory, "item 599")[0] == "- item 599 of lot 481"
    assert (spared.wait(), doomed.wait() in (0, -9)) == (0, True)
    assert run_json(root, "index")["chunks"] == 604
    assert memory.search("lot 7", session="main") == Memory(root).search("lot 7", session="main")
