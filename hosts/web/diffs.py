"""A report's diff as rows to show."""

import re
from typing import Literal, NamedTuple

_HUNK = re.compile(r"@@ -(\d+),(\d+) \+(\d+),(\d+) @@")


class DiffRow(NamedTuple):
    """`place` is its own in the diff. The `text` of a move is where the note went."""

    place: int
    kind: Literal["added", "removed", "moved"]
    path: str
    line: int
    text: str


def rows_of(diff: str) -> list[DiffRow]:
    """A hunk's counts tell its lines from headers, since a removed `-- a` reads `--- a`."""
    rows: list[DiffRow] = []
    lines, path = iter(diff.split("\n")), ""
    for line in lines:
        if line.startswith(("--- a/", "+++ b/")):
            path = line[6:]
        elif line.startswith("rename from "):
            rows.append(DiffRow(len(rows), "moved", line[12:], 0, next(lines).removeprefix("rename to ")))
        elif hunk := _HUNK.fullmatch(line):
            old, removed, new, added = map(int, hunk.groups())
            for number in range(old, old + removed):
                rows.append(DiffRow(len(rows), "removed", path, number, next(lines, "")[1:]))
            for number in range(new, new + added):
                rows.append(DiffRow(len(rows), "added", path, number, next(lines, "")[1:]))
    return rows
