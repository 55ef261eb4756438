"""Moving distilled notes to `processed/`, with the links to them."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count
from os.path import lexists
from pathlib import PurePosixPath
from urllib.parse import quote, unquote

from ...workspace.errors import WorkspaceError
from ...workspace.layout import Workspace
from ...workspace.notes.stamps import STAMP
from ...workspace.privacy.layers import Note
from ...workspace.writing.drafts import Draft
from ...workspace.writing.plans import Write
from .consolidation_log import log_path

_OUR_SOURCE = re.compile(r"(?<=source=)(\S+)(?=:\d)")
_NAME = r"[^\s\[\]()<>=`\"'|#:：，（）]+\.(?:md|markdown)"
_MENTION = re.compile(rf"(?<![^\s\[(<=`\"'|:：，（])({_NAME})", re.IGNORECASE)
_LINK = re.compile(
    r"\[\[([^\[\]|#\n]{1,300})|\]\(<?([^()<>#\n]{1,300})|^\[[^\]\n]+\]: +(\S+)"
    rf"|source[=:] ?({_NAME})|(?<![^\s\[(<=`\"'|:：，（])({_NAME})(?::\d|#L\d)",
    re.IGNORECASE | re.MULTILINE,
)


def _texts(workspace: Workspace) -> Iterator[tuple[str, str]]:
    beside = [path.name for path in workspace.root.iterdir() if path.suffix.casefold() == ".md" and path.is_file()]
    for path in {*beside, *(note.path for note in workspace.notes())} - {log_path(workspace)}:
        with suppress(WorkspaceError):
            yield path, STAMP.sub("", workspace.read(path))


def pointed_to(workspace: Workspace, notes: list[Note]) -> set[str]:
    """The notes that another file links to, or that a standing file so much as names by path."""
    by_name: dict[str, list[str]] = {}
    for note in notes:
        by_name.setdefault(PurePosixPath(note.path).stem.casefold(), []).append(note.path)
    pinned = set()
    for path, text in _texts(workspace) if notes else ():
        standing = "/" not in path or path == workspace.long_term_path()
        targets = [*map("".join, _LINK.findall(text)), *(_MENTION.findall(text) if standing else ())]
        for target in targets:
            tail = re.sub(r"\.(?:md|markdown)\b.*|^(?:\.\.?/)+", "", unquote(target).strip().casefold())
            for named in by_name.get(tail.rpartition("/")[2], ()):
                own = named.casefold().rpartition(".")[0]
                if named != path and (f"/{own}".endswith(f"/{tail}") or tail.endswith(f"/{own}")):
                    pinned.add(named)
    return pinned


def destination(workspace: Workspace, note: Note, taken: set[str]) -> str | None:
    """A free path with the note's audience, if there is one.

    A clash is solved by a numbered folder, since a suffix on the name would make a shared note private.
    """
    if (workspace.root / note.path).is_symlink():
        return None
    home = workspace.memory_dir / ("processed" if note.shared else "private/processed")
    name = PurePosixPath(note.path).name
    places = (home / name if number == 1 else home / str(number) / name for number in count(1))
    path = workspace.relative(next(p for p in places if not lexists(p) and workspace.relative(p) not in taken))
    moved = workspace.note(path)
    return path if moved and moved.shared == note.shared else None


def relink(draft: Draft, path: str, moves: Mapping[str, str]) -> None:
    """Make our stamps in the drafted file cite the moved notes where they now are."""

    def follow(source: re.Match[str]) -> str:
        return quote(moves[cited]) if (cited := unquote(source[0])) in moves else source[0]

    old = "".join(draft.file(path).text.lines)
    new = STAMP.sub(lambda stamp: _OUR_SOURCE.sub(follow, stamp[0]), old)
    if new != old:
        draft.include(Write(path, new, old, approved=True))
        draft.written.pop()  # No entry says anything new, so there is nothing to report.
