"""The layer table: what a path is, and whether a group may see it."""

import calendar
import re
import unicodedata
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from ..errors import InputError, SettingsError
from ..notes.dates import MONTHS, find_dates
from .groups import GROUPS_FOLDER

NOTE_SUFFIXES = (".md", ".markdown")
INDEX_FOLDER = "embeddings"
_PROFILE = {"user.md", "soul.md", "identity.md"}
_NEVER_SHARED = {"memory.md", "consolidation-log.md"}
PUT_AWAY = frozenset({"processed", "archive", "archives"})
_DAILY_FOLDERS = {"daily", *PUT_AWAY}
_MONTH = "|".join([*calendar.month_name[1:], *MONTHS]).lower()
_BY_TIME = re.compile(rf"(?=.*\d)(?:[\d\s._年月日周-]|[qw](?=\d)|week|{_MONTH})+")
_PRIVATE_FOLDER = re.compile(r"(?<![a-z])(?:priv(?:ate|at|é|ado)|confidential)(?![a-z])|私密|私人|保密|非公開|비공개")
# These hold copies of private memory under the names of daily notes, even inside an archive.
COPY_FOLDERS = {"dreaming", "imports", "backup", "backups"}
CHATS_FOLDER = "chats"
_CHATS = re.compile(rf"(?:.*/)?(?:private|{GROUPS_FOLDER}/[^/]+)/{CHATS_FOLDER}(?=/)")
_CHAT = re.compile(rf"{_CHATS.pattern}/(?:import-\d+/)?\d{{4}}-\d\d-\d\d-[0-9a-f]{{10}}\.md")
_COPY_PATH = re.compile(r"/(?i:imports|dreaming)/|/MEMORY[^/]*$")


class Layer(StrEnum):
    LONG_TERM = "long-term"
    DAILY = "daily"
    PROFILE = "profile"
    OTHER = "other"

    @property
    def curated(self) -> bool:
        """MEMORY.md and the profile: the files that hold what lasts, and that a session starts with."""
        return self in (Layer.LONG_TERM, Layer.PROFILE)


@dataclass(frozen=True)
class Note:
    """A Markdown file of memory. `plain` means a daily note named by its date alone.

    A note that one `group` alone reads is `shared` only in the workspace as that group sees it. `outside` is
    given for a note of `extra_paths`, and is its path within its folder.
    """

    path: str
    layer: Layer
    date: date | None
    shared: bool
    plain: bool = False
    group: str | None = None
    outside: str = ""

    @property
    def for_groups(self) -> bool:
        """Whether any group reads it, so that its marks count and nothing private may shape it."""
        return self.shared or self.group is not None

    @cached_property
    def is_chat(self) -> bool:
        """Whether it is one day of a chat that we have saved."""
        return not self.outside and _CHAT.fullmatch(self.path) is not None

    @property
    def is_imported(self) -> bool:
        return self.is_chat and self.path.split("/")[-2] != CHATS_FOLDER


def chats_folder_of(path: str) -> str | None:
    """The folder of saved chats that the path lies in, if any."""
    return found[0] if (found := _CHATS.match(path)) else None


def parse_layer(name: str) -> Layer:
    try:
        return Layer(re.sub(r"^long[ _]?term$", "long-term", name.strip().lower()))
    except ValueError:
        raise InputError(f"there is no layer {name!r}; use {', '.join(Layer)}") from None


@lru_cache(maxsize=4096)
def looks_like_a_copy(path: str) -> bool:
    """Whether the note is named after MEMORY.md, or lies in one of the folders where OpenClaw keeps copies."""
    if path.startswith("../"):  # What lies above a folder of `extra_paths` says nothing of its notes.
        path = f"memory/{path.rpartition('/')[2]}"
    return path.casefold() != "memory/memory.md" and _COPY_PATH.search(path) is not None


def fold_path(path: str) -> str:
    """Equal for paths that differ only in letter case or in the form of their accents."""
    return unicodedata.normalize("NFC", path).casefold()


@lru_cache(maxsize=64)
def _globs(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    lines = [fold_path(pattern).strip().replace("\\", "/").removeprefix("./") for pattern in patterns]
    try:
        return GitIgnoreSpec.from_lines(re.sub("^#", r"\\#", line) for line in lines)
    except (ValueError, re.error) as error:
        raise SettingsError(f"shared_paths, private_paths or exclude_paths has a bad glob ({error}); mend it") from None


class Rules(NamedTuple):
    """The settings that say what a path is. `group` is the one whose notes count as shared, as it sees them."""

    memory_dir: str = "memory"
    shared_paths: tuple[str, ...] = ()
    private_paths: tuple[str, ...] = ()
    separate_groups: bool = False
    group: str | None = None
    exclude_paths: tuple[str, ...] = ()


def _earlier_places(inside: str, dated: bool) -> set[str]:
    """Where a note may have been before it was put away, so that a glob which hid it there still does."""
    *folders, name = inside.split("/")
    if PUT_AWAY.isdisjoint(folders):
        return set()
    kept = [folder for folder in folders if folder not in PUT_AWAY]
    homes = [kept, [folder for folder in kept if not _BY_TIME.fullmatch(folder)], *([[], ["daily"]] if dated else [])]
    return {"/".join([*home, name]) for home in homes}


@lru_cache(maxsize=64)
def _as_meant(patterns: tuple[str, ...]) -> tuple[str, ...]:
    """The globs, each with what its writer may have meant: `{a,b}`, several with commas, a name without `.md`."""
    meant = []
    for glob in patterns:
        braces = re.fullmatch(r"([^{]*)\{([^{}]*)\}(.*)", glob)
        parts = (
            [braces[1] + part.strip() + braces[3] for part in braces[2].split(",")]
            if braces
            else re.split("[,，;]", glob)
        )
        meant += [
            glob,
            *(part.strip() + end for part in parts for end in ("", ".md") if part.strip() and glob[:1] != "!"),
        ]
    return tuple(dict.fromkeys(meant))


def matches(patterns: tuple[str, ...], path: str, memory_dir: str, *, or_did: bool = False) -> bool:
    """Whether a glob matches the path, from the workspace or from the memory folder.

    With `or_did`, also whether it did before a move, or was meant to.
    """
    if not patterns:
        return False
    folded, prefix = fold_path(path), "" if memory_dir == "." else fold_path(memory_dir) + "/"
    inside, name = folded.removeprefix(prefix), folded.rpartition("/")[2]
    spellings = {folded, inside}
    if or_did:
        patterns = _as_meant(patterns)
        dated = bool(find_dates(name))
        # A dated note that is named in full is the same note in any folder.
        if dated and any(fold_path(glob).strip().replace("\\", "/").endswith(f"/{name}") for glob in patterns):
            return True
        spellings |= {lead + place for place in _earlier_places(inside, dated) for lead in ("", prefix)}
    return any(map(_globs(patterns).match_file, spellings))


@lru_cache(maxsize=50_000)
def excludes(path: str, rules: Rules) -> bool:
    return matches(rules.exclude_paths, path, rules.memory_dir)


def sorts_by_time(folders: list[str]) -> bool:
    """Whether these folders, in lower case, are all of the kind that plain daily notes are shared in."""
    return all(folder in _DAILY_FOLDERS or _BY_TIME.fullmatch(folder) for folder in folders)


@lru_cache(maxsize=50_000)
def classify(path: str, rules: Rules) -> Note | None:
    """Judge a path, relative to the workspace, by its name alone. None means that it is no part of memory."""
    folded = fold_path(path)
    prefix = "" if rules.memory_dir == "." else fold_path(rules.memory_dir) + "/"
    inside = folded.removeprefix(prefix)
    if inside == "memory.md":
        return Note(path, Layer.LONG_TERM, None, shared=False)
    listed = matches(rules.private_paths, path, rules.memory_dir, or_did=True)
    if folded in _PROFILE:
        return Note(path, Layer.PROFILE, None, shared=not listed)
    *folders, name = inside.split("/")
    hidden = any(part.startswith(".") for part in (*folders, name))
    if hidden or not folded.startswith(prefix) or not name.endswith(NOTE_SUFFIXES) or folders[:1] == [INDEX_FOLDER]:
        return None

    stem = name.rpartition(".")[0]
    dated = next(iter(find_dates(stem)), None)
    group = folders[1] if rules.separate_groups and folders[:1] == [GROUPS_FOLDER] and folders[1:] else None
    own_folders = folders[2:] if group else folders
    daily_place = not own_folders or (own_folders[0] in _DAILY_FOLDERS and COPY_FOLDERS.isdisjoint(own_folders))
    is_chat = _CHAT.fullmatch(path) is not None
    daily = dated is not None and dated.start == 0 and (daily_place or "private" in folders) and not is_chat
    plain = daily and dated is not None and dated.end == len(stem)
    never = (
        listed
        or name in _NEVER_SHARED
        or "private" in prefix.split("/")
        or any(map(_PRIVATE_FOLDER.search, own_folders))
    )
    by_its_place = (plain and sorts_by_time(own_folders)) or (is_chat and group is not None)
    read = not never and (by_its_place or matches(rules.shared_paths, path, rules.memory_dir))
    layer, day = Layer.DAILY if daily else Layer.OTHER, dated.day if dated else None
    return Note(path, layer, day, read and group in (None, rules.group), plain, group if read else None)
