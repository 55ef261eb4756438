"""What the owner does to the line that they point at: correct it, forget it, hide it, or prefer another to it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from textwrap import indent

from ...workspace.annotations.ids import Finder
from ...workspace.errors import InputError
from ...workspace.files.text import printable, regular
from ...workspace.layout import Workspace
from ...workspace.notes.blocks import BULLET, FENCE, HEADING, Kind, indent_of
from ...workspace.notes.conventions import private_note
from ...workspace.notes.stamps import as_text, given_text, struck_out
from ...workspace.privacy.layers import Layer
from ...workspace.privacy.mark_spellings import has_mark
from ...workspace.secrets.masking import redact
from ...workspace.writing.drafts import Draft
from ...workspace.writing.forgotten import fingerprint
from ...workspace.writing.placing import is_marked
from ...workspace.writing.plans import Add, Op, Origin, Remove, Report, Source, Update, Write, Written
from ...workspace.writing.writer import Writer
from ..judging.conflicts import conflicts, keep_both, with_conflicts
from ..judging.lines import lines_of
from .forget import forget_exactly
from .passages import VERBATIM, Passage, Passages
from .reach import Span, pass_on, reach_of

_MARK = "<!-- private -->"
_CELL = re.compile(r"(?:\\\||[^|\s])(?:(?:\\\||[^|])*[^|\s])?")


def _found(workspace: Workspace, place: Source) -> tuple[Passages, Passage]:
    note = workspace.note(place.path)
    if note is None or not (workspace.root / place.path).is_file():
        raise InputError(f"there is no note {place.path!r}; give a path as `query` prints it")
    passages = Passages(note, workspace.read(note.path))
    return passages, passages.at(place.line)


def _as_saved(draft: Draft, path: str, first: int, last: int) -> list[str]:
    """Those lines with every character that they have, but for their ends."""
    return [line.rstrip("\r\n") for line in draft.file(path).text.lines[first - 1 : last]]


def _swap(draft: Draft, path: str, first: int, count: int, lines: Sequence[str], *, hide: bool) -> None:
    """Unlike a `Write`, this masks nothing, so that marking a line doesn't cost the secret in it."""
    draft.checker.check(Write(path, "", "", approved=True))
    draft.file(path).swap(first - 1, count, tuple(lines), draft.is_shared(path), hide)
    draft.written.append(Written(Op.UPDATE, path, redact("\n".join(lines)).strip(), (Source(path, first),)))


def _mark(draft: Draft, path: str, passage: Passage) -> None:
    [line] = _as_saved(draft, path, passage.start_line, passage.start_line)
    if passage.kind in VERBATIM:
        inside = _MARK if passage.kind is Kind.CODE else "private: true"
        lines = [line, " " * indent_of(line) + inside]
    else:
        lines = [f"{line.rstrip()} {_MARK}"]
    _swap(draft, path, passage.start_line, 1, lines, hide=True)


def make_private(writer: Writer, place: Source) -> Report:
    """Mark the passage, and those of its sources and copies that groups read."""
    workspace = writer.workspace
    with writer:
        passages, passage = _found(workspace, place)
        # A mark hides its whole entry.
        entry = Finder(workspace).at(place)
        first, last = (entry.entry.start_line, entry.entry.end_line) if entry else (passage.start_line, passage.reach)
        reach = reach_of(workspace, [Span.of(place.path, first, passages.raw(first, max(last, passage.reach)))])
        related = [_found(workspace, line.place) for line in (*reach.copies, *(tie.source for tie in reach.sources))]
        shown = [(each.note.path, found) for each, found in (*related, (passages, passage)) if not found.private]
        if not shown:
            raise InputError(f"no group sees {place.path}:{place.line} as it is; there is nothing to change")
        draft = writer.draft()
        for path, found in sorted(shown, key=lambda pair: -pair[1].start_line):
            _mark(draft, path, found)
        reach.proposals = [proposal for proposal in reach.proposals if draft.is_shared(proposal.path)]
        return reach.withdraw_proposals(workspace, writer.commit(draft))


def forget_line(writer: Writer, place: Source) -> Report:
    with writer:
        passages, passage = _found(writer.workspace, place)
        first = passage.start_line
        old = passages.raw(first, passage.reach)
        removal = Remove(place.path, first, old, sources=(Source(place.path, first),), approved=True)
        return forget_exactly(writer, removal, passage.text)


def _struck(line: str, kind: Kind) -> str:
    text, opening, comments = line.partition("<!--")
    if kind is Kind.ROW:
        return _CELL.sub(lambda cell: struck_out(cell[0]), text) + opening + comments
    start = bullet.end() if (bullet := BULLET.match(text)) else len(text) - len(text.lstrip())
    said = text[start:].rstrip()
    return line[:start] + struck_out(said) + line[start + len(said) :] if said else line


def _amend(draft: Draft, passages: Passages, passage: Passage, add: Add) -> None:
    """A daily note is a record, so the old words stay, struck out, and the new ones are appended."""
    path, first = passages.note.path, passage.start_line
    if passage.kind not in (Kind.BULLET, Kind.PARAGRAPH, Kind.ROW) or passage.reach > passage.end_line:
        raise InputError(
            f"{path} is a daily note, which is a record, and line {first} is code or heads other lines; "
            "correct a single statement, or edit the note by hand"
        )
    lines = [_struck(line, passage.kind) for line in _as_saved(draft, path, first, passage.end_line)]
    _swap(draft, path, first, len(lines), lines, hide=passage.private)
    draft.include(add)


def _rewrite_block(draft: Draft, passages: Passages, passage: Passage, text: str) -> None:
    lines = redact(printable("\n".join(regular(text).splitlines()))).strip("\n")
    opening = passages.lines[passage.start_line - 1]
    if any(FENCE.match(line) or line.strip() in ("---", "...") * (opening == "---") for line in lines.split("\n")):
        raise InputError("the text would end the block that it is in; leave out the fences")
    body = indent(lines, " " * indent_of(opening)).split("\n")
    count = passage.end_line - passage.start_line - 1
    _swap(draft, passages.note.path, passage.start_line + 1, count, body, hide=passage.private)


def _rewrite_lines(draft: Draft, passages: Passages, passage: Passage, text: str) -> None:
    first, is_prose = passage.start_line, passage.kind is Kind.PARAGRAPH
    old = passages.raw(first, passage.end_line if is_prose else first)
    lead = "#" * passage.depth + " " if HEADING.match(old) else " " * indent_of(old)
    lines = [lead + as_text(line) for line in (text.split("\n") if is_prose else [text])]
    lines[0] += f" {_MARK}" * has_mark(old)
    _swap(draft, passages.note.path, first, old.count("\n") + 1, lines, hide=passage.private)


def correct(writer: Writer, place: Source, typed: str) -> Report:
    workspace, today, text = writer.workspace, writer.now.date(), given_text(typed)
    if not any(map(str.isalnum, text)):
        raise InputError("the correction is empty; say what is true, or forget the line")
    with writer:
        passages, passage = _found(workspace, place)
        note, first, draft = passages.note, passage.start_line, writer.draft()
        if is_marked(typed) and not passage.private:
            raise InputError(f"groups read {place.path}:{place.line}; make it private first, then correct it")
        if typed.strip().splitlines() == passage.text.strip().splitlines():
            raise InputError("the correction says what the line says; change its text")
        if note.layer is Layer.DAILY:
            path = private_note(workspace, today) if passage.private and note.for_groups else note.path
            headings = passages.headings_of(passage) if path == note.path else ()
            _amend(draft, passages, passage, Add(path, text, headings, today, Origin.OWNER, approved=True))
        elif passage.kind is Kind.BULLET:
            old = passages.raw(passage.start_line, passage.end_line)
            draft.include(Update(note.path, passage.start_line, old, text, today, Origin.OWNER, approved=True))
        elif passage.kind in VERBATIM:
            _rewrite_block(draft, passages, passage, typed)
        else:
            _rewrite_lines(draft, passages, passage, text)
        corrected = draft.last_added
        reach = reach_of(workspace, [Span.of(note.path, first, passages.raw(first, passage.end_line))])
        reached = pass_on(draft, reach, text, corrected, private=passage.private or not note.shared)
        report = replace(writer.commit(draft, recalls=[fingerprint(text)]), reached=reached)
        return with_conflicts(reach.withdraw_proposals(workspace, report), draft)


def settle(writer: Writer, pair: str, keep: str) -> Report:
    """Take out the other line of a pair that may disagree."""
    if keep not in ("older", "newer", "both"):
        raise InputError(f"keep is {keep!r}; use older, newer or both")
    if keep == "both":
        keep_both(writer, [pair])
        return Report(dry_run=writer.dry_run)
    with writer:
        conflict = next((each for each in conflicts(writer.workspace) if each.id == pair), None)
        if conflict is None:
            raise InputError(f"there is no pair {pair!r}; `memsearch conflicts` lists them")
        loser, winner = (conflict.older, conflict.newer) if keep == "newer" else (conflict.newer, conflict.older)
        line = next(line for line in lines_of(writer.workspace, loser.path) if line.number == loser.line)
        if not line.editable:
            raise InputError(
                f"{loser.path}:{loser.line} has children, is in a table, or is kept by another tool; "
                "correct or forget that line instead"
            )
        removal = Remove(line.path, line.number, line.raw, sources=(line.place,), approved=True)
        return writer.apply([replace(removal, retired=True, successor=Source(winner.path, winner.line))])
