"""JSON that people edit, and the versioned state files that we keep."""

import json
import logging
import os
import tempfile
import time
from pathlib import Path
from typing import Any

import json5

from .errors import MemsearchError, WorkspaceError

log = logging.getLogger("agent_memsearch")


def parse_json(text: str, name: str, error: type[MemsearchError] = WorkspaceError) -> Any:
    """Parse JSON as people type it: comments and trailing commas are fine, a repeated key is not."""
    try:
        return json5.loads(text, allow_duplicate_keys=False)
    except (ValueError, RecursionError) as cause:
        detail = "it is nested too deeply" if isinstance(cause, RecursionError) else str(cause)
        raise error(f"{name} is not valid JSON ({detail.replace('<string>:', 'line ')}); correct it") from None


def private_folder(path: Path) -> Path:
    """Make a folder that only its owner can open and that git ignores."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.stat().st_mode & 0o077:
        path.chmod(0o700)
    ignore = path / ".gitignore"
    if not ignore.exists() or ignore.read_bytes() != b"*\n":
        ignore.write_bytes(b"*\n")
    return path


def replace_file(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Write a file whole or not at all. Not for notes, which others may be appending to."""
    handle, scratch = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".tmp")
    try:
        with os.fdopen(handle, "wb") as file:
            os.fchmod(handle, mode)
            file.write(data)
            file.flush()
            os.fsync(handle)
        Path(scratch).replace(path)
    finally:
        Path(scratch).unlink(missing_ok=True)


def read_state(path: Path, version: int = 1) -> dict[str, Any]:
    """A state file's fields, or none if it is absent. A damaged or foreign file is kept aside."""
    try:
        state = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError):
        state = None
    if isinstance(state, dict) and isinstance(written := state.pop("memsearch_format", None), int):
        if written > version:
            raise WorkspaceError(f"{path} was written by a newer memsearch; upgrade memsearch")
        return state
    keep_aside(path)
    return {}


def write_state(path: Path, state: dict[str, Any], version: int = 1) -> None:
    replace_file(path, json.dumps({"memsearch_format": version, **state}, indent=1).encode())


def keep_aside(path: Path) -> None:
    aside = path.with_name(f"{path.name}.kept-{time.time_ns()}")
    path.rename(aside)
    log.warning("%s is damaged or another tool's; kept it as %s and started afresh", path, aside.name)
