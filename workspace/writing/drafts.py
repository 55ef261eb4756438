"""Working a plan out in memory: the bytes that each file will hold, and the steps that get it there."""

import os
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from ..errors import AccessError, InputError, WorkspaceError
from ..files.text import MAX_FILE_BYTES, read_text
from ..layout import Workspace
from ..notes.blocks import BULLET
from ..notes.conventions import title_for, usual_line_end, writes_chinese
from ..notes.stamps import Stamp, as_text, bullet_lines, clean_lines, read_stamp, with_comments_of
from ..privacy.mark_spellings import MARK, has_mark
from ..secrets.masking import redact
from .archive import archive_path, outdated
from .checks import Checker
from .journal import Action, Step
from .patches import Hunk, Lines, digest, line_end
from .placing import Placer, hidden_lines, shifted
from .plans import Add, Change, Move, Op, Remove, Skipped, Source, Update, Write, Written
from .review_queue import Proposal


class NewEntry(NamedTuple):
    """An entry that a draft adds, by the `text` of its first line. It has an id only once the draft is finished."""

    path: str
    text: str


class Outdated(NamedTuple):
    """An entry that no longer holds. Unless it `stays` in its note, what is marked is the entries it was made from."""

    old: Source | NewEntry
    successor: Source | NewEntry | None
    stays: bool = True


@dataclass
class FileDraft:
    """One file on its way from `before` (None if it is absent) to `text`."""

    path: str
    before: bytes | None
    text: Lines
    hunks: list[Hunk] = field(default_factory=list)
    whole: bool = False
    deleted: bool = False

    def data(self) -> bytes | None:
        return None if self.deleted or (self.before is None and not self.hunks) else self.text.data()

    def splice(self, at: int, count: int, added: list[str] | tuple[str, ...], hidden: bool = False) -> None:
        if count or added:
            self.hunks.append(self.text.splice(at, count, added, hidden))

    def swap(self, at: int, count: int, added: list[str] | tuple[str, ...], shared: bool, hide: bool = False) -> None:
        """Splice, unless groups would come to see a line that was hidden or, with `hide`, the new lines."""
        hidden = hidden_lines(self.text.plain()) if shared else set()
        self.splice(at, count, added, hidden=not hidden.isdisjoint(range(at, at + count)))
        new = {at + offset for offset, line in enumerate(added) if shared and hide and line.strip()}
        if (must := shifted(hidden, at, count, len(added)) | new) and not must <= hidden_lines(self.text.plain()):
            raise AccessError(f"changing {self.path}:{at + 1} would show private lines to groups; edit it by hand")

    def find(self, line: int, old: str) -> range:
        """Where the lines `old` stand now, which were at `line` before the plan."""
        wanted, at = old.split("\n"), line - 1
        for hunk in self.hunks:
            at += len(hunk.added) - len(hunk.removed) if hunk.at + len(hunk.removed) <= at else 0
        places = self.text.places(wanted) if old.strip() else []
        if at not in places and len(places) != 1:
            raise InputError(f"{self.path}:{line} no longer reads as the plan expects; run the command again")
        at = at if at in places else places[0]
        return range(at, at + len(wanted))

    def step(self) -> Step:
        before, after = self.before or b"", self.data()
        if after is not None and len(after) > MAX_FILE_BYTES:
            raise WorkspaceError(f"{self.path} would pass the limit of {MAX_FILE_BYTES // 10**6} MB; split it")
        old_end = len(self.text.lines) - sum(len(hunk.added) for hunk in self.hunks)
        appends = not self.text.unterminated and all(not hunk.removed and hunk.at >= old_end for hunk in self.hunks)
        if self.before is None and not appends:  # A new file that was edited again is still only written once.
            self.hunks, appends = [Lines().splice(0, 0, self.text.lines)], True
        action = Action.DELETE if after is None else Action.APPEND if appends else Action.REPLACE
        return Step(
            action,
            self.path,
            tuple(self.hunks),
            size=len(before),
            before=None if self.before is None else digest(before),
            after=None if after is None else digest(after),
            whole=self.whole,
            content=after or b"",
        )


class Draft:
    """A plan's effect, with nothing written yet."""

    def __init__(self, workspace: Workspace, checker: Checker) -> None:
        self.workspace = workspace
        self.checker = checker
        self.written: list[Written] = []
        self.copied: list[tuple[NewEntry, tuple[Source, ...]]] = []
        self.outdated: list[Outdated] = []
        self.cued: list[tuple[Source | NewEntry, tuple[str, ...]]] = []
        self.reached: list[Skipped] = []
        self.withdrawn: list[Proposal] = []
        self.restored: list[Proposal] = []
        self.kin: list[set[str]] = []
        self.last_added: NewEntry | None = None
        self._steps: list[Step] = []
        self._open: dict[str, FileDraft] = {}
        self._settled: dict[str, bytes | None] = {}
        self._chinese: dict[str, bool] = {}

    def _real(self, path: str) -> str:
        """A link stays a link: its target is what gets edited."""
        real = Path(os.path.realpath(self.workspace.root / path))
        if not real.is_relative_to(self.workspace.root):
            raise InputError(f"{path} is a link out of the workspace; copy the file in")
        return self.workspace.relative(real)

    def _read(self, path: str) -> bytes | None:
        if path in self._settled:
            return self._settled[path]
        file = self.workspace.root / path
        if not file.exists():
            return None
        if not file.is_file():
            raise WorkspaceError(f"{path} is not a file; move it out of the way")
        read_text(file, path)  # Raises if we can't read the file, which is then never written.
        return file.read_bytes()

    def file(self, path: str) -> FileDraft:
        real = self._real(path)
        if real not in self._open:
            data = self._read(real)
            end = line_end((data or b"").decode()) or usual_line_end(self.workspace, path)
            self._open[real] = FileDraft(real, data, Lines.of(data or b"", end))
        return self._open[real]

    def is_shared(self, path: str) -> bool:
        return (note := self.workspace.note(path)) is not None and note.for_groups

    def steps(self) -> list[Step]:
        """What to do, in order. Files that gain text come before those that lose some, so a crash loses none."""
        changed = [file for file in self._open.values() if file.data() != file.before]
        changed.sort(key=lambda file: (any(h.removed for h in file.hunks), not any(h.added for h in file.hunks)))
        self._steps += [file.step() for file in changed]
        self._settled |= {file.path: file.data() for file in changed}
        self._open = {}
        return self._steps

    def include(self, change: Change) -> None:
        """Check a change and work it in."""
        self.checker.check(change)
        match change:
            case Add():
                self._made(self._add(change), change)
            case Update():
                self._made(new := self._update(change), change)
                self._archive(change, Source(change.path, change.line), new)
            case Remove():
                self._remove(change)
                if change.retired:
                    self._archive(change, change.successor, change.successor)
            case Write():
                self._write(change)
            case Move():
                self.move(change.path, change.to)
                self.written.append(Written(Op.MOVE, change.path, change.to, change.sources, to=change.to))

    def _made(self, new: NewEntry, change: Add | Update) -> None:
        self.last_added = new
        if sources := tuple(source for source in change.sources if self.workspace.note(source.path)):
            self.copied.append((new, sources))

    def _archive(self, change: Update | Remove, cited: Source | None, successor: Source | NewEntry | None) -> None:
        """Keep the old entry. The report leaves that out, since it is part of the same change."""
        if change.path == archive_path(self.workspace):
            return
        entry = self.checker.entry_at(place := Source(change.path, change.line))
        kept = outdated(self.workspace, change.old, change.path, entry.headings if entry else (), cited)
        self.checker.check(kept)
        archived = self._add(kept)
        self.written.pop()
        if not (isinstance(change, Update) and change.extends):
            self.outdated += [Outdated(archived, successor), Outdated(place, successor, stays=False)]

    def _note_down(self, op: Op, change: Change, text: str, heading: str = "") -> None:
        self.written.append(Written(op, change.path, text, change.sources, heading))

    def _bullet(self, change: Add | Update) -> list[str]:
        # Even the name of a private note stays out of a shared file, and a transcript's path is of no use later.
        cite = self.checker.is_shared if self.is_shared(change.path) else lambda s: self.workspace.note(s.path)
        sources = tuple(filter(cite, change.sources))
        passing = isinstance(change, Add) and change.passing
        if bullet := bullet_lines(Stamp(change.text, change.day, change.origin, sources, passing)):
            return bullet
        raise InputError(f"the text for {change.path} is empty; say what to write")

    def _add(self, change: Add) -> NewEntry:
        file, note, bullet = self.file(change.path), self.workspace.note(change.path), self._bullet(change)
        assert note
        if change.path not in self._chinese:
            self._chinese[change.path] = writes_chinese(self.workspace, change.path)
        headings = [title for title in map(as_text, change.headings) if title]
        placer = Placer(
            file.text.plain(), as_text(title_for(note)), self._chinese[change.path], note.for_groups, change.outside
        )
        place = placer.place(bullet, headings, append_only=note.date is not None)
        if place is None:
            raise AccessError(f"adding to {change.path} would show private lines to groups; check its last lines")
        file.splice(place.at, 0, place.lead)
        file.splice(place.at + len(place.lead), 0, place.trail)
        file.splice(place.at + len(place.lead), 0, bullet)
        self._note_down(Op.ADD, change, "\n".join(clean_lines(change.text)), " > ".join(headings))
        return NewEntry(change.path, bullet[0].removeprefix("- "))

    def _update(self, change: Update) -> NewEntry:
        file, bullet = self.file(change.path), self._bullet(change)
        new = NewEntry(change.path, bullet[0].removeprefix("- "))
        span, lines = file.find(change.line, change.old), file.text.plain()
        if marker := BULLET.match(lines[span.start]):
            lead = marker[0] if marker[0].endswith((" ", "\t", "、")) else marker[0] + " "
            bullet = [lead + bullet[0][2:], *(" " * len(lead) + line[2:] for line in bullet[1:])]
        if has_mark(change.old):
            mark = found[0] if (found := MARK.search(change.old)) else ""
            bullet[0] += f" {mark}" if mark.endswith(">") and "\n" not in mark else " <!-- private -->"
        if change.corrects:
            bullet[:1] = with_comments_of(change.old, bullet[0]).split("\n")
        hide = span.start in hidden_lines(lines)
        file.swap(span.start, len(span), bullet, self.is_shared(change.path), hide)
        text, old = "\n".join(clean_lines(change.text)), read_stamp(redact(change.old)).text
        self.written.append(Written(Op.UPDATE, change.path, text, change.sources, old=old))
        return new

    def _remove(self, change: Remove) -> None:
        file = self.file(change.path)
        span, lines = file.find(change.line, change.old), file.text.plain()
        # Masked where it stands, since a table's header or a key's first line may be what gives a secret away.
        shown = "\n".join(redact("\n".join(lines)).split("\n")[span.start : span.stop])
        between_blanks = span.start > 0 and span.stop < len(lines) and not (lines[span.start - 1] + lines[span.stop])
        file.swap(span.start, len(span) + between_blanks, [], self.is_shared(change.path))
        self._note_down(Op.REMOVE, change, shown)

    def _write(self, change: Write) -> None:
        file = self.file(change.path)
        lines = [line.rstrip("\r\n") for line in file.text.lines]
        exists = file.data() is not None
        if exists != (change.old is not None) or lines != _split(change.old or ""):
            state = "exists already" if change.old is None else "has changed since it was read"
            raise InputError(f"{change.path} {state}; run the command again")
        file.whole = not exists
        shared, wanted = self.is_shared(change.path), _split(change.text)
        hidden, masked = hidden_lines(file.text.plain()), _split(redact(change.text))
        edits = SequenceMatcher(None, lines, wanted, autojunk=False).get_opcodes()
        for tag, start, end, new_start, new_end in reversed(edits):
            if tag != "equal":
                file.splice(start, end - start, masked[new_start:new_end], not hidden.isdisjoint(range(start, end)))
        if shared and {lines[number] for number in hidden} & _visible(file.text.plain()) - _visible(lines):
            raise AccessError(f"rewriting {change.path} would show private lines to groups; edit it by hand")
        added = [line for tag, _, _, start, end in edits if tag != "equal" for line in masked[start:end]]
        if lines != wanted:
            self._note_down(Op.UPDATE if exists else Op.ADD, change, "\n".join(added))

    def delete_if_empty(self, path: str) -> None:
        file = self.file(path)
        if file.path == path and not any(map(str.strip, file.text.lines)):
            file.splice(0, len(file.text.lines), [])
            file.deleted = True

    def move_folder(self, path: str, to: str) -> None:
        """An import's chats come and go together, between their folder and one in the journal's."""
        if not (self.workspace.root / path).is_dir() or os.path.lexists(self.workspace.root / to):
            raise InputError(f"{path} is gone, or {to} exists already; check both, or import the chats again")
        self._steps.append(Step(Action.MOVE, path, to=to))

    def move(self, path: str, to: str) -> None:
        self.steps()
        path, to = self._real(path), self._real(to)
        data = self._read(path)
        taken = self._settled[to] is not None if to in self._settled else os.path.lexists(self.workspace.root / to)
        if data is None or taken:
            problem = f"{to} exists already" if taken else "it is not there"
            raise InputError(f"{path} can't be moved: {problem}; check both paths")
        self._steps.append(Step(Action.MOVE, path, to=to))
        self._settled |= {path: None, to: data}


def _split(text: str) -> list[str]:
    return [line.rstrip("\r\n") for line in Lines.of(text.encode(errors="replace")).lines]


def _visible(lines: list[str]) -> set[str]:
    hidden = hidden_lines(lines)
    return {line for number, line in enumerate(lines) if number not in hidden}
