"""Finding the workspace when the caller doesn't name one."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from .errors import WorkspaceError
from .files.tilde import expanded
from .privacy.layers import Layer, Rules, classify
from .settings import CONFIG_PATH

log = logging.getLogger("agent_memsearch")


class NoWorkspaceError(WorkspaceError):
    """None was named, and none was found."""


def openclaw_state_dir(env: Mapping[str, str]) -> Path:
    if named := env.get("OPENCLAW_STATE_DIR"):
        return expanded(named)
    home = expanded(env.get("OPENCLAW_HOME") or env.get("HOME") or Path.home())
    profile = env.get("OPENCLAW_PROFILE") or "default"
    return home / (".openclaw" if profile == "default" else f".openclaw-{profile}")


def _is_workspace(folder: Path) -> bool:
    with suppress(OSError):
        if (folder / CONFIG_PATH).is_file():
            return True
        # From inside memory/, its own MEMORY.md must not hide the workspace above.
        if folder.name != "memory" and any(path.name.casefold() == "memory.md" for path in folder.iterdir()):
            return True
        paths = (path for pattern in ("*", "*/*") for path in (folder / "memory").glob(pattern))
        notes = (classify(path.relative_to(folder).as_posix(), Rules()) for path in paths)
        return any(note and note.layer in (Layer.DAILY, Layer.LONG_TERM) for note in notes)
    return False


def find_workspace(named: str | Path | None, env: Mapping[str, str], cwd: Path | None = None) -> Path:
    """The named folder, else `MEMSEARCH_WORKSPACE`, else the nearest workspace upward of `cwd`, else OpenClaw's."""
    if named := named or env.get("MEMSEARCH_WORKSPACE"):
        root = Path(cwd or "", expanded(named)).absolute()
        if not root.is_dir():
            raise WorkspaceError(f"the workspace {root} is not a folder; check the path, or run `memsearch init` there")
        return root
    cwd = cwd or Path.cwd()
    # An imported MEMORY.md lies deep inside another workspace's memory folder, so that workspace wins.
    found = [folder for folder in (cwd, *cwd.parents) if _is_workspace(folder)]
    if found:
        return next((outer for outer in found[1:] if found[0].is_relative_to(outer / "memory")), found[0])
    root = Path(env.get("OPENCLAW_WORKSPACE_DIR") or openclaw_state_dir(env) / "workspace")
    if not root.is_dir():
        raise NoWorkspaceError(f"no workspace in or above {cwd}; pass --workspace, or run `memsearch init`")
    log.warning("using OpenClaw's workspace %s", root)
    return root
