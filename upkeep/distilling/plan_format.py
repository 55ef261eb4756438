"""Reading a plan that a language model or an agent wrote.

Errors reach logs and notifications, so they name a change by its number and never quote it.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from ...workspace.errors import InputError
from ...workspace.writing.plans import Source

_THINKING = re.compile(r"\A.*</think>", re.DOTALL)


class PlannedChange(BaseModel):
    op: Literal["add", "update", "remove"]
    path: str
    text: str | None = None
    old: str | None = None
    heading: str | None = None
    sources: list[Source] = []


Plan = list[PlannedChange | str]
"""Each change or, where one is malformed, what is wrong with it."""


def _change(value: Any) -> PlannedChange | str:
    try:
        return PlannedChange.model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
        return f"it is malformed ({'.'.join(map(str, fault['loc'])) or 'all of it'}: {fault['msg']})"


def as_plan(value: Any) -> Plan:
    """A plan from parsed JSON: `{"changes": [...]}`, or the list alone."""
    changes = value.get("changes") if isinstance(value, Mapping) else value
    if not isinstance(changes, list | tuple):
        raise InputError('the plan is not of the form {"changes": [...]}')
    return list(map(_change, changes))


def json_in(reply: str, key: str) -> Any:
    """The object that opens with `key` in a reply, which may have a code fence, prose or reasoning around it."""
    reply = _THINKING.sub("", reply)
    start = re.search(rf'\{{\s*"{key}"\s*:', reply)
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder().raw_decode(reply, start.start())[0] if start else json.loads(reply)
    cause = "is cut off or is not valid JSON" if start else f'holds no {{"{key}": [...]}}'
    raise InputError(f"the reply {cause}")


def plan_in(reply: str) -> Plan:
    return as_plan(json_in(reply, "changes"))
