"""What `dedup` reports. Importing this loads no model code."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from ...workspace.writing.plans import Report, Source

_LOADED = ("memory.md", "user.md", "soul.md", "identity.md")


@dataclass(frozen=True)
class Duplicate:
    """An entry that says nothing more than the one at `of`. `kept` is why it has to stay, if it has to."""

    path: str
    line: int
    text: str
    of: Source
    similarity: float
    kept: str | None = None

    @property
    def urgency(self) -> tuple[bool, bool, int]:
        """Sorts first those between the files that every session loads, then those that can go; the longest first."""
        loaded = all(PurePosixPath(path).name.casefold() in _LOADED for path in (self.path, self.of.path))
        return not loaded, self.kept is not None, -len(self.text)


@dataclass(frozen=True)
class DedupReport(Report):
    duplicates: tuple[Duplicate, ...] = ()
