"""Where a restriction may not be doing what its owner meant. The text is hidden meanwhile, and `doctor` says so."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from ..errors import WorkspaceError
from ..files.text import regular
from ..layout import Workspace
from ..notes.front_matter import Privacy, privacy_of
from ..notes.scans import Scan
from ..secrets.masking import redact
from ..writing.placing import hidden_lines
from ..writing.plans import Source
from .layers import Note, classify, matches
from .mark_spellings import may_hide, spelled_plainly
from .marks import git_conflicts


@dataclass(frozen=True)
class Doubt:
    """`place` is that of a doubtful mark, which `make_private` or `share` settles. `text` is its line, masked."""

    message: str
    remedy: str
    place: Source | None = None
    text: str = ""


def _of_text(path: str, text: str) -> Iterator[Doubt]:
    lines = regular(text).split("\n")
    privacy = privacy_of(lines)
    if privacy is Privacy.IN_DOUBT:
        remedy = "write `private: true` in YAML front matter, or take the field out"
        yield Doubt(
            f"{path} has a field that may mean private, so groups see none of the note", remedy, Source(path, 1)
        )
    if privacy or not may_hide(text):
        return
    masked = redact("\n".join(lines)).split("\n")
    for number in spelled_plainly(lines)[1]:
        remedy = "write <!-- private --> if it is meant as one, or reword it"
        message = f"{path}:{number + 1} has what may be a private mark, so groups don't see the entry"
        yield Doubt(message, remedy, Source(path, number + 1), masked[number].strip())
    hidden = hidden_lines(lines)
    for conflict in git_conflicts(lines):
        if not hidden.isdisjoint(conflict):
            message = f"{path}:{conflict.start + 1} has a git conflict in private text, so groups see neither side"
            yield Doubt(message, "settle the conflict")


def _of_globs(workspace: Workspace, notes: list[Note]) -> Iterator[Doubt]:
    rules = workspace.rules
    for key, globs in (("private_paths", rules.private_paths), ("shared_paths", rules.shared_paths)):
        for glob in globs:
            wanted = (glob.removeprefix("!"),)
            if any(matches(wanted, note.path, rules.memory_dir) for note in notes):
                continue
            moved = (note.path for note in notes if matches(wanted, note.path, rules.memory_dir, or_did=True))
            if key == "private_paths" and (path := next(moved, None)):
                yield Doubt(f"{key} has {glob!r}, which may mean {path}, so that is hidden", "give its path as it is")
            else:
                yield Doubt(f"{key} has {glob!r}, which matches no note", "correct the glob, or take it out")


def _of_folders(workspace: Workspace, notes: list[Note]) -> Iterator[Doubt]:
    """Daily notes that are hidden only by the name of their folder."""
    rules = workspace.rules
    unshared = (note for note in notes if note.plain and not note.for_groups)
    unlisted = (note for note in unshared if not matches(rules.private_paths, note.path, rules.memory_dir, or_did=True))
    by_glob = rules._replace(shared_paths=("*",))
    folders = (
        PurePosixPath(note.path).parent
        for note in unlisted
        if (seen := classify(note.path, by_glob)) and seen.for_groups
    )
    for folder in dict.fromkeys(folders):
        remedy = "add the folder to shared_paths or to private_paths"
        yield Doubt(f"{folder}/ is not named by a number or a date, so groups don't see its daily notes", remedy)


def doubts(workspace: Workspace) -> Iterator[Doubt]:
    notes = workspace.notes()
    yield from _of_globs(workspace, notes)
    yield from _of_folders(workspace, notes)
    for note in notes:
        with suppress(WorkspaceError):  # Nobody sees a note that can't be read, and `status` names it.
            yield from _of_text(note.path, workspace.read(note.path)) if note.for_groups else ()


def idle_folder_settings(workspace: Workspace) -> Iterator[Doubt]:
    """The entries of `extra_paths` and `exclude_paths` that change nothing."""
    settings = workspace.settings

    def found(**changes: tuple[str, ...]) -> Scan:
        return Workspace(workspace.root, settings.model_copy(update=changes)).scan(outside=True)

    for folder in workspace.outside().folders:
        scan = found(extra_paths=(folder.name,), exclude_paths=())
        if not workspace.outside().holds(str(folder.real)):
            message = f"extra_paths has {folder.name!r}, which is part of memory, so it is shared and written as usual"
            yield Doubt(message, "take it out; private_paths keeps a note from groups")
        elif folder.real.exists() and not any(note.outside for note, _ in scan.notes.values()):
            yield Doubt(f"extra_paths has {folder.name!r}, which holds no Markdown", "mount it, or correct the path")
    if globs := [glob for glob in settings.exclude_paths if not glob.startswith("!")]:
        whole = found(exclude_paths=())
        for glob in globs:
            scan = found(exclude_paths=(glob,))
            if (len(scan.notes), len(scan.skipped)) == (len(whole.notes), len(whole.skipped)):
                yield Doubt(f"exclude_paths has {glob!r}, which matches no note", "correct the glob, or take it out")
