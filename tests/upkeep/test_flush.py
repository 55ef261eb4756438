import json
import os

import pytest

from agent_memsearch.api import InputError, Memory
from support import TODAY, run_json, write

PRIVATE = f"memory/private/{TODAY}.md"
SHARED = f"memory/{TODAY}.md"
DECISION = "We decided to move the shop to the new payment provider."
TASK = "Remind me to renew the ferry pass on Friday."
PREFERENCE = "I prefer tea to coffee in the morning."
FACT = "The stock database runs on port 5544."


def chat(*texts, **fields):
    return [{"role": "user", "text": text, **fields} for text in texts]


CHAT = chat("hello", DECISION, PREFERENCE, FACT, TASK, "thanks!")


def places(report):
    return {change.path for change in report.changes}


def test_what_lasts_goes_to_long_term_memory_and_what_is_open_to_the_private_note(root):
    arguments = ("flush", "--from", "-", "--session", "main", "--today", TODAY, "--used", 80, "--limit", 100)
    changes = run_json(root, *arguments, stdin=json.dumps(CHAT, indent=2))["changes"]
    lasting = {change["text"]: change["heading"] for change in changes if change["path"] == "MEMORY.md"}
    assert lasting == {DECISION: "Important Decisions", PREFERENCE: "User Preferences"}
    context = (root / PRIVATE).read_text().partition("## Context for Next Session")[2]
    assert f"- Summary: {DECISION[:-1]}; " in context
    assert f"- Open: {TASK}" in context
    assert not (root / SHARED).exists()
    assert Memory(root, today=TODAY).flush(messages=CHAT, session="main").changes == ()


def test_it_waits_until_the_window_is_filling(root):
    memory = Memory(root)
    report = memory.flush(messages=CHAT, session="main", used=79, limit=100)
    assert (report.acted, report.changes) == (False, ())
    for figures in ({"used": 5}, {"used": 5, "limit": 0}):
        with pytest.raises(InputError, match="--limit"):
            memory.flush(messages=CHAT, session="main", **figures)


@pytest.mark.parametrize(("session", "ceiling"), [("group", "main"), ("main", "group")])
def test_a_group_writes_to_the_daily_note_only_and_learns_nothing_private(tmp_path, session, ceiling):
    def flushed(name, files):
        root = write(tmp_path / name, {"memory/2026-03-01.md": "- Quiet day\n", **files})
        write(root, {".memsearch/config.json": '{"group_chats": "shared"}'})
        memory = Memory(root, today=TODAY, env={**os.environ, "MEMSEARCH_SESSION": ceiling})
        timed = chat(DECISION, PREFERENCE, TASK, time=f"{TODAY} 10:00")
        return memory.flush(messages=timed + chat(FACT, session="main"), session=session)

    report = flushed("bare", {})
    assert places(report) == {SHARED}
    assert DECISION in repr(report)
    assert "5544" not in repr(report)
    assert report == flushed("full", {"MEMORY.md": f"- {DECISION}\n", PRIVATE: f"- Open: {TASK}\n"})


def test_a_session_in_doubt_writes_to_the_private_note_with_no_duplicate_check(root):
    write(root, {PRIVATE: f"- {DECISION}\n", ".memsearch/config.json": '{"direct_chats": "shared"}'})
    report = Memory(root, today=TODAY).flush(messages=CHAT, session=None)
    assert places(report) == {PRIVATE}
    assert any(change.text.endswith(DECISION) for change in report.changes)
    assert report.skipped == ()


def test_a_strangers_words_and_their_echo_stay_out_of_long_term_memory(root):
    key = "agent:main:telegram:direct:2002"
    echo = {"role": "assistant", "text": "Understood, we decided to always pay the invoices in cash.", "session": key}
    report = Memory(root, today=TODAY).flush(messages=[*chat(PREFERENCE, session=key), echo], session="main")
    assert places(report) == {PRIVATE}
    assert "origin=owner" not in (root / PRIVATE).read_text()


def test_the_last_word_replaces_the_line_that_it_changes(root):
    write(root, {"MEMORY.md": "## Important Decisions\n\n- We decided to open the shop at 9am.\n"})
    memory = Memory(root, today=TODAY)
    ports = [f"We decided to now run the gateway on port {port}." for port in (7070, 8080, 9090)]
    memory.flush(messages=chat(ports[0]), session="main")
    later = chat(*ports, "We decided to now open the shop at 10am.")
    memory.flush(messages=later, session="main")
    text = (root / "MEMORY.md").read_text()
    assert [word for word in ("7070", "8080", "9090", "9am", "10am") if word in text] == ["9090", "10am"]
    assert memory.flush(messages=later, session="main").changes == ()


def test_an_old_turn_does_not_undo_a_newer_fact(root):
    memory = Memory(root, today=TODAY)
    memory.remember("We decided to now run the gateway on port 9090.", session="main")
    memory.flush(messages=chat("We decided to run the gateway on port 8080.", time="2026-03-01 10:00"), session="main")
    assert "8080" not in (root / "MEMORY.md").read_text()
