"""The commands and paths that a rule names, as triggers that a tool call can be matched with exactly."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

_CODE = re.compile(r"`([^`\n]{1,200})`")
_PROGRAM = re.compile(r"[a-z][a-z0-9_+-]{1,30}")
_ARGUMENT = re.compile(r"-{0,2}[\w./~][\w.:/=@+-]*", re.ASCII)
_PATH = re.compile(
    r"(?<![\w/:.@~$<{*-])(?:~/|\./|/)?(?:[\w.-]+/)*(?:[\w.-]+/|[\w-]*(?:\.[A-Za-z][\w-]*)+|[\w.-]+)(?![\w/<{*])",
    re.ASCII,
)
_IN_PROSE = re.compile(r"(?<![\w/.-])(?=([a-z][a-z0-9_+-]+) (-{0,2}[a-z][\w-]*)((?: -[\w-]+)*))", re.ASCII)


class Trigger(NamedTuple):
    """A call that has the `key` sets it off, if its command has the `also` words too, or its path ends with them.

    A key is `run WORD WORD` for words that stand together anywhere in a command, `start WORD [WORD]` for those that
    start one, or `path NAME` for a file or folder.
    """

    key: str
    also: tuple[str, ...] = ()


def _of_path(path: str) -> Iterator[Trigger]:
    *folders, name = [part for part in path.split("/") if part not in ("", ".", "..", "~")] or [""]
    if name:
        yield Trigger(f"path {name}", tuple(folders[-2:]))


def _of_code(code: str) -> Iterator[Trigger]:
    """A command counts up to its first placeholder, such as `<file>`."""
    first, *rest = code.removeprefix("$ ").removeprefix("sudo ").split() or [""]
    arguments = list(takewhile(_ARGUMENT.fullmatch, rest))
    if _PROGRAM.fullmatch(first):
        yield Trigger(f"run {first} {arguments[0]}", tuple(arguments[1:])) if arguments else Trigger(f"start {first}")
    elif _PATH.fullmatch(first) and ("/" in first or "." in first):
        yield from _of_path(first)


@lru_cache(maxsize=32_768)
def triggers_of(rule: str) -> tuple[Trigger, ...]:
    """Outside backticks, any two words may be a command, and it is a call that starts with them which shows it."""
    found = [trigger for code in _CODE.findall(rule) for trigger in _of_code(code.strip())]
    prose = _CODE.sub("`", rule)
    found += (
        Trigger(f"start {first} {second}", tuple(flags.split())) for first, second, flags in _IN_PROSE.findall(prose)
    )
    paths = (path for path in _PATH.findall(prose) if path.endswith("/") or re.search(r"\.[a-z]+$", path))
    return tuple(dict.fromkeys([*found, *(trigger for path in paths for trigger in _of_path(path))]))
