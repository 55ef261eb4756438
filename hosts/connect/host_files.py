"""Planned changes to a host's own files. They show what differs, and leave the rest as the user had it."""

import copy
import json
import re
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from ...workspace.errors import BusyError, SettingsError
from ...workspace.files.jsonedit import set_value
from ...workspace.files.jsonfiles import parse_json, replace_file
from ...workspace.files.text import read_text
from ...workspace.settings import CONFIG_PATH
from ..jobs.runner import MEMSEARCH

T = TypeVar("T")

SERVER_NAME = "memsearch"
_COMMENT = re.compile(r"//|/\*")


def mcp_server(root: Path) -> dict[str, Any]:
    """How a host at the owner's own terminal starts the MCP server."""
    return {"command": MEMSEARCH[0], "args": [*MEMSEARCH[1:], "mcp", "--session", "main", "--workspace", str(root)]}


def pinned_workspace(arguments: Any) -> str | None:
    """The workspace in a command line that `connect` wrote. None for anyone else's."""
    ours = isinstance(arguments, list) and MEMSEARCH[-1] in arguments and "--workspace" in arguments[:-1]
    return str(arguments[arguments.index("--workspace") + 1]) if ours else None


def text_or_none(path: Path) -> str | None:
    return read_text(path) if path.exists() else None


@dataclass(frozen=True)
class FileEdit:
    """A file's text now and as it should be, where None is no file. `details` tell a person what differs."""

    path: Path
    before: str | None
    after: str | None
    details: tuple[str, ...] = ()
    backup: bool = False

    @property
    def op(self) -> str:
        return "add" if self.before is None else "remove" if self.after is None else "update"

    def apply(self) -> None:
        """Write through any link, and keep the file's permissions and line ends."""
        target = self.path.resolve()
        if text_or_none(target) != self.before:
            raise BusyError(f"{self.path} changed just now; run the command again")
        if self.after is None and not self.path.is_symlink():
            target.unlink()
            return
        old, mode = (target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) if target.exists() else (b"", 0o600)
        if self.backup:
            replace_file(self.path.with_name(f"{self.path.name}.before-memsearch"), old, mode)
        target.parent.mkdir(parents=True, exist_ok=True)
        replace_file(target, (self.after or "").replace("\n", "\r\n" if b"\r\n" in old else "\n").encode(), mode)


def differences(old: Any, new: Any, keys: tuple[str, ...] = ()) -> Iterator[str]:
    """What was set, added or removed. Unlike a diff, this never shows a neighbouring line, which may hold a token."""
    name = ".".join(keys)
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from differences(old.get(key), new.get(key), (*keys, key))
    elif isinstance(old, list) and isinstance(new, list):
        yield from (f"remove from {name}: {_shown(item)}" for item in old if item not in new)
        yield from (f"add to {name}: {_shown(item)}" for item in new if item not in old)
    elif old != new:
        yield f"unset {name}" if new is None else f"set {name} = {_shown(new)}"


def _shown(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _patched(text: str, old: Any, new: Any, keys: tuple[str | int, ...] = ()) -> str:
    """JSON5 text with only the values that differ written anew. An object that loses a key is written whole."""
    if old == new:
        return text
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() <= new.keys():
        for key, value in new.items():
            text = _patched(text, old.get(key), value, (*keys, key))
        return text
    if isinstance(old, list) and isinstance(new, list) and new[: len(old)] == old:
        for index in range(len(old), len(new)):
            text = set_value(text, (*keys, index), new[index])
        return text
    return set_value(text, keys, new) if keys else json.dumps(new, indent=2, ensure_ascii=False) + "\n"


class JsonFile:
    """A JSON or JSON5 settings file. Change `data`, then ask for the `edit`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = text_or_none(path)
        self._plain = True
        try:
            # First, because it is a hundred times faster, and ~/.claude.json runs to megabytes.
            self._original = json.loads((self._text or "").strip() or "{}")
        except (ValueError, RecursionError):
            self._original = parse_json(self._text or "", str(path), SettingsError)
            self._plain = False
        if not isinstance(self._original, dict):
            raise SettingsError(f"{path} must hold one JSON object; correct it")
        self.data: dict[str, Any] = copy.deepcopy(self._original)

    def at(self, keys: Sequence[str], kind: type[T]) -> T:
        """The dict or list under these keys, made if it is absent."""
        value: Any = self.data
        for depth, key in enumerate(keys, 1):
            wanted: Any = kind if depth == len(keys) else dict
            if value.get(key) is None:
                value[key] = wanted()
            value = value[key]
            if type(value) is not wanted:
                shape = "a list" if wanted is list else "an object"
                raise SettingsError(f"{self.path}: {'.'.join(keys[:depth])} must be {shape}; correct it")
        return value

    def prune(self, keys: Sequence[str], keep: int = 0) -> None:
        """Drop what is under these keys if it is empty, then each parent that this empties, but the first `keep`."""
        for depth in range(len(keys), keep, -1):
            parent = self.at(keys[: depth - 1], dict)
            if parent.get(keys[depth - 1]):
                return
            parent.pop(keys[depth - 1], None)

    def edit(self, *, drop_empty: bool = False) -> FileEdit:
        if self.data == self._original:
            return FileEdit(self.path, self._text, self._text)
        details = tuple(differences(self._original, self.data))
        before = self._text or ""
        if drop_empty and self._plain and not self.data and not self.path.is_symlink():
            return FileEdit(self.path, self._text, None, details)
        if self._plain:
            indent = re.search(r"^[ \t]+", before, re.MULTILINE)
            after = json.dumps(self.data, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
        else:
            after = _patched(before, self._original, self.data)
        backup = not self._plain and len(_COMMENT.findall(after)) < len(_COMMENT.findall(before))
        if backup:
            details += (f"some comments are lost, so keep the old file as {self.path.name}.before-memsearch",)
        # JavaScript writes half of an emoji as an escape, which must stay one.
        return FileEdit(self.path, self._text, after.encode(errors="backslashreplace").decode(), details, backup)


def settings_edit(root: Path, **lists: Sequence[str]) -> FileEdit:
    """Set lists in the workspace's own config file."""
    config = JsonFile(root / CONFIG_PATH)
    config.data.update({key: list(values) for key, values in lists.items() if values or key in config.data})
    return config.edit()
