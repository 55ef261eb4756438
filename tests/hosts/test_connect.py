"""`connect`, `connect --remove`, and what `doctor` says of the hosts."""

import json
import os
import pty
import subprocess
import tomllib
from pathlib import Path

import json5
import pytest

from agent_memsearch.api import AccessError, InputError, Memory, SettingsError
from agent_memsearch.hosts.connect.wiring import Host, connect, disconnect
from agent_memsearch.hosts.doctor.host_checks import host_findings
from agent_memsearch.hosts.openclaw.unproven_senders import note_doubt
from support import MEMSEARCH, run, run_json, write

BOTH = ["memory_search", "memory_get"]
OPENCLAW = """{
  // The bot.
  channels: {
    telegram: {
      botToken: '123:hush', // From BotFather.
      groups: { "*": { tools: { deny: ["exec"] } }, "-5": { requireMention: true }, "-6": { tools: { allow: ["x"] } } },
      allowFrom: [1001, 2002],
    },
    discord: { guilds: { "7": { channels: { "8": {} } } } },
    whatsapp: {},
    line: { groups: { "*": {} } },
  },
  commands: { ownerAllowFrom: ["telegram:1001", "*"] },
  plugins: { allow: ["telegram"] },
}
"""


@pytest.fixture
def home(root):
    write(root, {"MEMORY.md": "- Allergic to walnuts.\n", "memory/2026-03-14.md": "- One.\n- Two.\n"})
    return Path(os.environ["HOME"])


@pytest.fixture
def project(tmp_path):
    return write(tmp_path / "my 'project' 项目", {".git/HEAD": "", "src/main.py": ""})


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def problems(root):
    return [finding.message for finding in host_findings(Memory(root)) if finding.level != "ok"]


def test_openclaw_is_wired_with_the_users_settings_kept(root, home, monkeypatch):
    monkeypatch.setenv("OPENCLAW_WORKSPACE_DIR", str(root))
    config = write(home, {".openclaw/openclaw.json": OPENCLAW}) / ".openclaw/openclaw.json"
    write(root, {".memsearch/config.json": '{\n  "group_days": 9000 // Nearly all.\n}'})
    before = files(home)
    planned = run(root, "connect", "openclaw", "--dry-run").stdout
    assert files(home) == before and not (root / "memory/embeddings").exists()
    assert "allowConversationAccess" in planned and "entries 2, notes 1" in planned and "hush" not in planned

    connect(Memory(root), Host.OPENCLAW)
    wired = json5.loads(config.read_text())
    assert "// The bot." in config.read_text() and "// From BotFather." in config.read_text()
    assert "// Nearly all." in (root / ".memsearch/config.json").read_text()
    assert Memory(root).workspace.settings.owner_ids == ("telegram:1001",)
    assert Memory(root).status(session="main").pending == 0
    assert wired["plugins"]["entries"]["agent-memsearch"]["config"]["workspaces"] == {"main": str(root)}
    assert wired["plugins"]["allow"] == ["telegram", "agent-memsearch"]
    assert wired["session"] == {"dmScope": "per-channel-peer"}
    # No group is added, which would admit it, and none loses the policy that it inherits.
    assert wired["channels"]["telegram"]["groups"] == {
        "*": {"tools": {"deny": ["exec", *BOTH]}},
        "-5": {"requireMention": True},
        "-6": {"tools": {"allow": ["x"], "deny": BOTH}},
    }
    assert wired["channels"]["discord"]["guilds"] == {"7": {"channels": {"8": {}}, "tools": {"deny": BOTH}}}
    assert (wired["channels"]["whatsapp"], wired["channels"]["line"]) == ({}, {"groups": {"*": {}}})
    assert connect(Memory(root), Host.OPENCLAW).changes == ()
    assert problems(root) == []
    monkeypatch.delenv("OPENCLAW_WORKSPACE_DIR")
    assert "keeps its own notes" in str(problems(root))

    run(root, "connect", "openclaw", "--remove")
    assert json5.loads(config.read_text()) == json5.loads(OPENCLAW)
    assert "// The bot." in config.with_name("openclaw.json.before-memsearch").read_text()
    assert not (home / ".openclaw/agent-memsearch").exists()
    assert run_json(root, "connect", "openclaw", "--remove")["changes"] == []


def test_two_agents_share_the_plugin_until_the_last_leaves(root, home, tmp_path):
    other = write(tmp_path / "other", {"MEMORY.md": "- Likes tea.\n"})
    agents = {"agents": {"entries": {"a": {"workspace": str(root)}, "b": {"workspace": str(other)}}}}
    config = write(home, {".openclaw/openclaw.json": json.dumps(agents)}) / ".openclaw/openclaw.json"
    with pytest.raises(InputError, match="pass --agent with one of: a, b"):
        connect(Memory(write(tmp_path / "third", {"MEMORY.md": ""})), Host.OPENCLAW)
    connect(Memory(root), Host.OPENCLAW)
    connect(Memory(other), Host.OPENCLAW)
    disconnect(Memory(root), Host.OPENCLAW)
    plugins = json.loads(config.read_text())["plugins"]
    assert plugins["entries"]["agent-memsearch"]["config"]["workspaces"] == {"b": str(other)}
    assert "allow" not in plugins and (home / ".openclaw/agent-memsearch/index.js").exists()
    disconnect(Memory(other), Host.OPENCLAW)
    assert json.loads(config.read_text()) == agents


def test_doctor_names_each_open_route(root, home):
    settings = {
        "agents": {"defaults": {"workspace": str(root)}},
        "channels": {"telegram": {"groupPolicy": "open"}},
        "session": {"dmScope": "main", "groupScope": "main"},
    }
    config = write(home, {".openclaw/openclaw.json": json.dumps(settings)}) / ".openclaw/openclaw.json"
    assert "can give MEMORY.md to groups on telegram" in str(problems(root))

    connect(Memory(root), Host.OPENCLAW)
    note_doubt(Memory(root).workspace, "telegram:77")
    said = str(problems(root))
    for words in ("owner_ids is empty", "telegram:77 were read as groups", "groups share"):
        assert words in said
    assert "can give MEMORY.md" not in said

    connect(Memory(root), Host.OPENCLAW, owners=["telegram:77"])
    assert "telegram:77" not in str(problems(root))
    config.write_text(json.dumps(json.loads(config.read_text()) | {"tools": {}}).replace('Access": true', 'Access": 0'))
    (home / ".openclaw/agent-memsearch/turns.js").unlink()
    said = str(problems(root))
    assert "allowConversationAccess" in said and "can give MEMORY.md" in said and "turns.js" in said


def test_claude_code_keeps_other_hooks_links_and_line_ends(root, home, project, tmp_path):
    theirs = {"model": "x", "hooks": {"PreCompact": [{"hooks": [{"type": "command", "command": "echo it's"}]}]}}
    real = write(tmp_path, {"dotfiles/s.json": json.dumps(theirs, indent=4).replace("\n", "\r\n") + "\r\n"})
    real = real / "dotfiles/s.json"
    real.chmod(0o644)
    write(home, {".claude.json": '{"tip": "\\ud83d"}', ".claude/keep": ""})
    (home / ".claude/settings.json").symlink_to(real)
    original, second = real.read_bytes(), write(tmp_path / "second", {"a": ""})

    connect(Memory(root), Host.CLAUDE_CODE, project=project / "src")
    connect(Memory(root), Host.CLAUDE_CODE, project=second)
    hooks = json.loads(real.read_text())["hooks"]
    assert {event: len(groups) for event, groups in hooks.items()} == {
        "PreCompact": 2,
        "PreToolUse": 1,
        "SessionStart": 1,
        "UserPromptSubmit": 1,
    }
    state = json.loads((home / ".claude.json").read_text())
    assert state["projects"][str(project)]["mcpServers"]["memsearch"]["args"][-2:] == ["--workspace", str(root)]
    assert Memory(root).workspace.settings.project_dirs == (str(project / "src"), str(second))
    assert connect(Memory(root), Host.CLAUDE_CODE, project=second).changes == ()
    assert problems(root) == []
    with pytest.raises(InputError, match="already has another"):
        connect(Memory(write(tmp_path / "other", {"MEMORY.md": ""})), Host.CLAUDE_CODE, project=second)

    disconnect(Memory(root), Host.CLAUDE_CODE, project=second)
    assert json.loads(real.read_text())["hooks"] == hooks
    disconnect(Memory(root), Host.CLAUDE_CODE)
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (original, 0o644)
    assert json.loads((home / ".claude.json").read_text()) == {"tip": "\ud83d"}
    assert Memory(root).workspace.settings.project_dirs == ()


@pytest.mark.parametrize(
    "toml",
    [
        None,
        '# Mine.\nmodel = "x"\n',
        '[mcp_servers.other]\ncommand = "o" # Kept.\n\n[tui]\ntheme = "dark"\n',
        'mcp_servers = { other = { command = "o" } }\n',
        'mcp_servers.other.command = "o"\nmodel = "x"\n',
    ],
)
def test_codex_gets_the_server_and_the_instructions(root, home, toml):
    write(home, {} if toml is None else {".codex/config.toml": toml, ".codex/AGENTS.md": "Be brief.\n"})
    connect(Memory(root), Host.CODEX)
    config = tomllib.loads((home / ".codex/config.toml").read_text())
    assert config["mcp_servers"].pop("memsearch")["args"][-4:] == ["--session", "main", "--workspace", str(root)]
    assert config == {"mcp_servers": {}} | tomllib.loads(toml or "")
    assert "call `context`" in (home / ".codex/AGENTS.md").read_text()
    assert connect(Memory(root), Host.CODEX).changes == () and "out of date" not in str(problems(root))

    disconnect(Memory(root), Host.CODEX)
    if toml is None:
        assert files(home / ".codex") == {}
    else:
        left = (home / ".codex/config.toml").read_text()
        assert tomllib.loads(left) == tomllib.loads(toml) and left.count("#") == toml.count("#")
        assert (home / ".codex/AGENTS.md").read_text() == "Be brief.\n"


@pytest.mark.parametrize(
    ("host", "name", "text", "words"),
    [
        ("openclaw", ".openclaw/openclaw.json", '{"plugins": []}', "plugins must be an object"),
        ("claude-code", ".claude/settings.json", '{"hooks": ', "not valid JSON"),
        ("claude-code", ".claude/settings.json", '{"hooks": {"PreCompact": {}}}', "must be a list"),
        ("codex", ".codex/config.toml", "model = ", "not valid TOML"),
        ("codex", ".codex/hooks.json", '{"hooks": []}', "hooks must be an object"),
        ("gemini", ".gemini/settings.json", '{"mcpServers": 1}', "mcpServers must be an object"),
        ("codex", ".codex/AGENTS.md", "<!-- memsearch:instructions:start -->\nMine.\n", "end mark alone"),
    ],
)
def test_a_broken_host_file_is_named_and_nothing_changes(root, home, project, host, name, text, words):
    before = files(write(home, {name: text})) | files(root)
    with pytest.raises(SettingsError, match=words):
        connect(Memory(root), Host(host), project=None if host == "openclaw" else project)
    assert files(home) | files(root) == before


def test_the_owner_is_asked_for_at_a_terminal(root, home):
    write(home, {".openclaw/openclaw.json": "{}"})
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"telegram:5, slack:U7\n")
    printed = subprocess.check_output([MEMSEARCH, "connect", "openclaw", "--dry-run", "-w", root], stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert b'set owner_ids = ["telegram:5", "slack:U7"]' in printed


def test_the_hosts_model_is_offered_once_with_what_it_would_read(root, home, project):
    def said():
        done = run(root, "connect", "claude-code", "--project", project)
        return done.stdout + done.stderr

    first = said()
    assert first.count("--distiller claude-code") == 1 and "Reading your notes so far" in first
    for note in ("MEMORY.md", "memory/2026-03-14.md"):
        (root / note).write_text("")
    assert "--distiller claude-code" in (with_nothing_to_read := said()) and "so far" not in with_nothing_to_read


def test_removing_what_was_never_connected_changes_nothing(root, home):
    write(home, {".openclaw/openclaw.json": '{"plugins": {}}', ".claude/settings.json": '{"hooks": {}}'})
    assert [disconnect(Memory(root), host).changes for host in Host if host != "mcp"] == [()] * 4


def test_refusals(root, home, monkeypatch):
    monkeypatch.chdir(home)
    with pytest.raises(InputError, match="all of your projects"):
        connect(Memory(root), Host.CLAUDE_CODE)
    with pytest.raises(InputError, match="names nobody"):
        connect(Memory(root), Host.OPENCLAW, owners=["telegram:*"])
    with pytest.raises(AccessError):
        connect(Memory(root, env={"MEMSEARCH_SESSION": "group"}), Host.CODEX)
    assert "openclaw onboard" in run(root, "connect", "openclaw", check=False).stderr
