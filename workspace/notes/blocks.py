"""Cutting Markdown into blocks of lines.

This is more forgiving than CommonMark, because notes are. A fence that never closes is plain text and swallows
nothing, `---` under a line is a rule, HTML is text, and no depth of nesting drops a line.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from .front_matter import read_front_matter

HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]+|$|(?<=##)(?=[^#])|(?=[\u4e00-\u9fff]))(.*)")
BULLET = re.compile(r"[ \t]*(?:[-*+](?:[ \t]+|$)|[•·▪◦–][ \t]*|\d{1,3}(?:[.)][ \t]+|、))")
FENCE = re.compile(r"[ \t]*(`{3,}+(?!.*`)|~{3,}+)(.*)")
_LANGUAGE = re.compile(r"[\w+#.:=/{}\"-]{0,40}", re.ASCII)
_RULE = re.compile(r" {0,3}([-*_=])(?:[ \t]*\1){2,}[ \t]*$")
_TABLE_RULE = re.compile(r"(?![ \t]*+- )(?=.*\|)(?=.*-)[ \t|:-]+$")
_WHOLE_COMMENT = re.compile(r"<!--[^<>]*-->")
_YAML_KEY = re.compile(r"""["']?(?:[a-z_][\w-]*|Title|Date|Tags|Created|Private)["']?:(?:\s|$)""")
_TURN = re.compile(r"(?:user|assistant): ")
_YAML_LINE = re.compile(r"\s|$|- |# |[^:]{1,60}:(?:\s|$)")


class Kind(StrEnum):
    HEADING = "heading"
    BULLET = "bullet"
    PARAGRAPH = "paragraph"
    TABLE_HEADER = "table header"
    ROW = "row"
    CODE = "code"
    FRONT_MATTER = "front matter"


class Block(NamedTuple):
    """The lines `start` up to but not including `end`, counted from 0."""

    kind: Kind
    start: int
    end: int


def heading_of(line: str) -> tuple[int, str]:
    """The level and title of a heading block's first line."""
    if found := HEADING.match(line):
        return len(found[1]), found[2].strip().removesuffix(" " + found[1]).strip()
    return 1, line.strip()


def _front_matter_end(lines: list[str]) -> int:
    if lines[0].strip() != "---" or len(lines) == 1 or _TURN.match(lines[1]):
        return 0
    for number, line in enumerate(lines[1:200], 1):
        if line.strip() in ("---", "..."):
            body = lines[1:number]
            # Values are often left unquoted, so that a block which opens as front matter does is not YAML.
            plain = bool(body) and _YAML_KEY.match(body[0]) and all(map(_YAML_LINE.match, body))
            return number + 1 if plain or read_front_matter("\n".join(lines[: number + 1])) else 0
        # A heading after a blank line is the note itself, so the first line was a rule.
        if line.startswith("#") and not lines[number - 1].strip():
            break
    return 0


def _comment_ends(lines: list[str], fences: dict[int, int]) -> dict[int, int]:
    """Where each comment of several lines ends, by its first line. One that never closes swallows nothing."""
    ends: dict[int, int] = {}
    opened, code_end = None, 0
    for number, line in enumerate(lines):
        code_end = max(code_end, fences.get(number, 0))
        line = _WHOLE_COMMENT.sub("", line) if "<!--" in line else line
        if opened is not None and "-->" in (text := line.partition("<!--")[0].strip()):
            if text.startswith("-->") or text.endswith("-->"):  # In the middle of a line it may be an arrow.
                ends[opened] = number + 1
            opened = None
        if "<!--" in line and number >= code_end:
            before, _, after = line.rpartition("<!--")
            # In the middle of a sentence, it may only be spoken of.
            stands_out = not after.strip() or not before.strip() or BULLET.fullmatch(before)
            opened = number if stands_out and "-->" not in after else None
    return ends


def _fence_ends(lines: list[str], start: int) -> dict[int, int]:
    """Where each code block that does close ends, by its first line."""
    fences = [(number, found) for number in range(start, len(lines)) if (found := FENCE.match(lines[number]))]
    # For each fence, the next one that is at least as long and of the same character.
    following: dict[int, tuple[int, re.Match[str]]] = {}
    waiting: dict[str, list[tuple[int, int]]] = {"`": [], "~": []}
    for number, fence in fences:
        stack = waiting[fence[1][0]]
        while stack and stack[-1][1] <= len(fence[1]):
            following[stack.pop()[0]] = (number, fence)
        stack.append((number, len(fence[1])))
    ends: dict[int, int] = {}
    for number, _ in fences:
        # A fence that names a language opens a block, so the one before it was left open.
        if number >= start and number in following and not following[number][1][2].strip():
            start = ends[number] = following[number][0] + 1
    return ends


def is_bare_fence(line: str) -> bool:
    """Whether the line is a fence with at most a language after it, and so says nothing itself."""
    fence = FENCE.match(line)
    return fence is not None and _LANGUAGE.fullmatch(fence[2].strip()) is not None


def indent_of(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip())


class _Scanner:
    def __init__(self, lines: list[str], start: int) -> None:
        self.lines = lines
        self.fences = _fence_ends(lines, start)
        self.comments = _comment_ends(lines, self.fences)

    def line(self, number: int) -> str:
        return self.lines[number] if number < len(self.lines) else ""

    def kind_at(self, number: int) -> Kind | None:
        """What a block that started here would be. None for a blank line, a rule or a stray fence."""
        line, below = self.line(number), self.line(number + 1)
        if number in self.fences:
            return Kind.CODE
        if not line.strip() or _RULE.match(line) or _TABLE_RULE.match(line) or is_bare_fence(line):
            return None
        if HEADING.match(line):
            return Kind.HEADING
        if BULLET.match(line):
            return Kind.BULLET
        if "|" in line and _TABLE_RULE.match(below):
            return Kind.TABLE_HEADER
        if line.lstrip().startswith("|"):
            return Kind.ROW
        underlined = below.startswith("===") and _RULE.match(below) and not (number and self.line(number - 1).strip())
        return Kind.HEADING if underlined else Kind.PARAGRAPH

    def end_of(self, kind: Kind, start: int) -> int:
        """A block holds the whole of a comment that opens in it, so that nothing in there is a block of its own."""
        end, number = self._end_by_kind(kind, start), start
        while self.comments and number < end:
            end, number = max(end, self.comments.get(number, 0)), number + 1
        return end

    def _end_by_kind(self, kind: Kind, start: int) -> int:
        end = start + 1
        if kind is Kind.CODE:
            return self.fences[start]
        if kind is Kind.BULLET:
            return self._end_of_bullet(start)
        if kind is Kind.PARAGRAPH and start in self.comments:
            return self.comments[start]
        while kind is Kind.PARAGRAPH and self.kind_at(end) is Kind.PARAGRAPH:
            end = self.comments.get(end, end + 1)
        return end + 1 if kind is Kind.TABLE_HEADER else end

    def _end_of_bullet(self, start: int) -> int:
        depth = indent_of(self.lines[start])
        end = number = start + 1
        while number < len(self.lines):
            line = self.lines[number]
            if not line.strip():
                number += 1
                continue
            kind = self.kind_at(number)
            child = indent_of(line) > depth + (kind is Kind.BULLET) and kind is not Kind.HEADING
            wrapped = number == end and kind is Kind.PARAGRAPH and not line.lstrip().startswith(("<!--", "**"))
            if not (child or wrapped):
                break
            end = number = self.fences.get(number, number + 1)
        return end


def split_blocks(lines: list[str]) -> Iterator[Block]:
    """Every block, in order. What lies between blocks is blank lines, rules and stray fences."""
    number = _front_matter_end(lines)
    if number:
        yield Block(Kind.FRONT_MATTER, 0, number)
    scanner = _Scanner(lines, number)
    in_table = False
    while number < len(lines):
        kind = scanner.kind_at(number)
        if in_table and kind is Kind.PARAGRAPH and "|" in lines[number]:
            kind = Kind.ROW
        in_table = kind in (Kind.TABLE_HEADER, Kind.ROW)
        end = scanner.end_of(kind, number) if kind else number + 1
        if kind:
            yield Block(kind, number, end)
        number = end
