"""Matching a tool call with the table of rules. It runs before every call, so it imports next to nothing."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_TABLE = "rules.tsv"  # As indexer/rule_table.py writes it.
_BETWEEN_COMMANDS = str.maketrans(dict.fromkeys(";|&()`", "\n") | dict.fromkeys("\"'<>", " "))
_PATCHED = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_MOST_CHARS = 20_000


def _of_path(path: str) -> Iterator[tuple[str, list[str]]]:
    parts = path.split("/")
    return ((f"path {name}", parts[:place]) for place, name in enumerate(parts) if name)


def _of_command(words: list[str]) -> Iterator[tuple[str, list[str]]]:
    while words and (words[0] == "sudo" or "=" in words[0]):
        words = words[1:]
    if not words or words[0] == "cd":
        return
    program = words[0].rpartition("/")[2]
    yield f"start {program}", words
    # Options may come before the word that says what to do, as in `git -C site push`.
    for before, argument in zip(words, words[1:], strict=False):  # noqa: RUF007
        yield f"start {program} {argument}", words
        yield f"run {program} {argument}", words
        if not (argument.startswith("-") or (before.startswith("-") and "=" not in before)):
            break
    for place in range(1, len(words) - 1):
        yield f"run {words[place]} {words[place + 1]}", words
    for word in words:
        yield from _of_path(word.rpartition("=")[2]) if "/" in word or "." in word else ()


def _keys(tool_input: dict[str, object]) -> Iterator[tuple[str, list[str]]]:
    """Each key that the call has, with the words or folders that come with it."""
    for field, value in tool_input.items():
        if not isinstance(value, str):
            continue
        if field in ("path", "file_path", "notebook_path"):
            yield from _of_path(value)
        elif field in ("command", "input") and value.startswith("*** Begin Patch"):
            for line in value.split("\n"):
                yield from _of_path(line.partition(": ")[2].strip()) if line.startswith(_PATCHED) else ()
        elif field == "command":
            for command in value[:_MOST_CHARS].replace("\\\n", " ").translate(_BETWEEN_COMMANDS).split("\n"):
                yield from _of_command(command.split())


def rules_for(tool_input: object, index_folder: str) -> list[str]:
    """The ids of the rules that name the call's command or path. Raises `OSError` if there is no table."""
    with open(os.path.join(index_folder, _TABLE), encoding="utf-8") as file:  # noqa: PTH118, PTH123
        table = file.read()
    found: dict[str, None] = {}
    for key, others in _keys(tool_input) if isinstance(tool_input, dict) else ():
        start = table.find(f"\n{key}\t")
        while start >= 0 and table.startswith(f"\n{key}\t", start):
            end = table.find("\n", start + 1)
            _, also, rule = table[start : len(table) if end < 0 else end].split("\t")
            if set(also.split()) <= set(others):
                found[rule] = None
            start = end
    return list(found)


def is_plainly_free(request: bytes, arguments: list[str]) -> bool:
    """Whether this is a hook's request about a tool call that no rule names. Anything unusual is left to the hook."""
    if b'"tool_input":' not in request or "--workspace" not in arguments[:-1]:
        return False
    import json

    root = arguments[arguments.index("--workspace") + 1]
    try:
        return not rules_for(json.loads(request)["tool_input"], f"{root}/memory/embeddings")
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return False
