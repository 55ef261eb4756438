"""Has the daemon answer a request. Where no daemon can, it is answered in this process."""

from __future__ import annotations

import json
import logging
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import TypeAdapter

from ...indexer.index_report import IndexReport
from ...retrieval.results import About, Context, SearchResults
from ...workspace import errors
from ...workspace.layout import Workspace
from ...workspace.sessions import Session
from ..json_form import as_json
from ..requests import Request, Status
from .client import LateError, call, read_call
from .paths import NoDaemonError

if TYPE_CHECKING:
    from ..engine import Engine

log = logging.getLogger("agent_memsearch")

R = TypeVar("R")
_HANDING_OVER_SECONDS = 0.3
_ANSWERS = {"search": SearchResults, "context": Context, "about": About, "status": Status}
_adapter = cache(TypeAdapter)


def from_json(kind: type[R], value: Any) -> R:
    """The record that `as_json` was given."""
    return _adapter(kind).validate_python(value)


class RemoteEngine:
    def __init__(
        self, workspace: Workspace, env: Mapping[str, str], today: date, warned: set[str], local: Callable[[], Engine]
    ) -> None:
        self._workspace = workspace
        self._env = env
        self._today = today
        self._warned = warned
        self._local = local

    def _call(self, request: Request, deadline: float | None) -> dict[str, Any]:
        settings = self._workspace.settings.model_dump(exclude_unset=True)
        return read_call(
            as_json(request),
            self._env,
            deadline,
            workspace=str(self._workspace.root),
            settings=json.dumps(settings, default=lambda clock: f"{clock:%H:%M}"),
            today=self._today.isoformat(),
            chat=self._workspace.group,
            warned=list(self._warned),
        )

    def _ask(self, request: Request, deadline: float | None) -> dict[str, Any]:
        """The reply, with its warnings logged and its error raised. It has no `result` if the daemon can't help."""
        give_up = deadline if request.op == "context" else None
        try:
            reply = call(self._call(request, deadline), self._env, start=True, deadline=give_up)
        except (NoDaemonError, FileNotFoundError, TypeError):  # Also a working folder that is gone, or no real text.
            return {}
        for warning in reply.get("warnings", ()):
            log.warning("%s", warning)
        self._warned.update(reply.get("warned", ()))
        if "error" in reply:
            raise getattr(errors, reply["error"])(reply["message"])
        return reply

    def answer(self, request: Request, deadline: float | None) -> Any:
        try:
            reply = self._ask(request, deadline)
        except LateError:
            return Context()
        if "unprepared" in reply:
            self._local().prepare(request)
            reply = self._ask(request, None)
        if "result" not in reply:
            return self._local().answer(request, deadline)
        return reply["result"] and from_json(_ANSWERS[request.op], reply["result"])

    def index(self, session: Session, rebuild: bool) -> IndexReport:
        """Done here, where it can draw its bar, be interrupted, and slow nobody's queries. The daemon then warms up."""
        report = self._local().index(session, rebuild)
        with suppress(LateError, NoDaemonError, FileNotFoundError):
            warm_up = self._call(Request("search", session, "warm up", k=1), None)
            call(warm_up, self._env, start=True, deadline=time.monotonic() + _HANDING_OVER_SECONDS)
        return report
