"""What the engine is asked, and what it says of the index. Light to import, like the daemon's other messages."""

import time
from dataclasses import dataclass
from datetime import date
from typing import Literal

from ..indexer.index_report import LayerCount
from ..retrieval.results import DEFAULT_BUDGET
from ..workspace.errors import InputError, QueryError
from ..workspace.files.text import regular
from ..workspace.privacy.layers import Layer
from ..workspace.privacy.sessions import Session
from ..workspace.runs import JobRuns

MAX_RESULTS = 10_000
MAX_QUERY_CHARS = 200_000
_LONGEST_TIMEOUT = 86_400.0


def at_least(value: float | None, lowest: float, name: str) -> None:
    if value is not None and not value >= lowest:
        raise InputError(f"{name} is {value}; give a number of {lowest} or more")


def deadline_after(timeout: float | None) -> float | None:
    at_least(timeout, 0, "the timeout")
    return None if timeout is None else time.monotonic() + min(timeout, _LONGEST_TIMEOUT)


@dataclass(frozen=True)
class Request:
    """A read, in the one shape that it has in this process, on the socket and in the daemon.

    `session` is the one that the caller gets. Making a request checks it. `deadline` is by `time.monotonic()`, which
    all processes share. `before` holds the chat's earlier turns, the person's and the agent's, oldest first. `loaded`
    holds the workspace-relative paths of the notes that the host has put whole into the prompt.
    """

    op: Literal["search", "context", "about", "status", "catch_up", "reset_conversation"]
    session: Session
    today: date
    text: str = ""
    k: int = 10
    layers: tuple[Layer, ...] = ()
    since: date | None = None
    until: date | None = None
    deep: bool = False
    explain: bool = False
    deadline: float | None = None
    budget: int = DEFAULT_BUDGET
    conversation: str | None = None
    before: tuple[str, ...] = ()
    loaded: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        at_least(self.k, 1, "k")
        at_least(self.budget, 1, "the budget")
        # To a blank message, as to any small talk, `context` only has nothing to add.
        if not isinstance(self.text, str) or (self.op in ("search", "about") and not regular(self.text).strip()):
            raise QueryError("the query is empty; say what to look for")
        if len(self.text) > MAX_QUERY_CHARS:
            raise QueryError(f"the query is over the limit of {MAX_QUERY_CHARS:,} characters; shorten it")
        if self.since and self.until and self.since > self.until:
            raise InputError(f"since ({self.since}) is after until ({self.until}); swap them")

    @property
    def count(self) -> int:
        """How many results to rank."""
        return min(max(self.budget // 80, 10), 500) if self.op == "context" else min(self.k, MAX_RESULTS)

    @property
    def is_search(self) -> bool:
        return self.op in ("search", "context", "about")


@dataclass(frozen=True)
class Status:
    """`pending` counts entries with no vector yet. `jobs` is how background work went; only main sees it."""

    workspace: str
    session: Session
    model: str
    backend: str
    files: int
    chunks: int
    pending: int
    layers: dict[str, LayerCount]
    skipped: dict[str, str]
    jobs: tuple[JobRuns, ...]
