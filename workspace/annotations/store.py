"""The files that hold annotations: JSON lines, which git merges by keeping both sides. See docs/formats.md.

Each audience has a shelf, which is a folder with a file for each kind of annotation and year of writing.
"""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date
from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from ..layout import Workspace
from ..privacy.sessions import Audience, Session
from ..writing.notefiles import append

FOLDER = ".annotations"
OWNER, SHARED = "owner", "shared"
_GIT_FILES = {".gitattributes": "*.jsonl merge=union\n", ".gitignore": "*.local.jsonl\n"}


class How(StrEnum):
    REPLACED = "replaced"
    SETTLED = "settled"


@dataclass(frozen=True)
class Link:
    """The entry `old` no longer holds, because of `new`. `path` and `day` say where that stood, in case it is gone."""

    old: str
    new: str
    how: How = How.REPLACED
    path: str = ""
    day: date | None = None


@dataclass(frozen=True)
class Cues:
    """Messages for which a reply needs the entry `at`, and the `subject` under which a model has filed it."""

    at: str
    cues: tuple[str, ...] = ()
    subject: str = ""


@dataclass(frozen=True)
class Copy:
    """The entry `copy` was made from `source`. With `whole`, the two say about as much."""

    copy: str
    source: str
    whole: bool = False


@dataclass(frozen=True)
class Read:
    """Entries that a model has read for `annotate`."""

    read: tuple[str, ...]


@dataclass(frozen=True)
class Dealt:
    """Hashes of what a job or the owner has dealt with, in the way that `section` names, as of a note's `day`."""

    section: str
    keys: tuple[str, ...]
    day: date = date.min


Annotation = Link | Cues | Copy | Read | Dealt
A = TypeVar("A", Link, Cues, Copy, Read, Dealt)
Version = tuple[tuple[str, int, int, int], ...]
"""The path, time, size and inode of some files. It changes whenever they do."""

_NAMES: dict[type, str] = {Link: "links", Cues: "cues", Copy: "copies", Read: "read", Dealt: "dealt"}
_adapter = cache(TypeAdapter)


def group_shelf(group: str) -> str:
    return f"groups/{group}"


def shelf_for(audience: Audience, workspace: Workspace) -> str:
    """The one that an index of this audience takes its cues from, and that a model's reading for it adds to."""
    if audience is Audience.GROUP:
        return group_shelf(str(workspace.group))
    return SHARED if audience is Audience.SHARED else OWNER


def shelves_of(workspace: Workspace, session: Session = Session.MAIN) -> list[str]:
    """Those that the session may read. Where two disagree, the later counts."""
    if session is not Session.MAIN or workspace.group:
        return [SHARED, *([group_shelf(workspace.group)] if workspace.group else [])]
    groups = sorted(folder.name for folder in (workspace.memory_dir / FOLDER / "groups").glob("*/"))
    return [SHARED, *map(group_shelf, groups), OWNER]


def is_annotation_file(path: str) -> bool:
    return FOLDER in path.split("/")


def file_for(workspace: Workspace, kind: type[Annotation], shelf: str, year: int, *, local: bool = False) -> str:
    """Where a new annotation goes. Git ignores a `local` file."""
    name = f"{_NAMES[kind]}-{year}{'.local' * local}.jsonl"
    return workspace.relative(workspace.memory_dir / FOLDER / shelf / name)


def version_of(workspace: Workspace, kind: type[Annotation], shelves: Sequence[str]) -> Version:
    found = []
    for shelf in shelves:
        with suppress(FileNotFoundError, NotADirectoryError):
            for file in sorted(os.scandir(workspace.memory_dir / FOLDER / shelf), key=lambda file: file.name):
                if file.name.startswith(f"{_NAMES[kind]}-") and file.name.endswith(".jsonl"):
                    status = file.stat()
                    found.append((file.path, status.st_mtime_ns, status.st_size, status.st_ino))
    return tuple(found)


def as_line(annotation: Annotation) -> str:
    return json.dumps(asdict(annotation), ensure_ascii=False, default=str)


def parse_line(kind: type[A], line: str) -> A | None:
    """None for a line that is no such annotation, as the marks of a git conflict are not."""
    try:
        return _adapter(kind).validate_json(line)
    except ValidationError:
        return None


@lru_cache(maxsize=64)
def _parsed(kind: Any, version: Version) -> tuple[Any, ...]:
    lines = (line for path, *_ in version for line in Path(path).read_text("utf-8-sig", "replace").split("\n") if line)
    return tuple(filter(None, (parse_line(kind, line) for line in lines)))


def stored(workspace: Workspace, kind: type[A], shelves: Sequence[str]) -> tuple[A, ...]:
    return _parsed(kind, version_of(workspace, kind, shelves))


def prepare_folder(workspace: Workspace) -> None:
    """Make the folder, for its owner alone, and tell git how to treat it."""
    folder = workspace.memory_dir / FOLDER
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name, text in _GIT_FILES.items():
        if not (folder / name).exists():
            (folder / name).write_text(text)


def keep_for_good(workspace: Workspace, annotations: Iterable[Dealt | Copy]) -> None:
    """Store annotations of the owner's that `undo` must not take back. The caller holds the writers' lock."""
    lines: dict[str, list[str]] = {}
    year = workspace.now().year
    for annotation in annotations:
        lines.setdefault(file_for(workspace, type(annotation), OWNER, year), []).append(as_line(annotation) + "\n")
    for path, added in lines.items():
        prepare_folder(workspace)
        append(workspace.root / path, "".join(added).encode())
