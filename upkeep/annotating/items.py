"""Reading the annotations that the owner, an agent or a model has written.

Faults reach logs and notifications, so they name an item by its number and never quote it.
"""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from ...workspace.annotations.store import How
from ...workspace.errors import InputError
from ...workspace.notes.stamps import clean_lines
from ..distilling.plan_format import json_in

MOST_CUES, LONGEST_CUE, LONGEST_SUBJECT = 8, 200, 60
_RANGE = re.compile(r"(.+):([0-9]{1,9})-([0-9]{1,9})")


class CuesItem(BaseModel):
    at: str
    cues: list[str] = []
    subject: str = ""


class LinkItem(BaseModel):
    old: str
    new: str
    how: How = How.REPLACED


@dataclass(frozen=True)
class Items:
    """Each item or, where one is malformed, what is wrong with it. `read` is given only in an answer to a brief."""

    all: list[CuesItem | LinkItem | str]
    read: list[tuple[str, int, int]] | None = None


def on_one_line(text: str) -> str:
    """With secrets masked."""
    return " ".join(" ".join(clean_lines(text)).split())


def checked_cues(given: Iterable[str]) -> tuple[str, ...]:
    texts = [given] if isinstance(given, str) else list(given)
    if len(texts) > MOST_CUES or any(len(text) > LONGEST_CUE for text in texts):
        raise InputError(f"an entry takes {MOST_CUES} cues of up to {LONGEST_CUE} characters; give fewer or shorter")
    return tuple(dict.fromkeys(cue for cue in map(on_one_line, texts) if any(map(str.isalnum, cue))))


def _item(value: Any) -> CuesItem | LinkItem | str:
    if not isinstance(value, Mapping):
        return "it is not a JSON object"
    try:
        return (LinkItem if "old" in value else CuesItem).model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
        return f"it is malformed ({'.'.join(map(str, fault['loc']))}: {fault['msg']})"


def as_items(values: Iterable[Any]) -> Items:
    return Items(list(map(_item, values)))


def items_in_reply(reply: str) -> Items:
    found = json_in(reply, "annotations")
    if not (isinstance(found, dict) and isinstance(found.get("annotations"), list)):
        raise InputError('the reply is not of the form {"annotations": [...]}')
    if not isinstance(read := found.get("read"), list):
        return as_items(found["annotations"])
    ranges = filter(None, (_RANGE.fullmatch(str(each)) for each in read))
    return Items(as_items(found["annotations"]).all, [(each[1], int(each[2]), int(each[3])) for each in ranges])


def _parsed(line: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(line)
    return None


def items_in_file(text: str) -> Items:
    """The file has an item on each line, or is one JSON list of them, or is the answer to a brief."""
    if re.search(r'\{\s*"annotations"\s*:', text):
        return items_in_reply(text)
    if isinstance(whole := _parsed(text), list | dict):
        return as_items(whole if isinstance(whole, list) else [whole])
    values = [_parsed(line) for line in text.split("\n") if line.strip()]
    if values and not any(isinstance(value, dict) for value in values):
        raise InputError('no line of it is an annotation; write lines such as {"at": "MEMORY.md:3", "cues": ["..."]}')
    return as_items(values)
