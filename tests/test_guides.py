"""The commands of the README and of the guides are run as they stand, in a home of their own."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
from chat_exports import claude, zipped

from agent_memsearch.workspace.settings import DEFAULT_MODEL
from machine import Machine
from support import MEMSEARCH, ROOT, run, write

DECISION = "Decided to use Caddy instead of nginx as the proxy, because it renews certificates by itself."


@pytest.fixture
def checkout(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("embeddings"))
    return tmp_path


@pytest.fixture
def notes(checkout):
    folder = shutil.copytree(checkout / "examples/workspace", Path.home() / ".openclaw/workspace")
    write(folder.parent, {"openclaw.json": "{}"})
    return write(folder, {f"memory/{date.today()}.md": f"- {DECISION}\n"})


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path / "bin").with_crontab()
    (machine.folder / "memsearch").symlink_to(MEMSEARCH)
    return machine


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def follow(page, checkout, machine):
    """All that the page's commands print. Installing and testing are CI's part."""
    lines = (line for block in blocks(page, "sh") for line in block.splitlines() if "pytest" not in line)
    steps = [re.sub(r".*pip install .* && ", "", line) for line in lines]
    command = [shutil.which("bash"), "-ec", "\n".join(steps)]
    done = subprocess.run(command, cwd=checkout, env=os.environ | machine.env, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("page", ["README.md", "docs/start-with-notes.md"])
def test_the_safe_order_ends_connected_and_scheduled_with_no_note_changed(page, checkout, notes, machine):
    before = {note: note.read_bytes() for note in notes.rglob("*.md")}
    assert f"+- {DECISION}" in follow(page, checkout, machine)
    assert {note: note.read_bytes() for note in notes.rglob("*.md")} == before
    assert "hook claude-code" in (Path.home() / ".claude/settings.json").read_text()
    assert "memsearch_nightly" in machine.table.read_text()


def test_in_the_guide_for_groups_only_the_owner_is_told(checkout, notes, machine):
    printed = follow("docs/start-with-groups.md", checkout, machine)
    assert printed.count("> - The surprise party") == 1 and "penicillin" not in printed
    assert "agent-memsearch" in (notes.parent / "openclaw.json").read_text()


def test_starting_from_nothing_ends_with_the_newer_fact(checkout, machine):
    follow("docs/start-from-nothing.md", checkout, machine)
    assert re.findall(r"\d+ euros", (Path.home() / "notes/MEMORY.md").read_text()) == ["950 euros"]
    assert "memsearch_capture" in machine.table.read_text()


def test_starting_with_chats_finds_what_was_said(checkout, machine):
    (Path.home() / "Downloads").mkdir()
    chats = [claude("Flat", "2025-04-02", "My rent is 1,450 euros.")]
    zipped(Path.home() / "Downloads/export.zip", {"conversations.json": chats})
    printed = follow("docs/start-with-chats.md", checkout, machine)
    assert "User: My rent is 1,450 euros." in printed and "Nothing was sent" in printed


def test_the_api_pages_examples_run(checkout):
    script = "\n".join(blocks("docs/api.md", "python"))
    done = subprocess.run([sys.executable, "-c", script], cwd=checkout, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "<recalled-notes" in done.stdout


def test_the_readmes_opening_is_what_the_example_prints(checkout):
    [shown] = blocks("README.md", "console")
    for command, *lines in (step.strip().split("\n") for step in shown.split("$ memsearch ")[1:]):
        words = shlex.split(command)
        printed = run(checkout / "examples/workspace", *words, env={"MEMSEARCH_MODEL": DEFAULT_MODEL}).stdout
        assert [line for line in lines if line not in printed.split("\n")] == []
        as_group = run(checkout / "examples/workspace", *words[:-1], "group", env={"MEMSEARCH_MODEL": DEFAULT_MODEL})
        assert "MEMORY.md" not in as_group.stdout
