"""Reading notes themselves, as a session may see them: the start-up bundle, and the section around a line."""

import logging
import os
import re
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

from ..workspace.annotations.ids import NoteIds
from ..workspace.annotations.links import links_of
from ..workspace.errors import InputError, WorkspaceError
from ..workspace.files.text import COMMENT_BODY, printable, regular
from ..workspace.layout import Workspace
from ..workspace.notes.blocks import Kind, split_blocks
from ..workspace.notes.entries import shared_lines
from ..workspace.notes.stamps import read_stamp
from ..workspace.privacy.layers import Layer, Note, fold_path
from ..workspace.privacy.sessions import Session, require_main
from ..workspace.secrets.masking import redact
from ..workspace.syncing import unsettled
from ..workspace.writing.plans import Origin
from .results import WHOSE_WORDS

log = logging.getLogger("agent_memsearch")

_PLACE = re.compile(r"(?P<path>.+?)(?:(?::|#L)(?P<line>\d{1,9})(?:-L?\d+)?)?", re.DOTALL)
_COMMENTED_OUT = re.compile(rf"<!--(?!\s*memsearch\s){COMMENT_BODY}", re.DOTALL)
_SECTION_REACH = 60  # lines
_CUT = "[cut to fit]"


@dataclass(frozen=True)
class Bundle:
    """What a session reads when it starts. `files` are in load order; `cut` are those shortened for the budget."""

    text: str
    files: tuple[str, ...]
    cut: tuple[str, ...] = ()


@dataclass(frozen=True)
class Excerpt:
    path: str
    start_line: int
    end_line: int
    text: str


def _is_anothers(line: str) -> bool:
    """By our stamp, which is a comment that a reader may pass over."""
    return "<!--" in line and read_stamp(line).origin is Origin.OTHER


def _visible_lines(workspace: Workspace, note: Note, session: Session) -> list[tuple[int, str]]:
    text = workspace.read(note.path)
    lines = list(enumerate(regular(text).split("\n"), 1)) if session is Session.MAIN else shared_lines(text)
    if session is not Session.MAIN and "<!--" in text:
        kept = _COMMENTED_OUT.sub(lambda found: "\n" * found[0].count("\n"), "\n".join(line for _, line in lines))
        lines = [(number, line) for (number, _), line in zip(lines, kept.split("\n"), strict=False)]
    while lines and not lines[-1][1].strip():
        lines.pop()
    masked = printable(redact("\n".join(line for _, line in lines))).split("\n")
    masked = [f"{line} ({WHOSE_WORDS['other']})" if _is_anothers(line) else line for line in masked]
    return [(number, line) for (number, _), line in zip(lines, masked, strict=False)]


def _start_up_notes(workspace: Workspace, session: Session, today: date) -> list[Note]:
    notes = workspace.notes()
    profile = [workspace.note(workspace.root_file(name)) for name in ("SOUL.md", "USER.md")]
    days = [
        note
        for day in (today, today - timedelta(1))
        for note in sorted(notes, key=lambda note: not note.shared)
        if note.plain and note.date == day
    ]
    long_term = sorted((note for note in notes if note.layer is Layer.LONG_TERM), key=lambda note: "/" in note.path)
    wanted = (*profile, *days, *long_term)
    return [n for n in wanted if n and workspace.sees(session, n, today) and (workspace.root / n.path).is_file()]


def _fair_shares(sizes: list[int], budget: int) -> list[int]:
    """What is small stays whole, and the rest split what is left, so the last file is never crowded out."""
    shares = [0] * len(sizes)
    for done, place in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[place] = min(sizes[place], budget // (len(sizes) - done))
        budget -= shares[place]
    return shares


class _Page(NamedTuple):
    """A note's visible lines, with the numbers among them at which an outdated entry starts."""

    note: Note
    lines: list[str]
    outdated: set[int]

    @classmethod
    def of(cls, workspace: Workspace, note: Note, session: Session) -> "_Page":
        visible, links = _visible_lines(workspace, note, session), links_of(workspace, session)
        entries = NoteIds(note, workspace.entries(note)).all if links else ()
        starts = {each.entry.start_line for each in entries if links.last(each.id)}
        lines = [f"{line} (outdated)" if number in starts else line for number, line in visible]
        return cls(note, lines, {place for place, (number, _) in enumerate(visible, 1) if number in starts})

    def text(self, today: date, room: int | None = None) -> str:
        """The note under its name."""
        note, text = self.note, "\n".join(self.lines)
        title = f"=== {printable(note.path)} ===\n" + "(Notes from a group chat.)\n" * bool(note.group)
        if room is None or len(title) + len(text) + 2 <= room:
            return f"{title}{text}\n\n"
        if (keep := room - len(title) - len(_CUT) - 3) <= 0:
            return ""
        from .shortening import shortened_note  # Few notes need it, and it loads the word lists.

        kept = shortened_note(note, self.lines, self.outdated, keep, today)
        if note.layer is Layer.DAILY:
            return f"{title}{_CUT}\n{kept or text[-keep:]}\n\n"
        return f"{title}{kept or text[:keep]}\n{_CUT}\n\n"


def load_bundle(workspace: Workspace, session: Session, today: date, budget: int | None) -> Bundle:
    pages: list[_Page] = []
    for note in _start_up_notes(workspace, session, today):
        try:
            pages += [page] if (page := _Page.of(workspace, note, session)).lines else []
            for conflict in unsettled(workspace, note.path)[:1] if session is Session.MAIN else ():
                log.warning("%s", conflict)
        except WorkspaceError as error:
            log.warning("skipped: %s", error)
    whole = [page.text(today) for page in pages]
    shares = [None] * len(whole) if budget is None else _fair_shares(list(map(len, whole)), budget)
    texts = [page.text(today, share) for page, share in zip(pages, shares, strict=True)]
    files = tuple(page.note.path for page, text in zip(pages, texts, strict=True) if text)
    cut = tuple(page.note.path for page, text, full in zip(pages, texts, whole, strict=True) if text != full)
    return Bundle("".join(texts).rstrip("\n"), files, cut)


def _section(lines: list[tuple[int, str]], number: int) -> list[tuple[int, str]]:
    """The lines from the heading above that line to the next one, but no more than a page or two."""
    place = max((place for place, line in enumerate(lines) if line[0] <= number), default=0)
    starts = [block.start for block in split_blocks([text for _, text in lines]) if block.kind is Kind.HEADING]
    start = max(place - _SECTION_REACH, *(start for start in starts if start <= place), 0)
    end = min(place + _SECTION_REACH + 1, *(start for start in starts if start > place), len(lines))
    section = lines[start:end]
    while len(section) > 1 and not section[-1][1].strip():
        section.pop()
    return section


def _find(workspace: Workspace, path: str, session: Session, today: date) -> Note | None:
    """The note at a path, if the session sees it. Letter case and the form of accents needn't be the file's."""
    if session is Session.MAIN and (note := workspace.outside().note(path)):
        return note
    target = Path(os.path.normpath(workspace.root / path.replace("\\", "/")))
    if not target.is_relative_to(workspace.root):
        return None
    name = workspace.relative(target)
    note = workspace.note(name)
    if note and workspace.sees(session, note, today) and os.path.isfile(target):  # noqa: PTH113 (never raises)
        return note
    alike = (note for note in workspace.notes() if fold_path(note.path) == fold_path(name))
    return next((note for note in alike if workspace.sees(session, note, today)), None)


def read_excerpt(workspace: Workspace, place: str | None, session: Session, today: date) -> Excerpt:
    """MEMORY.md, a note, or with `PATH:LINE` the section around that line."""
    if not place:
        require_main(session, "read long-term memory")
        place = workspace.long_term_path()
        if not os.path.lexists(workspace.root / place):
            raise InputError("this workspace has no MEMORY.md; name a note, or run `memsearch init`")
    found = _PLACE.fullmatch(place)
    assert found is not None
    note = _find(workspace, found["path"], session, today)
    # One answer for what is absent and what is private, so that a group can't tell which.
    if note is None:
        raise InputError(f"there is no note {found['path']!r} for this session; give a path as `query` prints it")
    lines = _visible_lines(workspace, note, session)
    if lines and found["line"]:
        if session is Session.MAIN and not 1 <= int(found["line"]) <= len(lines):
            raise InputError(f"{note.path} has {len(lines)} lines; give a line from 1 to {len(lines)}")
        lines = _section(lines, int(found["line"]))
    first, last = (lines[0][0], lines[-1][0]) if lines else (1, 1)
    return Excerpt(note.path, first, last, "\n".join(line for _, line in lines))
