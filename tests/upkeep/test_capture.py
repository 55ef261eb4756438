import json
import os
from datetime import UTC, datetime

import pytest

from agent_memsearch.api import AccessError, InputError, Memory, SettingsError
from agent_memsearch.workspace.privacy.groups import group_name
from support import TODAY, run, run_json, write

PRIVATE = f"memory/private/{TODAY}.md"
SHARED = f"memory/{TODAY}.md"
DECISION = "We decided to move the shop to the new payment provider."
TASK = "Remind me to renew the ferry pass on Friday."
PREFERENCE = "I prefer tea to coffee in the morning."


def said(text, role="user", **fields):
    return {"role": role, "text": text, **fields}


def open_memory(root, **settings):
    write(root, {".memsearch/config.json": json.dumps({"timezone": "UTC", **settings})})
    return Memory(root, today=TODAY)


def kept(memory, *messages):
    return [item.text for item in memory.capture(messages=messages).items]


def test_each_kind_of_message_gets_its_category(root):
    messages = {
        DECISION: "Decision",
        TASK: "Task",
        "Finished the inventory and uploaded the counts.": "Progress",
        "The label printer keeps failing with a paper error.": "Issue",
        "Turns out the delays were caused by a worn belt.": "Conclusion",
        PREFERENCE: "Preference",
        "提醒我明天下午给房东打电话。": "Task",
        "What is the tallest mountain in Africa?": None,
        "好的，谢谢": None,
    }
    items = open_memory(root).capture(messages=map(said, messages), dry_run=True).items
    assert {item.index: item.category for item in items} == {n: c for n, c in enumerate(messages.values()) if c}
    assert not (root / "memory/private").exists()
    assert not (root / "memory/.state/capture.json").exists()


def test_of_a_noisy_transcript_captured_twice_one_preference_remains(root):
    recalled = f'<recalled-notes kind="background">\n- {DECISION}\n</recalled-notes>\n'
    messages = [
        said("hello!"),
        said("Good morning! How can I help?", "assistant"),
        said("Read HEARTBEAT.md if it exists. If nothing needs attention, reply HEARTBEAT_OK."),
        said("The backup job failed last night with a disk error.", "assistant"),
        said("The build failed with 3 errors.", "toolResult"),
        said(f"{recalled}[Sun {TODAY} 08:00 UTC] Thanks! {PREFERENCE}", time=f"{TODAY}T08:00:00Z"),
        said("```\nError: the deploy failed because the disk is full\n```"),
        said(PREFERENCE.lower()),
    ]
    lines = "".join(json.dumps(message) + "\n" for message in messages)
    arguments = ("capture", "--from", "-", "--today", TODAY)
    first = run(root, *arguments, "--json", stdin=lines, env={"MEMSEARCH_TIMEZONE": "UTC"})
    assert json.loads(first.stdout)["items"] == [
        {"index": 5, "category": "Preference", "text": PREFERENCE, "path": PRIVATE}
    ]
    assert "direct_chats" in first.stderr
    note = (root / PRIVATE).read_text()
    assert f"## Today's Items\n- 08:00 {PREFERENCE} <!-- memsearch origin=owner -->\n" in note

    second = run(root, *arguments, "--json", stdin=lines)
    assert json.loads(second.stdout)["items"] == []
    assert "direct_chats" not in second.stderr
    assert (root / PRIVATE).read_text() == note
    assert PREFERENCE in run_json(root, "query", "tea or coffee")["results"][0]["text"]


def test_a_changed_fact_is_added_and_a_second_run_does_not_change_it_back(root):
    memory = open_memory(root)
    ports = [f"We decided to run the gateway on port {port}." for port in (8080, 9090)]
    assert kept(memory, *map(said, ports)) == ports
    assert kept(memory, *map(said, ports)) == []
    assert kept(memory, said(ports[0])) == ports[:1]


def test_a_message_goes_to_the_note_of_its_own_day_in_the_workspace_zone(root):
    memory = open_memory(root, timezone="Asia/Shanghai")
    kept(memory, said(DECISION, time="2026-03-13T17:30:00Z"), said(TASK, time="2026-03-12 09:05"))
    assert f"- 01:30 {DECISION}" in (root / "memory/private/2026-03-14.md").read_text()
    assert f"- 09:05 {TASK}" in (root / "memory/private/2026-03-12.md").read_text()


GROUPS_OWN = f"memory/groups/{group_name('discord:channel:7')}/{TODAY}.md"


@pytest.mark.parametrize(
    ("session", "direct_chats", "path", "origin"),
    [
        (None, "private", PRIVATE, "owner"),
        (None, "shared", SHARED, "owner"),
        ("group", "private", PRIVATE, "other"),
        ("agent:main:discord:channel:7:thread:9", "private", GROUPS_OWN, "other"),
        ("agent:main:telegram:direct:1001", "private", PRIVATE, "owner"),
        ("agent:main:telegram:work:direct:2002", "private", PRIVATE, "other"),
        ("agent:main:slack:direct:1001", "private", PRIVATE, "other"),
        ("agent:main:irc:direct:group:5", "private", PRIVATE, "other"),
        ("global", "shared", PRIVATE, None),
    ],
)
def test_the_session_decides_the_note_and_the_origin(root, session, direct_chats, path, origin):
    memory = open_memory(root, direct_chats=direct_chats, owner_ids=["telegram:1001"])
    assert [item.path for item in memory.capture(messages=[said(DECISION, session=session)]).items] == [path]
    stamp = f" <!-- memsearch origin={origin} -->" if origin else " <!-- memsearch passing -->"
    assert (root / path).read_text().endswith(f"{DECISION}{stamp}\n")


def test_private_memory_has_no_say_in_what_a_group_note_gets(root):
    write(root, {"MEMORY.md": f"- {DECISION}\n"})
    memory = open_memory(root)
    assert kept(memory, said(DECISION)) == []
    assert kept(memory, said(DECISION), said(DECISION, session="discord:channel:7")) == [DECISION]
    assert not (root / PRIVATE).exists()


def test_a_message_marked_private_stays_private_whatever_the_setting(root):
    kept(open_memory(root, direct_chats="shared"), said(f"{DECISION} <!-- private -->"))
    assert DECISION in (root / PRIVATE).read_text()
    assert not (root / SHARED).exists()


def test_greeting_patterns_lose_no_fact_and_other_patterns_skip(root):
    memory = open_memory(
        root,
        memory_dir="memory",
        interval_hours=1,
        active_minutes=60,
        categories=["decisions", "Issue"],
        skip_patterns=["^hi", "^hello", "^thanks", "^ok", "payment provider"],
        dedup_threshold=0.8,
    )
    facts = ["okta login is failing", "ok, go with Postgres then"]
    assert kept(memory, *map(said, ["ok", "hi there", *facts, DECISION, TASK])) == facts


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"skip_patterns": ["^(hi"]}, r"\^\(hi"),
        ({"categories": ["Gossip"]}, "Gossip"),
        ({"active_minutes": 0}, "active_"),
    ],
)
def test_a_bad_setting_is_named(root, settings, named):
    with pytest.raises(SettingsError, match=named):
        open_memory(root, **settings)


def test_a_long_message_gives_one_sentence_for_each_item(root):
    text = f"Hi there! {DECISION} It's cheaper.\n\nHow was your weekend? {TASK}\n> {PREFERENCE}"
    assert kept(open_memory(root), said(text)) == [f"{DECISION} It's cheaper.", TASK]


def test_secrets_reach_neither_the_note_nor_the_report(root):
    key = "sk-" + "a1B2" * 10
    report = open_memory(root).capture(messages=[said(f"The upload keeps failing with the key {key} since Monday.")])
    assert len(report.items) == 1
    assert key not in repr(report) + (root / PRIVATE).read_text()


def test_what_was_forgotten_is_not_captured_again(root):
    memory = open_memory(root)
    kept(memory, said(PREFERENCE))
    memory.forget(PREFERENCE, session="main")
    assert kept(memory, said(PREFERENCE)) == []


def test_a_time_that_cannot_be_read_is_named_and_nothing_is_written(root):
    with pytest.raises(InputError, match=r"message 2.*03/04/2026"):
        kept(open_memory(root), said(TASK), said(DECISION, time="03/04/2026"))
    assert not (root / "memory/private").exists()


def test_a_group_may_not_capture(root):
    with pytest.raises(AccessError):
        Memory(root, env={**os.environ, "MEMSEARCH_SESSION": "group"}).capture(messages=[said(DECISION)])


def test_the_hourly_job_prints_counts_and_no_text(root):
    record = {"type": "user", "sessionId": "s", "cwd": str(root), "timestamp": datetime.now(UTC).isoformat()}
    record["message"] = {"role": "user", "content": DECISION}
    write(root.parent, {"claude/projects/p/s.jsonl": json.dumps(record) + "\n"})
    done = run(root, "capture", env={"CLAUDE_CONFIG_DIR": str(root.parent / "claude")})
    assert done.stdout.startswith("Turns of chat saved: 1.\n1 changed")
    assert "payment" not in done.stdout + done.stderr
