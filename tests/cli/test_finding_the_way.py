"""`--help`, and `memsearch` with no command."""

import shlex

import pytest
import typer

from agent_memsearch.cli.app import app
from agent_memsearch.cli.overview import LISTED
from machine import Machine
from support import run, write


def test_help_lists_every_command_by_task(root):
    assert set(LISTED) == set(typer.main.get_command(app).commands)
    printed = run(root, "--help").stdout
    assert printed.index("Ask:") < printed.index("memsearch query") < printed.index("For agents and scripts:")
    assert f"Example: {LISTED['forget'].example}" in run(root, "forget", "--help").stdout


@pytest.mark.parametrize("listed", LISTED.values(), ids=list(LISTED))
def test_each_example_parses(listed):
    command, words = typer.main.get_command(app), shlex.split(listed.example)[1:]
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    assert command.make_context(listed.name, words).args == []


def test_with_no_command_it_names_the_next_safe_step(root, tmp_path, monkeypatch):
    machine = Machine(tmp_path / "bin").with_crontab()

    def next_step():
        return run(root, env=machine.env).stdout.partition("Next:\n")[2].strip().partition("  ")[0]

    monkeypatch.chdir(tmp_path)
    assert next_step() == "cd FOLDER && memsearch"
    monkeypatch.chdir(write(root, {"MEMORY.md": "- The boiler is serviced every May.\n"}))
    assert next_step() == 'memsearch query "a question"' and not (root / "memory/embeddings").exists()
    for done, following in (
        ("index", "memsearch audit"),
        ("connect claude-code", "memsearch consolidate --dry-run"),
        ("schedule install", "memsearch ui"),
    ):
        run(root, *done.split(), env=machine.env)
        assert next_step() == following
        assert ("schedule install -w . " in run(root, env=machine.env).stdout) == done.startswith("connect")


def test_a_group_is_told_nothing_of_the_workspace(root):
    before = run(root, env={"MEMSEARCH_SESSION": "group"}).stdout
    write(root, {"MEMORY.md": "- A private fact.\n"})
    assert run(root, env={"MEMSEARCH_SESSION": "group"}).stdout == before and "group session" in before


def test_a_preview_says_why_it_is_empty_and_shows_what_would_wait(root):
    write(root, {"memory/private/2026-01-05.md": "- The user prefers aisle seats on flights.\n"})
    assert "add --since" in run(root, "consolidate", "--dry-run").stderr
    printed = run(root, "consolidate", "--dry-run", "--since", "2026-01-01").stdout
    assert "add in USER.md: The user prefers aisle seats" in printed.partition("would wait for you")[2]
