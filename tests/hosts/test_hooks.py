"""`memsearch hook`, called as Claude Code and the OpenClaw plugin call it."""

import json
import os
import subprocess
import tempfile
from datetime import date

import pytest

from agent_memsearch.api import Memory
from agent_memsearch.hosts.openclaw.unproven_senders import doubted_senders
from support import MEMSEARCH, run, write

QUESTION = "When is Mara's birthday?"


@pytest.fixture
def project(root, tmp_path):
    folder = write(tmp_path / "project", {"src/main.py": ""})
    notes = {
        "MEMORY.md": "- Mara's birthday is on 9 June.\n",
        "memory/imports/codex/MEMORY.md": "- Mara's birthday is on 9 June.\n",
        "memory/2026-03-13.md": "- The staging server listens on port 8443.\n",
        "memory/2026-03-14.md": "- Lunch at noon.\n- A pay rise is coming. <!-- private -->\n",
        ".memsearch/config.json": json.dumps({"project_dirs": [str(folder)]}),
    }
    write(root, notes)
    return folder


def claude(root, event, cwd, env=None, **fields):
    request = json.dumps({"hook_event_name": event, "cwd": str(cwd), "session_id": "s1", **fields})
    printed = run(root, "hook", "claude-code", "--workspace", root, "--timeout=60", stdin=request, env=env).stdout
    return printed and json.loads(printed)["hookSpecificOutput"]["additionalContext"]


def openclaw(root, event, **fields):
    request = json.dumps({"hook_event_name": event, **fields})
    return json.loads(run(root, "hook", "openclaw", "--timeout", "60", stdin=request).stdout)


def jobs(root):
    return {job.job: job for job in Memory(root).status(session="main").jobs}


def test_claude_code_recalls_once_until_it_compacts_and_saves_first(root, project, tmp_path):
    Memory(root).index()
    assert "9 June" in claude(root, "UserPromptSubmit", project / "src", prompt=QUESTION)
    assert claude(root, "UserPromptSubmit", project, prompt=QUESTION) == ""

    said = {"type": "user", "uuid": "u1", "sessionId": "s1", "cwd": str(project)}
    said["message"] = {"role": "user", "content": "Remember that I always want tabs, never spaces, in Makefiles."}
    write(tmp_path, {"s1.jsonl": json.dumps(said) + "\n"})
    assert claude(root, "PreCompact", project, transcript_path=str(tmp_path / "s1.jsonl")) == ""
    saved = {note.shared for note in Memory(root).workspace.notes() if "Makefiles" in (root / note.path).read_text()}
    assert saved == {False}
    assert "9 June" in claude(root, "UserPromptSubmit", project, prompt=QUESTION)


def test_with_the_daemon_a_prompt_loads_no_settings_and_keeps_to_its_project(root, project, tmp_path, monkeypatch):
    broken = write(tmp_path / "broken", {"pydantic.py": "raise ImportError"})
    no_pydantic = {"PYTHONPATH": os.pathsep.join(filter(None, [str(broken), os.environ.get("PYTHONPATH")]))}
    with tempfile.TemporaryDirectory() as runtime:
        monkeypatch.setenv("MEMSEARCH_RUNTIME_DIR", runtime)
        monkeypatch.setenv("MEMSEARCH_DAEMON", "on")
        try:
            assert "9 June" in claude(root, "UserPromptSubmit", project, prompt=QUESTION, session_id="first")
            assert claude(root, "UserPromptSubmit", tmp_path, no_pydantic, prompt=QUESTION) == ""
            assert "9 June" in claude(root, "UserPromptSubmit", project, no_pydantic, prompt=QUESTION)
        finally:
            run(root, "daemon", "stop")


def test_the_start_up_bundle_fits_the_cap_and_keeps_long_term_memory(root, project):
    write(root, {f"memory/{date.today()}.md": "- 🎉🎉🎉🎉🎉🎉 shipped\n" * 3000, "SOUL.md": "Be kind.\n" * 3000})
    text = claude(root, "SessionStart", project, source="startup")
    assert 8000 < len(text.encode("utf-16-le")) // 2 <= 10_000 and "9 June" in text


def test_in_another_project_the_hooks_do_nothing(root, project):
    for event in ("SessionStart", "UserPromptSubmit", "PreCompact"):
        assert claude(root, event, f"{project}-other", prompt=QUESTION, transcript_path="/none") == ""
    assert not (root / "memory/.state").exists() and not (root / "memory/embeddings").exists()


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        ([], "{}"),
        (["claude-code", "--no-such-flag"], "{}"),
        (["claude-code", "--timeout", "soon"], "{}"),
        (["cursor"], "{}"),
        (["claude-code"], ""),
        (["claude-code"], "[1]"),
        (["claude-code"], '{"hook_event_name": "Stop"}'),
        (["claude-code", "--workspace", "/no/such/folder"], '{"hook_event_name": "PreCompact", "cwd": "/"}'),
    ],
)
def test_bad_input_never_blocks_the_host(root, arguments, stdin):
    done = run(root, "hook", *arguments, stdin=stdin)
    assert done.stdout == "" and done.stderr.startswith(("memsearch: ", "Usage: memsearch hook"))


def test_a_broken_installation_never_blocks_the_host(root, project, tmp_path):
    broken = write(tmp_path / "broken", {"pydantic.py": "raise SystemExit(2)", "typer.py": "raise SystemExit(2)"})
    assert claude(root, "UserPromptSubmit", project, {"PYTHONPATH": str(broken)}, prompt=QUESTION) == ""


def test_a_hook_that_is_kept_waiting_ends_by_itself(root):
    command = [MEMSEARCH, "hook", "claude-code", "--workspace", root, "--timeout", "0.2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=os.environ) as hook:
        assert hook.wait(60) == 0 and "ran out of time" in hook.stderr.read()


def test_a_request_that_comes_late_but_within_the_timeout_is_answered(root, project):
    request = {"hook_event_name": "UserPromptSubmit", "cwd": str(project), "session_id": "s1", "prompt": QUESTION}
    command = [MEMSEARCH, "hook", "claude-code", "--workspace", root, "--timeout", "120"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as hook:
        with pytest.raises(subprocess.TimeoutExpired):
            hook.wait(3)
        assert "9 June" in hook.communicate(json.dumps(request))[0]


def test_status_shows_a_failure_with_the_last_good_run(root, project):
    claude(root, "UserPromptSubmit", project, prompt="thanks")
    claude(root, "UserPromptSubmit", project, prompt=None)
    claude(root, "PreCompact", project, transcript_path=str(project / "gone.jsonl"))
    found = jobs(root)
    assert found["recall hook"].failures == 1 and found["recall hook"].last_good
    assert "gone.jsonl" in found["flush hook"].error
    assert "recall hook: FAILED" in run(root, "status").stdout


def test_a_chat_in_doubt_reads_as_a_group_and_writes_privately(root, project):
    Memory(root).index()
    assert "June" not in openclaw(root, "context", text=QUESTION, session="unknown", doubted="telegram:2002")["text"]
    assert "8443" in openclaw(root, "context", text="Which port does staging listen on?", session="unknown")["text"]
    assert doubted_senders(Memory(root).workspace) == ["telegram:2002"]

    answer = openclaw(root, "tool", tool="remember", arguments={"text": "My locker is 41."}, session="unknown")
    assert answer["data"]["changes"][0]["path"].startswith("memory/private/")
    assert "may not" in openclaw(root, "tool", tool="forget", arguments={"text": "June"}, session="unknown")["error"]


def test_the_hosts_read_tool_is_kept_to_shared_files(root, project):
    write(root, {"skills/x/SKILL.md": "Tie a bowline.\n"})
    (root / "shortcut.txt").symlink_to(root / "MEMORY.md")
    expected = {
        "memory/2026-03-13.md": True,
        "skills/x/SKILL.md": True,
        "memory/2026-03-14.md": False,
        "@memory/../MEMORY.md": False,
        (root / "MEMORY.md").as_uri(): False,
        "/workspace/MEMORY.md": False,
        "shortcut.txt": False,
        "memory/.history/1.json": False,
    }
    assert {path: openclaw(root, "readable", path=path, session="group")["readable"] for path in expected} == expected
