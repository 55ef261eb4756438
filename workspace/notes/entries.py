"""A note as entries: each with its lines, its headings, its date and its audience."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from ..files.text import regular, without_comments
from ..privacy.marks import private_lines
from .blocks import Block, Kind, heading_of, split_blocks
from .dates import find_dates, is_version
from .front_matter import page_names

_MANAGED = re.compile(r"<!--\s*[\w-]+(?::[\w-]+)*:(start|end)\s*-->")
_ABOUT_ANOTHER_DAY = re.compile(r"(?:\b(?:for|until|till|by|due|before|deadline)|截止|截至)\W*$", re.IGNORECASE)
_MAX_HEADER = 2000  # characters of a heading or a table header, which every entry under it carries
_FRONT_MATTER_DATE = re.compile(r"^(?:date|created):(.*)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    """A bullet with its children, a paragraph, a table row, a code block, or a heading.

    Lines count from 1 and include both ends. `text` is those lines made regular, marker and comments included.
    `headings` is the path of titles above the entry, a heading's own included. `managed` means inside a block
    that a tool keeps between `<!-- tool:name:start -->` and `<!-- tool:name:end -->`. `page` is all that names
    the note in its front matter, and `title` the title among that.
    """

    kind: Kind
    start_line: int
    end_line: int
    text: str
    headings: tuple[str, ...]
    date: date | None
    private: bool
    managed: bool = False
    table_header: str = ""
    page: tuple[str, ...] = ()
    title: str = ""


def _heading_date(title: str) -> date | None:
    dates = [found for found in find_dates(title[:300]) if not is_version(title, found)]
    return dates[0].day if dates and not _ABOUT_ANOTHER_DAY.search(title[: dates[0].start]) else None


def _own_date(line: str) -> date | None:
    """The date that an entry opens with, or gives in brackets."""
    for found in find_dates(line[:2000]):
        lead = line[: found.start]
        placed = lead.endswith(("(", "（", "[", "observed: ")) or not any(char.isalnum() for char in lead)
        if placed and not is_version(line, found):
            return found.day
    return None


def _walk(lines: list[str], blocks: list[Block], day: date | None, hidden: set[int] | None) -> Iterator[Entry]:
    """The blocks as entries. With `hidden`, they are shared: no hidden block is yielded or lends them anything."""
    outline: list[tuple[int, str, date | None]] = []
    header = page_title = ""
    managed = False
    page: tuple[str, ...] = ()
    for kind, start, end in blocks:
        if hidden and start in hidden:
            continue
        text = "\n".join(lines[start:end])
        if kind is Kind.FRONT_MATTER:
            if day is None and (stated := _FRONT_MATTER_DATE.search(text)):
                day = _heading_date(stated[1])
            page_title, page = page_names(text)
        if kind is Kind.HEADING:
            level, title = heading_of(without_comments(text))
            title = title[:_MAX_HEADER]
            outline = [*(above for above in outline if above[0] < level), (level, title, _heading_date(title))]
        header = lines[start][:_MAX_HEADER] if kind is Kind.TABLE_HEADER else header if kind is Kind.ROW else ""
        markers = _MANAGED.findall(text) if "<!--" in text and kind is not Kind.FRONT_MATTER else []
        section_day = next((stated for _, _, stated in reversed(outline) if stated), day)
        yield Entry(
            kind,
            start + 1,
            end,
            text,
            headings=tuple(title for _, title, _ in outline),
            date=section_day or _own_date(lines[start]),
            private=hidden is None,
            managed=managed or bool(markers),
            table_header=header if kind is Kind.ROW else "",
            page=page,
            title=page_title,
        )
        managed = markers[-1] == "start" if markers else managed


def parse_entries(text: str, day: date | None = None, *, private: bool = False) -> list[Entry]:
    """The entries of a note's text, in order. `day` is the date in its name; `private` says that all of it is."""
    return [entry for entry in with_front_matter(text, day, private=private) if entry.kind is not Kind.FRONT_MATTER]


def with_front_matter(text: str, day: date | None, *, private: bool) -> list[Entry]:
    """As `parse_entries`, with the front matter as one more entry."""
    lines = regular(text).split("\n")
    blocks = list(split_blocks(lines))
    if private:
        return list(_walk(lines, blocks, day, None))
    hidden = private_lines(lines, blocks)
    entries = {entry.start_line: entry for entry in _walk(lines, blocks, day, None)} if hidden else {}
    entries.update((entry.start_line, entry) for entry in _walk(lines, blocks, day, hidden))
    return list(entries.values())


def leads_a_list(entry: Entry, following: Entry) -> bool:
    """Whether a paragraph says what the list or table below it is about: it touches it, is a label, or is a name."""
    last = without_comments(entry.text).rpartition("\n")[2].strip()
    if entry.kind is not Kind.PARAGRAPH or following.kind not in (Kind.BULLET, Kind.TABLE_HEADER) or not last:
        return False
    terse = len(last.split()) <= 6 and len(last.encode()) <= 48 and not re.search(r"[.!?。！？]\W*$|[:：]", last)
    return following.start_line == entry.end_line + 1 or terse or last.rstrip("*_").endswith((":", "："))


def shared_lines(text: str) -> list[tuple[int, str]]:
    """The numbered lines of a shared note that a group may see. Runs of blank lines become one."""
    lines = regular(text).split("\n")
    hidden = private_lines(lines, list(split_blocks(lines)))
    kept: list[tuple[int, str]] = []
    for number, line in enumerate(lines):
        repeats_blank = not line.strip() and (not kept or not kept[-1][1].strip())
        if number not in hidden and not repeats_blank:
            kept.append((number + 1, line))
    return kept
