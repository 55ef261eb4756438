"""init, remember, log, forget, dedup, history and undo, with the real model."""

import json

import pytest

from agent_memsearch.api import AccessError, InputError, Memory, Op, Source
from agent_memsearch.upkeep.distilling.proposals import Proposal, Proposals
from agent_memsearch.workspace.entries import parse_entries
from agent_memsearch.workspace.forgotten import Forgotten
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
    (change,) = memory.remember("The billing service runs on port 8443.", session="main").changes
    assert (change.op, change.old) == ("update", "The billing service runs on port 8080.")
    assert "8080" not in text(root)
    assert memory.remember("Mira is allergic to nuts.", session="main").changes


def test_an_update_leaves_a_line_that_says_more(root, memory):
    write(root, {"MEMORY.md": "- The billing service runs on port 8080, behind nginx.\n"})
    memory.remember("The billing service runs on port 8443.", session="main")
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


def test_forget_takes_the_least_that_holds_the_words(root, memory):
    note = (
        "- Team\n  - Ann is away\n    - until May\n  - Bo is here\n- The annual report\n\nuser: hi\nuser: Ann called\n"
    )
    write(root, {NOTE: note, "MEMORY.md": "| who | role |\n|---|---|\n| **ann** | lead |\n| Bo | books |\n"})
    memory.forget("Ann", session="main")
    assert text(root, NOTE) == "- Team\n  - Bo is here\n- The annual report\n\nuser: hi\n"
    assert text(root) == "| who | role |\n|---|---|\n| Bo | books |\n"
    assert "- Team" not in Forgotten(memory.workspace)
    assert "user: Ann called" in Forgotten(memory.workspace)
    memory.undo(session="main")
    assert text(root, NOTE) == note
    assert "user: Ann called" not in Forgotten(memory.workspace)


def test_forget_removes_only_the_chosen_matches_and_exposes_nothing(root, memory):
    write(root, {NOTE: "- 喜欢绿茶\n- 绿茶喝完了\n## 绿茶 <!-- private -->\n- 秘密\n"})
    listed = memory.forget("绿茶", session="main", dry_run=True)
    assert ([change.sources[0].line for change in listed.changes], len(listed.skipped)) == ([1, 2], 1)
    with pytest.raises(InputError, match="list the matches again"):
        memory.forget("绿茶", session="main", only=[f"{NOTE}:4"])
    memory.forget("绿茶", session="main", only=listed.changes[1].sources)
    assert text(root, NOTE) == "- 喜欢绿茶\n## 绿茶 <!-- private -->\n- 秘密\n"


def test_forget_asks_first(root):
    write(root, {"MEMORY.md": "- The old office was on Elm Street.\n- Tea at four.\n"})
    assert "MEMORY.md:1" in run(root, "forget", "Elm Street").stderr
    assert "Elm" in text(root)
    run(root, "forget", "Elm Street", stdin="y\n")
    assert text(root) == "- Tea at four.\n"


@pytest.mark.parametrize("forgotten_before", [False, True])
def test_purge_leaves_no_byte_of_the_text(root, memory, forgotten_before):
    memory.remember("Tea is at four.", session="main", to="daily")
    for place in ("daily", "memory"):
        memory.remember("The spare key is in the zanzibar room.\n- under the flowerpot", session="main", to=place)
    memory.index()
    if forgotten_before:
        memory.forget("zanzibar", session="main")
    write(root / "memory/.state", dict.fromkeys([".proposals.json.tmp", "proposals.json.kept-1"], '{"text": "zanzibar'))
    memory.forget("zanzibar", session="main", purge=True)
    for path in filter(lambda path: path.is_file(), root.rglob("*")):
        assert b"zanzibar" not in path.read_bytes() and b"flowerpot" not in path.read_bytes(), path
    assert "Tea is at four" in found(memory, "tea")
    with pytest.raises(InputError, match="purged"):
        memory.undo(session="main")
    assert memory.undo(1, session="main").changes


def test_forget_withdraws_what_waits_for_review(root, memory):
    write(root, {PRIVATE_NOTE: "- Back from Zanzibar. Prefers aisle seats.\n"})
    queue = Proposals()
    texts = ("Prefers aisle seats", "Likes tea")
    queue.offer(Proposal(0, Op.ADD, "USER.md", text, None, "", None, (), True) for text in texts)
    queue.save(memory.workspace)
    memory.forget("zanzibar", session="main")
    assert "aisle" not in text(root, "memory/.state/proposals.json")
    assert [proposal.text for proposal in Proposals.of(memory.workspace).waiting] == ["Likes tea"]


def test_dedup_twice_leaves_exactly_one_copy(root, memory):
    write(root, {"MEMORY.md": "- 用户喜欢喝绿茶\n- 用户喜欢喝绿茶。\n- 用户不喜欢喝绿茶\n- 用户喜欢喝绿茶\n"})
    assert len(memory.dedup(session="main").duplicates) == 2
    assert text(root).count("\n") == 4
    assert [len(memory.dedup(session="main", remove=True).changes) for _ in range(2)] == [2, 0]
    assert text(root) == "- 用户喜欢喝绿茶\n- 用户不喜欢喝绿茶\n"


def test_dedup_keeps_a_copy_for_groups_whatever_private_memory_holds(tmp_path):
    fact = "- The warehouse opens at seven on weekdays.\n"
    for name, private in (("with", fact), ("without", "- Something else entirely.\n")):
        shared = {"memory/2026-03-01.md": fact, "memory/2026-03-02.md": fact}
        root = write(tmp_path / name, {**shared, "MEMORY.md": private, PRIVATE_NOTE: private})
        Memory(root, today=TODAY).dedup(session="main", remove=True)
        assert [text(root, path) for path in (*shared, "MEMORY.md", PRIVATE_NOTE)] == ["", fact, private, ""]


def test_dedup_lists_a_repeat_across_audiences_and_keeps_both(root, memory):
    write(root, dict.fromkeys(["MEMORY.md", "memory/2026-03-01.md"], "- The warehouse opens at seven on weekdays.\n"))
    report = memory.dedup(session="main", remove=True)
    assert (report.changes, [d.kept for d in report.duplicates]) == ((), ["the only copy that a group can see"])


def test_dedup_keeps_the_same_words_about_different_things(root, memory):
    same = "- Status: done\n- Runs Debian behind the proxy\n"
    write(root, {"memory/servers.md": f"## Alpha\n{same}## Bravo\n{same}- Has 16 GB of RAM\n- Has 32 GB of RAM\n"})
    assert memory.dedup(session="main", remove=True).changes == ()


def test_only_the_main_session_removes_or_looks_back(memory):
    for call in (memory.dedup, memory.history, memory.undo, lambda session: memory.forget("x", session=session)):
        with pytest.raises(AccessError):
            call(session="group")
