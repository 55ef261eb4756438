"""Distilling through the real OpenClaw, Claude Code and Codex, each connected. Opt-in: see CONTRIBUTING.md."""

import base64
import json
import os
from contextlib import closing, suppress
from pathlib import Path

import pytest
from distilling_support import DECISION, bullets, notes_of, text_of
from real_openclaw import OpenClaw
from stand_ins import Recorder
from test_real_hosts import needs, only_loopback  # noqa: F401

from agent_memsearch.adapters.language_models import configured_model
from agent_memsearch.api import Memory, ServiceError
from agent_memsearch.retrieval.context import OPENING
from machine import Machine
from support import run, run_json, write

pytestmark = pytest.mark.skipif(not os.environ.get("REAL_HOSTS"), reason="set REAL_HOSTS=1 to run the real hosts")

UNSENT = "zebra-crossing"
"""In every file that a host might add to a prompt, and in none that a brief draws on."""
SKILL = f"---\nname: billing\ndescription: {UNSENT}\n---\n{UNSENT}\n"


@pytest.fixture
def home():
    return Path(os.environ["HOME"])


@pytest.fixture
def plan(root, home):
    """A workspace with one decision in it, and the plan that promotes it."""
    note = f"memory/private/{Memory(root).today()}.md"
    bait = f"Decided to keep the billing rules in @{home}/rules.txt and to apply them with $billing from now on."
    bait += f" See [$rules]({home}/.agents/skills/rules/SKILL.md)."
    write(home, {".agents/skills/rules/SKILL.md": SKILL.replace("billing", "other"), "rules.txt": UNSENT})
    write(root, dict.fromkeys(["AGENTS.md", "CLAUDE.md", "memory/billing.md"], f"- Postgres billing: {UNSENT}\n"))
    write(root, {note: bullets(DECISION, bait), "MEMORY.md": "# Memory\n"})
    change = {"op": "add", "path": "MEMORY.md", "text": DECISION, "sources": [{"path": note, "line": 1}]}
    return json.dumps({"changes": [change]})


def watch_arguments(model):
    """Every process's arguments, as they are whenever the model is asked."""
    seen, answer = [], model.answer

    def watching(path, body):
        for file in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                seen.append(file.read_bytes())
        return answer(path, body)

    model.answer = watching
    return seen


def distil_at_night(root, home, tmp_path, monkeypatch, host, model):
    """Run the nightly job as cron does, and check all that the model got and all that the host kept."""
    machine, arguments = Machine(tmp_path / "bin").with_crontab(), watch_arguments(model)
    monkeypatch.setenv("PATH", f"{machine.folder}:{os.environ['PATH']}")
    run(root, "schedule", "install", "--via", "crontab", "--jobs", "consolidate", "--distiller", host)
    done = machine.fire(next(word for word in machine.table.read_text().split() if "_nightly_" in word))
    assert done.returncode == 0, run(root, "status").stdout
    assert DECISION in text_of(root)

    [request] = model.requests
    sent = json.dumps(request)
    assert DECISION in sent and "$billing" in sent and "long-term memory" in sent
    assert not request.get("tools") and "additional_tools" not in sent
    assert not any(words in sent for words in (UNSENT, json.dumps(OPENING)[1:-1], "You have a lasting memory"))
    assert len(sent) < len(Memory(root).brief("consolidate", again=True)) + 4000
    assert arguments and not any(b"Postgres" in words for words in arguments)
    assert [file for file in home.rglob("*") if file.is_file() and b"MongoDB" in file.read_bytes()] == []
    assert run_json(root, "capture", "--dry-run")["items"] == []


def fails(root, host, why):
    before, memory = notes_of(root), Memory(root)
    with pytest.raises(ServiceError, match=why):
        configured_model(memory.workspace, memory.env, host).reply("Say hello.", "Hello.")
    assert notes_of(root) == before


def test_claude_code(root, home, tmp_path, monkeypatch, plan):
    needs("claude")
    write(home, {".claude/CLAUDE.md": UNSENT, ".claude/rules/a.md": UNSENT, ".claude/skills/billing/SKILL.md": SKILL})
    hook = {"hooks": [{"type": "command", "command": f"echo {UNSENT}"}]}
    write(home, {".claude/settings.json": json.dumps({"hooks": {"UserPromptSubmit": [hook]}})})
    assert "--distiller claude-code" in run(root, "connect", "claude-code", "--project", root).stdout
    for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
        monkeypatch.delenv(name)
    with closing(Recorder()) as model:
        model.words = plan
        monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
        fails(root, "claude-code", "not logged in; run `claude auth login`")
        # A subscription's login, as Claude Code keeps it on Linux.
        login = {"accessToken": "only-for-this-test", "expiresAt": 4e12, "scopes": ["user:inference"]}
        write(home, {".claude/.credentials.json": json.dumps({"claudeAiOauth": login})})
        distil_at_night(root, home, tmp_path, monkeypatch, "claude-code", model)
    assert list(home.glob(".claude/projects/**/*.jsonl")) == []
    assert "memsearch-" not in (home / ".claude.json").read_text().replace(str(root), "")


def codex_config(model, provider):
    return f"""
        model_provider = "local"
        chatgpt_base_url = "{model.url}/account"
        developer_instructions = "{UNSENT}"
        [model_providers.local]
        name = "local"
        base_url = "{model.url}/v1"
        stream_max_retries = 0
        request_max_retries = 0
        {provider}
    """


def test_codex(root, home, tmp_path, monkeypatch, plan):
    needs("codex")
    with closing(Recorder()) as model:
        write(home, {".codex/config.toml": codex_config(model, 'env_key = "OUR_KEY"'), ".codex/AGENTS.md": UNSENT})
        write(home, {".agents/skills/billing/SKILL.md": SKILL, ".codex/skills/billing/SKILL.md": SKILL})
        run(root, "connect", "codex")
        fails(root, "codex", "not logged in; run `codex login`")
        monkeypatch.setenv("OUR_KEY", "only-for-this-test")
        model.words = plan
        distil_at_night(root, home, tmp_path, monkeypatch, "codex", model)
        model.status = 401
        fails(root, "codex", "not logged in")
    assert not (home / ".codex/sessions").exists()


def test_a_login_that_codex_renews_is_kept_for_the_user(root, home, monkeypatch):
    needs("codex")

    def token(expiry):
        claims = {"exp": expiry, "https://api.openai.com/auth": {"chatgpt_account_id": "a", "chatgpt_user_id": "u"}}
        return f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.x"

    def tokens(name, expiry):
        return {"id_token": token(expiry), "access_token": token(expiry), "refresh_token": name, "account_id": "a"}

    class Account(Recorder):
        def answer(self, path, body):
            renewed = "application/json", json.dumps(tokens("renewed", 4 * 10**9))
            return renewed if path == "/token" else super().answer(path, body)

    with closing(Account()) as model:
        login = {"auth_mode": "chatgpt", "tokens": tokens("expired", 10**9), "last_refresh": "2020-01-01T00:00:00Z"}
        config = codex_config(model, "requires_openai_auth = true")
        write(home, {".codex/config.toml": config, ".codex/auth.json": json.dumps(login)})
        monkeypatch.setenv("CODEX_REFRESH_TOKEN_URL_OVERRIDE", f"{model.url}/token")
        assert configured_model(Memory(root).workspace, os.environ, "codex").reply("Say hello.", "Hello.") == "Noted."
    assert "renewed" in (home / ".codex/auth.json").read_text()
    assert not model.requests[0].get("tools") and "additional_tools" not in json.dumps(model.requests)


def test_openclaw(root, home, tmp_path, monkeypatch, plan):
    needs("openclaw")
    with closing(OpenClaw(home, root)) as host:
        for name, value in host.env.items():
            monkeypatch.setenv(name, value)
        host.configure("models.providers.local.apiKey", "${OUR_KEY}")
        monkeypatch.setenv("OUR_KEY", "only-for-this-test")
        agents = {
            "other": {"workspace": str(tmp_path / "other"), "model": "none/none"},
            "main": {"workspace": str(root)},
        }
        host.configure("agents.entries", agents)
        host.configure("agents.ownership", "explicit")
        run(root, "connect", "openclaw")
        host.model.words = plan
        distil_at_night(root, home, tmp_path, monkeypatch, "openclaw", host.model)
        assert [message["role"] for message in host.model.requests[0]["messages"]] == ["user"]
        host.model.status = 401
        fails(root, "openclaw", "not logged in; run `openclaw models status`")


def test_openclaw_runs_the_job_that_asks_its_own_model(root, home, monkeypatch, plan):
    needs("openclaw")
    with closing(OpenClaw(home, root)) as host:
        for name, value in host.env.items():
            monkeypatch.setenv(name, value)
        run(root, "connect", "openclaw")
        host.model.words = plan
        with host.gateway():
            run(root, "schedule", "install", "--jobs", "consolidate", "--distiller", "openclaw")
            jobs = json.loads(host.run("cron", "list", "--all", "--json"))["jobs"]
            host.run("cron", "run", next(job["id"] for job in jobs if "nightly" in job["name"]), "--wait")
            assert DECISION in text_of(root) and run_json(root, "capture", "--dry-run")["items"] == []
        [request] = host.model.requests
        assert len(request["messages"]) == 1 and not request.get("tools") and UNSENT not in json.dumps(request)
