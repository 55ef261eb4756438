"""A request, as JSON, to its reply. Everything about the caller comes with the request, and none of it is kept."""

import json
import time
from collections.abc import Callable
from datetime import date, datetime, timedelta, timezone
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...retrieval.context import DEFAULT_BUDGET
from ...retrieval.results import Context
from ...workspace import errors
from ...workspace.layout import Workspace
from ...workspace.locate import find_workspace
from ...workspace.runs import record_run
from ...workspace.sessions import Session
from ...workspace.settings import Settings
from ..json_form import as_json
from ..reading import Reading
from ..requests import Query
from . import caller_warnings
from .remote_engine import from_json
from .warm_engine import UnpreparedError, WarmEngine

Request = dict[str, Any]


def answer(request: Request) -> dict[str, Any]:
    """One of `result`, `error`, `unprepared` and `declined`, with the warnings that the work gave."""
    warned = set(request.get("warned", ()))
    with caller_warnings.collected() as warnings:
        try:
            reply = _quick(request) if request["op"] == "quick" else {"result": as_json(_remote(request, warned))}
        except UnpreparedError:
            reply = {"unprepared": True}
        except errors.MemsearchError as error:
            name = type(error).__name__
            reply = {"error": name, "message": str(error)} if hasattr(errors, name) else {"declined": True}
    return {**reply, "warnings": warnings, "warned": list(warned)}


def _seconds_left(request: Request) -> float | None:
    """The monotonic clock is the machine's, so the time that a request spent in the queue counts."""
    return None if request["deadline"] is None else max(request["deadline"] - time.monotonic(), 0.0)


@lru_cache(maxsize=64)
def _settings(text: str) -> Settings:
    return Settings.model_validate(json.loads(text))


def _remote(request: Request, warned: set[str]) -> object:
    """A call of `RemoteEngine`, whose `Memory` has checked the arguments and applied the session's ceiling."""
    workspace = Workspace(Path(request["root"]), _settings(request["settings"]))
    engine = WarmEngine(workspace, request["env"], Path(request["cwd"]), date.fromisoformat(request["today"]), warned)
    given = request["arguments"]

    def query() -> Query:
        return from_json(Query, given["query"] | {"timeout": _seconds_left(request)})

    methods: dict[str, Callable[[], object]] = {
        "search": lambda: engine.search(query()),
        "about": lambda: engine.about(query()),
        "context": lambda: engine.context(query(), given["budget"], given["conversation"]),
        "reset_conversation": lambda: engine.reset_conversation(given["conversation"], Session(given["session"])),
        "status": lambda: engine.status(Session(given["session"])),
    }
    return methods[request["op"]]()


class _Caller(Reading):
    """The `Memory` that the caller would have opened, had it taken the time to import one."""

    def __init__(self, request: Request) -> None:
        self._cwd = Path(request["cwd"])
        self._machine_zone = timezone(timedelta(seconds=request["utc_offset"]))
        root = find_workspace(request["workspace"], request["env"], self._cwd)
        super().__init__(root, today=request["today"], env=request["env"])

    def today(self) -> date:
        if self._today or self.workspace.named_zone:
            return super().today()
        return datetime.now(self._machine_zone).date()

    @property
    def _engine(self) -> WarmEngine:
        return WarmEngine(self.workspace, self.env, self._cwd, self.today(), self._warned)

    def covers(self, project: str) -> bool:
        folder = (self._cwd / project).resolve()
        root, mapped = self.workspace.root, self.workspace.settings.project_dirs
        return any(folder.is_relative_to((root / Path(name).expanduser()).resolve()) for name in (".", *mapped))


def _quick(request: Request) -> dict[str, Any]:
    memory, given = _Caller(request), request["arguments"]
    if not memory.workspace.settings.daemon:
        return {"declined": True}
    if request["project"] is not None and not memory.covers(request["project"]):
        return {"result": as_json(Context())}
    budget = DEFAULT_BUDGET if given["budget"] is None else given["budget"]
    block = memory.context(**(given | {"budget": budget}), timeout=_seconds_left(request))
    if request["job"]:
        with caller_warnings.collected():  # The record is for main's eyes, and so is anything that is wrong with it.
            record_run(memory.workspace, request["job"])
    return {"result": as_json(block)}
