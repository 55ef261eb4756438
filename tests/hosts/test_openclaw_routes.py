"""The routes from a direct chat to a group that OpenClaw's settings open, and `connect` closes."""

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import json5
import pytest

from agent_memsearch.adapters.openclaw_config import read_config
from agent_memsearch.api import Memory, ServiceError
from agent_memsearch.hosts.connect.wiring import Host, connect, disconnect
from agent_memsearch.hosts.doctor.host_checks import host_findings
from support import run, write

OWNER_ALONE = {"telegram": {"dmPolicy": "pairing", "allowFrom": [1001]}}
WITH_GROUPS = {"telegram": {"dmPolicy": "allowlist", "allowFrom": [1001], "groups": {"*": {}}}}
ACTIVE = {"entries": {"active-memory": {"enabled": True, "config": {"allowedChatTypes": ["direct", "group"]}}}}
CLOSED = {"compaction": {"memoryFlush": {"enabled": False}}, "startupContext": {"enabled": False}}


@pytest.fixture
def state(root, monkeypatch):
    monkeypatch.setenv("OPENCLAW_WORKSPACE_DIR", str(write(root, {"MEMORY.md": "- Allergic to walnuts.\n"})))
    return Path(os.environ["HOME"]) / ".openclaw"


def configure(state, **settings):
    settings = {"commands": {"ownerAllowFrom": ["telegram:1001"]}, **settings}
    write(state, {"openclaw.json": json.dumps(settings)})
    return settings


def problems(root):
    return str([finding.message for finding in host_findings(Memory(root)) if finding.level != "ok"])


def pair(state, sender):
    (state / "state").mkdir(exist_ok=True)
    with closing(sqlite3.connect(state / "state/openclaw.sqlite")) as store, store:
        store.execute("CREATE TABLE IF NOT EXISTS channel_pairing_allow_entries (channel_key, account_id, entry)")
        store.execute("INSERT INTO channel_pairing_allow_entries VALUES ('telegram', 'default', ?)", (sender,))


def test_they_are_found_closed_named_and_restored(root, state):
    before = configure(
        state, channels=WITH_GROUPS, plugins=ACTIVE, agents={"defaults": {"startupContext": {"enabled": True}}}
    )
    leaks = ("own flush", "after a reset", "Active Memory")
    assert all(leak in problems(root) for leak in leaks)
    said = run(root, "connect", "openclaw").stdout
    assert all(leak in said for leak in leaks) and "memoryFlush" in said
    config = read_config(os.environ)
    assert config["agents"]["defaults"] == CLOSED
    assert config["plugins"]["entries"]["active-memory"] == {
        "enabled": True,
        "config": {"allowedChatTypes": ["direct"]},
    }
    assert problems(root) == "[]"
    disconnect(Memory(root), Host.OPENCLAW)
    assert read_config(os.environ) == before


def test_an_agent_that_only_its_owner_can_reach_keeps_its_settings(root, state):
    configure(state, channels={"telegram": {"dmPolicy": "allowlist", "allowFrom": [1001]}}, plugins=ACTIVE)
    connect(Memory(root), Host.OPENCLAW)
    assert read_config(os.environ).keys().isdisjoint(["agents", "session"]) and problems(root) == "[]"


def test_the_routes_are_closed_before_anyone_is_paired(root, state):
    configure(state, channels=OWNER_ALONE, plugins=ACTIVE)
    assert "one conversation" in problems(root) and "other people's direct chats" in problems(root)
    connect(Memory(root), Host.OPENCLAW)
    pair(state, "2002")
    config = read_config(os.environ)
    assert (config["agents"]["defaults"], config["session"]) == (CLOSED, {"dmScope": "per-channel-peer"})
    assert config["plugins"]["entries"]["active-memory"]["enabled"] is False and problems(root) == "[]"


def test_removal_leaves_what_the_user_has_chosen_since(root, state):
    configure(state, channels=WITH_GROUPS)
    connect(Memory(root), Host.OPENCLAW)
    config = read_config(os.environ)
    config["agents"]["defaults"]["startupContext"]["enabled"] = True
    write(state, {"openclaw.json": json.dumps(config)})
    assert "after a reset" in problems(root)
    disconnect(Memory(root), Host.OPENCLAW)
    assert read_config(os.environ)["agents"] == {"defaults": {"startupContext": {"enabled": True}}}


@pytest.mark.parametrize("several", [False, True])
def test_included_files_are_read_and_changed(root, state, several):
    def include(name):
        return {"$include": [name] if several else name}

    parts = {"channels": {"telegram": include("telegram.json5")}, "telegram": WITH_GROUPS["telegram"]}
    parts |= {"agents": {"defaults": {"model": "m"}}, "plugins": {"allow": ["telegram"]}}
    write(state, {f"parts/{name}.json5": f"// Mine.\n{json.dumps(part)}" for name, part in parts.items()})
    main = configure(state, **{name: include(f"parts/{name}.json5") for name in ("channels", "agents", "plugins")})
    before = read_config(os.environ)
    assert "own flush" in problems(root) and "memory_search" in problems(root)
    connect(Memory(root), Host.OPENCLAW)
    config = read_config(os.environ)
    assert config["agents"]["defaults"] == {"model": "m", **CLOSED}
    assert config["channels"]["telegram"]["groups"]["*"] == {"tools": {"deny": ["memory_search", "memory_get"]}}
    assert config["plugins"]["allow"] == ["telegram", "agent-memsearch"]
    assert (json5.loads((state / "openclaw.json").read_text()) == main) != several
    assert connect(Memory(root), Host.OPENCLAW).changes == ()
    disconnect(Memory(root), Host.OPENCLAW)
    assert read_config(os.environ) == before


def test_a_circular_include_is_named(state):
    configure(state, agents={"$include": "openclaw.json"})
    with pytest.raises(ServiceError, match="circular"):
        read_config(os.environ)


@pytest.mark.parametrize(
    ("path", "readable"),
    [
        ("users/p7/USER.md", False),
        ("memory/groups/other/2026-03-01.md", False),
        ("USER.md", True),
        ("memory/groups/own/2026-03-01.md", True),
    ],
)
def test_read_gives_a_group_no_profile_and_no_other_groups_note(root, path, readable):
    write(root, {path: "- Likes tea.\n"})
    request = {"hook_event_name": "readable", "session": "group", "chat": "own", "path": path}
    assert json.loads(run(root, "hook", "openclaw", stdin=json.dumps(request)).stdout) == {"readable": readable}


@pytest.mark.parametrize(
    ("settings", "leak"),
    [
        ({"hooks": {"internal": {"enabled": False}}}, "internal hooks off"),
        ({"memory": {"search": {"rememberAcrossConversations": True}}}, "recalls the owner's direct chats"),
        ({"plugins": {"slots": {"memory": "memory-lancedb"}}}, "memory-lancedb recalls"),
        ({"plugins": {"entries": {"mem9": {"config": {"autoRecall": True}}}}}, "mem9 recalls"),
        ({"plugins": {"deny": ["agent-memsearch"]}}, "out of date"),
        ({"plugins": {"entries": {"agent-memsearch": {"hooks": {"allowPromptInjection": False}}}}}, "out of date"),
    ],
)
def test_a_setting_that_gets_round_the_filter_fails_doctor_until_connect_mends_it(root, state, settings, leak):
    def merged(one, other):
        if not (isinstance(one, dict) and isinstance(other, dict)):
            return other
        return one | {key: merged(one.get(key), value) for key, value in other.items()}

    def errors():
        return str([finding.message for finding in host_findings(Memory(root)) if finding.level == "error"])

    configure(state, channels=WITH_GROUPS)
    connect(Memory(root), Host.OPENCLAW)
    write(state, {"openclaw.json": json.dumps(merged(read_config(os.environ), settings))})
    assert leak in errors()
    connect(Memory(root), Host.OPENCLAW)
    assert errors() == "[]"
