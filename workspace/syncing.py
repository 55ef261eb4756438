"""Living in a git repository that two machines write to."""

import glob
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
