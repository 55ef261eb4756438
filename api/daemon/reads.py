"""A read that `Memory` has the daemon do: both ends of the call."""

import json
import logging
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ...retrieval.results import About, Context, SearchResults
from ...workspace import errors
from ...workspace.layout import Workspace
from ...workspace.settings import Settings
from ..json_form import as_json
from ..requests import Request, Status
from .callers import Caller, DeclinedError, serving
from .client import ask

log = logging.getLogger("agent_memsearch")

_ANSWERS = {"search": SearchResults, "context": Context, "about": About, "status": Status}
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def read_in_daemon(request: Request, workspace: Workspace, env: Mapping[str, str], warned: set[str]) -> Any:
    """The answer, with its warnings logged and its error raised. Raises `DeclinedError` if the daemon can't help."""
    settings = json.dumps(workspace.settings.model_dump(exclude_unset=True), default=lambda clock: f"{clock:%H:%M}")
    call = {"op": "read", "request": as_json(request), "env": dict(env), "warned": list(warned)}
    reply = ask(call | {"root": str(workspace.root), "group": workspace.group, "settings": settings}, env, start=True)
    if reply is None:
        raise DeclinedError
    for warning in reply["warnings"]:
        log.warning("%s", warning)
    warned.update(reply["warned"])
    if "error" in reply:
        raise getattr(errors, reply["error"])(reply["message"])
    return _adapter(_ANSWERS.get(request.op)).validate_python(reply["result"])


@lru_cache(maxsize=64)
def _settings(text: str) -> Settings:
    return Settings.model_validate(json.loads(text))


def serve_read(call: dict[str, Any]) -> dict[str, Any]:
    from ..engine import Engine
    from .resident import ResidentIndexes

    request, warned = _adapter(Request).validate_python(call["request"]), set(call["warned"])
    with serving(Caller(call["env"])) as caller:
        try:
            workspace = Workspace(Path(call["root"]), _settings(call["settings"]), call["group"])
            reply = {"result": as_json(Engine(ResidentIndexes(workspace, caller.env), warned).answer(request))}
        except errors.MemsearchError as error:
            known = next(kind for kind in type(error).__mro__ if kind.__module__ == errors.__name__)
            reply = {"error": known.__name__, "message": str(error)}
    return reply | {"warnings": caller.warnings, "warned": list(warned)}
