"""The layer table, links, and finding the workspace."""

import json
import os
from datetime import date

import pytest

from agent_memsearch.api import Memory
from agent_memsearch.workspace.errors import InputError, SettingsError, WorkspaceError
from agent_memsearch.workspace.privacy.sessions import Session
from support import TODAY, write

MAIN, GROUP, ALL = "main", "main group", "main group subagent"
TABLE = {
    "MEMORY.md": ("long-term", MAIN),
    "memory.md": ("long-term", MAIN),
    "memory/MEMORY.md": ("long-term", MAIN),
    "USER.md": ("profile", GROUP),
    "soul.MD": ("profile", GROUP),
    "IDENTITY.md": ("profile", GROUP),
    "memory/2026-03-15.md": ("daily", ALL),
    "memory/2026-3-15.md": ("daily", ALL),
    "memory/20260315.MD": ("daily", ALL),
    "memory/2026-03-14.md": ("daily", GROUP),
    "memory/daily/2026-03-15.md": ("daily", ALL),
    "memory/processed/2026-01-02.md": ("daily", GROUP),
    "memory/archive/2026-01/2026-01-03.md": ("daily", GROUP),
    "memory/Archives/2026-01-04.md": ("daily", GROUP),
    "memory/private/2026-03-15.md": ("daily", MAIN),
    "memory/archive/Private/2026-03-15.md": ("daily", MAIN),
    "memory/2026-03-15-chat.md": ("daily", MAIN),
    "memory/2026-03-15-0930.md": ("daily", MAIN),
    "memory/2026-03-15 (1).md": ("daily", MAIN),
    "memory/2026-02-30.md": ("other", MAIN),
    "memory/people/Zoë Müller.md": ("other", MAIN),
    "memory/USER.md": ("other", MAIN),
    "memory/imports/codex/MEMORY.md": ("other", MAIN),
    "memory/archives/MEMORY-2026-03-01-old.md": ("other", MAIN),
    "memory/MEMORY-backup-2026-03-01.md": ("other", MAIN),
    "memory/dreaming/light/2026-03-15.md": ("other", MAIN),
    "memory/archive/dreaming/2026-03-15.md": ("other", MAIN),
}
NO_PART_OF_MEMORY = [
    "AGENTS.md",
    "DREAMS.md",
    "skills/x/MEMORY.md",
    "memory/.dreams/2026-03-15.md",
    "memory/.2026-03-15.md",
    "memory/2026-03-15.md.tmp",
    "memory/embeddings/2026-03-15.md",
    "memory/state.json",
]


def seen(root, session="group", **settings):
    write(root, {".memsearch/config.json": json.dumps(settings)})
    workspace = Memory(root).workspace
    return {n.path for n in workspace.notes() if workspace.sees(Session(session), n, date.fromisoformat(TODAY))}


def test_the_layer_table(root):
    write(root, dict.fromkeys([*TABLE, *NO_PART_OF_MEMORY], "- x"))
    assert {n.path: n.layer for n in Memory(root).workspace.notes()} == {p: row[0] for p, row in TABLE.items()}
    for session in Session:
        assert seen(root, session) == {path for path, (_, who) in TABLE.items() if session in who}


def test_sharing_everything_still_keeps_long_term_and_private_folders(root):
    write(root, dict.fromkeys([*TABLE, "memory/consolidation-log.md"], "- x"))
    kept = seen(root, "main") - seen(root, shared_paths=["**"])
    named = {path for path in TABLE if path.lower().endswith("memory.md") or "private/" in path.lower()}
    assert kept == named | {"memory/consolidation-log.md"}
    assert seen(root, "subagent", shared_paths=["**"]) == seen(root, "subagent")


@pytest.mark.parametrize(
    "glob",
    [
        "memory/team/pay.md",
        "team/pay.md",
        "./memory/team/PAY.md",
        "memory\\team\\pay.md",
        "pay*",
        "{root}/memory/team/p*",
    ],
)
def test_private_paths_win_however_they_are_written(root, glob):
    write(root, {"memory/team/pay.md": "- x", "memory/team/rota.md": "- x"})
    assert seen(root, shared_paths=["team/"], private_paths=[glob.format(root=root)]) == {"memory/team/rota.md"}


def test_group_days(root):
    write(root, dict.fromkeys(["USER.md", "memory/2026-03-12.md", "memory/2026-03-13.md"], "- x"))
    assert seen(root, group_days=2) == {"USER.md", "memory/2026-03-13.md"}
    assert len(seen(root, "main", group_days=2)) == 3


def test_another_memory_dir(root):
    write(root, {"notes/days/2026-03-15.md": "- x", "notes/days/MEMORY.md": "- x", "memory/2026-03-14.md": "- x"})
    assert seen(root, memory_dir="notes/days") == {"notes/days/2026-03-15.md"}
    with pytest.raises(SettingsError, match="out of the workspace"):
        seen(root, memory_dir="..")


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("memory/2026-03-15.md", "MEMORY.md"),
        ("memory/2026-03-15.md", "memory/private/2026-03-01.md"),
        ("memory/2026-03-15.md", "diary.txt"),
        ("memory/2026-03-15.md", "../outside/2026-03-01.md"),
        ("memory/2026-03-15.md", "memory/2026-03-15.md"),
        ("memory/2026-03-15.md", "gone.md"),
        ("USER.md", "MEMORY.md"),
        ("memory/daily", "memory/private"),
        ("memory/daily", "../outside"),
        ("memory/daily", "."),
    ],
)
def test_a_link_shares_nothing_that_its_target_does_not(root, link, target):
    names = ["MEMORY.md", "memory/private/2026-03-01.md", "diary.txt", "../outside/2026-03-01.md"]
    write(root, dict.fromkeys(names, "- secret"))
    (root / link).symlink_to(root / target)
    memory = Memory(root, today=TODAY)
    assert seen(root) == set()
    assert memory.load(session="group").text == ""
    for place in (link, f"{link}/2026-03-01.md", f"{link}/MEMORY.md"):
        with pytest.raises(InputError, match="no note"):
            memory.show(place, session="group")


def test_a_link_out_of_the_workspace_is_not_followed_and_is_reported(root):
    write(root, {"../outside.md": "- x"})
    (root / "memory/topic.md").symlink_to(root.parent / "outside.md")
    scan = Memory(root).workspace.scan()
    assert not scan.notes
    assert "link out of the workspace" in scan.skipped["memory/topic.md"]


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_the_file_behind_long_term_memory_is_private_under_any_name(root, link):
    write(root, {"memory/2026-03-15.md": "- secret"})
    link(root / "memory/2026-03-15.md", root / "MEMORY.md")
    memory = Memory(root, today=TODAY)
    assert seen(root) == set()
    assert "MEMORY.md" in memory.load(session="main").files
    with pytest.raises(InputError):
        memory.show("memory/2026-03-15.md", session="group")


def test_a_pipe_or_a_folder_named_like_a_note_is_passed_over(root):
    os.mkfifo(root / "memory/2026-03-15.md")
    (root / "memory/2026-03-14.md").mkdir()
    assert Memory(root, today=TODAY).load(session="main").files == ()


@pytest.mark.parametrize("sign", ["MEMORY.md", "memory/2026-03-01.md", "memory/daily/2026-03-01.md"])
def test_the_workspace_is_found_upward(root, sign, monkeypatch):
    write(root, {sign: "- x", "memory/imports/codex/MEMORY.md": "- x"})
    for folder in (".", "memory", "memory/imports/codex"):
        monkeypatch.chdir(root / folder)
        assert Memory().workspace.root == root


def test_the_argument_beats_the_variable_which_beats_openclaws_default(root, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    env = {"HOME": str(tmp_path)}
    with pytest.raises(WorkspaceError, match="pass --workspace"):
        Memory(env=env)
    (default := tmp_path / ".openclaw/workspace").mkdir(parents=True)
    assert Memory(env=env).workspace.root == default
    assert str(default) in caplog.text
    env["MEMSEARCH_WORKSPACE"] = str(root)
    assert Memory(env=env).workspace.root == root
    assert Memory(default, env=env).workspace.root == default


def test_the_profile_sets_the_time_zone_unless_that_line_is_private(root):
    write(root, {"USER.md": "- Timezone: Asia/Tokyo <!-- private -->\n- Timezone: Europe/Lisbon"})
    assert str(Memory(root).workspace.zone) == "Europe/Lisbon"
    assert str(Memory(root, env={"MEMSEARCH_TIMEZONE": "Asia/Dubai"}).workspace.zone) == "Asia/Dubai"
