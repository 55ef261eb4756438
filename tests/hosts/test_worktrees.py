"""The checkouts of one git repository are one project, for recall, capture and `connect`."""

import json
import os
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
from chat_support import claude_hook, git, record, repository, transcript, worktree

from agent_memsearch.api import Memory
from agent_memsearch.hosts.connect.wiring import Host, connect, disconnect
from support import write


def mapping(root, *projects):
    write(root, {".memsearch/config.json": json.dumps({"project_dirs": list(map(str, projects))})})
    return Memory(root).workspace


@pytest.mark.parametrize("kind", ["plain", "bare", "git folder apart", "submodule"])
def test_every_checkout_is_covered_whichever_is_mapped(root, tmp_path, kind):
    options = ["--separate-git-dir", tmp_path / "apart"] if kind == "git folder apart" else []
    main = repository(tmp_path / "shop 店", *options)
    if kind == "bare":
        git(tmp_path, "clone", "--bare", main, "shop.git")
        main = worktree(tmp_path / "shop.git", tmp_path / "trunk")
    if kind == "submodule":
        git(repository(tmp_path / "outer"), "submodule", "add", main, "inner")
        main = tmp_path / "outer/inner"
    first, second = worktree(main, tmp_path / "first"), worktree(main, tmp_path / "second ")
    git(tmp_path, "clone", main, "clone")
    for mapped in (main, first):
        covers = mapping(root, mapped).covers
        assert covers(first) and covers(second / "src") and not covers(tmp_path / "clone") and not covers(tmp_path)
    assert mapping(root, first).covers(main) == (kind in ("plain", "bare"))


def test_a_mapped_folder_above_or_below_the_top_keeps_its_extent(root, tmp_path):
    main = repository(tmp_path / "code/shop")
    branch = worktree(main, tmp_path / "branch")
    (branch / ".git").write_text("gitdir: ../code/shop/.git/worktrees/branch\r\n")
    (tmp_path / "link").symlink_to(branch)
    assert mapping(root, tmp_path / "code").covers(repository(tmp_path / "link/vendored"))
    covers = mapping(root, main / "src").covers
    assert [covers(branch / name) for name in ("src", "docs", "")] == [True, False, False]


def test_a_folder_cannot_make_itself_a_worktree(root, tmp_path):
    main = repository(tmp_path / "shop")
    copied = shutil.copytree(worktree(main, tmp_path / "branch"), tmp_path / "copied")
    claiming = write(tmp_path / "claiming", {".git/worktrees/x/gitdir": f"{main}/.git\n"})
    damaged = write(tmp_path / "damaged", {".git": b"gitdir: \xff\x00\n"})
    shutil.rmtree(worktree(main, tmp_path / "reused"))
    folders = (copied, claiming, damaged, repository(tmp_path / "reused"))
    assert list(filter(mapping(root, main).covers, folders)) == []


def test_a_worktree_is_served_recalled_in_and_captured(root, tmp_path):
    home, main = Path(os.environ["HOME"]), repository(tmp_path / "shop")
    first, second = worktree(main, tmp_path / "first"), worktree(main, tmp_path / "second")
    connect(Memory(write(root, {"MEMORY.md": "- Staging listens on port 8443.\n"})), Host.CLAUDE_CODE, project=first)
    assert list(json.loads((home / ".claude.json").read_text())["projects"]) == [str(main)]
    assert "8443" in claude_hook(root, "UserPromptSubmit", cwd=str(second), prompt="Which port does staging use?")

    when = {"cwd": str(second), "timestamp": datetime.now(UTC).isoformat()}
    transcript(home / ".claude/projects/second", [record("user", "We decided to move invoices to PostgreSQL.", **when)])
    assert "PostgreSQL" in str(Memory(root).capture().changes)

    disconnect(Memory(root), Host.CLAUDE_CODE)
    assert json.loads((home / ".claude.json").read_text()) == {} and not Memory(root).workspace.covers(second)
