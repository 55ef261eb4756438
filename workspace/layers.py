"""The layer table: what a path is, and whether a group may see it."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import lru_cache

from pathspec import GitIgnoreSpec

from .dates import find_dates
from .errors import InputError, SettingsError

NOTE_SUFFIXES = (".md", ".markdown")
INDEX_FOLDER = "embeddings"
_PROFILE = {"user.md", "soul.md", "identity.md"}
_NEVER_SHARED = {"memory.md", "consolidation-log.md"}
_DAILY_FOLDERS = {"daily", "processed", "archive", "archives"}
# These hold copies of private memory under the names of daily notes, even inside an archive.
_COPY_FOLDERS = {"dreaming", "imports", "backup", "backups"}
_COPY_NAME = re.compile(
    r"[-_. ](?:backup|bak|compressed|condensed|copy|old|副本)\b[^/]*$"
    r"|/(?:backups?|imports|dreaming)/|/(?-i:MEMORY)[^/]*$",
    re.IGNORECASE,
)


class Layer(StrEnum):
    LONG_TERM = "long-term"
    DAILY = "daily"
    PROFILE = "profile"
    OTHER = "other"


@dataclass(frozen=True)
class Note:
    """A Markdown file of memory. `plain` means a daily note named by its date alone."""

    path: str
    layer: Layer
    date: date | None
    shared: bool
    plain: bool = False


def parse_layer(name: str) -> Layer:
    try:
        return Layer(re.sub(r"^long[ _]?term$", "long-term", name.strip().lower()))
    except ValueError:
        raise InputError(f"there is no layer {name!r}; use {', '.join(Layer)}") from None


@lru_cache(maxsize=4096)
def looks_like_a_copy(path: str) -> bool:
    return path.casefold() != "memory/memory.md" and _COPY_NAME.search(path) is not None


def fold_path(path: str) -> str:
    """Equal for paths that differ only in letter case or in the form of their accents."""
    return unicodedata.normalize("NFC", path).casefold()


@lru_cache(maxsize=64)
def _globs(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    lines = [fold_path(pattern).strip().replace("\\", "/").removeprefix("./") for pattern in patterns]
    try:
        return GitIgnoreSpec.from_lines(re.sub("^#", r"\\#", line) for line in lines)
    except (ValueError, re.error) as error:
        raise SettingsError(f"shared_paths or private_paths has a bad glob ({error}); correct it") from None


@lru_cache(maxsize=50_000)
def classify(path: str, memory_dir: str, shared_paths: tuple[str, ...], private_paths: tuple[str, ...]) -> Note | None:
    """Judge a path, relative to the workspace, by its name alone. None means that it is no part of memory."""
    folded = fold_path(path)
    prefix = "" if memory_dir == "." else fold_path(memory_dir) + "/"
    inside = folded.removeprefix(prefix)

    def listed(patterns: tuple[str, ...]) -> bool:
        return bool(patterns) and any(_globs(patterns).match_file(spelling) for spelling in (folded, inside))

    if inside == "memory.md":
        return Note(path, Layer.LONG_TERM, None, shared=False)
    if folded in _PROFILE:
        return Note(path, Layer.PROFILE, None, shared=not listed(private_paths))
    *folders, name = inside.split("/")
    hidden = any(part.startswith(".") for part in (*folders, name))
    if hidden or not folded.startswith(prefix) or not name.endswith(NOTE_SUFFIXES) or folders[:1] == [INDEX_FOLDER]:
        return None

    stem = name.rpartition(".")[0]
    dated = next(iter(find_dates(stem)), None)
    daily_place = not folders or (folders[0] in _DAILY_FOLDERS and _COPY_FOLDERS.isdisjoint(folders))
    daily = dated is not None and dated.start == 0 and (daily_place or "private" in folders)
    plain = daily and dated is not None and dated.end == len(stem)
    never = "private" in folded.split("/")[:-1] or name in _NEVER_SHARED or listed(private_paths)
    shared = not never and (plain or listed(shared_paths))
    return Note(path, Layer.DAILY if daily else Layer.OTHER, dated.day if dated else None, shared, plain)
