"""init, remember, log, history and undo, with the real model."""

import json

import pytest

from agent_memsearch.api import AccessError, InputError, Memory, Source
from agent_memsearch.workspace.notes.entries import parse_entries
from support import TODAY, run, run_json, write

NOTE, PRIVATE_NOTE = f"memory/{TODAY}.md", f"memory/private/{TODAY}.md"


@pytest.fixture
def memory(root):
    return Memory(root, today=TODAY)


def text(root, path="MEMORY.md"):
    return (root / path).read_text()


def found(memory, query, session="main"):
    return " ".join(result.text for result in memory.search(query, session=session).results)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_init_sets_up_a_new_folder_with_nothing_to_find(tmp_path, language):
    root = tmp_path / "new"
    assert "+++ b/MEMORY.md" in run(root, "init", "--dry-run").stdout
    assert not root.exists()
    assert "direct_chats" in run(root, "init", "--today", TODAY, "--language", language).stdout
    assert json.loads(text(root, "memory/heartbeat-state.json"))["lastChecks"] == {}
    assert all((root / name).is_file() for name in ("MEMORY.md", "USER.md", "AGENTS.md", "HEARTBEAT.md", NOTE))
    memory = Memory(root, today=TODAY)
    assert memory.index().chunks == 0
    assert memory.init().changes == ()


def test_init_overwrites_nothing_and_adds_its_block_once(root, memory):
    mine = {"memory/MEMORY.md": "# 记忆\n", "AGENTS.md": "# Mine\r\nBe kind.", "HEARTBEAT.md": "é".encode("cp1252")}
    write(root, {**mine, "memory/daily/2026-03-14.md": "## 工作\n- 修好了登录\n"})
    for _ in range(2):
        report = memory.init()
    agents = (root / "AGENTS.md").read_bytes()
    assert agents.startswith(b"# Mine\r\nBe kind.\r\n\r\n<!-- memsearch:init:start -->\r\n")
    assert (agents.count(b"init:start"), agents.count(b"\n")) == (1, agents.count(b"\r\n"))
    assert not (root / "MEMORY.md").exists()
    assert "## 进行中的项目" in text(root, f"memory/daily/{TODAY}.md")
    assert "UTF-8" in report.skipped[-1].reason


@pytest.mark.parametrize(
    ("fact", "heading"),
    [
        ("Mira prefers tea to coffee in the morning", "User Preferences"),
        ("The billing service runs on port 8443", "Project Context"),
        ("We decided to use Postgres instead of MySQL", "Important Decisions"),
        ("Lesson learned: a backup that was never restored can't be trusted", "Learned Patterns"),
        ("Learned how to sign the Android build", "Skills Acquired"),
    ],
)
def test_remember_files_a_dated_fact_under_its_category(root, memory, fact, heading):
    memory.init()
    memory.remember(fact, session="main")
    (entry,) = (entry for entry in parse_entries(text(root)) if fact in entry.text)
    assert (entry.headings[-1], str(entry.date)) == (heading, TODAY)
    assert fact in found(memory, fact)
    assert not found(memory, fact, "group")


def test_remember_skips_a_repeat_and_replaces_what_it_updates(root, memory):
    write(
        root, {"MEMORY.md": "## Ops\n- The billing service runs on port 8080.\n", NOTE: "- Mira is allergic to nuts.\n"}
    )
    repeat = memory.remember("the billing service runs on port 8080", session="main")
    assert (repeat.changes, repeat.skipped[0].sources) == ((), (Source("MEMORY.md", 2),))
    (change,) = memory.remember("The billing service now runs on port 8443.", session="main").changes
    assert (change.op, change.old) == ("update", "The billing service runs on port 8080.")
    assert "8080" not in text(root)
    assert memory.remember("Mira is allergic to nuts.", session="main").changes


def test_an_update_leaves_a_line_that_says_more(root, memory):
    write(root, {"MEMORY.md": "- The billing service runs on port 8080, behind nginx.\n"})
    memory.remember("The billing service now runs on port 8443.", session="main")
    assert "nginx" in text(root) and "8443" in text(root)


def test_a_daily_fact_is_appended_even_when_it_changes_back(root, memory):
    for port in (8080, 8443, 8080, 8080):
        memory.remember(f"The billing service runs on port {port}.", session="main", to="daily")
    assert (text(root, NOTE).count("8080"), text(root, NOTE).count("8443")) == (2, 1)


def test_a_long_text_is_known_the_second_time(memory):
    long = " ".join(f"Shelf {number} holds the spare parts of kind {number * 7}." for number in range(40))
    assert [len(memory.remember(long, session="main").changes) for _ in range(2)] == [1, 0]


def test_a_group_learns_nothing_of_private_memory_from_remember(tmp_path):
    fact, reports = "Mira's birthday is on 4 May.", []
    for name, private in (("with", f"- {fact}\n"), ("without", "- Something else.\n")):
        root = write(tmp_path / name, {"MEMORY.md": private, PRIVATE_NOTE: private, NOTE: "# Day\n"})
        write(root, {".memsearch/config.json": '{"group_chats": "shared"}'})
        reports.append(Memory(root, today=TODAY).remember(fact, session="group", to="memory"))
        assert (text(root), "origin=other" in text(root, NOTE)) == (private, True)
        assert not (root / "memory/embeddings/private").exists()
    assert [(r.id, r.diff, r.skipped, r.changes[0].path) for r in reports] == [(None, "", (), NOTE)] * 2


def test_a_session_in_doubt_adds_privately_and_unchecked(root, memory):
    for _ in range(2):
        memory.remember("The safe is behind the map.", session="main", in_doubt=True)
        memory.log("Where is the key?", session="group", in_doubt=True)
    assert (text(root, PRIVATE_NOTE).count("safe"), text(root, PRIVATE_NOTE).count("key")) == (2, 2)
    assert [note.path for note in memory.workspace.notes()] == [PRIVATE_NOTE]


def test_a_text_marked_private_reaches_no_shared_file(memory):
    memory.remember("Earns 50,000 <!-- private -->", session="main", to="user")
    memory.log("<!-- begin private --> Is ill <!-- end private -->", session="group")
    memory.log("Asked for a raise <!-- private -->", session="group")
    assert [note.path for note in memory.workspace.notes()] == [PRIVATE_NOTE]


@pytest.mark.parametrize("arguments", [{"text": " \n"}, {"text": "x" * 20_001}, {"text": "x", "to": "soul"}])
def test_remember_names_bad_input(memory, arguments):
    with pytest.raises(InputError):
        memory.remember(session="main", **arguments)


def test_log_history_and_undo_by_command(root):
    flags = ["--type", "debugging", "--request", "Fix login", "--follow-up", "Add a test", "--today", TODAY]
    report = run_json(root, "log", *flags)
    assert [(c["op"], c["path"], c["sources"]) for c in report["changes"]] == [("add", PRIVATE_NOTE, [])] * 2
    assert " - debugging\n- **Request:** Fix login" in text(root, PRIVATE_NOTE)
    assert "+- **Follow-up:** Add a test" in run(root, "history").stdout
    refused = run(root, "history", env={"MEMSEARCH_SESSION": "group"}, check=False)
    assert (refused.returncode, refused.stdout) == (1, "")
    run(root, "undo")
    assert not (root / PRIVATE_NOTE).exists()


def test_log_follows_direct_chats(root):
    Memory(root, today=TODAY, env={"MEMSEARCH_DIRECT_CHATS": "shared"}).log("Fix login", session="main")
    assert "Fix login" in text(root, NOTE)


def test_only_the_main_session_removes_or_looks_back(memory):
    for call in (memory.dedup, memory.history, memory.undo, lambda session: memory.forget("x", session=session)):
        with pytest.raises(AccessError):
            call(session="group")
