"""A note as the passages that a person can point at: each bullet apart from its children, a row, a heading."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise, takewhile
from textwrap import dedent

from ...workspace.errors import InputError
from ...workspace.files.text import comments_in, printable, regular, without_comments
from ...workspace.notes.blocks import BULLET, FENCE, Block, Kind, heading_of, indent_of, split_blocks
from ...workspace.notes.entries import parse_entries
from ...workspace.notes.stamps import read_stamp, unstamped
from ...workspace.privacy.layers import Note
from ...workspace.privacy.mark_spellings import without_marks
from ...workspace.secrets.masking import redact
from ...workspace.writing.placing import hidden_lines
from ...workspace.writing.plans import Source
from ..judging.lines import lines_in

VERBATIM = (Kind.CODE, Kind.FRONT_MATTER)


@dataclass(frozen=True)
class Passage:
    """Lines count from 1. `reach` is the last line of what it heads: its children, its section or its table's rows.

    `text` is Markdown with secrets masked, and without the `marker`, the fences or the `comments` around it. `depth`
    is a heading's level, or how deep a bullet is nested. `private` means that a mark or the note's place hides it
    from groups. `day` and `sources` are those of our stamp. `id` names it after its note has been edited.
    `marked` means that only a mark keeps it from groups.
    """

    start_line: int
    end_line: int
    reach: int
    kind: Kind
    depth: int
    marker: str
    text: str
    comments: tuple[str, ...]
    private: bool
    day: date | None = None
    sources: tuple[Source, ...] = ()
    id: str = ""
    marked: bool = False


class Passages:
    def __init__(self, note: Note, text: str) -> None:
        self.note = note
        self.lines = regular(text).removesuffix("\n").split("\n")
        self._blocks = list(split_blocks(self.lines))
        self._entries = {entry.start_line: entry for entry in parse_entries(text, note.date, private=True)}

    @cached_property
    def _masked(self) -> list[str]:
        return printable(redact("\n".join(self.lines))).split("\n")

    @cached_property
    def _hidden(self) -> set[int]:
        return hidden_lines(self.lines)

    def between(self, first: int, last: int) -> Iterator[Passage]:
        """Those that have a line from `first` to `last`."""
        for place, block in enumerate(self._blocks):
            if block.end >= first and block.start < last:
                yield from (each for each in self._of(place) if each.end_line >= first and each.start_line <= last)

    def at(self, line: int) -> Passage:
        if passage := next(self.between(line, line), None):
            return passage
        raise InputError(f"{self.note.path}:{line} is blank or past the end; give a line that has text")

    def raw(self, first: int, last: int) -> str:
        """The lines as a plan quotes them, secrets and all."""
        return "\n".join(self.lines[first - 1 : last])

    def headings_of(self, passage: Passage) -> tuple[str, ...]:
        above = (entry for start, entry in reversed(self._entries.items()) if start <= passage.start_line)
        return next((entry.headings for entry in above), ())

    def _spans(self, block: Block) -> list[range]:
        """The block, cut where writers cut it into statements."""
        cuts = {block.start, block.end}
        if block.kind in (Kind.BULLET, Kind.PARAGRAPH) and block.end - block.start > 1:
            for line in lines_in(self.note, [self._entries[block.start + 1]]):
                cuts |= {line.number - 1, line.number + line.raw.count("\n")}
        filled = ([n for n in range(*ends) if self.lines[n].strip()] for ends in pairwise(sorted(cuts)))
        return [range(numbers[0], numbers[-1] + 1) for numbers in filled if numbers]

    def _reach(self, place: int) -> int:
        block, later = self._blocks[place], self._blocks[place + 1 :]
        if block.kind is Kind.TABLE_HEADER:
            return max(each.end for each in (block, *takewhile(lambda each: each.kind is Kind.ROW, later)))
        level = heading_of(self.lines[block.start])[0]

        def inside(each: Block) -> bool:
            return each.kind is not Kind.HEADING or heading_of(self.lines[each.start])[0] > level

        return max(each.end for each in (block, *takewhile(inside, later)))

    def _of(self, place: int) -> Iterator[Passage]:
        block = self._blocks[place]
        spans = self._spans(block)
        indents = [indent_of(self.lines[span.start]) for span in spans]
        above: list[int] = []
        for number, (span, indent) in enumerate(zip(spans, indents, strict=True)):
            above = [*(each for each in above if each < indent), indent]
            last = number
            while block.kind is Kind.BULLET and last + 1 < len(spans) and indents[last + 1] > indent:
                last += 1
            reach = self._reach(place) if block.kind in (Kind.HEADING, Kind.TABLE_HEADER) else spans[last].stop
            yield self._passage(block.kind, span, reach, len(above) - 1 if block.kind is Kind.BULLET else 0)

    def _passage(self, kind: Kind, span: range, reach: int, depth: int) -> Passage:
        lines = self._masked[span.start : span.stop]
        marked = self.note.for_groups and span.start in self._hidden
        private = marked or not self.note.for_groups
        place = (span.start + 1, span.stop, reach)
        if len(lines) > 1 and FENCE.match(lines[0]) and FENCE.match(lines[-1]):
            kind = Kind.CODE
        if kind in VERBATIM:
            return Passage(*place, kind, depth, "", dedent("\n".join(lines[1:-1])), (), private, marked=marked)
        stamp = read_stamp("\n".join(lines))
        written = unstamped("\n".join(lines[:1] if kind in (Kind.HEADING, Kind.TABLE_HEADER) else lines))
        written = written if self.note.for_groups and not private else without_marks(written)
        text, marker = without_comments(written), ""
        if kind is Kind.HEADING:
            depth, text = heading_of(text)
        elif kind is Kind.BULLET and (bullet := BULLET.match(text)):
            marker, text = bullet[0].strip(), text[bullet.end() :]
        elif kind is Kind.BULLET:
            kind = Kind.PARAGRAPH
        text = "\n".join(line.strip() for line in text.strip().split("\n"))
        comments = tuple(comments_in(written))
        return Passage(*place, kind, depth, marker, text, comments, private, stamp.day, stamp.sources, marked=marked)
