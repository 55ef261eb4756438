"""Codex, Gemini CLI and other MCP clients: `connect`, the hooks as it writes them, and the agents' own memories."""

import json
import os
import pty
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import json5
import pytest
from test_connect import files, problems

from agent_memsearch.api import InputError, Memory
from agent_memsearch.hosts.codex.connection import _hook_hash
from agent_memsearch.hosts.connect.wiring import Host, connect, disconnect
from support import MEMSEARCH, run, run_json, write

QUESTION = "When is Mara's birthday?"
THEIRS = {"type": "command", "command": "echo it's"}
HOOK_FILES = {Host.CODEX: ".codex/hooks.json", Host.GEMINI: ".gemini/settings.json"}


@pytest.fixture
def root(tmp_path):
    notes = {"MEMORY.md": "- Mara's birthday is on 9 June.\n", "memory/2026-03-13.md": "- Staging uses port 8443.\n"}
    return write(tmp_path / "Mara's 笔记", notes)


@pytest.fixture
def home():
    return Path(os.environ["HOME"])


def fire(host, event, **fields):
    """Run the hook's command as the host does, from a folder that is not mapped."""
    [[hook]] = (group["hooks"] for group in json.loads((Path.home() / HOOK_FILES[host]).read_text())["hooks"][event])
    request = {"hook_event_name": event, "cwd": "/", "session_id": "s1", "transcript_path": None, **fields}
    command = f"{hook['command']} --timeout 60"
    done = subprocess.run(command, shell=True, input=json.dumps(request), capture_output=True, text=True, cwd="/")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout and json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]


def test_codex_recalls_everywhere_once_until_it_compacts(root):
    connect(Memory(root), Host.CODEX)
    assert "9 June" in fire(Host.CODEX, "SessionStart")
    assert fire(Host.CODEX, "UserPromptSubmit", prompt=QUESTION, agent_id="a1") == ""
    assert "9 June" in fire(Host.CODEX, "UserPromptSubmit", prompt=QUESTION)
    assert fire(Host.CODEX, "UserPromptSubmit", prompt=QUESTION) == ""
    assert fire(Host.CODEX, "PreCompact") == ""
    assert "9 June" in fire(Host.CODEX, "UserPromptSubmit", prompt=QUESTION)


def gemini_session(home, project, *messages):
    """A transcript in the shape of Gemini CLI 0.72."""
    stamp = {"id": "m", "timestamp": datetime.now(UTC).isoformat()}
    records = [{"sessionId": "s1", "kind": "main"}, *(stamp | one for one in messages), {"$set": {"lastUpdated": ""}}]
    lines = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    folder = write(home / ".gemini/tmp" / project.name, {".project_root": str(project), "chats/session-1.jsonl": lines})
    return str(folder / "chats/session-1.jsonl")


def test_gemini_loads_with_the_first_message_and_recalls_for_each(root, home):
    connect(Memory(root), Host.GEMINI)
    first = fire(Host.GEMINI, "BeforeAgent", prompt="Staging's port?", transcript_path=gemini_session(home, root))
    assert "=== MEMORY.md ===" in first and "8443" in first
    later = {"transcript_path": gemini_session(home, root, {"type": "gemini", "content": "Hello."})}
    assert fire(Host.GEMINI, "BeforeAgent", prompt=f"<hook_context>{QUESTION}</hook_context>\n\nthanks", **later) == ""
    for _ in range(2):
        block = fire(Host.GEMINI, "BeforeAgent", prompt=QUESTION, **later)
        assert "9 June" in block and "=== MEMORY.md ===" not in block


def test_what_was_typed_to_gemini_in_a_mapped_project_is_captured_privately(root, home, tmp_path):
    typed = {"text": "We decided to move the invoices to PostgreSQL."}
    unsaid = "We decided to sell the boat."
    messages = [
        {"type": "user", "content": [{"text": f"<session_context>\n{unsaid}\n</session_context>"}]},
        {"type": "user", "content": [typed, {"text": unsaid}], "displayContent": [typed]},
        {"type": "gemini", "content": [{"text": unsaid, "thought": True}, {"functionCall": {"name": "glob"}}]},
        {"type": "user", "content": [{"functionResponse": {"response": {"output": unsaid}}}]},
        {"type": "info", "content": unsaid},
    ]
    project = write(tmp_path / "shop", {"a": ""})
    gemini_session(home, project, *messages)
    gemini_session(home, tmp_path / "unmapped", {"type": "user", "content": unsaid})
    connect(Memory(root), Host.GEMINI, project=project)
    changes = Memory(root).capture().changes
    assert "PostgreSQL" in str(changes) and "boat" not in str(changes)
    assert all(change.path.startswith("memory/private/") for change in changes)


def test_gemini_keeps_the_users_settings_and_counts_in_milliseconds(root, home, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(home / "moved"))
    theirs = {"hooks": {"BeforeAgent": [{"hooks": [THEIRS]}]}, "hooksConfig": {"disabled": ["memsearch"]}}
    path = (
        write(home, {"moved/.gemini/settings.json": f"// Mine.\n{json.dumps(theirs)}"}) / "moved/.gemini/settings.json"
    )
    assert "/hooks enable memsearch" in str(connect(Memory(root), Host.GEMINI).notices)
    settings = json5.loads(path.read_text())
    assert "// Mine." in path.read_text() and settings["mcpServers"]["memsearch"]["args"][-1] == str(root)
    assert [group["hooks"][0].get("timeout") for group in settings["hooks"]["BeforeAgent"]] == [None, 15_000]
    assert "hooks don't run" in str(problems(root))
    disconnect(Memory(root), Host.GEMINI)
    assert json5.loads(path.read_text()) == theirs and problems(root) == []

    path.write_text('{"mcpServers": {"memsearch": {"command": "other"}}}')
    with pytest.raises(InputError, match="another MCP server"):
        connect(Memory(root), Host.GEMINI)


@pytest.mark.parametrize("host", HOOK_FILES)
def test_another_workspace_takes_the_place_of_the_first(root, home, tmp_path, host):
    path, other = home / HOOK_FILES[host], write(tmp_path / "other", {"MEMORY.md": "- Likes tea.\n"})
    connect(Memory(root), host)
    settings = json.loads(path.read_text())
    event = next(iter(settings["hooks"]))
    settings["hooks"][event].append({"hooks": [THEIRS]})
    path.write_text(json.dumps(settings))
    connect(Memory(other), host)
    ours, theirs = (group["hooks"] for group in json.loads(path.read_text())["hooks"][event])
    assert str(other) in ours[0]["command"] and theirs == [THEIRS] and "Mara" not in path.read_text()
    assert disconnect(Memory(root), host).changes == () == connect(Memory(other), host).changes
    disconnect(Memory(other), host)
    assert json.loads(path.read_text()) == {"hooks": {event: [{"hooks": [THEIRS]}]}}


def test_doctor_leads_a_codex_with_no_hooks_to_trusted_ones(root, home):
    connect(Memory(root), Host.CODEX)
    hooks, config = home / ".codex/hooks.json", home / ".codex/config.toml"
    hooks.unlink()
    assert problems(root) == [f"the connection is out of date or incomplete in {hooks}"]
    done = connect(Memory(root), Host.CODEX)
    assert [change.path for change in done.changes] == [hooks] and "`/hooks`" in str(done.notices)
    for event, [group] in json.loads(hooks.read_text())["hooks"].items():
        assert "hooks don't run" in str(problems(root))
        name = re.sub("(?<=.)(?=[A-Z])", "_", event).lower()
        trusted = _hook_hash(name, group.get("matcher"), group["hooks"][0])
        config.write_text(f'{config.read_text()}\n[hooks.state."{hooks}:{name}:0:0"]\ntrusted_hash = "{trusted}"\n')
    assert problems(root) == []
    trusting = config.read_text()
    config.write_text(trusting.replace(trusted, "sha256:of-the-hook-before-it-changed"))
    assert "hooks don't run" in str(problems(root))
    config.write_text(trusting)
    config.write_text(f"{config.read_text()}\n[features]\nhooks = false\n")
    assert "hooks don't run" in str(problems(root))


def test_doctor_fails_while_gemini_does_not_trust_the_folder(root, home):
    connect(Memory(root), Host.GEMINI)
    for rules, runs in (
        ({}, False),
        ({str(root.parent): "TRUST_FOLDER"}, True),
        ({str(root.parent): "TRUST_FOLDER", str(root): "DO_NOT_TRUST"}, False),
    ):
        write(home, {".gemini/trustedFolders.json": json.dumps(rules)})
        assert (problems(root) == []) == runs


def test_any_other_client_gets_lines_to_paste(root, home):
    printed = run(root, "connect", "cursor").stdout
    server = json.JSONDecoder().raw_decode(printed, printed.index("{"))[0]["mcpServers"]["memsearch"]
    assert server["args"][-5:] == ["mcp", "--session", "main", "--workspace", str(root)]
    assert Path(server["command"]).is_absolute() and files(home) == {}
    assert {Host.named(name) for name in ("mcp", "claude-desktop", "opencode", "Zed")} == {Host.MCP}
    for slip, meant in {"claude": "claude-code", "gemini-cli": "gemini", "opneclaw": "openclaw"}.items():
        with pytest.raises(InputError, match=f"did you mean {meant}"):
            Host.named(slip)


@pytest.fixture
def memories(home):
    folders = [home / ".claude/projects/-shop/memory", home / "elsewhere", home / ".codex/memories"]
    for folder, fact in zip(folders, ("Tests run with tox.", "Lint with ruff.", "The kiln is in bay 4."), strict=True):
        write(folder, {"MEMORY.md": f"- {fact}\n"})
    others = {".claude/settings.json": '{"autoMemoryDirectory": "~/elsewhere"}', ".codex/memories_1.sqlite": ""}
    write(home, {**others, ".claude/projects/-empty/memory/.keep": ""})
    return tuple(map(str, folders))


def test_the_agents_own_memories_are_offered_and_then_searched_by_the_owner_alone(root, memories):
    assert tuple(run_json(root, "connect", "codex", "--dry-run")["offered"]) == memories
    connect(Memory(root), Host.CODEX)
    assert Memory(root).workspace.settings.extra_paths == ()

    done = connect(Memory(root), Host.GEMINI, project=root, agent_memories=True)
    assert (Memory(root).workspace.settings.extra_paths, done.offered) == (memories, ())
    assert Memory(root).status(session="main").pending == 0
    assert "bay 4" in Memory(root).search("where is the kiln?", session="main")[0].text
    assert "bay 4" not in str(Memory(root).search("where is the kiln?", session="group"))
    assert connect(Memory(root), Host.GEMINI, agent_memories=True).changes == ()


@pytest.mark.parametrize("answer", ["y", ""])
def test_at_a_terminal_the_offer_is_a_question(root, memories, answer):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    printed = subprocess.check_output([MEMSEARCH, "connect", "mcp", "--dry-run", "-w", root], stdin=terminal, text=True)
    os.close(keyboard)
    os.close(terminal)
    assert (memories[0] in printed, "set extra_paths" in printed) == (bool(answer),) * 2
