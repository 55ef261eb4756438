"""The files other than daily notes that may hold tasks: pages in the memory folder, and at the workspace's root."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import PurePosixPath

from ...language.lexicon import pattern
from ...workspace.layout import Workspace
from ...workspace.privacy.layers import Layer, looks_like_a_copy

# What these list is for the agent to do every time, or belongs to a code repository.
_INSTRUCTIONS = re.compile(
    "agents|claude|gemini|tools|boot|bootstrap|heartbeat|dreams|skill|readme|changelog|contributing|.*template.*", re.I
)


def names_tasks(title: str) -> bool:
    """Whether a file's name or title says that it is a list of tasks."""
    return pattern("task.file").search(re.sub("[-_.]+", " ", title[:200]).strip()) is not None


def _pages(workspace: Workspace) -> Iterator[str]:
    memory = PurePosixPath(workspace.relative(workspace.memory_dir))
    for note in workspace.notes():
        path = PurePosixPath(note.path)
        undated = note.layer is Layer.OTHER and not note.date and path.is_relative_to(memory)
        if note.layer is Layer.LONG_TERM or (undated and not note.group and not looks_like_a_copy(note.path)):
            yield note.path
    for file in sorted(workspace.root.glob("*.[mM][dD]")):
        if not workspace.by_name(file.name) and file.resolve().is_relative_to(workspace.root) and file.is_file():
            yield file.name


def pages_with_tasks(workspace: Workspace, now: datetime) -> Iterator[tuple[str, bool]]:
    """Each path, with whether it is named as a task file. Any other counts while it is being worked on."""
    recent = (now - timedelta(workspace.settings.project_days)).timestamp()
    for path in _pages(workspace):
        name = PurePosixPath(path)
        named = names_tasks(name.stem) or names_tasks(name.parent.name)
        with suppress(OSError):
            fresh = len(name.parts) <= 3 and (workspace.root / path).stat().st_mtime >= recent
            if (named or fresh) and not _INSTRUCTIONS.fullmatch(name.stem):
                yield path, named
