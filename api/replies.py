"""What `context` gave before the latest replies, and why.

A record holds ids and numbers, and no text, so a line that is forgotten is gone from here too. Each is a small file
beside the index, which needs no lock: a group's read must not wait on the owner's.
"""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Any

from ..indexer.location import index_folder
from ..retrieval.results import Context, Result
from ..workspace.annotations.ids import Finder
from ..workspace.files.jsonfiles import private_folder
from ..workspace.files.text import regular
from ..workspace.layout import Workspace
from ..workspace.privacy.sessions import Session
from ..workspace.secrets.masking import redact

KEPT = 50


class Outcome(StrEnum):
    """Why the agent got a block, or none."""

    GIVEN = "given"
    SMALL_TALK = "small talk"
    NOTHING_RELEVANT = "nothing relevant"
    GIVEN_BEFORE = "given before"
    NO_ROOM = "no room"
    TOO_LATE = "too late"


@dataclass(frozen=True)
class Reply:
    """`results` are read from the notes as they stand now. `gone` counts those that were reworded or removed since."""

    time: datetime
    session: Session
    group: str | None
    outcome: Outcome
    characters: int
    results: tuple[Result, ...]
    gone: int


def _folder(workspace: Workspace) -> Path:
    return index_folder(workspace) / "replies"


def _stored(result: Result) -> dict[str, Any]:
    why = {name: round(part, 3) for name, part in (result.explanation or {}).items()}
    lines, outdated = result.end_line - result.start_line + 1, result.superseded_by is not None
    return {"id": result.id, "lines": lines, "score": result.score, "why": why, "outdated": outdated}


def record_reply(workspace: Workspace, session: Session, outcome: Outcome, block: Context) -> None:
    """The reply matters more than its record, so a failure here is passed over."""
    record = {"session": session, "group": workspace.group, "outcome": outcome, "characters": len(block.text)}
    with suppress(OSError):
        folder = _folder(workspace)
        private_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        text = json.dumps(record | {"results": list(map(_stored, block.results))})
        (folder / f"{time.time_ns()}-{os.getpid()}.json").write_text(text)
        for old in sorted(folder.iterdir())[:-KEPT]:
            old.unlink(missing_ok=True)


def _result(stored: dict[str, Any], finder: Finder, masked_lines: Callable[[str], list[str]]) -> Result | None:
    found, first = finder.follow(stored["id"]) or (None, 0)
    if found is None:
        return None
    entry, note = found.entry, found.note
    last = min(first + stored["lines"] - 1, entry.end_line)
    text = "\n".join(masked_lines(note.path)[first - 1 : last])
    setting = (note.layer, entry.date, redact(" > ".join(entry.headings)))
    state = "outdated" if stored["outdated"] else "live"
    return Result(
        note.path, first, last, text, stored["score"], *setting, explanation=stored["why"], state=state, id=stored["id"]
    )


def replies(workspace: Workspace) -> list[Reply]:
    @cache
    def masked_lines(path: str) -> list[str]:
        """A note is masked whole, since the lines around a secret may be what gives it away."""
        return redact(regular(workspace.read(path))).split("\n")

    finder, found = Finder(workspace), []
    for file in sorted(_folder(workspace).glob("*.json"), reverse=True)[:KEPT]:
        # One may be half written, or have made room for a newer one just now.
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = json.loads(file.read_bytes())
            given = [_result(stored, finder, masked_lines) for stored in record["results"]]
            moment = datetime.fromtimestamp(int(file.name.partition("-")[0]) / 1e9, workspace.zone)
            asked = (moment, Session(record["session"]), record["group"], Outcome(record["outcome"]))
            found.append(Reply(*asked, record["characters"], tuple(filter(None, given)), given.count(None)))
    return found
