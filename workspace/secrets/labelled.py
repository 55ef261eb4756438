"""The secrets that a label gives away: after it, on the lines below it, or in a table's row or column."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from . import words
from .extent import WINDOW, closer_for, content, value_in
from .labels import Label, follows_action, labels_in, links_of
from .values import LETTER, UNSPACED, Proof, is_word
from .words import MASK

Span = tuple[int, int, str]
"""A secret's start, end and kind."""

_MARKER = re.compile(r"(?P<indent>[ \t]*+(?:>[ \t]++)*+)(?P<bullet>(?:[-*+•]|\d{1,3}[.)])[ \t]++(?:\[[ x]\] )?)?")
_FENCE = re.compile(r"(?:```|~~~)[`~]*+ ?[\w-]{0,20}\s*$")
_HEADING = re.compile(r"#{1,6} ")
_OPENS_BLOCK = re.compile(r"(?:[|>][-+]?|[\[{]|```\w*)?")
_TITLE_END = re.compile(r"[*_`\s]*+(?:[(（][^()（）]*[)）])?[*_`\s:：]*+")
_NAME = re.compile(
    rf"""[*`"]{{0,2}}((?:{LETTER}{{3}}|[a-z]{{2}}|[{UNSPACED}]{{2}})[\w .-]{{0,30}}?)[*`"]{{0,2}}"""
    r"""(?::\**(?:[ \t]+|$)|：| = |(?<=[A-Z]{4})=)"""
)
# Letters, digits and a sign run together. Near a label that is a password wherever it stands: "changed from X to Y".
_UNMISTAKABLE = re.compile(
    r"(?<![^\s(])(?=[^\s]*[a-z])(?=[^\s]*\d)(?=[^\s]*\w[!$%^&])([A-Za-z\d][\w!#$%^&*+-]{7,60})[).,;]{0,2}(?!\S)",
    re.ASCII,
)
_NEAR = 100  # characters
_IN_TITLES = {"the", "my", "our", "new", "old", "and"}
_QUERY = re.compile(r"[?&][\w.\[\]-]*=$")
_PIPE = re.compile(r"(?<!\\)\|")
_SPACED_PIPE = re.compile(r"(?<!\S)\|(?!\S)")
_TABLE_RULE = re.compile(r"[\s|:-]*$")


class _Line(NamedTuple):
    """`body` is the offset past the indent and any bullet."""

    start: int
    body: int
    end: int
    indent: int
    is_bullet: bool


def _line_from(text: str, start: int) -> _Line:
    end = text.find("\n", start)
    end = len(text) if end < 0 else end
    marker = _MARKER.match(text, start, end)
    assert marker
    return _Line(start, marker.end(), end, len(marker["indent"].expandtabs(4)), bool(marker["bullet"]))


def _lines_after(text: str, line: _Line) -> Iterator[_Line]:
    while line.end < len(text):
        yield (line := _line_from(text, line.end + 1))


def _lines_under(text: str, lead: _Line) -> Iterator[tuple[_Line, bool]]:
    """The lines that a label heads, each with whether it surely does: a list, a fenced block or one line of text."""
    is_heading, fenced, seen, blanks = _HEADING.match(text, lead.body), False, False, 0
    is_open = text[max(lead.body, lead.end - 8) : lead.end].rstrip("*_ \r").endswith((":", "："))
    for line in _lines_after(text, lead):
        if _FENCE.match(text, line.body, line.end):
            if fenced:
                return
            fenced = True
        elif not text[line.body : line.end].strip():
            if (blanks := blanks + 1) > 2:
                return
        elif fenced:
            yield line._replace(body=line.body if not line.is_bullet else line.start + line.indent), True
        elif _HEADING.match(text, line.body) and blanks + seen:
            return
        elif line.indent > lead.indent or (line.is_bullet and not lead.is_bullet):
            seen, blanks = True, 0
            yield line, True
        elif seen and blanks:
            return
        else:
            is_sibling = line.is_bullet or (_NAME.match(text, line.body, line.end) and not is_heading)
            yield line, not (is_sibling or seen or (blanks and not is_heading and not is_open))
            if line.is_bullet:
                return
            seen = True


def _listed_value(text: str, line: _Line, proof: Proof, is_sure: bool) -> tuple[int, int] | None:
    """The secret on a line under a label. It may have a name of its own, as in `bank: ...`."""
    start, proof = line.body, proof if is_sure else max(proof, Proof.RANDOM)
    if text.startswith("|", start) and len(_SPACED_PIPE.findall(text, start, line.end)) > 1:
        return None
    name = _NAME.match(text, start, line.end)
    if name and all(map(is_word, parts := re.findall(r"[^\W\d_]+", name[1]))):
        if not is_sure or parts[-1].lower() in words.PROPERTY or parts[-1].lower() in words.OTHER_FIELD:
            return None
        start, proof = name.end(), max(proof, Proof.NOT_PROSE)
    return value_in(text, start, line.end, proof)


def _is_title(text: str, label: Label, start: int, end: int) -> bool:
    """Whether a heading, a cell or a line is a name for a secret and no more."""
    if end - start > 80 or "|" in text[start:end]:
        return False
    before, after = text[start : label.start].lower().split(), text[label.end : end]
    owner = after.strip("*_` ").lower().split() if after.startswith(" ") else []
    names_owner = (
        0 < len(owner) <= 4
        and all(map(is_word, owner))
        and (owner[0] in words.OF or (len(owner) == 1 and label.word not in words.ENGLISH_PASSWORD))
        and label.assigned is Proof.NONE
        and owner[0] not in words.PROPERTY
    )
    is_named = (
        len(before) <= 4 and words.COMMON.isdisjoint(set(before) - _IN_TITLES) and not follows_action(text, label, 4)
    )
    return is_named and (names_owner or _TITLE_END.fullmatch(after) is not None)


def _stands_alone(text: str, found: re.Match[str]) -> bool:
    """Whether it is a whole token, and not one that the edge of the searched stretch has cut."""
    return not text[found.end() : found.end() + 1].strip()


def _on_line(text: str, line: _Line, labels: list[Label], read_to: dict[Proof, int]) -> Iterator[Span]:
    """`read_to` is how far the lines below labels have been read, so that nested labels don't read them again."""
    covered, is_row = 0, text.startswith("|", line.body)
    for label in labels:
        if label.start < covered:
            continue
        below, limit = None, min(line.end, label.end + WINDOW)
        for link in links_of(text, label, limit):
            pipe = _SPACED_PIPE.search(text, link.end, limit) if is_row else None
            before = text[max(line.body, link.end - WINDOW) : link.end]
            closer = " " if link.is_argument else "&" if _QUERY.search(before[-60:]) else closer_for(before)
            first, last = content(text, link.end, min(line.end, link.end + WINDOW))
            if _OPENS_BLOCK.fullmatch(text, first, max(first, last)) and not is_row:
                if joint := text[label.end : link.end].strip("*_` \t"):
                    heads_steps = joint in ":：" and follows_action(text, label, 4)
                    below = max(link.proof, Proof.RANDOM) if heads_steps else link.proof
            elif span := value_in(text, link.end, pipe.start() if pipe else line.end, link.proof, link.runs_on, closer):
                covered = max(covered, span[1])
                yield *span, label.kind
        if label.kind == "password" and label.word not in words.AMBIGUOUS:
            near = _UNMISTAKABLE.finditer(text, max(line.body, label.start - _NEAR), min(line.end, label.end + _NEAR))
            yield from ((*found.span(1), label.kind) for found in near if _stands_alone(text, found))
        is_short = line.end - line.body <= WINDOW
        if below is None and is_short and not is_row and _is_title(text, label, *content(text, line.body, line.end)):
            below = max(label.assigned, Proof.NOT_PROSE)
        if below is not None and line.end >= read_to.get(below, 0):
            for under, is_sure in _lines_under(text, line):
                span = _listed_value(text, under, below, is_sure)
                read_to[below] = under.end
                if span:
                    yield *span, label.kind
                elif not is_sure and not text.startswith(MASK, under.body):
                    break
            read_to[below] = max(read_to.get(below, 0), line.end + 1)


def _cells(text: str, line: _Line, width: int) -> list[tuple[int, int]]:
    """A row's cells. Where the pipes between cells have spaces around them, the others belong to a value."""
    start, end = content(text, line.body, line.end)
    cells: list[tuple[int, int]] = []
    for pipe in (_SPACED_PIPE, _PIPE):
        edges = [start - 1, *(found.start() for found in pipe.finditer(text, start, end)), end]
        cells = [(left + 1, right) for left, right in pairwise(edges)]
        cells = cells[edges[1] == start : len(cells) - (edges[-2] == end - 1)]
        if len(cells) >= max(width, 2):
            break
    return cells


def _in_cell(text: str, start: int, end: int, label: Label, proof: Proof) -> list[Span]:
    span = value_in(text, start, end, max(label.assigned, proof))
    return [(*span, label.kind)] if span else []


def _in_table(text: str, rows: list[_Line], labels: dict[int, list[Label]]) -> Iterator[Span]:
    """The cells under a header that names a secret, and those beside a cell that does."""
    columns: dict[int, Label] = {}
    width = 0
    for number, row in enumerate(rows):
        if _TABLE_RULE.match(text, row.body, row.end):
            continue
        cells, waiting = _cells(text, row, width), labels.get(row.start, [])[::-1]
        # A row has more cells than its header when a value holds pipes.
        extra = max(len(cells) - width, 0) if number else 0
        for place, (start, end) in enumerate(cells):
            if place in columns:
                yield from _in_cell(
                    text, start, cells[min(place + extra, len(cells) - 1)][1], columns[place], Proof.NONE
                )
            while waiting and waiting[-1].start < end:
                label = waiting.pop()
                if place in columns or not _is_title(text, label, start, end):
                    continue
                is_pair = number > 0 or (len(rows) == 1 and len(cells) == 2 and text.startswith("|", row.body))
                beside = cells[place + 1 : place + 2 + extra]
                proof = Proof.NOT_PROSE if number and width > 2 else Proof.NONE if is_pair else Proof.RANDOM
                found = _in_cell(text, beside[0][0], beside[-1][1], label, proof) if beside else []
                yield from found
                if number == 0 and not found and not (beside and MASK in text[slice(*beside[0])]):
                    columns[place] = label
        width = width or len(cells)


def labelled_secrets(text: str) -> Iterator[Span]:
    """The secrets that labels point to, in no order. They may overlap."""
    lines: dict[int, _Line] = {}
    labels: dict[int, list[Label]] = {}
    line = None
    for label in labels_in(text):
        if line is None or label.start > line.end:
            line = _line_from(text, text.rfind("\n", 0, label.start) + 1)
            lines[line.start] = line
        labels.setdefault(line.start, []).append(label)
    read_to: dict[Proof, int] = {}
    for start, line in lines.items():
        yield from _on_line(text, line, labels[start], read_to)
    if any(text.find("|", line.start, line.end) >= 0 for line in lines.values()):
        first = _line_from(text, 0)
        for is_row, rows in groupby([first, *_lines_after(text, first)], lambda row: "|" in text[row.body : row.end]):
            table = list(rows) if is_row else []
            if any(row.start in labels for row in table):
                yield from _in_table(text, table, labels)
