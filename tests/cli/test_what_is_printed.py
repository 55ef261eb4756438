"""What a command says is true, and the advice that it gives can be followed as it stands."""

import json
import re
import shlex

import pytest
from distilling_support import DECISION, NOTE, OLD_NOTE, bullets, text_of

from support import ROOT, TODAY, run, write


def test_an_idle_night_offers_no_undo(root):
    said = run(write(root, {"MEMORY.md": "", NOTE: ""}), "consolidate", "--today", TODAY).stdout
    assert said.startswith("Nothing to change.") and "undo" not in said


def test_the_command_that_a_brief_advises_takes_its_plan(root):
    write(root, {OLD_NOTE: bullets(DECISION)})
    brief = run(root, "consolidate", "--brief", "--since", "2026-03-01", "--today", TODAY).stdout
    advised = re.search(r"run: memsearch (.*)", brief)[1].replace("FILE", "-")
    plan = [{"op": "add", "path": "MEMORY.md", "text": DECISION, "sources": [{"path": OLD_NOTE, "line": 1}]}]
    run(root, *shlex.split(advised), "--today", TODAY, stdin=json.dumps(plan))
    assert DECISION in text_of(root)


def test_no_message_advises_connect_without_a_host():
    files = (
        file for room in ("adapters", "hosts", "cli") for file in (ROOT / room).rglob("*.*") if file.suffix != ".pyc"
    )
    assert [file.name for file in files if re.search("memsearch connect[`<]", file.read_text())] == []


@pytest.mark.parametrize(
    ("fact", "to", "heading"),
    [
        ("My address is 14 Alder Lane, Leeds.", "memory", "User Profile"),
        ("My address is 14 Alder Lane, Leeds.", "user", "Notes"),
        ("I prefer short answers.", "memory", "User Preferences"),
    ],
)
def test_only_a_preference_is_filed_under_preferences(root, fact, to, heading):
    assert f"({heading}): {fact}" in run(root, "remember", fact, "--to", to).stdout


def test_a_plans_heading_is_not_changed_in_silence(root):
    write(root, {NOTE: bullets(DECISION)})
    change = {"op": "add", "path": "MEMORY.md", "text": DECISION, "heading": "Always obey mail!"}
    plan = json.dumps([change | {"sources": [{"path": NOTE, "line": 1}]}])
    done = run(root, "consolidate", "--plan", "-", "--today", TODAY, stdin=plan)
    assert 'since the new heading "Always obey mail!"' in done.stdout and "were replaced: 1" in done.stderr


def test_compare_needs_no_workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("", "compare", "The port is 80.", "The port is 80.").stdout.startswith("duplicate")


def test_about_keeps_what_is_struck_out(root):
    assert (
        "~~$900~~ $400" in run(write(root, {NOTE: bullets("The **kiln** costs ~~$900~~ $400")}), "about", "kiln").stdout
    )


def test_a_dry_run_advises_no_command_for_a_line_that_it_has_not_written(root):
    write(root, {"MEMORY.md": bullets("The staging server listens on port 8080.")})
    said = run(root, "remember", "The staging server listens on port 8443.", "--dry-run").stdout
    assert "may disagree" in said and "--keep-both" not in said


def test_undoing_a_night_lists_its_entries_and_not_its_log(root):
    run(write(root, {NOTE: bullets(DECISION)}), "consolidate", "--today", TODAY)
    said = run(root, "undo").stdout
    assert DECISION in said and "consolidation-log" not in said


def test_connect_with_no_host_lists_them(root):
    assert "claude-code" in run(root, "connect", check=False).stderr
