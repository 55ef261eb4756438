"""What the engine is asked, and what it says of the index. Light to import, like the daemon's other messages."""

from dataclasses import dataclass
from datetime import date

from ..indexer.index_report import LayerCount
from ..workspace.layers import Layer
from ..workspace.runs import JobRuns
from ..workspace.sessions import Session


@dataclass(frozen=True)
class Query:
    """The arguments of `Memory.search`, checked. `session` is the one that the caller gets."""

    text: str
    session: Session
    k: int
    layers: tuple[Layer, ...] = ()
    since: date | None = None
    until: date | None = None
    deep: bool = False
    explain: bool = False
    timeout: float | None = None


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
