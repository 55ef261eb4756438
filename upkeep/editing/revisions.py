"""What the owner does to the line that they point at: correct it, forget it, or prefer another to it."""

import re
from dataclasses import replace
from textwrap import indent

from ...workspace.errors import InputError
from ...workspace.files.text import printable, regular
from ...workspace.notes.blocks import BULLET, FENCE, HEADING, Kind, indent_of
from ...workspace.notes.conventions import private_note
from ...workspace.notes.stamps import MAX_CHARACTERS, as_text, given_text, struck_out, with_comments_of
from ...workspace.privacy.layers import Layer
from ...workspace.privacy.mark_spellings import PLAIN_MARK, has_mark
from ...workspace.secrets.masking import MASK, redact
from ...workspace.writing.drafts import Draft
from ...workspace.writing.forgotten import fingerprint
from ...workspace.writing.placing import is_marked
from ...workspace.writing.plans import Add, Origin, Remove, Report, Source, Update
from ...workspace.writing.writer import Writer
from ..judging.conflicts import conflicts, keep_both, with_conflicts
from ..judging.lines import lines_of
from ..judging.readers import Readers
from .forget import forget, forget_exactly
from .line_edits import as_saved, passage_at, swap_lines
from .passages import VERBATIM, Passage, Passages
from .reach import Span, pass_on, reach_of

_CELL = re.compile(r"(?:\\\||[^|\s])(?:(?:\\\||[^|])*[^|\s])?")


def _removal(passages: Passages, passage: Passage) -> Remove:
    place = Source(passages.note.path, passage.start_line)
    return Remove(place.path, place.line, passages.raw(place.line, passage.reach), sources=(place,), approved=True)


def forget_line(writer: Writer, place: Source) -> Report:
    with writer:
        passages, passage = passage_at(writer.workspace, place)
        return forget_exactly(writer, _removal(passages, passage), passage.text)


def forget_everywhere(writer: Writer, readers: Readers, place: Source) -> Report:
    """Look for the passage's words as they are saved. Masked, a line with a secret would match any like it."""
    passages, passage = passage_at(writer.workspace, place)
    words = passages.raw(passage.start_line, passage.end_line) if MASK in passage.text else passage.text
    return forget(writer, readers, words[:MAX_CHARACTERS], named=_removal(passages, passage))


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
    lines = [_struck(line, passage.kind) for line in as_saved(draft, path, first, passage.end_line)]
    swap_lines(draft, path, first, len(lines), lines, hide=passage.private)
    draft.include(add)


def _rewrite_block(draft: Draft, passages: Passages, passage: Passage, text: str) -> None:
    lines = redact(printable("\n".join(regular(text).splitlines()))).strip("\n")
    opening = passages.lines[passage.start_line - 1]
    if any(FENCE.match(line) or line.strip() in ("---", "...") * (opening == "---") for line in lines.split("\n")):
        raise InputError("the text would end the block that it is in; leave out the fences")
    body = indent(lines, " " * indent_of(opening)).split("\n")
    count = passage.end_line - passage.start_line - 1
    swap_lines(draft, passages.note.path, passage.start_line + 1, count, body, hide=passage.private)


def _rewrite_lines(draft: Draft, passages: Passages, passage: Passage, text: str) -> None:
    first, is_prose = passage.start_line, passage.kind is Kind.PARAGRAPH
    old = passages.raw(first, passage.end_line if is_prose else first)
    lead = "#" * passage.depth + " " if HEADING.match(old) else " " * indent_of(old)
    lines = [lead + as_text(line) for line in (text.split("\n") if is_prose else [text])]
    lines[0] += f" {PLAIN_MARK}" * has_mark(old)
    lines[:1] = with_comments_of(old, lines[0]).split("\n")
    swap_lines(draft, passages.note.path, first, old.count("\n") + 1, lines, hide=passage.private)


def correct(writer: Writer, place: Source, typed: str) -> Report:
    workspace, today, text = writer.workspace, writer.now.date(), given_text(typed)
    if not any(map(str.isalnum, text)):
        raise InputError("the correction is empty; say what is true, or forget the line")
    with writer:
        passages, passage = passage_at(workspace, place)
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
            draft.include(
                Update(note.path, passage.start_line, old, text, today, Origin.OWNER, corrects=True, approved=True)
            )
        elif passage.kind in VERBATIM:
            _rewrite_block(draft, passages, passage, typed)
        else:
            _rewrite_lines(draft, passages, passage, text)
        corrected = draft.last_added
        reach = reach_of(workspace, [Span.of(note.path, first, passages.raw(first, passage.end_line))])
        pass_on(draft, reach, text, corrected, private=passage.private or not note.shared)
        return with_conflicts(writer.commit(draft, recalls=[fingerprint(text)]), draft)


def settle(writer: Writer, pair: str, keep: str) -> Report:
    """Take out the other line of a pair that may disagree."""
    if keep not in ("older", "newer", "both"):
        raise InputError(f"keep is {keep!r}; use older, newer or both")
    if keep == "both":
        return keep_both(writer, [pair])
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
