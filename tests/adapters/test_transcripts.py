"""Capture from the hosts' own files. Every record here is invented."""

import json
import os
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
import zstandard

from agent_memsearch.api import InputError, Memory, ServiceError
from support import write

DECISION = "We decided to move the shop to the new payment provider."
TASK = "Remind me to renew the ferry pass on Friday."
PREFERENCE = "I prefer tea to coffee in the morning."
ISSUE = "The label printer keeps failing with a paper error."
AGENT = ".openclaw/agents/main"


def ago(minutes):
    return datetime.now(UTC) - timedelta(minutes=minutes)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def event(text, minutes=5, role="user", **fields):
    message = {"role": role, "content": [{"type": "text", "text": text}], **fields}
    return {"type": "message", "timestamp": ago(minutes).isoformat(), "message": message}


def claude(text, cwd, minutes=5, **fields):
    record = {"type": "user", "sessionId": "s", "cwd": str(cwd), "timestamp": ago(minutes).isoformat()}
    return {**record, "message": {"role": "user", "content": text}, **fields}


@pytest.fixture
def home(root):
    """A home whose OpenClaw agent `main` has the workspace, beside an agent that has another."""
    entries = {"main": {"workspace": str(root)}, "other": {"workspace": str(root.parent)}}
    return write(Path(os.environ["HOME"]), {".openclaw/openclaw.json": json.dumps({"agents": {"entries": entries}})})


def make_store(folder, sessions):
    path = folder / "agent/openclaw-agent.sqlite"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as store, store:
        store.execute("PRAGMA journal_mode=WAL")
        store.execute("CREATE TABLE session_windows(session_id, session_key, chat_type)")
        store.execute("CREATE TABLE transcript_events(session_id, seq, event_json, created_at, event_zstd)")
        for number, (key, events) in enumerate(sessions.items()):
            store.execute("INSERT INTO session_windows VALUES (?, ?, NULL)", (f"s{number}", key))
            for seq, record in enumerate(events):
                text, created = json.dumps(record), datetime.fromisoformat(record["timestamp"]).timestamp() * 1000
                plain, packed = (None, zstandard.compress(text.encode())) if seq % 2 else (text, None)
                store.execute(
                    "INSERT INTO transcript_events VALUES (?,?,?,?,?)", (f"s{number}", seq, plain, created, packed)
                )
    return path


def captured(root, *source):
    return {item.text: "private" in item.path for item in Memory(root).capture(*source).items}


def test_the_store_gives_this_workspaces_recent_chats_and_no_others(root, home):
    stranger = {"__openclaw": {"senderId": "2002", "senderName": "Piet", "senderIsOwner": False}}
    sessions = {
        "agent:main:main": [
            event(ISSUE, minutes=90),
            event(DECISION),
            event(ISSUE, role="toolResult"),
            event(ISSUE, runtimeContextCarrier=True),
            event(PREFERENCE, **stranger),
        ],
        "agent:main:telegram:group:-100": [event(TASK)],
        "agent:main:cron:nightly": [event(ISSUE)],
        "agent:main:subagent:1": [event(ISSUE)],
    }
    make_store(home / AGENT, sessions)
    make_store(home / ".openclaw/agents/other", {"agent:other:main": [event(ISSUE)]})
    assert captured(root) == {DECISION: True, f"Piet: {PREFERENCE}": True, TASK: False}
    Memory(root).undo(session="main")
    assert captured(root) == {}


def test_flush_reads_one_session_of_the_store(root, home):
    make_store(home / AGENT, {"agent:main:main": [event(DECISION)], "agent:main:x:group:1": [event(PREFERENCE)]})
    Memory(root).flush(session="main", session_id="s0")
    assert DECISION in (root / "MEMORY.md").read_text()
    assert PREFERENCE not in (root / "MEMORY.md").read_text()
    guest = Memory(root, env=os.environ | {"MEMSEARCH_SESSION": "group", "MEMSEARCH_CHAT": "x:group:2"})
    for memory, session, session_id in ((Memory(root), "group", "s0"), (guest, None, "s0"), (guest, "group", "s1")):
        report = memory.flush(session=session, session_id=session_id)
        assert (report.changes, report.skipped) == ((), ())
    assert PREFERENCE in str(Memory(root).flush(session="group", session_id="s1").changes)
    with pytest.raises(InputError, match="s9"):
        Memory(root).flush(session="main", session_id="s9")


def test_claude_code_sessions_count_by_their_folder_and_only_their_spoken_turns(root, home, tmp_path):
    write(root, {".memsearch/config.json": json.dumps({"project_dirs": [str(tmp_path / "shop")]})})
    inside = tmp_path / "shop/src"
    mapped = lines(
        {"type": "summary", "summary": ISSUE},
        claude(f"<system-reminder>{ISSUE}</system-reminder>{DECISION}", inside),
        claude([{"type": "tool_result", "content": ISSUE}], inside),
        *(claude(ISSUE, inside, **{flag: True}) for flag in ("isMeta", "isSidechain", "isCompactSummary")),
    )
    write(home / ".claude/projects", {"a/1.jsonl": mapped, "b/2.jsonl": lines(claude(TASK, tmp_path / "shop-two"))})
    assert captured(root) == {DECISION: True}


def test_codex_turns_are_read_in_both_shapes_and_from_zstd(root, home):
    def rollout(payload):
        echo = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": ISSUE}]}
        records = (("session_meta", {"cwd": str(root)}), ("response_item", echo), ("event_msg", payload))
        return lines(*({"timestamp": ago(5).isoformat(), "type": kind, "payload": body} for kind, body in records))

    item = {"type": "UserMessage", "content": [{"type": "text", "text": TASK}]}
    files = {
        "sessions/2026/03/15/rollout-1.jsonl": rollout({"type": "user_message", "message": DECISION}),
        "archived_sessions/rollout-2.jsonl.zst": zstandard.compress(
            rollout({"type": "item_completed", "item": item}).encode()
        ),
    }
    write(home / ".codex", files)
    assert captured(root) == {DECISION: True, TASK: True}


def test_a_half_written_line_is_left_for_next_time(root, home, caplog):
    text = lines(claude(DECISION, root), claude(TASK, root))
    write(home, {".claude/projects/a/1.jsonl": text[:-20]})
    assert captured(root) == {DECISION: True}
    assert "skipped" not in caplog.text
    write(home, {".claude/projects/a/1.jsonl": text})
    assert captured(root) == {TASK: True}


def test_missed_runs_are_made_up_from_the_checkpoint(root, home):
    write(root, {"memory/.state/capture.json": json.dumps({"memsearch_format": 1, "read_until": ago(600).isoformat()})})
    write(home, {".claude/projects/a/1.jsonl": lines(claude(ISSUE, root, 2000), claude(DECISION, root, 500))})
    assert captured(root) == {DECISION: True}


def test_a_damaged_checkpoint_is_kept_aside(root, home):
    write(root, {"memory/.state/capture.json": '{"memsearch_format": 1, "read_until": "soon"}'})
    write(home, {".claude/projects/a/1.jsonl": lines(claude(DECISION, root))})
    assert captured(root) == {DECISION: True}
    assert len(list(root.glob("memory/.state/capture.json.kept-*"))) == 1


def test_an_unreadable_store_fails_the_run_but_loses_nothing(root, home):
    write(root, {"memory/.state/capture.json": json.dumps({"memsearch_format": 1, "read_until": ago(600).isoformat()})})
    store = make_store(home / AGENT, {"agent:main:main": [event(TASK, minutes=500)]})
    whole = store.read_bytes()
    store.write_bytes(b"not a database" * 100)
    write(home, {".claude/projects/a/1.jsonl": lines(claude(DECISION, root))})
    with pytest.raises(ServiceError, match="1 transcript"):
        captured(root)
    assert any(DECISION in note.read_text() for note in root.glob("memory/private/*.md"))
    store.write_bytes(whole)
    assert captured(root) == {TASK: True}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "\n" + text.replace("\n", "\n\n").rstrip(),
        lambda text: json.dumps({"messages": [json.loads(line) for line in text.splitlines()]}, indent=2),
        lambda text: text.replace('"text"', '"content"').replace("user", "User"),
    ],
)
def test_plain_lines_are_read_however_they_were_saved(root, saved):
    write(root, {"chat.jsonl": saved(lines({"role": "user", "text": "hi"}, {"role": "user", "text": TASK}))})
    assert [(item.index, item.text) for item in Memory(root).capture(root / "chat.jsonl").items] == [(1, TASK)]


def test_bad_transcripts_are_named(root, caplog):
    good = lines({"role": "user", "text": TASK})
    write(root, {"wide": good.encode("utf-16"), "odd": lines({"role": "Ola", "text": TASK}), "torn": f"{{oops\n{good}"})
    with pytest.raises(InputError, match="UTF-8"):
        captured(root, root / "wide")
    assert captured(root, root / "odd") == {}
    assert "odd yields no turns" in caplog.text
    assert 'from message 1, whose "role"' in caplog.text
    assert captured(root, root / "torn") == {TASK: True}
    assert "from line 1" in caplog.text


@pytest.mark.parametrize(
    ("setting", "place"),
    [
        ("~/kept/{agentId}/sessions.json", "kept/main/openclaw-agent.sqlite"),
        ("~/kept/chats.json", "kept/chats.main.sqlite"),
        ("~/kept/all.sqlite", "kept/all.sqlite"),
    ],
)
def test_session_store_is_followed_and_gives_only_this_agents_own_chats(root, home, setting, place):
    config = home / ".openclaw/openclaw.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"session": {"store": setting}}))
    sessions = {
        "agent:main:main": [event(DECISION)],
        "agent:other:x:group:1": [event(TASK)],
        "agent:main:x:group:1:active-memory:a1": [event(PREFERENCE)],
    }
    (home / place).parent.mkdir(parents=True)
    make_store(home / "made", sessions).rename(home / place)
    assert captured(root) == {DECISION: True}


def test_where_others_are_paired_a_turn_with_no_sender_is_not_the_owners(root, home):
    write(home, {".openclaw/credentials/telegram-allowFrom.json": '{"allowFrom": ["2002"]}'})
    make_store(home / AGENT, {"agent:main:main": [event(DECISION)]})
    assert "origin=other" in Memory(root).capture(dry_run=True).diff
