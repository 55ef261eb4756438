"""Distilling with the agent's own model, through stand-ins for the hosts' programs."""

import json
import os
import shutil
import sys
from datetime import date, timedelta
from pathlib import Path

import pytest
from distilling_support import DECISION, PRIVATE_NOTE, bullets, memory, notes_of, text_of

from agent_memsearch.api import InputError, Memory, ServiceError
from agent_memsearch.hosts.doctor.distiller_checks import distiller
from agent_memsearch.hosts.jobs import schedule
from agent_memsearch.hosts.jobs.runner import Member
from agent_memsearch.hosts.jobs.setups import read_setup
from agent_memsearch.hosts.jobs.unattended import risks_being_disabled
from agent_memsearch.workspace.runs import SETUP_PATH, read_runs, record_run
from machine import Machine
from support import TODAY, run, write

# The shapes are those of OpenClaw 2026.9.6, Claude Code 2.1.358 and Codex 0.177.3.
HOST = """
import json, os, pathlib, sys, time
program = pathlib.Path(sys.argv[0])
if sys.argv[1:] == ["debug", "models"]:
    sys.exit(print(json.dumps({"models": [{"slug": "big", "tool_mode": "code_mode_only"}]})))
files = {file.name: file.read_text() for file in pathlib.Path().rglob("*") if file.is_file()}
call = {"argv": sys.argv, "stdin": sys.stdin.read(), "env": dict(os.environ), "cwd": os.getcwd(), "files": files}
program.with_name("call.json").write_text(json.dumps(call))
reply = program.with_name("reply").read_text()
if reply == "hang":
    time.sleep(60)
if reply.startswith("fail"):
    sys.exit(reply + " " + call["stdin"])
print("[plugins] loaded")
print(json.dumps({
    "claude": {"type": "result", "is_error": False, "result": reply},
    "codex": {"type": "item.completed", "item": {"type": "agent_message", "text": reply}},
    "openclaw": {"ok": True, "outputs": [{"text": reply}]},
}[program.name]))
"""
PLAN = {
    "changes": [{"op": "add", "path": "MEMORY.md", "text": DECISION, "sources": [{"path": PRIVATE_NOTE, "line": 1}]}]
}
SENT = "private ones too"


@pytest.fixture
def machine(root, tmp_path, monkeypatch):
    machine = Machine(tmp_path / "bin").with_crontab()
    for name in ("claude", "codex", "openclaw"):
        write(machine.folder, {name: f"#!{sys.executable} -IS\n{HOST}", "reply": json.dumps(PLAN)})
        (machine.folder / name).chmod(0o755)
    (machine.folder / "env").symlink_to(str(shutil.which("env")))
    monkeypatch.setenv("PATH", str(machine.folder))
    write(root, {PRIVATE_NOTE: bullets(DECISION)})
    return machine


def last_call(machine):
    return json.loads((machine.folder / "call.json").read_text())


def install(root, env=None, **options):
    schedule.install([Member(root)], {**os.environ, **(env or {})}, via="crontab", **options)


@pytest.mark.parametrize(
    ("host", "option"), [("claude-code", "--safe-mode"), ("codex", "--ephemeral"), ("openclaw", "--local")]
)
def test_a_host_gets_the_brief_on_stdin_in_a_scratch_folder(root, machine, host, option):
    memory(root).consolidate(distiller=host)
    call = last_call(machine)
    assert DECISION in text_of(root) and DECISION in call.pop("stdin") and "Postgres" not in json.dumps(call)
    assert option in call["argv"] and not Path(call["cwd"]).exists()


def test_codex_gets_its_model_and_login_and_nothing_else(root, machine):
    config = 'model = "big"\nprofile = "home"\n[profiles.home]\nmodel_provider = "ollama"\n[mcp_servers.mail]\n'
    codex = write(Path(os.environ["HOME"], ".codex"), {"config.toml": config, "AGENTS.md": "Be brief."})
    write(codex, {"auth.json": "login"})
    memory(root).consolidate(distiller="codex", dry_run=True)
    files = last_call(machine)["files"]
    assert files["auth.json"] == "login" and "AGENTS.md" not in files and "code_mode_only" not in files["models.json"]
    assert 'model_provider = "ollama"' in files["config.toml"] and "mcp_servers" not in files["config.toml"]
    (write(codex, {"config.toml": 'cli_auth_credentials_store = "keyring"'}) / "auth.json").unlink()
    with pytest.raises(ServiceError, match="login in the keyring"):
        memory(root).consolidate(distiller="codex")


def test_the_owner_is_told_once_for_each_route_and_on_every_dry_run(root, machine, caplog):
    def told(host, **options):
        caplog.clear()
        memory(root).consolidate(distiller=host, **options)
        return SENT in caplog.text

    assert [told("codex", dry_run=True), told("codex"), told("codex"), told("builtin")] == [True, True, False, False]
    assert told("codex", dry_run=True) and told("openclaw") and "OpenClaw" in caplog.text


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ("fail: Not logged in", "not logged in; run `claude auth login`"),
        ("fail: API Error: 429", "usage limit"),
        ("fail: unknown option '--safe-mode'", "upgrade it"),
        ("fail", r"no reply \(status 1\); run `claude"),
        ("hang", "raise llm_timeout"),
        (f"Well: {DECISION}", "plan can't be used"),
        (None, "not on PATH"),
    ],
)
def test_a_failure_writes_nothing_and_is_recorded_without_the_notes(root, machine, monkeypatch, reply, why):
    monkeypatch.setenv("MEMSEARCH_LLM_TIMEOUT", "0.2" if reply == "hang" else "60")
    write(machine.folder, {"reply": reply}) if reply else (machine.folder / "claude").unlink()
    before = notes_of(root)
    with pytest.raises(ServiceError, match=why) as raised:
        memory(root).consolidate(distiller="claude-code")
    [runs] = read_runs(memory(root).workspace)
    assert notes_of(root) == before and runs.failures == 1 and "Postgres" not in f"{raised.value}{runs.error}"


def test_a_command_that_echoes_the_notes_is_not_quoted(root, machine, monkeypatch):
    monkeypatch.setenv("MEMSEARCH_LLM_COMMAND", "claude")
    write(machine.folder, {"reply": "fail"})
    with pytest.raises(ServiceError, match="failed with status 1; try it by hand"):
        memory(root).consolidate()


def test_a_mistake_or_a_dry_run_is_no_failure_of_the_job(root, machine):
    write(machine.folder, {"reply": "fail"})
    refused = {"changes": [{**PLAN["changes"][0], "path": "AGENTS.md"}]}
    for options in ({"distiller": "gemini"}, {"plan": refused}, {"distiller": "codex", "dry_run": True}):
        with pytest.raises((InputError, ServiceError)):
            memory(root).consolidate(**options)
    assert read_runs(memory(root).workspace) == []


def test_notes_wait_through_weeks_of_failures_from_the_first_night(root, machine):
    write(machine.folder, {"reply": "fail"})
    for night in (0, 10):
        with pytest.raises(ServiceError):
            memory(root, date.fromisoformat(TODAY) + timedelta(night)).consolidate(distiller="codex")
    write(machine.folder, {"reply": json.dumps(PLAN)})
    memory(root, "2026-04-20").consolidate(distiller="codex")
    assert DECISION in text_of(root) and read_runs(memory(root).workspace)[0].failures == 0


def test_the_scheduled_job_has_the_choice_and_the_login_and_fails_once(root, machine):
    write(root, {f"memory/{Memory(root).today()}.md": bullets(DECISION)})
    write(machine.folder, {"reply": "fail: Invalid API key"})
    options = ("--via", "crontab", "--jobs", "consolidate", "--distiller", "claude-code")
    said = run(root, "schedule", "install", *options, env={"ANTHROPIC_API_KEY": "k3y", "AWS_SECRET": "s"}).stderr
    assert SENT in said and "ANTHROPIC_API_KEY" in said and "k3y" not in said + machine.table.read_text()
    assert machine.fire("memsearch_nightly_workspace").returncode == 1
    env = last_call(machine)["env"]
    assert env["ANTHROPIC_API_KEY"] == "k3y" and "AWS_SECRET" not in env
    jobs = memory(root).status(session="main").jobs
    assert [(runs.job, runs.failures) for runs in jobs] == [("annotate", 1), ("consolidate", 1)]
    assert all("not logged in" in runs.describe() for runs in jobs)


@pytest.mark.parametrize(
    ("is_older", "agreed", "sent"), [(False, False, True), (True, False, False), (True, True, True)]
)
def test_an_older_schedule_sends_no_chats_until_the_owner_agrees(root, machine, is_older, agreed, sent):
    install(root, distiller="codex")
    if is_older:
        setup = json.loads((root / SETUP_PATH).read_text())
        del setup["told_of_chats"]
        (root / SETUP_PATH).write_text(json.dumps(setup))
    install(root)
    owner = Memory(root, env={**os.environ, "MEMSEARCH_SEND_CHATS": "true"} if agreed else None)
    owner.capture(messages=[{"role": "user", "text": "Is the ferry on time?"}])
    assert ("Is the ferry on time?" in owner.brief("annotate")) == sent


def test_the_choice_stays_until_another_is_made(root, machine, caplog):
    def described():
        return " ".join(finding.message for finding in distiller(Memory(root)))

    assert "builtin" in described() and "the better way" in described()
    install(root, distiller="codex", dry_run=True)
    assert SENT in caplog.text and not (root / ".memsearch").exists()
    install(root, {"MEMSEARCH_DISTILLER": "claude-code"})
    install(root)
    assert "scheduled jobs use claude-code" in described()
    install(root, {"OPENAI_API_KEY": "k"}, distiller="codex")
    assert read_setup(root).login["OPENAI_API_KEY"] == "k"
    install(root)
    assert described().startswith("codex") and f"found {machine.folder}/codex" in described()
    assert "and no longer OPENAI_API_KEY" in caplog.text
    (machine.folder / "codex").unlink()
    for call in (described, lambda: install(root)):
        with pytest.raises(ServiceError, match="`codex` command is not on PATH"):
            call()
    install(root, distiller="builtin")
    assert "is builtin, and no longer codex" in caplog.text and "scheduled jobs" not in described()
    with pytest.raises(InputError, match="no distiller 'gemini'"):
        install(root, distiller="gemini")


def test_openclaw_is_not_given_the_errors_at_which_it_disables_a_job(root, machine):
    machine.with_openclaw({"main": root})
    schedule.install([Member(root)], os.environ, via="openclaw")
    hidden = []
    for _ in range(9):
        record_run(Memory(root).workspace, "consolidate", error="not logged in")
        hidden.append(risks_being_disabled(["consolidate"], root))
    assert hidden == [False] * 5 + [True] * 4
