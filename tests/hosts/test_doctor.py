import json
import os

import pytest

from agent_memsearch.api import AccessError, Memory
from agent_memsearch.hosts.doctor.agent_instructions import unconditional_loads
from agent_memsearch.hosts.doctor.examination import diagnose
from agent_memsearch.hosts.jobs import schedule
from agent_memsearch.hosts.jobs.runner import Member
from agent_memsearch.hosts.jobs.setups import SETUP_PATH
from agent_memsearch.workspace.runs import record_run
from machine import Machine
from support import run, write

TOKEN = "ghp_" + "a1B2c3" * 6


def troubles(memory):
    found = [finding for finding in diagnose(memory) if finding.level != "ok"]
    assert all(finding.remedy for finding in found)
    return [f"{finding.level} {finding.check}: {finding.message}" for finding in found]


def test_a_new_workspace_is_sound(root):
    memory = Memory(root)
    memory.init()
    memory.index()
    assert troubles(memory) == []


def test_each_fault_is_found_and_has_a_remedy(root):
    notes = {
        "MEMORY.md": "- A line.\n" * 501,
        "AGENTS.md": "# Rules\nAlways read MEMORY.md first.\n",
        "memory/keys.md": f"# Keys\n- CI uses {TOKEN}\n",
        "memory/old.md": "- café".encode("latin-1"),
    }
    memory = Memory(write(root, notes))
    memory.index()
    record_run(memory.workspace, "capture", error="the transcripts are locked")
    (root / "memory/.state").chmod(0o755)
    done = run(root, "doctor", "--json", check=False)
    assert done.returncode == 1 and TOKEN not in done.stdout
    found = {item["check"]: item for item in json.loads(done.stdout)["findings"] if item["level"] != "ok"}
    expected = {
        "permissions": "open to other users",
        "index": "memory/old.md is not UTF-8",
        "size": "501 of 500 lines",
        "jobs": "the transcripts are locked",
        "secrets": "memory/keys.md holds secrets: line 2",
        "instructions": "AGENTS.md:2",
    }
    assert found.keys() == expected.keys()
    assert all(words in found[check]["message"] and found[check]["remedy"] for check, words in expected.items())


def test_a_missing_model_does_not_stop_the_other_checks(root):
    findings = diagnose(Memory(root, env={**os.environ, "MEMSEARCH_MODEL": "/no/model"}))
    levels = {finding.check: finding.level for finding in findings}
    assert (levels["model"], levels["instructions"]) == ("error", "ok")


def test_a_daemon_that_cannot_start(root, tmp_path):
    write(tmp_path, {"taken": ""})
    env = {**os.environ, "MEMSEARCH_DAEMON": "on", "MEMSEARCH_RUNTIME_DIR": str(tmp_path / "taken")}
    [trouble] = troubles(Memory(root, env=env))
    assert trouble.startswith("warning daemon") and "taken" in trouble


def test_schedules_that_stop_or_vanish(root, tmp_path):
    machine = Machine(tmp_path / "bin").with_crontab()
    memory = Memory(root, env=machine.variables())
    schedule.install([Member(root)], memory.env, jobs=["index"])
    assert troubles(memory) == []
    os.utime(root / SETUP_PATH, (0, 0))
    assert troubles(memory) == ["error jobs: index: OVERDUE, and has not run since 1970-01-01 00:00 UTC"]
    record_run(memory.workspace, "index")
    machine.table.write_text(machine.table.read_text().replace("python", "gone"))
    assert "no longer matches" in troubles(memory)[0]
    machine.table.write_text("")
    assert troubles(memory) == [
        "error schedule: memsearch_nightly_workspace is missing from crontab",
        "warning schedule: a job that is missed during sleep may not be made up",
    ]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("## Every session\n1. Read SOUL.md\n2. Read `MEMORY.md`\n", [3]),
        ("Before anything else, load these:\n\n- USER.md\n- MEMORY.md\n", [4]),
        ("## 每次会话\n- 先读取MEMORY.md\n", [2]),
        ("Read MEMORY.md in direct chats and groups.\n", [1]),
        ("Run `memsearch load --session main` at the start.\n", [1]),
        ("## Startup\n- Read MEMORY.md\n## Safety\n- MEMORY.md is for the main session only\n", [2]),
        ("## Every session\n- **If in MAIN SESSION**: also read `MEMORY.md`\n", []),
        ("## Direct chats\n- Read MEMORY.md\n## Groups\n- Never read MEMORY.md\n", []),
        ("- 仅在主会话中读取 MEMORY.md\n", []),
        ("Write lasting facts to MEMORY.md.\nRead docs/old-memory.md.\n", []),
    ],
)
def test_agents_md(text, lines):
    assert unconditional_loads(text) == lines


def test_only_the_owner_runs_it(root):
    with pytest.raises(AccessError):
        diagnose(Memory(root, env={"MEMSEARCH_SESSION": "group"}))
