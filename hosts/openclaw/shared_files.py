"""Which files OpenClaw may give to a turn that isn't the owner's. A file that we don't know is private."""

import os
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from urllib.parse import unquote

from ...workspace.files.text import read_text, regular
from ...workspace.files.tilde import expanded
from ...workspace.layout import Workspace
from ...workspace.notes.entries import shared_lines
from ...workspace.privacy.sessions import Session
from ...workspace.secrets.masking import redact

# The agent's standing orders, which OpenClaw means for every kind of session.
_INSTRUCTIONS = ("agents.md", "tools.md", "heartbeat.md", "bootstrap.md")


def shared_text(text: str) -> str:
    """The text without its marked parts, and with secrets masked."""
    return redact("\n".join(line for _, line in shared_lines(text)))


def _is_skill(path: Path, workspace: Workspace) -> bool:
    """Whether it is a page of a skill, which the agent must read to use that skill."""
    folders = (folder for folder in path.parents if not workspace.root.is_relative_to(folder))
    return path.suffix == ".md" and any((folder / "SKILL.md").is_file() for folder in folders)


def _is_shared(path: Path, workspace: Workspace, session: Session, today: date) -> bool:
    """`path` has no link in it."""
    if path.is_relative_to(workspace.root) and (note := workspace.note(workspace.relative(path))):
        return workspace.sees(session, note, today)
    # A second name for a file may be one for MEMORY.md.
    if workspace.outside().holds(str(path)) or (path.is_file() and path.stat().st_nlink > 1):
        return False
    instructs = path.parent == workspace.root and path.name.casefold() in _INSTRUCTIONS
    return instructs or _is_skill(path, workspace)


def _path_of(named: str, workspace: Workspace) -> Path:
    """By the spellings that OpenClaw's `read` takes. In a sandbox, the workspace is /workspace."""
    named = named.strip().removeprefix("@")
    named = unquote(named.removeprefix("file://")) if named.startswith("file://") else named
    path = workspace.root / expanded(named)
    if not path.exists() and path.is_relative_to("/workspace"):
        path = workspace.root / path.relative_to("/workspace")
    return Path(os.path.realpath(os.path.normpath(path)))


def may_read(named: str, workspace: Workspace, session: Session, today: date) -> bool:
    """Whether OpenClaw's `read` may give the session this whole file."""
    if "\0" in named or not _is_shared(path := _path_of(named, workspace), workspace, session, today):
        return False
    text = regular(read_text(path)) if path.is_file() else ""
    shown = shared_text(text) if path.is_relative_to(workspace.root) and not _is_skill(path, workspace) else text
    return shown.split() == text.split()


def for_the_prompt(file: Mapping[str, str], workspace: Workspace, session: Session, today: date) -> str | None:
    """What the session may have of one of OpenClaw's start-up files, given its `path` and `content`."""
    path = Path(os.path.realpath(workspace.root / file["path"]))
    # The agent's orders may be kept elsewhere and linked, or come from subfolders by a setting.
    instructs = Path(file["path"]).name.casefold() in _INSTRUCTIONS and path.name.casefold() in _INSTRUCTIONS
    return shared_text(file["content"]) if instructs or _is_shared(path, workspace, session, today) else None
