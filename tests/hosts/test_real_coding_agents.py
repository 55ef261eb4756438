"""The real Claude Code, Codex and Gemini CLI, with a model that records their prompts. Opt-in: see CONTRIBUTING.md."""

import html
import json
import os
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from chat_support import repository, worktree
from stand_ins import Recorder
from test_earlier_turns import NOTES as PEOPLE
from test_real_hosts import NOTES, QUESTION, SECRET, SHARED_QUESTION, needs, notes_holding, only_loopback  # noqa: F401

from agent_memsearch.retrieval.context import CLOSING, OPENING
from support import run, write

pytestmark = pytest.mark.skipif(not os.environ.get("REAL_HOSTS"), reason="set REAL_HOSTS=1 to run the real hosts")

LONG_TERM = NOTES["MEMORY.md"] + "".join(f"- 第{number}号仓库的钥匙放在前台左边的抽屉里。\n" for number in range(250))
TOOL_CALLS = [
    ("search", {"query": "where is the spare key"}),
    ("about", {"topic": "spare key"}),
    ("context", {"message": "Where is the spare key?"}),
]
PREFERENCE = "I prefer short answers with no emoji."


@pytest.fixture
def model(root):
    write(
        root, PEOPLE | NOTES | {"MEMORY.md": LONG_TERM, "memory/2026-03-02.md": "- The spare key is under the urn.\n"}
    )
    with closing(Recorder()) as recorder:
        yield recorder


@pytest.fixture
def home():
    return Path(os.environ["HOME"])


def caller(program, folder, env):
    needs(program)

    def call(*arguments, cwd=folder):
        options = {"capture_output": True, "text": True, "timeout": 120, "stdin": subprocess.DEVNULL}
        done = subprocess.run([program, *arguments], cwd=cwd, env=os.environ | env, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return call


def texts(value):
    if isinstance(value, dict | list):
        return [text for item in (value.values() if isinstance(value, dict) else value) for text in texts(item)]
    return [value] if isinstance(value, str) else []


def prompt(model):
    """All the text of the last request. Gemini CLI escapes the angle brackets in what a hook gives."""
    return html.unescape("\n".join(texts(model.requests[-1])))


def recalled(model):
    return [block.partition(CLOSING)[0] for block in prompt(model).split(OPENING)[1:]]


def check_recall_and_tools(model, start, resume):
    """`start` and `resume` each send a message: in a new session, and in the last one."""
    start(SHARED_QUESTION)
    assert "8443" in recalled(model)[-1] and "=== MEMORY.md ===" in prompt(model)
    assert all(line in prompt(model) for line in LONG_TERM.splitlines())

    model.words = "Tomas Brandt has sent the papers."
    start("Good morning.")
    assert "accountant" not in prompt(model)
    resume("and what is his job?")
    assert "accountant" in recalled(model)[-1] and "Good morning." in prompt(model)

    model.words, model.script = "Noted.", list(TOOL_CALLS)
    start("Thanks.")
    assert prompt(model).count("under the urn") == 3 and '"standing"' not in prompt(model)
    assert sum("under the urn" in block for block in recalled(model)) == 3


def check_reminder(root, model, start):
    """The model reads the rule before the call has run, and the same call then runs."""
    write(root, {"memory/lessons.md": "- Never use `mkdir` without a word to me.\n"})
    for times in (1, 2):
        model.script = [("shell", {"command": f"mkdir {root / 'made'}"})] * times
        start("Thanks, tidy up for Monday please.")
        assert prompt(model).count("Not run yet") == 1 and (root / "made").exists() == (times == 2)


def test_claude_code(root, model, home, tmp_path):
    project, elsewhere = repository(tmp_path / "it's a project"), write(tmp_path / "elsewhere", {"a": ""})
    branch, sibling = worktree(project, tmp_path / "branch"), worktree(project, tmp_path / "sibling")
    env = {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "none", "ANTHROPIC_AUTH_TOKEN": ""}
    claude = caller("claude", sibling, env | {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"})
    run(root, "connect", "claude-code", "--project", branch)
    claude("-p", QUESTION, cwd=elsewhere)
    assert SECRET not in json.dumps(model.requests)
    assert "Connected" in claude("mcp", "get", "memsearch", cwd=project)

    def say(text, *options):
        claude("-p", text, "--allowedTools", "mcp__memsearch", *options)

    check_recall_and_tools(model, say, lambda text: say(text, "--continue"))
    check_reminder(root, model, lambda text: say(text, "Bash", "--add-dir", root))
    say(PREFERENCE, "--continue")
    say("/compact", "--continue")
    # A program typed it, so it is saved but not taken for the owner's own.
    assert notes_holding(root, "short answers") and "MEMORY.md" not in notes_holding(root, "short answers")

    [own] = (folder for folder in home.glob(".claude/projects/*/memory") if "elsewhere" not in folder.parent.name)
    write(own, {"MEMORY.md": "- Tests run with tox.\n"})
    assert str(own) in run(root, "connect", "mcp").stdout


def trust_hooks(home):
    """Write into this scratch home what `/hooks` would."""
    asked = [("initialize", {"clientInfo": {"name": "test", "version": "1"}}), ("hooks/list", {"cwds": [str(home)]})]
    with subprocess.Popen(["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for method, params in asked:
            print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
            reply = next(one for one in map(json.loads, server.stdout) if one.get("id") == method)
    with (home / ".codex/config.toml").open("a") as config:
        for hook in reply["result"]["data"][0]["hooks"]:
            config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')


def test_codex(root, model, home, tmp_path):
    codex = caller("codex", tmp_path, {})
    config = f"""
        model = "recorder"
        model_provider = "local"
        check_for_update_on_startup = false
        analytics.enabled = false
        features = {{ plugins = false, apps = false }}
        [model_providers.local]
        name = "local"
        base_url = "{model.url}/v1"
    """
    write(home, {".codex/config.toml": config})

    def say(*arguments):
        codex("exec", "--skip-git-repo-check", "-c", "mcp_servers.memsearch.required=true", *arguments)

    assert "/hooks" in run(root, "connect", "codex").stdout
    say(QUESTION)
    assert "You have a lasting memory" in prompt(model) and SECRET not in prompt(model)

    trust_hooks(home)
    assert "/hooks" not in run(root, "connect", "codex").stdout
    check_recall_and_tools(model, say, lambda text: say("resume", "--last", text))
    check_reminder(root, model, lambda text: say("--sandbox", "danger-full-access", text))
    say("resume", "--last", PREFERENCE)
    say("-c", "model_auto_compact_token_limit=1", "resume", "--last", "Thanks.")
    assert notes_holding(root, "short answers") and SECRET in prompt(model)


def test_gemini(root, model, home, tmp_path):
    project = repository(tmp_path / "project")
    env = {"GEMINI_API_KEY": "none", "GOOGLE_GEMINI_BASE_URL": model.url, "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    gemini = caller("gemini", project, env)
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
    write(home, {".gemini/settings.json": json.dumps(settings | {"tools": {"allowed": ["mcp_memsearch_*"]}})})
    run(root, "connect", "gemini", "--project", project)

    def say(text, *options):
        gemini("-m", "gemini-2.5-flash", "-p", text, *options)

    check_recall_and_tools(model, say, lambda text: say(text, "--resume", "latest"))
    check_reminder(root, model, lambda text: say(text, "--allowed-tools", "run_shell_command"))
    say(PREFERENCE, "--resume", "latest")
    run(root, "capture")
    assert notes_holding(root, "short answers")
