"""Living in a git repository that two machines write to."""

import glob
import os
import subprocess
from collections.abc import Collection
from contextlib import suppress
from os.path import lexists
from pathlib import PurePosixPath
from typing import NamedTuple

from .errors import WorkspaceError
from .layout import Workspace
from .notes.blocks import Kind, split_blocks
from .privacy.marks import git_conflicts


class Unsettled(NamedTuple):
    path: str
    line: int

    def __str__(self) -> str:
        remedy = "keep the lines that are true, and delete those of <<<<<<<, ======= and >>>>>>>"
        return f"{self.path}:{self.line} has the marks of a git conflict; {remedy}"


def is_in_git(workspace: Workspace) -> bool:
    return any(lexists(folder / ".git") for folder in (workspace.memory_dir, *workspace.memory_dir.parents))


def ignored_by_git(workspace: Workspace, paths: Collection[str]) -> set[str]:
    """Those of the notes that git leaves out. If git is there and can't say, that is taken to be all of them."""
    if not (paths and is_in_git(workspace)):
        return set()
    # Git refuses the whole question for one path that is outside the repository.
    inside = [path for path in paths if not workspace.outside().holds(path)]
    command = ["git", "-C", workspace.root, "-c", "core.fsmonitor=", "check-ignore", "--stdin", "-z"]
    with suppress(OSError):
        done = subprocess.run(command, input=os.fsencode("\0".join(inside)), capture_output=True, check=False)
        if done.returncode in (0, 1):
            return set(paths).difference(inside) | set(os.fsdecode(done.stdout).split("\0")[:-1])
    return set(paths)


def merge_by_union(workspace: Workspace, *paths: str) -> None:
    """Have git keep both machines' lines in these files of ours, if they exist, where it would report a conflict."""
    present = [path for path in paths if (workspace.root / path).exists()]
    if not (present and is_in_git(workspace)):
        return
    # All at once, so that two machines write the same file.
    wanted = [f"{glob.escape(PurePosixPath(path).name)} merge=union".encode() for path in paths]
    file = workspace.memory_dir / ".gitattributes"
    if not file.is_symlink():
        with suppress(OSError), file.open("a+b") as attributes:
            attributes.seek(0)
            old = attributes.read()
            if missing := [line for line in wanted if line.split()[0] not in old]:
                attributes.write(b"\n" * (old[-1:] not in b"\n") + b"\n".join([*missing, b""]))


def unsettled(workspace: Workspace, path: str) -> list[Unsettled]:
    """The conflicts that a merge left in a note. One that a code block shows whole is an example."""
    with suppress(WorkspaceError):  # A note that can't be read is named elsewhere.
        if "<<<<<<<" in (text := workspace.read(path)):
            lines = text.split("\n")
            code = [range(start, end) for kind, start, end in split_blocks(lines) if kind is Kind.CODE]
            shown = {number for block in code for number in block}
            return [Unsettled(path, span.start + 1) for span in git_conflicts(lines) if not shown.issuperset(span)]
    return []
