"""One workspace on disk: its notes, its folders and its clock."""

import copy
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cached_property
from itertools import product
from pathlib import Path
from zoneinfo import ZoneInfo

from .errors import SettingsError, WorkspaceError
from .files.jsonfiles import private_folder
from .files.text import read_text
from .files.tilde import expanded
from .notes.entries import Entry, parse_entries
from .notes.outside import Outside
from .notes.scans import Scan
from .notes.zones import StatedZone, stated_zone, zone_named
from .privacy.groups import GROUPS_FOLDER
from .privacy.layers import CHATS_FOLDER, INDEX_FOLDER, Layer, Note, Rules, classify, excludes
from .privacy.sessions import Audience, Session
from .settings import CONFIG_PATH, Settings
from .worktrees import is_within

log = logging.getLogger("agent_memsearch")

_LONG_TERM_NAMES = ("MEMORY.md", "memory.md", "Memory.md", "MEMORY.MD")


def _within(pattern: str, roots: tuple[Path, ...]) -> str:
    """A glob that was given as a full path, made relative, so that it doesn't silently match nothing."""
    full = os.path.expanduser(pattern.strip())  # noqa: PTH111 (pathlib raises on an unknown ~name)
    return next((full.removeprefix(str(root)) for root in roots if full.startswith(f"{root}/")), pattern)


class Workspace:
    """Paths that go in and come out as strings are relative to `root`, with forward slashes.

    With a `group`, where groups are separate, it is the workspace as that group sees it: its notes are shared too.
    `host_zone` gives the time zone that the agent's host is set to, if there is one. `machine_zone` stands in for
    this process's own.
    """

    def __init__(
        self,
        root: Path,
        settings: Settings,
        group: str | None = None,
        host_zone: Callable[[], str | None] = lambda: None,
        machine_zone: tzinfo | None = None,
    ) -> None:
        self._machine_zone = machine_zone
        self._host_zone = host_zone
        self.root = root.resolve()
        self.settings = settings
        self.memory_dir = (self.root / expanded(settings.memory_dir.replace("\\", "/"))).resolve()
        if not self.memory_dir.is_relative_to(self.root):
            raise SettingsError(
                f"memory_dir {settings.memory_dir!r} leads out of the workspace {self.root}; "
                "move it inside, or pass the folder that holds it as --workspace"
            )
        self._memory_name = self.relative(self.memory_dir)
        shared, private, excluded = (
            tuple(_within(pattern, (root.absolute(), self.root)) for pattern in patterns)
            for patterns in (settings.shared_paths, settings.private_paths, settings.exclude_paths)
        )
        separate = settings.group_chats == "separate"
        self.rules = Rules(self._memory_name, shared, private, separate, group if separate else None, excluded)

    @property
    def group(self) -> str | None:
        return self.rules.group

    def seen_by(self, group: str | None) -> "Workspace":
        view = copy.copy(self)
        view.rules = self.rules._replace(group=group if self.rules.separate_groups else None)
        return view

    def groups(self) -> list[str]:
        """The groups that have notes of their own."""
        return sorted({note.group for note in self.notes(chats=True) if note.group})

    def audience_of(self, session: Session) -> Audience | None:
        """Who may read what is said in the session. None if groups are separate and it isn't known which this is."""
        if session is Session.MAIN:
            return Audience.PRIVATE
        return Audience.GROUP if self.group else None if self.rules.separate_groups else Audience.SHARED

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def outside(self) -> Outside:
        """The folders of `extra_paths`, which only `scan` here knows of. Nothing about them may reach a guest."""
        return Outside(self.root, self.memory_dir, self.rules, self.settings.extra_paths)

    def excludes(self, path: str) -> bool:
        """Whether `exclude_paths` leaves a path of the workspace out, so that no session reads it and no job does."""
        return excludes(path, self.rules)

    def by_name(self, path: str) -> Note | None:
        """Judge a path by its name alone, whatever is there."""
        return classify(path, self.rules)

    def note(self, path: str) -> Note | None:
        """Judge a path, which need not exist, and any link in it by its target. None if it is no part of memory."""
        named = None if "\0" in path else self.by_name(path)
        if named is None:
            return None
        target = Path(os.path.realpath(self.root / path))
        if not target.is_relative_to(self.root):
            return None
        real = self.by_name(self.relative(target))
        alike = real is not None and real.for_groups and real.group == named.group and not self._is_long_term(target)
        alike = alike and (real == named or not self.excludes(self.relative(target)))
        return named if alike else replace(named, shared=False, group=None)

    def _is_long_term(self, path: Path) -> bool:
        """Whether this is MEMORY.md's own file: a hard link of it, or what it links to."""
        for folder, name in product((self.root, self.memory_dir), _LONG_TERM_NAMES):
            with suppress(OSError):
                if path.samefile(folder / name):
                    return True
        return False

    def scan(self, *, outside: bool = False) -> Scan:
        """Find every note, each once. With `outside`, those of `extra_paths` too."""
        scan = Scan()
        for path, item in self._files(scan):
            if (note := self.by_name(path)) and self.excludes(path):
                scan.excluded += [] if item.is_symlink() else [path]
            elif note:
                # A note can vanish between the listing and the look.
                with suppress(FileNotFoundError):
                    self._admit(note, item, scan)
        for path, (note, _) in list(scan.notes.items()) if scan.has_links else ():
            # MEMORY.md stays long-term memory when it is a link, so the note behind it is listed under that name.
            if note.layer is Layer.LONG_TERM and (target := self.relative((self.root / path).resolve())) != path:
                scan.notes.pop(target, None)
        if outside and self.settings.extra_paths:
            folders = self.outside()
            # A link into one of them leads to what is read there.
            scan.skipped = {path: reason for path, reason in scan.skipped.items() if not folders.holds(path)}
            folders.add_to(scan)
        return scan

    def _files(self, scan: Scan) -> Iterator[tuple[str, os.DirEntry[str]]]:
        pending = list(dict.fromkeys([self._memory_name, "."]))
        for folder in pending:
            try:
                items = list(os.scandir(self.root / folder))
            except FileNotFoundError:
                continue
            except OSError as error:
                if not self.excludes(f"{folder}/"):
                    scan.skipped[folder] = f"{folder} can't be listed ({error.strerror}); check its permissions"
                continue
            scan.folders.append(folder)
            prefix = "" if folder == "." else folder + "/"
            in_memory = folder != "." or self.memory_dir == self.root
            for item in items:
                path = prefix + item.name
                is_folder = os.path.isdir(item) if item.is_symlink() else item.is_dir()  # noqa: PTH112 (never raises)
                if not is_folder:
                    yield path, item
                elif not in_memory or item.name.startswith(".") or (folder, item.name) == (pending[0], INDEX_FOLDER):
                    continue
                elif not item.is_symlink():
                    pending.append(path)
                elif not Path(item).resolve().is_relative_to(self.memory_dir) and not self.excludes(f"{path}/"):
                    scan.has_links = True
                    remedy = "move its notes inside, or add it to extra_paths"
                    scan.skipped[path] = f"{path} is a link out of the memory folder; {remedy}"

    def _admit(self, note: Note, item: os.DirEntry[str], scan: Scan) -> None:
        path = note.path
        try:
            status = item.stat()
        except OSError as error:
            if os.path.lexists(item):
                scan.skipped[path] = f"{path} can't be opened ({error.strerror}); mend the link or its permissions"
            return
        if item.is_symlink() or status.st_nlink > 1:
            scan.has_links = True
            judged = self.note(path)
            if judged is None:
                scan.skipped[path] = f"{path} is a link out of the workspace; copy the file in"
                return
            target = self.by_name(self.relative(Path(item).resolve())) if item.is_symlink() else None
            if not (target or note.layer.curated) and self.outside().holds(path):
                return  # It is read where it is, and must not be written through the link.
            if target and (note.layer is not Layer.LONG_TERM or target.layer is Layer.LONG_TERM):
                return  # Its target is a note in its own right.
            note = judged
        scan.add(note, status)

    def notes(self, *, chats: bool = False) -> list[Note]:
        """Every note, ordered by path. The chats that we have saved are among them only with `chats`."""
        return [note for _, (note, _) in sorted(self.scan().notes.items()) if chats or not note.is_chat]

    def read(self, path: str) -> str:
        return read_text(self.root / path, path)

    def entries(self, note: Note) -> list[Entry]:
        """A note's headings and entries, with secrets still in them. Those of a private note are all `private`."""
        return parse_entries(self.read(note.path), note.date, private=not note.shared)

    def sees(self, session: Session, note: Note, today: date) -> bool:
        """Whether the session may read the note, marked entries apart."""
        if not note.outside and self.excludes(note.path):
            return False
        if session is Session.MAIN:
            return True
        if session is Session.SUBAGENT:
            return note.shared and note.plain and note.date == today
        limit = self.settings.group_days
        return note.shared and (limit is None or note.date is None or today - note.date <= timedelta(limit))

    def covers(self, project: Path) -> bool:
        """Whether this folder is in the workspace, or in a project that is mapped to it, or in a worktree of one."""
        return is_within(project, (self.root / expanded(name) for name in (".", *self.settings.project_dirs)))

    def _existing(self, folder: Path, name: str) -> str | None:
        """The file of that name in the folder, in whatever letter case it was saved."""
        with suppress(OSError):
            found = sorted(item.name for item in os.scandir(folder) if item.name.casefold() == name.casefold())
            if found:
                return self.relative(folder / (name if name in found else found[0]))
        return None

    def root_file(self, name: str) -> str:
        """The path of USER.md, SOUL.md, AGENTS.md or the like, as it is spelled here."""
        return self._existing(self.root, name) or name

    def long_term_path(self) -> str:
        """Where this workspace keeps MEMORY.md, or would."""
        return self._existing(self.root, "MEMORY.md") or self._existing(self.memory_dir, "MEMORY.md") or "MEMORY.md"

    def own_folders(self) -> list[Path]:
        """Those of our folders that exist. They hold private text."""
        folders = [self.memory_dir / name for name in (INDEX_FOLDER, ".history", ".state", f"private/{CHATS_FOLDER}")]
        folders += self.memory_dir.glob(f"{GROUPS_FOLDER}/*/{CHATS_FOLDER}")
        return [folder for folder in (*folders, (self.root / CONFIG_PATH).with_name(".state")) if folder.is_dir()]

    def guard_own_folders(self) -> None:
        """Restore their modes and .gitignore files, where that can be done."""
        for folder in self.own_folders():
            with suppress(OSError):
                private_folder(folder)

    def state_file(self, name: str) -> Path:
        """The path of a state file of ours, in a folder that is private and ignored by git. Makes the folder."""
        return private_folder(self.memory_dir / ".state") / name

    def _profile_zone(self) -> StatedZone | None:
        """What USER.md gives as the zone. The day decides what groups see, so a private line doesn't count."""
        note = self.note(self.root_file("USER.md"))
        with suppress(WorkspaceError):
            entries = [entry for entry in self.entries(note) if not entry.private] if note else []
            return stated_zone(note.path, entries) if note else None
        return None

    def _hosts_zone(self) -> StatedZone | None:
        name = self._host_zone()
        return StatedZone("OpenClaw's userTimezone", name, zone_named(f"Timezone: {name}")) if name else None

    def stated_zones(self) -> Iterator[StatedZone]:
        return filter(None, (source() for source in (self._hosts_zone, self._profile_zone)))

    @cached_property
    def named_zone(self) -> tzinfo | None:
        """The `timezone` setting, else the zone by which the host names the daily notes, else that of USER.md."""
        if self.settings.timezone:
            return ZoneInfo(self.settings.timezone)
        for stated in self.stated_zones():
            if stated.zone:
                return stated.zone
            log.warning("%s", stated.complaint())
        return None

    @property
    def zone(self) -> tzinfo:
        return self.named_zone or self._machine_zone or datetime.now().astimezone().tzinfo or UTC

    def now(self) -> datetime:
        return datetime.now(self.zone)
