"""The pairs of lines in MEMORY.md and USER.md that may disagree. Finding them takes no model."""

import shlex
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import islice
from typing import TypeVar

from ...language.changes import Change, change_between
from ...language.keywords import share_found
from ...language.words import wording
from ...workspace.annotations.ledger import BOTH_TRUE
from ...workspace.annotations.store import FOLDER, Dealt
from ...workspace.errors import InputError, WorkspaceError
from ...workspace.layout import Workspace
from ...workspace.notes.entries import parse_entries
from ...workspace.secrets.masking import redact
from ...workspace.writing.annotating import add_annotations
from ...workspace.writing.drafts import Draft
from ...workspace.writing.patches import digest
from ...workspace.writing.plans import Conflict, Op, Quoted, Report, Source, Written
from ...workspace.writing.writer import Writer
from ..migration import MigratedLedger
from .line_index import LineIndex
from .lines import Line, lines_in, lines_of

R = TypeVar("R", bound=Report)
_MOST_NEAREST = 3
_LEAST_SHARED = 0.4  # of the shorter line's terms


def checked_files(workspace: Workspace) -> tuple[str, str]:
    return workspace.long_term_path(), workspace.root_file("USER.md")


def _in_order(first: Line, second: Line) -> tuple[Line, Line] | None:
    """The older and the newer line, if they may disagree. Where days don't tell, their wording may."""
    older, newer = sorted((first, second), key=lambda line: (line.day or date.min, line.path, line.number))
    forward = change_between(older.record, newer.record)
    backward = change_between(newer.record, older.record) if older.day in (None, newer.day) else Change.NONE
    if max(forward, backward) < Change.MAY_DISAGREE:
        return None
    return (newer, older) if backward > forward else (older, newer)


def _quoted(line: Line) -> Quoted:
    return Quoted(line.path, line.number, line.text, redact(line.heading), line.day)


def _conflict(older: Line, newer: Line) -> Conflict:
    name = digest("\n".join(sorted(wording(line.record.text) for line in (older, newer))).encode())[:8]
    words = [
        "memsearch",
        "remember",
        "--replaces",
        f"{older.path}:{older.number}",
        *["--"] * newer.text.startswith("-"),
    ]
    return Conflict(name, _quoted(older), _quoted(newer), shlex.join([*words, newer.text]) if older.editable else "")


def _without_series(pairs: list[tuple[Line, Line]]) -> Iterator[tuple[Line, Line]]:
    """A line that differs from several others is one of a run of reports, unless they are worded as lasting."""
    rivals = Counter(line.place for pair in pairs for line in pair)
    for pair in pairs:
        if all(line.record.lasts for line in pair) or all(rivals[line.place] == 1 for line in pair):
            yield pair


def _among(workspace: Workspace, lines: Sequence[Line], news: Sequence[Line]) -> tuple[Conflict, ...]:
    index, settled = LineIndex(lines), MigratedLedger(workspace).sections[BOTH_TRUE]
    pairs = (_in_order(line, other) for line in news for other in index.near(line.record) if other.place != line.place)
    found = (_conflict(*pair) for pair in _without_series(list(filter(None, dict.fromkeys(pairs)))))
    unsettled = (conflict for conflict in found if conflict.id not in settled)
    return tuple(sorted(unsettled, key=lambda each: (each.older.path, each.older.line, each.newer.line)))


def conflicts(workspace: Workspace) -> tuple[Conflict, ...]:
    """Every pair that the owner has not called true."""
    lines = [line for path in checked_files(workspace) for line in lines_of(workspace, path)]
    return _among(workspace, lines, lines)


def _drafted(draft: Draft) -> Iterator[Line]:
    for path in checked_files(draft.workspace):
        if note := draft.workspace.note(path):
            with suppress(WorkspaceError):
                text = "\n".join(draft.file(path).text.plain())
                yield from lines_in(note, parse_entries(text, private=not note.shared))


def _lines_and_news(report: Report, draft: Draft) -> tuple[list[Line], list[Line]]:
    """The lines of both files as they stand after the draft, and those among them that it wrote."""
    files = checked_files(draft.workspace)
    written = {
        (change.path, wording(change.text.partition("\n")[0]))
        for change in report.changes
        if change.path in files and change.op in (Op.ADD, Op.UPDATE)
    }
    lines = list(_drafted(draft)) if written else []
    return lines, [line for line in lines if (line.path, wording(line.text)) in written]


def with_conflicts(report: R, draft: Draft) -> R:
    """The report, with the pairs that the draft's new lines are part of."""
    lines, news = _lines_and_news(report, draft)
    return replace(report, conflicts=_among(draft.workspace, lines, news)) if news else report


def with_nearest(report: Report, draft: Draft) -> Report:
    """The report, with the lines most like the new one, so that its writer can name one that is outdated."""
    lines, news = _lines_and_news(report, draft)
    if not news:
        return report
    new = news[0]
    shown = {Source(line.path, line.line) for pair in report.conflicts for line in (pair.older, pair.newer)}

    def is_alike(line: Line) -> bool:
        texts = line.record.text, new.record.text
        return max(share_found(*texts), share_found(*reversed(texts))) >= _LEAST_SHARED

    others = (line for line in LineIndex(lines).near(new.record) if line.place not in {new.place, *shown})
    nearest = islice(filter(is_alike, others), _MOST_NEAREST)
    return replace(report, nearest=tuple(map(_quoted, nearest)))


def keep_both(writer: Writer, ids: Collection[str]) -> Report:
    """Record that both lines of these pairs are true."""
    workspace = writer.workspace
    with writer:
        found, draft = {conflict.id: conflict for conflict in conflicts(workspace)}, writer.draft()
        if unknown := set(ids) - found.keys() - MigratedLedger(workspace).sections[BOTH_TRUE].keys():
            raise InputError(f"there is no pair {min(unknown)!r}; `memsearch conflicts` lists them")
        folder = workspace.relative(workspace.memory_dir / FOLDER)
        for pair in filter(None, map(found.get, ids)):
            add_annotations(draft, [Dealt(BOTH_TRUE, (pair.id,))])
            draft.written += (
                Written(Op.ADD, folder, line.text, heading=BOTH_TRUE) for line in (pair.older, pair.newer)
            )
        return writer.commit(draft)
