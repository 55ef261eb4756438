"""Git's worktrees: the checkouts of one repository are one project. Read from git's files, since a hook can't wait."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_MOST_BYTES = 5000


def _named_in(file: Path) -> Path | None:
    """The path that one of git's one-line files holds."""
    with suppress(OSError, ValueError):
        if file.is_file() and file.stat().st_size <= _MOST_BYTES:
            name = os.fsdecode(file.read_bytes()).removeprefix("gitdir: ").rstrip("\r\n")
            return Path(os.path.realpath(file.parent / name))
    return None


def _repository(checkout: Path) -> Path | None:
    """The folder of git's that all checkouts of this one's repository share."""
    entry = checkout / ".git"
    own = entry if os.path.isdir(entry) else _named_in(entry)  # noqa: PTH112 (it never raises)
    return own and (_named_in(own / "commondir") or own)


def _checkouts(top: Path) -> list[Path]:
    """Those that the repository at `top` names, and that name it in turn. The main one is first, if git records it."""
    if not (repository := _repository(top)):
        return []
    linked = filter(None, map(_named_in, sorted(repository.glob("worktrees/*/gitdir"))))
    return [entry.parent for entry in (repository, *linked) if _repository(entry.parent) == repository]


def _counterparts(folder: Path, *, trusted: bool) -> Iterator[Path]:
    """The folder, then its place in each checkout of the repositories that it is in.

    Any folder can claim a repository, so unless it is `trusted`, the repository must name it too.
    """
    folder = Path(os.path.realpath(folder))
    yield folder
    for top in (folder, *folder.parents):
        checkouts = _checkouts(top)
        if trusted or top in checkouts:
            yield from (checkout / folder.relative_to(top) for checkout in checkouts)


def is_within(folder: Path, projects: Iterable[Path]) -> bool:
    """Whether the folder is in one of the projects, in whichever checkouts they stand."""
    places = set(_counterparts(folder, trusted=False))
    homes = (home for project in projects for home in _counterparts(project, trusted=True))
    return any(place.is_relative_to(home) for home in homes for place in places)


def main_checkout(folder: Path) -> Path:
    """The top of the main checkout of the folder's repository; the folder itself outside git."""
    top = next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), folder)  # noqa: PTH110
    first = next(iter(_checkouts(top)), top)
    return first if (first / ".git").is_dir() else top
