"""Which lines of a note `<!-- private -->` hides. Where a mark could mean two things, it hides both."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile

from ..files.text import without_comments
from ..notes.blocks import BULLET, HEADING, Block, Kind, heading_of, indent_of, is_bare_fence, split_blocks
from ..notes.front_matter import privacy_of
from .mark_spellings import ENDS, MARK, STARTS, may_hide, spelled_plainly

WAY_OUT = "<!-- memsearch after-private -->"
"""Ends a heading that we wrote only to leave a private section. Groups don't see it, as it shows that there is one."""
_LABEL = re.compile(r"\*\*[^*]+\*\*[:：]?")
_UNDERLINE = re.compile(r" {0,3}(?:-{2,}|={2,})\s*")
_PROPER_HEADING = re.compile(r" {0,3}#{1,6}(?:[ \t]|$)")


def git_conflicts(lines: list[str]) -> Iterator[range]:
    """Each stretch between git's conflict marks. One that isn't closed runs to the end."""
    start = None
    for number, line in enumerate(lines):
        if start is None and line.startswith("<<<<<<<"):
            start = number
        elif start is not None and line.startswith(">>>>>>>"):
            yield range(start, number + 1)
            start = None
    if start is not None:
        yield range(start, len(lines))


class _Outline:
    def __init__(self, lines: list[str], blocks: list[Block]) -> None:
        self.lines = lines
        self.blocks = blocks
        self._starts = [block.start for block in blocks]
        self._wholes: dict[int, range] = {}
        levels = [(block.start, heading_of(lines[block.start])[0]) for block in blocks if block.kind is Kind.HEADING]
        sure = self._sure_headings()
        # For each level, the first lines of the headings that end a section of that level.
        self._section_ends = {
            top: [start for start, level in levels if level <= top and start in sure] for top in range(1, 7)
        }

    def _sure_headings(self) -> set[int]:
        """`#标签` may be a tag, and `# text` after a fence that was left open may be a comment in code.

        In a git conflict a heading may be on one side only, and its `=======` underlines nothing. Between two lines
        of `%%` it is commented out, and an indented one may be code.
        """
        sure, fence_open, end = set(), False, 0
        toggles = [number for number, line in enumerate(self.lines) if line.count("%%") == 1]
        disputed = _covered([*git_conflicts(self.lines), *map(range, toggles[::2], toggles[1::2])])
        for block in self.blocks:
            for line in self.lines[end : block.start]:
                fence_open ^= is_bare_fence(line)
            end, line = block.end, self.lines[block.start]
            if block.kind is Kind.CODE:
                fence_open = False
            elif block.kind is Kind.HEADING and block.start not in disputed:
                if line.startswith("  ") or (
                    not HEADING.match(line) and self.lines[block.start + 1].strip() == "=" * 7
                ):
                    continue
                if heading_of(line)[0] > 1:
                    fence_open = False
                elif fence_open or (HEADING.match(line) and not _PROPER_HEADING.match(line)):
                    continue
                sure.add(block.start)
        return sure

    def section(self, start: int, level: int | None = None) -> range:
        return range(start, self._first_after(self._section_ends[level or heading_of(self.lines[start])[0]], start))

    def whole(self, place: int) -> range:
        """A block with all that belongs to it: a heading's section, a header's rows, a label's list."""
        if place not in self._wholes:
            self._wholes[place] = self._whole(place)
        return self._wholes[place]

    def _whole(self, place: int) -> range:
        block = self.blocks[place]
        if block.kind is Kind.FRONT_MATTER:
            return range(len(self.lines))
        if block.kind is Kind.HEADING:
            return self.section(block.start)
        below = self.lines[block.end] if block.end < len(self.lines) else ""
        if block.kind is Kind.PARAGRAPH and _UNDERLINE.fullmatch(below):
            return self.section(block.start, 2 if "-" in below else 1)
        closing = self._text(block.end - 1)
        leads_in = closing.rstrip("* ").endswith((":", "：")) or bool(_LABEL.fullmatch(closing))
        if block.kind is Kind.BULLET:
            return range(block.start, self._end_of_bullet(place, leads_in))
        if block.kind is Kind.PARAGRAPH and (end := self._end_of_title(place)):
            return range(block.start, end)
        touches_list = bool(closing and BULLET.match(below)) and not BULLET.match(closing)
        heads = block.kind is Kind.TABLE_HEADER or (block.kind is Kind.PARAGRAPH and (leads_in or touches_list))
        if heads and place + 1 < len(self.blocks) and self.blocks[place + 1].kind is not Kind.HEADING:
            return range(block.start, self._run_ends[place + 1])
        return range(block.start, block.end)

    def _end_of_title(self, place: int) -> int | None:
        """Where the text ends that a paragraph is the title of: in HTML, or in bold above other paragraphs."""
        block, later = self.blocks[place], self.blocks[place + 1 : place + 2]
        text = " ".join(map(self._text, range(block.start, block.end))).lower()
        if heading := re.search("<h([1-6])[ >]", text):
            return self.section(block.start, int(heading[1])).stop
        if "<summary" in text or "<details" in text:
            return min(self._first_after(self._details_ends, block.start - 1) + 1, len(self.lines))
        if _LABEL.fullmatch(text) and later and later[0].kind is Kind.PARAGRAPH:
            return self._first_after(self._titles, block.start)
        return None

    def _first_after(self, numbers: list[int], number: int) -> int:
        place = bisect_right(numbers, number)
        return numbers[place] if place < len(numbers) else len(self.lines)

    @cached_property
    def _details_ends(self) -> list[int]:
        return [number for number, line in enumerate(self.lines) if "</details>" in line.lower()]

    @cached_property
    def _titles(self) -> list[int]:
        bold = (block.start for block in self.blocks if _LABEL.fullmatch(self._text(block.start)))
        return sorted({*bold, *self._section_ends[6]})

    def _text(self, number: int) -> str:
        return without_comments(self.lines[number]).strip()

    @cached_property
    def _run_ends(self) -> list[int]:
        """For each block, where the blocks that follow it with no gap end. A list may have gaps."""
        ends = [block.end for block in self.blocks]
        for place in reversed(range(len(ends) - 1)):
            block, after = self.blocks[place : place + 2]
            if after.kind is not Kind.HEADING and (after.start == block.end or after.kind is block.kind is Kind.BULLET):
                ends[place] = ends[place + 1]
        return ends

    def _is_numbered(self, block: Block) -> bool:
        return self.lines[block.start].lstrip()[:1].isdigit()

    def _end_of_bullet(self, place: int, leads_in: bool) -> int:
        """A bullet also owns what is indented below it, and the code, table or text that it introduces."""
        depth, end = indent_of(self.lines[self.blocks[place].start]), self.blocks[place].end
        numbered = self._is_numbered(self.blocks[place])
        for number in range(place + 1, len(self.blocks)):
            block = self.blocks[number]
            introduced = block.start == end or (leads_in and number == place + 1)
            sibling = block.kind in (Kind.BULLET, Kind.HEADING) or _LABEL.fullmatch(self._text(block.start))
            # People often don't indent the bullets under a numbered item.
            if numbered and block.start == end and block.kind is Kind.BULLET and not self._is_numbered(block):
                end = block.end
                continue
            slack = block.kind is not Kind.BULLET  # One space is enough to make a bullet look like a child.
            if indent_of(self.lines[block.start]) <= depth + slack and (sibling or not introduced):
                break
            end = block.end
        return end

    def hidden_by(self, number: int) -> list[range]:
        """What a mark on this line hides."""
        place = bisect_right(self._starts, number) - 1
        if place < 0 or number >= self.blocks[place].end:
            return [range(number, number + 1)]
        block, line = self.blocks[place], self.lines[number]
        rest = MARK.sub("", line).strip()
        hidden = [self.whole(place)]
        if block.kind in (Kind.CODE, Kind.BULLET):
            # The fence may have been left open, so what looks like a heading inside it counts as one.
            above = next((n for n in range(number - 1, block.start, -1) if self.lines[n].strip()), number)
            hidden += [self.section(n) for n in {number, number if rest else above} if HEADING.match(self.lines[n])]
        if block.kind is Kind.PARAGRAPH and (not rest or BULLET.fullmatch(rest)):
            hidden += self._neighbours(place, number)
        return hidden

    def _neighbours(self, place: int, number: int) -> list[range]:
        """A mark on a line of its own hides what it touches; failing that, what follows; failing that, what leads."""
        blocks, block = self.blocks, self.blocks[place]
        before = blocks[place - 1] if place and number == block.start else None
        after = blocks[place + 1] if place + 1 < len(blocks) and number == block.end - 1 else None
        if number == block.start and (before is None or before.kind is Kind.FRONT_MATTER):
            return [range(len(self.lines))]
        touches_before = before is not None and before.end == number
        touches_after = after is not None and after.start == number + 1
        alone = block.end - block.start == 1 and not touches_before and not touches_after
        hidden = []
        if before:
            heads = before.kind is Kind.HEADING or self.whole(place - 1).stop > number
            if touches_before or heads or (alone and (after is None or after.kind is Kind.HEADING)):
                hidden.append(self.whole(place - 1))
        if after and (touches_after or alone):
            hidden.append(self.whole(place + 1))
        return hidden


def _with_plain_marks(lines: list[str]) -> list[str]:
    """The lines without closing marks, and with a mark that is spread over several lines repeated on each."""
    text = "\n".join(ENDS.sub("<!-- -->", line) for line in lines)
    return MARK.sub(lambda mark: "\n".join(["<!-- private -->"] * (mark[0].count("\n") + 1)), text).split("\n")


def _ranges(lines: list[str]) -> Iterator[range]:
    """What lies between a mark and a closing mark, such as `<!-- /private -->`. One that says `start` needs none."""
    starts: list[int] = []
    alone: list[int] = []
    inline: list[int] = []
    for number, line in enumerate(lines):
        rest, closed = ENDS.subn("", line)
        if STARTS.search(rest):
            starts.append(number)
        elif MARK.search(rest):
            (inline if MARK.sub("", rest).strip() else alone).append(number)
        if closed:
            yield range((starts or alone or inline or [number])[0], number + 1)
            starts, alone, inline = [], [], []
    if starts:
        yield range(starts[0], len(lines))


def _spans(lines: list[str], blocks: list[Block]) -> Iterator[range]:
    yield from _ranges(lines)
    lines = _with_plain_marks(lines)
    marked = [number for number, line in enumerate(lines) if MARK.search(line)]
    # A mark in front of `##` or `-` keeps the line from looking like what it is, so the note is also read without.
    bare = [MARK.sub("", line).lstrip() if MARK.match(line) else MARK.sub("", line) for line in lines]
    as_written, unmarked = _Outline(lines, blocks), _Outline(bare, list(split_blocks(bare)))
    for number in marked:
        yield from as_written.hidden_by(number)
        if bare[number].strip():
            yield from unmarked.hidden_by(number)


def _covered(spans: Iterable[range]) -> set[int]:
    numbers: set[int] = set()
    reached = 0
    for span in sorted(spans, key=lambda span: span.start):
        numbers.update(range(max(span.start, reached), span.stop))
        reached = max(reached, span.stop)
    return numbers


def _ways_out(lines: list[str], blocks: list[Block], hidden: set[int]) -> Iterator[int]:
    """Each heading that is a `WAY_OUT`, and the blank lines around the hidden text above it."""
    for kind, start, _ in blocks:
        if kind is Kind.HEADING and WAY_OUT in lines[start]:
            yield start
            yield from takewhile(lambda number: number in hidden or not lines[number].strip(), reversed(range(start)))


def private_lines(lines: list[str], blocks: list[Block]) -> set[int]:
    """The lines, counted from 0, that only the main session may see. A block is hidden whole or not at all."""
    if privacy_of(lines):
        return set(range(len(lines)))
    if not may_hide("\n".join(lines)):
        return set()
    plain, _ = spelled_plainly(lines)
    text = "\n".join(plain)
    if not (MARK.search(text) or STARTS.search(text) or WAY_OUT in text):
        return set()
    hidden = _covered(_spans(plain, blocks if plain == lines else list(split_blocks(plain))))
    hidden |= set(_ways_out(lines, blocks, hidden))
    # The other side of a conflict is the same text without its mark.
    for wholes in (git_conflicts(lines), (range(start, end) for _, start, end in blocks)):
        hidden |= _covered(whole for whole in wholes if not hidden.isdisjoint(whole))
    return hidden
