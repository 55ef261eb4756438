"""A stretch of one note, as its owner reads it, and the versions by which a later change to a note is noticed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from ..upkeep.checking.visibility import Visibility
from ..upkeep.editing.passages import Passage
from ..workspace.errors import InputError
from ..workspace.layout import Workspace
from ..workspace.patches import digest
from ..workspace.writer import Writer


class ChangedError(InputError):
    """A note has changed since the caller saw it, so nothing was written."""


@dataclass(frozen=True)
class NotePage:
    """`lines` is the length of the whole note. `version` is what `as_seen` takes."""

    path: str
    version: str
    lines: int
    passages: tuple[Passage, ...]
    visibility: Visibility


def version_of(workspace: Workspace, path: str) -> str:
    """Empty for what is absent, or is outside the workspace."""
    file = None if "\0" in path else (workspace.root / path).resolve()
    if file is None or not file.is_relative_to(workspace.root) or not file.is_file():
        return ""
    return digest(file.read_bytes())


class WatchfulWriter(Writer):
    """Takes its turn only if these notes still have these versions. It looks once it holds the lock."""

    versions: Mapping[str, str]

    def __enter__(self) -> Self:
        super().__enter__()
        try:
            for path, version in self.versions.items():
                if (now := version_of(self.workspace, path)) != version:
                    happened = "has changed" if now else "was moved or deleted"
                    raise ChangedError(f"{path} {happened} since it was shown, so nothing was done; look at it again")
        except BaseException:
            self.__exit__()
            raise
        return self
