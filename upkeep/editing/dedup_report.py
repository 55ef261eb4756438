"""What `dedup` reports. Importing this loads no model code."""

from dataclasses import dataclass

from ...workspace.plans import Report, Source


@dataclass(frozen=True)
class Duplicate:
    """An entry that says nothing more than the one at `of`. `kept` is why it has to stay, if it has to."""

    path: str
    line: int
    text: str
    of: Source
    similarity: float
    kept: str | None = None


@dataclass(frozen=True)
class DedupReport(Report):
    duplicates: tuple[Duplicate, ...] = ()
