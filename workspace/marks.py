"""Which lines of a note `<!-- private -->` hides. Where a mark could mean two things, it hides both."""

import re
from bisect import bisect_right

from .blocks import BULLET, HEADING, Block, Kind, heading_of
from .text import without_comments

# Editors turn `--` into a dash, and people add a reason after the word.
MARK = re.compile(r"<\\?!\s*[-–—]+\s*(?:private\b|私密|私人)[^>\n]{0,200}>", re.IGNORECASE)
_PRIVATE_FILE = re.compile(r"""private:\s*["']?(?:true|yes)\b""", re.IGNORECASE)


class _Outline:
    def __init__(self, lines: list[str], blocks: list[Block]) -> None:
        self.lines = lines
        self.blocks = blocks
        self.starts = [block.start for block in blocks]
        # For each level, the first lines of the headings that end a section of that level.
        levels = [(block.start, heading_of(lines[block.start])[0]) for block in blocks if block.kind is Kind.HEADING]
        self.section_ends = {top: [start for start, level in levels if level <= top] for top in range(1, 7)}

    def section(self, start: int) -> range:
        ends = self.section_ends[heading_of(self.lines[start])[0]]
        place = bisect_right(ends, start)
        return range(start, ends[place] if place < len(ends) else len(self.lines))

    def whole(self, place: int) -> range:
        """A block with all that belongs to it: a heading's section, a header's rows."""
        block = self.blocks[place]
        if block.kind is Kind.FRONT_MATTER:
            return range(len(self.lines))
        if block.kind is Kind.HEADING:
            return self.section(block.start)
        end = block.end
        leads_in = without_comments(self.lines[end - 1]).rstrip(" *").endswith((":", "："))
        if block.kind is Kind.TABLE_HEADER or (block.kind is Kind.PARAGRAPH and leads_in):
            for following in self.blocks[place + 1 :]:
                if following.kind is Kind.HEADING or (following.start > end and end > block.end):
                    break
                end = following.end
        return range(block.start, end)

    def hidden_by(self, number: int) -> list[range]:
        """What the mark on this line hides."""
        place = bisect_right(self.starts, number) - 1
        if place < 0 or number >= self.blocks[place].end:
            return [range(number, number + 1)]
        block = self.blocks[place]
        hidden = [self.whole(place)]
        if block.kind in (Kind.CODE, Kind.BULLET):
            # The fence may have been left open, so what looks like a heading inside it counts as one.
            above = next((n for n in range(number - 1, block.start, -1) if self.lines[n].strip()), number)
            alone = not MARK.sub("", self.lines[number]).strip()
            hidden += [self.section(n) for n in {number, above if alone else number} if HEADING.match(self.lines[n])]
        if not BULLET.sub("", MARK.sub("", self.lines[number]), count=1).strip() and block.kind is not Kind.BULLET:
            hidden += self._neighbours(place, number)
        return hidden

    def _neighbours(self, place: int, number: int) -> list[range]:
        """A mark on a line of its own hides what it touches; failing that, what follows; failing that, what leads."""
        blocks, block = self.blocks, self.blocks[place]
        if block.kind is not Kind.PARAGRAPH:
            return []
        before = blocks[place - 1] if place and number == block.start else None
        after = blocks[place + 1] if place + 1 < len(blocks) and number == block.end - 1 else None
        if number == block.start and (before is None or before.kind is Kind.FRONT_MATTER):
            return [range(len(self.lines))]
        touches_before = before is not None and before.end == number
        touches_after = after is not None and after.start == number + 1
        alone = block.end - block.start == 1 and not touches_before and not touches_after
        hidden = []
        if after and (touches_after or alone):
            hidden.append(self.whole(place + 1))
        ends_section = after is None or after.kind is Kind.HEADING
        if before and (touches_before or before.kind is Kind.HEADING or (alone and ends_section)):
            hidden.append(self.whole(place - 1))
        return hidden


def private_lines(lines: list[str], blocks: list[Block]) -> set[int]:
    """The lines, counted from 0, that only the main session may see."""
    front_matter = lines[: blocks[0].end] if blocks and blocks[0].kind is Kind.FRONT_MATTER else []
    if any(_PRIVATE_FILE.match(line) for line in front_matter):
        return set(range(len(lines)))
    marked = [number for number, line in enumerate(lines) if "<" in line and MARK.search(line)]
    if not marked:
        return set()
    outline = _Outline(lines, blocks)
    spans = {span for number in marked for span in outline.hidden_by(number)}
    hidden: set[int] = set()
    covered = 0
    for span in sorted(spans, key=lambda span: span.start):
        hidden.update(range(max(span.start, covered), span.stop))
        covered = max(covered, span.stop)
    return hidden
