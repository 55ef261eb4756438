"""The twin of `Engine` that has the daemon do the work. Where no daemon can, it does it in this process."""

from __future__ import annotations

import json
import logging
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import TypeAdapter

from ...indexer.index_report import IndexReport
from ...retrieval.results import About, Context, SearchResults
from ...workspace import errors
from ...workspace.layout import Workspace
from ...workspace.sessions import Session
from ..json_form import as_json
from ..requests import Query, Status
from .client import LateError, call, relevant_variables
from .paths import NoDaemonError

if TYPE_CHECKING:
    from ..engine import Engine

log = logging.getLogger("agent_memsearch")
R = TypeVar("R")

_HANDING_OVER_SECONDS = 0.3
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

    def _request(self, op: str, arguments: Mapping[str, Any], deadline: float | None) -> dict[str, Any]:
        settings = self._workspace.settings.model_dump(exclude_unset=True)
        return {
            "op": op,
            "arguments": as_json(arguments),
            "deadline": deadline,
            "root": str(self._workspace.root),
            "settings": json.dumps(settings, default=lambda clock: f"{clock:%H:%M}"),
            "env": relevant_variables(self._env),
            "cwd": str(Path.cwd()),
            "today": self._today.isoformat(),
            "warned": list(self._warned),
        }

    def _ask(
        self, op: str, arguments: Mapping[str, Any], deadline: float | None = None, *, give_up: bool = False
    ) -> dict[str, Any]:
        """The reply, with its warnings logged and its error raised. It has no `result` if the daemon can't help."""
        try:
            request = self._request(op, arguments, deadline)
            reply = call(request, self._env, start=True, deadline=deadline if give_up else None)
        except (
            NoDaemonError,
            FileNotFoundError,
            TypeError,
        ):  # Also a working folder that is gone, or a text that isn't.
            return {}
        for warning in reply.get("warnings", ()):
            log.warning("%s", warning)
        self._warned.update(reply.get("warned", ()))
        if "error" in reply:
            raise getattr(errors, reply["error"])(reply["message"])
        return reply

    def _read(self, op: str, kind: type[R], query: Query, **more: Any) -> R:
        deadline = None if query.timeout is None else time.monotonic() + query.timeout
        arguments = {"query": query, **more}
        reply = self._ask(op, arguments, deadline, give_up=kind is Context)
        if "unprepared" in reply:
            self._local().prepare(query)
            reply = self._ask(op, arguments)
        if "result" in reply:
            return from_json(kind, reply["result"])
        local = self._local()
        left = None if deadline is None else max(deadline - time.monotonic(), 0)
        return getattr(local, op)(replace(query, timeout=left), **more)

    def search(self, query: Query) -> SearchResults:
        return self._read("search", SearchResults, query)

    def about(self, query: Query) -> About:
        return self._read("about", About, query)

    def context(self, query: Query, budget: int, conversation: str | None) -> Context:
        try:
            return self._read("context", Context, query, budget=budget, conversation=conversation)
        except LateError:
            return Context()

    def reset_conversation(self, conversation: str, ceiling: Session) -> None:
        if "result" not in self._ask("reset_conversation", {"conversation": conversation, "session": ceiling}):
            self._local().reset_conversation(conversation, ceiling)

    def status(self, session: Session) -> Status:
        reply = self._ask("status", {"session": session})
        return from_json(Status, reply["result"]) if "result" in reply else self._local().status(session)

    def index(self, session: Session, rebuild: bool) -> IndexReport:
        """Done here, where it can draw its bar, be interrupted, and slow nobody's queries. The daemon then warms up."""
        report = self._local().index(session, rebuild)
        with suppress(LateError, NoDaemonError, FileNotFoundError):
            request = self._request("search", {"query": Query("warm up", session, 1)}, None)
            call(request, self._env, start=True, deadline=time.monotonic() + _HANDING_OVER_SECONDS)
        return report
