"""The folders of `extra_paths`. Their notes are searched by the owner alone, and no writer knows them as notes.

They are cited by their paths from the workspace, such as `../vault/boats.md`, so no two can have the same name.
"""

import os
from pathlib import Path
from typing import NamedTuple

from ..files.tilde import expanded
from ..privacy.layers import NOTE_SUFFIXES, Layer, Note, Rules, classify, matches
from .dates import find_dates
from .scans import Scan


def _is_passed_over(name: str) -> bool:
    return name.startswith(".") or name == "node_modules"


def _full(path: str, root: Path) -> str:
    return os.path.normpath(root / expanded(path.strip().replace("\\", "/")))


class Folder(NamedTuple):
    """`name` is as the setting gives it, and `real` has no link in it. It may also be a single note."""

    name: str
    real: Path
    excluded: tuple[str, ...]


class Outside:
    """The folders as they are now. Making one looks at the disk, so it is made only for the main session."""

    def __init__(self, root: Path, memory_dir: Path, rules: Rules, names: tuple[str, ...]) -> None:
        self._root = root
        self._memory_dir = memory_dir
        self._rules = rules
        folders = (self._folder(name) for name in names if name.strip())
        # The outermost first, so that a note in two of them is read the same way whatever their order.
        self.folders = tuple(sorted(folders, key=lambda folder: len(folder.real.parts)))

    def _folder(self, name: str) -> Folder:
        given = _full(name.replace("\0", "\\0"), self._root)
        real = Path(os.path.realpath(given))

        def from_here(glob: str) -> str:
            sign, path = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
            if not path.strip().startswith(("~", "/", "../", "..\\")):
                return glob
            full = _full(path, self._root) + "/"
            top = next((top for top in (given, str(real)) if full.startswith(f"{top}/")), None)
            return sign + (full.removeprefix(top).rstrip("/") or "*") if top else glob

        return Folder(name, real, tuple(map(from_here, self._rules.exclude_paths)))

    def _cited(self, file: Path) -> str:
        return os.path.relpath(file, self._root)

    def _is_memory(self, file: Path) -> bool:
        """Whether the workspace's own rules hold for it."""
        at_root = file.parent == self._root and classify(file.name, self._rules) is not None
        return at_root or file.is_relative_to(self._memory_dir)

    @staticmethod
    def _excludes(folder: Folder, path: str, inside: str) -> bool:
        spellings = (inside, f"{folder.real.name}/{inside}", *([] if path.startswith("../") else [path]))
        return any(matches(folder.excluded, spelling, ".") for spelling in spellings)

    def _note(self, folder: Folder, path: str, inside: str) -> Note | None:
        name = inside.rpartition("/")[2]
        if not name.casefold().endswith(NOTE_SUFFIXES) or self._excludes(folder, path, inside):
            return None
        dates = find_dates(name.rpartition(".")[0])
        return Note(path, Layer.OTHER, dates[0].day if dates else None, shared=False, outside=inside)

    def _holder(self, file: Path) -> Folder | None:
        holders = (folder for folder in self.folders if file.is_relative_to(folder.real))
        in_view = (each for each in holders if not any(map(_is_passed_over, file.relative_to(each.real).parts)))
        return None if self._is_memory(file) else next(in_view, None)

    def _real(self, path: str) -> Path:
        return Path(os.path.realpath(_full(path.replace("\0", "\\0"), self._root)))

    def holds(self, path: str) -> bool:
        """Whether the path, which need not exist, leads into one of the folders."""
        return self._holder(self._real(path)) is not None

    def note(self, path: str) -> Note | None:
        """The note that a path leads to: one as it is cited, a full one, or one that starts with `~`."""
        file = self._real(path)
        folder = self._holder(file) if os.path.isfile(file) else None  # noqa: PTH113 (never raises)
        if folder is None:
            return None
        inside = file.name if file == folder.real else file.relative_to(folder.real).as_posix()
        return self._note(folder, self._cited(file), inside)

    def add_to(self, scan: Scan) -> None:
        listed: set[Path] = set()
        for folder in self.folders:
            if self._is_memory(folder.real):
                continue
            if note := self.note(str(folder.real)):
                scan.folders.append(self._cited(folder.real.parent))
                self._admit(note, folder.real, scan)
            elif not (os.path.isfile(folder.real) and folder.real.name.casefold().endswith(NOTE_SUFFIXES)):  # noqa: PTH113
                self._walk(folder, listed, scan)

    def _walk(self, folder: Folder, listed: set[Path], scan: Scan) -> None:
        may_prune = not any(glob.startswith("!") for glob in folder.excluded)
        pending = [(folder.real, "")]
        for here, above in pending:
            if here in listed or here == self._memory_dir:
                continue
            listed.add(here)
            cited = self._cited(here)
            try:
                items = [item for item in os.scandir(here) if not _is_passed_over(item.name)]
            except OSError as error:
                if not above:
                    reason = f"{folder.name!r} in extra_paths can't be listed ({error.strerror})"
                    scan.skipped[ascii(cited)[1:-1]] = f"{reason}; mount it, or correct the setting"
                elif not isinstance(error, FileNotFoundError):
                    scan.skipped[cited] = f"{cited} can't be listed ({error.strerror}); check its permissions"
                continue
            scan.folders.append(cited)
            for item in items:
                path, inside = f"{cited}/{item.name}".removeprefix("./"), above + item.name
                if item.is_symlink():
                    self._pass_over_link(folder, path, inside, scan)
                elif item.is_dir():
                    if not (may_prune and self._excludes(folder, f"{path}/", f"{inside}/")):
                        pending.append((Path(item), f"{inside}/"))
                elif (note := self._note(folder, path, inside)) and not (cited == "." and self._is_memory(Path(item))):
                    self._admit(note, item, scan)

    def _pass_over_link(self, folder: Folder, path: str, inside: str, scan: Scan) -> None:
        """No link is followed. That is worth telling only if it leads to notes which aren't read where they are."""
        target = self._real(path)
        if os.path.isdir(target):  # noqa: PTH112 (never raises)
            wanted = not self._excludes(folder, f"{path}/", f"{inside}/")
        else:
            wanted = self._note(folder, path, inside) is not None
        if wanted and not (self._is_memory(target) or self._holder(target)):
            remedy = "add its target to extra_paths, or the link to exclude_paths"
            scan.skipped[path] = f"{path} is a link out of its folder; {remedy}"

    @staticmethod
    def _admit(note: Note, file: Path | os.DirEntry[str], scan: Scan) -> None:
        try:
            status = file.stat()
        except FileNotFoundError:
            return
        except OSError as error:
            scan.skipped[note.path] = f"{note.path} can't be opened ({error.strerror}); check its permissions"
            return
        scan.has_links |= status.st_nlink > 1
        if note.path not in scan.notes:
            scan.add(note, status)
