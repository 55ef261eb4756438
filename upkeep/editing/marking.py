"""Hiding a line from groups with a private mark, writing a doubtful mark plainly, and sharing a line again."""

from collections.abc import Collection

from ...workspace.annotations.ids import Finder
from ...workspace.errors import InputError
from ...workspace.notes.blocks import Kind, indent_of
from ...workspace.notes.front_matter import Privacy, privacy_of
from ...workspace.privacy.mark_spellings import ENDS, PLAIN_MARK, STARTS, respelled, spelled_plainly, unmarked
from ...workspace.writing.drafts import Draft
from ...workspace.writing.placing import hidden_lines
from ...workspace.writing.plans import Report, Skipped, Source
from ...workspace.writing.writer import Writer
from ..checking.visibility import visibility_of
from .line_edits import as_saved, note_edit, passage_at, swap_lines
from .passages import VERBATIM, Passage, Passages
from .reach import Span, reach_of

_PRIVATE_FIELD = "private: true"


def _mark(draft: Draft, path: str, passage: Passage) -> None:
    [line] = as_saved(draft, path, passage.start_line, passage.start_line)
    if passage.kind in VERBATIM:
        inside = PLAIN_MARK if passage.kind is Kind.CODE else _PRIVATE_FIELD
        lines = [line, " " * indent_of(line) + inside]
    else:
        lines = [f"{line.rstrip()} {PLAIN_MARK}"]
    swap_lines(draft, path, passage.start_line, 1, lines, hide=True)


def _settle_doubts(draft: Draft, passages: Passages, passage: Passage) -> None:
    """Write the passage's doubtful marks in the way that leaves no doubt."""
    path = passages.note.path
    if passage.kind is Kind.FRONT_MATTER and privacy_of(passages.lines) is Privacy.IN_DOUBT:
        _mark(draft, path, passage)
    saved = as_saved(draft, path, 1, None)
    for number in spelled_plainly(draft.file(path).text.plain())[1]:
        if passage.start_line <= number + 1 <= passage.end_line:
            swap_lines(draft, path, number + 1, 1, [respelled(saved[number])], hide=True)


def make_private(writer: Writer, place: Source) -> Report:
    """Mark the passage, and those of its sources and copies that groups read."""
    workspace = writer.workspace
    with writer:
        passages, passage = passage_at(workspace, place)
        # A mark hides its whole entry.
        entry = Finder(workspace).at(place)
        first, last = (entry.entry.start_line, entry.entry.end_line) if entry else (passage.start_line, passage.reach)
        reach = reach_of(workspace, [Span.of(place.path, first, passages.raw(first, max(last, passage.reach)))])
        lines = (*reach.copies, *(tie.source for tie in reach.sources))
        related = [*(passage_at(workspace, line.place) for line in lines), (passages, passage)]
        draft = writer.draft()
        for note, found in sorted(related, key=lambda pair: -pair[1].start_line):
            if not found.private:
                _mark(draft, note.note.path, found)
            elif found is passage and note.note.for_groups:
                _settle_doubts(draft, passages, passage)
        if not draft.written:
            raise InputError(f"no group sees {place.path}:{place.line} as it is; there is nothing to change")
        draft.withdrawn += (proposal for proposal in reach.proposals if draft.is_shared(proposal.path))
        return writer.commit(draft)


class _Unmarking:
    """A note's lines, and how it would read if some of them lost their marks. Lines count from 0."""

    def __init__(self, lines: list[str], front_matter: range) -> None:
        self._lines = lines
        self.bare = {number: bare for number, line in enumerate(lines) if (bare := unmarked(line)) != line}
        for number in front_matter:  # A field that hides the note goes whole, unless it lists other things too.
            if privacy_of(["---", lines[number], "---"]) and not any(sign in lines[number] for sign in ",["):
                self.bare[number] = ""

    def hidden_without(self, marks: Collection[int]) -> set[int]:
        """A line that is nothing but a mark goes with it."""
        kept = [number for number in range(len(self._lines)) if number not in marks or self.bare[number].strip()]
        text = [self.bare[number] if number in marks else self._lines[number] for number in kept]
        return {kept[place] for place in hidden_lines(text)}

    def marks_that_hide(self, wanted: int) -> set[int]:
        """Start with every mark gone, and put back all that leave the wanted line in view."""
        marks = set(self.bare)
        opening = [number for number in sorted(marks) if not ENDS.search(respelled(self._lines[number]))]
        closing = sorted(marks.difference(opening))
        # Halving spares a note with many marks a reading for each. A range needs its closing mark back first.
        pending = [opening, closing]
        while pending:
            some = pending.pop()
            if wanted not in self.hidden_without(marks.difference(some)):
                marks.difference_update(some)
            elif len(some) > 1:
                pending += [some[: len(some) // 2], some[len(some) // 2 :]]
        for start in [number for number in sorted(marks) if STARTS.search(respelled(self._lines[number]))]:
            with_its_end = marks.union([end for end in closing if end > start][:1])
            if self.hidden_without(with_its_end) <= self.hidden_without(marks):
                marks = with_its_end
        return marks


def share(writer: Writer, place: Source) -> Report:
    """Take out the marks that hide the passage. The report's `reached` has whatever else groups then see."""
    workspace = writer.workspace
    with writer:
        passages, passage = passage_at(workspace, place)
        path, draft, name = passages.note.path, writer.draft(), f"{place.path}:{place.line}"
        if not passages.note.for_groups:
            why = visibility_of(workspace, passages.note, writer.now.date()).reason
            raise InputError(f"groups see nothing of {path}, whatever its marks. {why}")
        if not passage.private:
            raise InputError(f"no mark hides {name}; there is nothing to change")
        lines, top = as_saved(draft, path, 1, None), next(passages.between(1, 1), None)
        note = _Unmarking(lines, range(top.end_line if top and top.kind is Kind.FRONT_MATTER else 0))
        if passage.start_line - 1 in note.hidden_without(note.bare):
            raise InputError(f"a title, a tag or a field hides {name}; reword that by hand")
        marks = note.marks_that_hide(passage.start_line - 1)
        for number in sorted(marks, reverse=True):
            left = [note.bare[number]] if note.bare[number].strip() else []
            note_edit(draft, path, number + 1, left)
            draft.file(path).splice(number, 1, left, hidden=True)
        hidden = note.hidden_without(marks)
        draft.reached += (
            Skipped(other.text, "groups see it too", (Source(path, other.start_line),))
            for other in passages.between(1, len(lines))
            if other.private and other.text and other != passage
            if hidden.isdisjoint(range(other.start_line - 1, other.end_line))
        )
        return writer.commit(draft)
