"""The versioned JSON files in which we keep state. docs/formats.md lists them."""

import json
import logging
import time
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from .errors import WorkspaceError
from .files.jsonfiles import replace_file
from .layout import Workspace

log = logging.getLogger("agent_memsearch")

FORMAT = 1
T = TypeVar("T")

_adapter = cache(TypeAdapter)


def read_state(path: Path) -> dict[str, Any]:
    """A state file's fields, or none if it is absent. A damaged or foreign file is kept aside."""
    try:
        state = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError):
        state = None
    if isinstance(state, dict) and isinstance(written := state.pop("memsearch_format", None), int):
        if written > FORMAT:
            raise WorkspaceError(f"{path} was written by a newer memsearch; upgrade memsearch")
        return state
    _keep_aside(path)
    return {}


def _keep_aside(path: Path) -> None:
    aside = path.with_name(f"{path.name}.kept-{time.time_ns()}")
    path.rename(aside)
    log.warning("%s is damaged or another tool's; kept it as %s and started afresh", path, aside.name)


def load_state(kind: type[T], path: Path) -> T | None:
    """The file's fields as that model or dataclass. None if they don't fit it, and then the file is kept aside."""
    try:
        return _adapter(kind).validate_python(read_state(path))
    except ValidationError:
        if path.exists():
            _keep_aside(path)
        return None


def save_state(state: object, path: Path) -> None:
    fields = _adapter(type(state)).dump_python(state, mode="json")
    replace_file(path, json.dumps({"memsearch_format": FORMAT, **fields}, indent=1).encode())


class StateFile(BaseModel):
    """What the file `FILE` in memory/.state holds. Every field has a default, for when there is no file."""

    FILE: ClassVar[str]

    @classmethod
    def path(cls, workspace: Workspace) -> Path:
        return workspace.memory_dir / ".state" / cls.FILE

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        return load_state(cls, cls.path(workspace)) or cls()

    def save(self, workspace: Workspace) -> None:
        save_state(self, workspace.state_file(self.FILE))
