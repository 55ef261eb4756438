"""The journal: one file for each plan, written before any note is touched. docs/formats.md gives the format.

A record's name says how far its plan has got, so that progress takes a rename and no space on the disk:
`ID.staging` (nothing touched yet), `ID.N.pending` (N steps done), `ID.json` (done).
"""

import os
import re
import shutil
import time
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from math import inf
from pathlib import Path
from typing import Annotated

from pydantic import Field

from ..annotations.store import is_annotation_file
from ..layout import Workspace
from ..secrets.masking import redact
from ..state import load_state, save_state
from .patches import Hunk
from .plans import Skipped, Written
from .review_queue import Proposal

KEPT_DAYS = 30
FOLDER = ".history"
_NAME = re.compile(r"(\d+)\.(?:json|staging|(\d+)\.pending)")


class Action(StrEnum):
    APPEND = "append"
    REPLACE = "replace"
    DELETE = "delete"
    MOVE = "move"


@dataclass(frozen=True)
class Step:
    """What happens to one file.

    `size` and `before` are the length and hash that the file had, and `after` the hash it gets; None stands for no
    file. `whole` marks a file made in one piece. `content`, the file's new bytes, isn't stored.
    """

    action: Action
    path: str
    hunks: tuple[Hunk, ...] = ()
    size: int = 0
    before: str | None = None
    after: str | None = None
    whole: bool = False
    to: str = ""
    content: Annotated[bytes, Field(exclude=True)] = b""

    @property
    def moves_an_import(self) -> bool:
        return self.action is Action.MOVE and FOLDER in f"{self.path}/{self.to}".split("/")


@dataclass
class JournalRecord:
    """One plan. `forgets` and `recalls` are the fingerprints that it puts on and takes off the forgotten list.

    `withdraws` and `restores` are the proposals that it takes off the review queue and puts back.
    `kin` has the fingerprints of what it forgets, in sets that say the same, so that a later purge takes a set whole.
    """

    id: int
    time: str
    command: str
    changes: tuple[Written, ...]
    steps: list[Step]
    undoes: int | None = None
    forgets: list[str] = field(default_factory=list)
    recalls: list[str] = field(default_factory=list)
    purged: bool = False
    withdraws: tuple[Proposal, ...] = ()
    restores: tuple[Proposal, ...] = ()
    kin: list[list[str]] = field(default_factory=list)

    @property
    def reached(self) -> tuple[Skipped, ...]:
        """What it does to the review queue, in words."""
        fates = ((self.withdraws, "no longer waits"), (self.restores, "waits again"))
        return tuple(
            Skipped(each.text or each.was, f"proposal {each.id} {fate}") for some, fate in fates for each in some
        )


def _range(at: int, lines: tuple[str, ...]) -> str:
    return f"{at + bool(lines)},{len(lines)}"


def diff(steps: list[Step]) -> str:
    """What the steps do to the notes, as a unified diff with no context lines, and with secrets masked."""
    out: list[str] = []
    for step in steps:
        if is_annotation_file(step.path):
            continue
        if step.action is Action.MOVE:
            out += [f"rename from {step.path}", f"rename to {step.to}"]
            continue
        out.append(f"--- a/{step.path}" if step.before else "--- /dev/null")
        out.append(f"+++ b/{step.path}" if step.after else "+++ /dev/null")
        grown = 0  # A hunk's place is in the new text, where the hunks above have moved it by so many lines.
        for hunk in _joined(step.hunks):
            out.append(f"@@ -{_range(hunk.at - grown, hunk.removed)} +{_range(hunk.at, hunk.added)} @@")
            grown += len(hunk.added) - len(hunk.removed)
            for sign, lines in (("-", hunk.removed), ("+", hunk.added)):
                masked = redact("\n".join(line.rstrip("\r\n") for line in lines))
                out += [sign + line for line in masked.split("\n")] if lines else []
    return "".join(line + "\n" for line in out)


def _merged(earlier: list[Hunk], hunk: Hunk) -> Hunk:
    """One hunk that does what the earlier ones did, and then this one, which touches them all."""
    now = {number: line for each in earlier for number, line in enumerate(each.added, each.at)}
    now |= enumerate(hunk.removed, hunk.at)
    start = min(each.at for each in (*earlier, hunk))
    added = [now[number] for number in sorted(now)]
    removed = added.copy()
    for each in reversed(earlier):
        removed[each.at - start : each.at - start + len(each.added)] = each.removed
    added[hunk.at - start : hunk.at - start + len(hunk.removed)] = hunk.added
    return Hunk(start, tuple(removed), tuple(added))


def _joined(hunks: tuple[Hunk, ...]) -> list[Hunk]:
    """The hunks in the order of the file, not that in which they were made, and those that touch as one."""
    joined: list[Hunk] = []
    for hunk in hunks:
        first = bisect_left(joined, hunk.at, key=lambda each: each.at + len(each.added))
        last = bisect_right(joined, hunk.at + len(hunk.removed), key=lambda each: each.at)
        shift = len(hunk.added) - len(hunk.removed)
        below = [Hunk(each.at + shift, each.removed, each.added) for each in joined[last:]]
        joined[first:] = [_merged(joined[first:last], hunk), *below]
    return joined


class Journal:
    """The folder of records. Whoever changes it holds the writers' lock."""

    def __init__(self, workspace: Workspace) -> None:
        self.root = workspace.root
        self.folder = workspace.memory_dir / FOLDER

    def _names(self) -> list[str]:
        return os.listdir(self.folder) if self.folder.is_dir() else []  # noqa: PTH208

    def _files(self) -> list[tuple[int, Path]]:
        found = (_NAME.fullmatch(name) for name in self._names())
        return sorted((int(name[1]), self.folder / name[0]) for name in found if name)

    def next_id(self) -> int:
        """One more than any id in use, those of damaged records too."""
        return 1 + max((int(found[0]) for name in self._names() if (found := re.match(r"\d+", name))), default=0)

    def path(self, record: JournalRecord, state: str = "json") -> Path:
        return self.folder / f"{record.id:06d}.{state}"

    def save(self, record: JournalRecord, path: Path) -> None:
        save_state(record, path)

    def load(self, path: Path) -> JournalRecord | None:
        """None if the record is gone, or damaged and now kept aside."""
        return load_state(JournalRecord, path)

    def records(self) -> Iterator[JournalRecord]:
        """The plans that were carried out, newest first."""
        for _, path in reversed(self._files()):
            if path.suffix == ".json" and (record := self.load(path)):
                yield record

    def unfinished(self) -> list[tuple[Path, int | None]]:
        """The records of plans under way or cut short, each with its steps done: None if it was still staging."""
        paths = [path for _, path in self._files() if path.suffix != ".json"]
        return [(path, None if path.suffix == ".staging" else int(path.name.split(".")[1])) for path in paths]

    def leftovers(self) -> list[Path]:
        """Records that were kept aside as damaged."""
        return sorted(self.folder.glob("*.kept-*"))

    def chats_folder(self, name: object) -> Path:
        """Where an import's chats lie before they come into memory, and after `undo` has taken them out."""
        return self.folder / f"chats-{name}"

    def drop_chats(self, older_than: float = inf) -> None:
        for folder in self.folder.glob(self.chats_folder("*").name):
            if folder.stat().st_mtime < older_than:
                shutil.rmtree(folder)

    def prune(self) -> None:
        """Drop old records and half-written ones. The newest stays, so that no id is used twice."""
        oldest = time.time() - KEPT_DAYS * 86400
        for path in [*(path for _, path in self._files()[:-1] if path.suffix == ".json"), *self.leftovers()]:
            if path.stat().st_mtime < oldest:
                path.unlink()
        self.drop_chats(oldest)
        for path in self.folder.glob(".*.tmp"):
            path.unlink()
