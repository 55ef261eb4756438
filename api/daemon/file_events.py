"""On Linux, a scan that costs nothing while no file changes. Wherever events could be missed, it scans in full."""

import re
import threading
import time
import weakref
from dataclasses import replace
from pathlib import Path

from cachetools import LRUCache, cached
from inotify_simple import INotify, flags

from ...workspace.layout import Workspace
from ...workspace.notes.outside import Folder
from ...workspace.notes.scans import Scan

_WRITTEN = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE
_MOVED = flags.CREATE | flags.DELETE | flags.MOVE_SELF | flags.DELETE_SELF | flags.MOVED_FROM | flags.MOVED_TO
_KEPT = 16
_lock = threading.Lock()
# No event tells of a write through a memory map, or through a hard link that was made elsewhere after the scan.
_TRUSTED_SECONDS = 60.0
# On any other, such as NFS, FUSE or a folder shared with a virtual machine, a file can change unannounced.
_LOCAL_FILE_SYSTEMS = {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "bcachefs", "tmpfs", "overlay"}


def _is_local(root: Path) -> bool:
    """Whether the folder, and everything that is mounted inside it, is on a disk that only this kernel writes."""
    kinds: dict[Path, str] = {}
    for line in Path("/proc/self/mounts").read_text(errors="replace").splitlines():
        _, point, kind, *_ = line.split(" ")
        kinds[Path(re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), point))] = kind
    own = next((kinds[folder] for folder in (root, *root.parents) if folder in kinds), "")
    return {own, *(kind for point, kind in kinds.items() if point.is_relative_to(root))} <= _LOCAL_FILE_SYSTEMS


def _identity(folder: Path) -> tuple[int, int] | None:
    try:
        status = folder.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


class Watcher:
    """`outside` are the real paths of the folders of `extra_paths`, if it is to scan those too."""

    def __init__(self, workspace: Workspace, outside: tuple[Path, ...]) -> None:
        self._workspace = workspace
        self._outside = outside
        self._lock = threading.Lock()
        self._events: INotify | None = None
        self._folders: dict[int, str] = {}
        self._scan: Scan | None = None
        self._expires = 0.0
        self._identities: list[tuple[int, int] | None] = []

    def scan(self) -> Scan:
        """What is on disk now. It is the same object as last time if nothing has happened."""
        with self._lock:
            # A folder above may have been renamed, which no watched folder hears of.
            identities = list(map(_identity, (self._workspace.root, self._workspace.memory_dir, *self._outside)))
            last, self._scan = self._scan, None
            try:
                touched = self._drain()
                fresh = time.monotonic() < self._expires and identities == self._identities
                if last and fresh and touched is not None:
                    self._scan = self._updated(last, touched)
                self._identities = identities
                return self._scan or self._scan_and_watch()
            except OSError:  # Out of watches, most likely.
                return self._workspace.scan(outside=bool(self._outside))

    def _drain(self) -> set[str] | None:
        """The files that were written to. None if files came, went or moved, or if events were lost."""
        touched: set[str] = set()
        simple = True
        while self._events is not None and (events := self._events.read(timeout=0)):
            for event in events:
                if event.mask & ~_WRITTEN or event.wd not in self._folders:
                    simple = False
                else:
                    touched.add(f"{self._folders[event.wd]}/{event.name}".removeprefix("./"))
        return touched if simple else None

    def _updated(self, last: Scan, touched: set[str]) -> Scan | None:
        written = {path: (self._workspace.root / path).lstat() for path in touched if path in last.notes}
        if any(status.st_nlink > 1 for status in written.values()):
            return None
        news = {path: (last.notes[path][0], status) for path, status in written.items()}
        return replace(last, notes=last.notes | news) if news else last

    def _scan_and_watch(self) -> Scan:
        scan = self._workspace.scan(outside=bool(self._outside))
        if scan.has_links or scan.skipped or not all(map(_is_local, (self._workspace.root, *self._outside))):
            return scan
        if self._events is None:
            self._events = INotify(nonblocking=True)
            weakref.finalize(self, self._events.close)
        root, known = self._workspace.root, self._folders
        self._folders = {self._events.add_watch(root / folder, _WRITTEN | _MOVED): folder for folder in scan.folders}
        # Only a scan that began after its folders were watched is sure to be followed by an event for every change.
        if self._folders.items() <= known.items():
            self._scan, self._expires = scan, time.monotonic() + _TRUSTED_SECONDS
        return scan


@cached(LRUCache(_KEPT), key=lambda workspace, outside: (workspace.root, workspace.rules, outside), lock=_lock)
def _watcher(workspace: Workspace, outside: tuple[Folder, ...]) -> Watcher:
    return Watcher(workspace, tuple(folder.real for folder in outside))


def current_scan(workspace: Workspace, *, outside: bool) -> Scan:
    return _watcher(workspace, workspace.outside().folders if outside else ()).scan()
