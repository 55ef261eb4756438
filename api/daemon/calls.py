"""A call, as JSON, to its reply. Everything about the caller comes with the call, and none of it is kept."""

import json
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from ...language.keywords import split_by_match
from ...retrieval.results import Context
from ...workspace import errors
from ...workspace.dates import parse_date
from ...workspace.groups import asker
from ...workspace.layout import Workspace
from ...workspace.locate import find_workspace
from ...workspace.runs import record_run
from ...workspace.settings import Settings, load_settings
from ..host_chat import HostChat
from ..json_form import as_json
from ..opening import open_workspace
from ..requests import Request
from . import caller_warnings
from .remote_engine import from_json
from .warm_engine import UnpreparedError, WarmEngine


@dataclass(frozen=True)
class Call:
    """What `client.read_call` sends. What the caller had no time to work out is None, and is worked out here.

    `deadline` is by the machine's monotonic clock, so time in the queue counts. `job` is the name to record a good
    run under. With `project`, the block is empty unless the workspace covers that folder. `host_chat`
    holds the fields of a `HostChat`. `pieces` asks for each result's text cut at its matches, too.
    """

    op: Literal["read"]
    request: dict[str, Any]
    deadline: float | None
    env: dict[str, str]
    cwd: str
    utc_offset: int
    workspace: str | None
    today: str | None
    settings: str | None = None
    warned: tuple[str, ...] = ()
    job: str | None = None
    project: str | None = None
    chat: str | None = None
    host_chat: dict[str, Any] | None = None
    pieces: bool = False


def answer(fields: dict[str, Any]) -> dict[str, Any]:
    """One of `result`, `error`, `unprepared` and `declined`, with the warnings that the work gave."""
    call = Call(**fields)
    warned = set(call.warned)
    with caller_warnings.collected() as warnings:
        try:
            reply = _read(call, warned)
        except UnpreparedError:
            reply = {"unprepared": True}
        except errors.MemsearchError as error:
            name = type(error).__name__
            reply = {"error": name, "message": str(error)} if hasattr(errors, name) else {"declined": True}
    return {**reply, "warnings": warnings, "warned": list(warned)}


@lru_cache(maxsize=64)
def _settings(text: str) -> Settings:
    return Settings.model_validate(json.loads(text))


def _today(call: Call, workspace: Workspace) -> date:
    if call.today is not None:
        return parse_date(call.today, "today")
    return datetime.now(workspace.named_zone or timezone(timedelta(seconds=call.utc_offset))).date()


def _read(call: Call, warned: set[str]) -> dict[str, Any]:
    cwd = Path(call.cwd)
    root = find_workspace(call.workspace, call.env, cwd)
    settings = _settings(call.settings) if call.settings else load_settings(root, call.env, None)
    workspace = open_workspace(root, settings, call.env)
    if not workspace.settings.daemon:
        return {"declined": True}
    if call.project is not None and not workspace.covers(cwd / call.project):
        return {"result": as_json(Context())}
    session, group = asker(call.request["session"], call.chat, call.env)
    so_far = HostChat(**call.host_chat).arguments(workspace, call.request["text"]) if call.host_chat else {}
    request = from_json(Request, call.request | so_far | {"session": session})
    engine = WarmEngine(workspace.seen_by(group), call.env, cwd, _today(call, workspace), warned)
    result = engine.answer(request, call.deadline)
    if call.job:
        with caller_warnings.collected():  # The record is for main's eyes, and so is anything that is wrong with it.
            record_run(workspace, call.job)
    pieces = [split_by_match(each.text, set(result.terms)) for each in result] if call.pieces else []
    return {"result": as_json(result), "pieces": pieces}
