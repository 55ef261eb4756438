"""Changing OpenClaw's config where each setting lives, which may be a file that it includes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from ...adapters.openclaw_config import DEEPEST_INCLUDE, INCLUDE, parsed, with_includes
from ..connect.host_files import FileEdit, JsonFile

T = TypeVar("T")


class ConfigFiles:
    """An object that is one included file and no more is changed in that file, as OpenClaw itself would.

    Any other change is written beside the `$include`, where it is merged over what that brings.
    """

    def __init__(self, path: Path) -> None:
        self._root = JsonFile(path)
        self._included: dict[Path, JsonFile] = {}

    @property
    def data(self) -> dict[str, Any]:
        """A copy of the settings as OpenClaw would read them after the changes so far."""

        def read(path: Path) -> Any:
            return self._included[path].data if path in self._included else parsed(path)

        return with_includes(self._root.data, self._root.path, read)

    def _owner(self, keys: Sequence[str]) -> tuple[JsonFile, Sequence[str]]:
        """The file that holds what is under these keys, and its keys there."""
        file, value, start = self._root, self._root.data, 0
        for depth in range(len(keys) + 1):
            for _ in range(DEEPEST_INCLUDE):
                if not (isinstance(value, dict) and list(value) == [INCLUDE] and isinstance(value[INCLUDE], str)):
                    break
                path = file.path.parent / value[INCLUDE]
                if path not in self._included and not isinstance(parsed(path), dict):
                    break
                file = self._included[path] = self._included.get(path) or JsonFile(path)
                value, start = file.data, depth
            value = value.get(keys[depth]) if isinstance(value, dict) and depth < len(keys) else None
        return file, keys[start:]

    def at(self, keys: Sequence[str], kind: type[T]) -> T:
        """The dict or list under these keys, made if it is absent."""
        file, inside = self._owner(keys)
        return file.at(inside, kind)

    def prune(self, keys: Sequence[str], keep: int = 0) -> None:
        """Drop what is under these keys if it is empty, then each parent that this empties, but the first `keep`."""
        file, inside = self._owner(keys)
        file.prune(inside, max(keep - (len(keys) - len(inside)), 0))

    def edits(self) -> list[FileEdit]:
        """The main file comes last, because a running gateway loads the plugin as soon as that changes."""
        return [file.edit() for file in (*self._included.values(), self._root)]
