"""What `forget` matches: the lines that hold some words, each with all that can't stay without it."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from ...language.lexicon import pattern
from ...language.markup import label_alone, plain, split_label, undated
from ...language.subjects import names_in
from ...language.surroundings import Setting, settings_of
from ...language.words import fold, part_spans, word_edges
from ...workspace.errors import InputError
from ...workspace.files.text import regular
from ...workspace.notes.blocks import BULLET, FENCE, Kind, heading_of, indent_of, split_blocks
from ...workspace.notes.entries import Entry, parse_entries
from ...workspace.notes.front_matter import read_front_matter
from ...workspace.notes.stamps import MAX_CHARACTERS, read_stamp, unstamped
from ...workspace.privacy.layers import Layer, Note
from ...workspace.secrets.masking import MASK, redact


def folded(text: str) -> str:
    text = unicodedata.normalize("NFKC", regular(unstamped(text))).casefold().replace("’", "'")
    return " ".join(re.sub(r"[*`\\]", "", text).replace("&lt;", "<").replace("&gt;", ">").split())


def _holds(text: str, phrases: Collection[str]) -> bool:
    """Whether each phrase is in the folded text, and not just as part of a longer word: `Ann` is not in `annual`."""
    if not all(phrase in text for phrase in phrases):
        return False
    starts, ends = word_edges(text)
    places = ((phrase, re.finditer(f"(?={re.escape(phrase)})", text)) for phrase in phrases)
    return all(
        any(at.start() in starts and at.start() + len(phrase) in ends for at in found) for phrase, found in places
    )


class Query:
    """What to forget. A text matches if it holds the phrase; a line also if it holds every word of it.

    Words that were copied from a result have a mask for each secret. Lines are then compared as a result shows them.
    """

    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"the text is over the limit of {MAX_CHARACTERS:,} characters; give a part of it")
        self.text = read_stamp(text).text
        self._phrase = folded(self.text).rstrip(".!。")
        if not any(char.isalnum() for char in self._phrase):
            raise InputError("there is nothing to look for; give words of what to forget")
        self._words = [word.strip(",;，") or word for word in self._phrase.split()]
        self._unspaced = any(is_run for _, _, is_run in part_spans(self._phrase))

    def _folded(self, text: str) -> str:
        return folded(redact(text) if MASK in self.text else text)

    def in_text(self, text: str) -> bool:
        return _holds(self._folded(text), [self._phrase])

    def in_line(self, line: str) -> bool:
        return _holds(self._folded(line), self._words)

    def may_be_in(self, line: str) -> bool:
        """With other accents or an ending, or in a script with no spaces, where a word's end is a guess."""
        said, wanted = fold(folded(line)), list(map(fold, self._words))
        if not all(word in said for word in wanted):
            return False
        return self._unspaced or all(_holds(said, [word]) or _holds(said, [f"{word}s"]) for word in wanted)

    def opens(self, line: str) -> bool:
        return plain(folded(line)).startswith(self._words[0])

    def is_subject_of(self, title: str) -> bool:
        """Whether the title names this and nothing else."""
        names = names_in(undated(title))
        return bool(names) and self.in_line(title) and _holds(self._phrase, [folded(name) for name in names])


class Match(NamedTuple):
    """Lines count from 0. `whole` goes instead if `part` can't go alone. With a reason to `stay`, it is only named."""

    part: range
    whole: range
    stay: str = ""


def _extent(lines: list[str], entry: Entry, number: int) -> range:
    """The least that can go with a line: a child bullet with its own children, a sentence with its wrapped rest."""
    first, last = entry.start_line - 1, entry.end_line

    def wraps(at: int) -> bool:
        return lines[at].lstrip()[:1].islower() and not split_label(lines[at].lstrip())[0]

    start, end = number, number + 1
    if entry.kind is Kind.BULLET:
        start = next(at for at in range(number, first - 1, -1) if BULLET.match(lines[at]))
        inside = indent_of(lines[start])
        while end < last and not (BULLET.match(lines[end]) and indent_of(lines[end]) <= inside):
            end += 1
        return range(first, last) if start == first else range(start, end)
    if entry.kind is Kind.PARAGRAPH:
        while start > first and wraps(start):
            start -= 1
        heads = lines[number].rstrip("* ").endswith((":", "："))
        while end < last and (heads or wraps(end)):
            end += 1
    return range(start, end)


def _headed_by(settings: list[Setting], place: int) -> list[Entry]:
    """The entries that are about something else without this one: a section, a table's rows, a label's list."""
    entry, around = settings[place].entry, settings[place].around
    later = settings[place + 1 :] if entry.kind is not Kind.CODE else []
    if entry.kind is Kind.HEADING:
        level = heading_of(entry.text)[0]
        inside = takewhile(lambda s: s.entry.kind is not Kind.HEADING or heading_of(s.entry.text)[0] > level, later)
    elif entry.kind is Kind.TABLE_HEADER:
        inside = takewhile(lambda s: s.entry.kind is Kind.ROW, later)
    else:
        # A `Name: ...` line is under its own name already, so what came before it tells what it has brought in.
        before = settings[place - 1].around.subject if place and entry.kind is Kind.BULLET else around.subject
        own = folded(entry.text)
        brought = {
            title for s in later[:1] for title in s.around.subject if title not in before and folded(title) in own
        }
        inside = takewhile(lambda s: s.entry.kind is not Kind.HEADING and brought.intersection(s.around.subject), later)
    return [setting.entry for setting in inside]


def _in_entry(lines: list[str], entry: Entry, query: Query, hits: set[int], reworded: bool) -> list[range]:
    whole = range(entry.start_line - 1, entry.end_line)
    own = [n for n in whole if n in hits and not (entry.kind is Kind.CODE and FENCE.match(lines[n]))]
    spans_lines = len(whole) > 1 and hits.isdisjoint(whole) and query.in_text(entry.text)
    spans_lines |= entry.kind is Kind.TABLE_HEADER and bool(own)
    return [whole] if spans_lines or (reworded and not own) else [_extent(lines, entry, number) for number in own]


def matches_in(note: Note, text: str, query: Query, reworded: Collection[int] = ()) -> Iterator[Match]:
    """The matches in a text, which may lie within each other. `reworded` are the first lines of further entries."""
    lines = regular(text).split("\n")
    hits = {number for number, line in enumerate(lines) if query.in_line(line)}
    near = [number for number, line in enumerate(lines) if number not in hits and query.may_be_in(line)]
    yield from (
        Match(range(n, n + 1), range(n, n + 1), "it may be another word; edit it by hand if it is not") for n in near
    )
    if not (hits or reworded or query.in_text(text)):
        return
    entries = parse_entries(text, private=True)
    settings = settings_of(note, entries)
    for place, entry in enumerate(entries):
        whole = range(entry.start_line - 1, entry.end_line)
        for span in _in_entry(lines, entry, query, hits, entry.start_line in reworded):
            headed = _headed_by(settings, place) if span.stop == whole.stop else []
            if not headed:
                yield Match(span, whole)
                yield from _leaning_on(entries[place : place + 2]) if span == whole else ()
            elif _takes_along(entry, headed, query):
                yield Match(range(span.start, headed[-1].end_line), range(whole.start, headed[-1].end_line))
            else:
                yield Match(span, whole, "it heads other lines; reword it by hand")
        hits.difference_update(whole)
    yield from (Match(range(n, n + 1), range(n, n + 1)) for n in sorted(hits))  # Front matter, which is no entry.


def _leaning_on(pair: list[Entry]) -> Iterator[Match]:
    """A next line such as "Her phone is ..." would seem to be about whoever comes before."""
    if len(pair) == 2 and pair[1].start_line == pair[0].end_line + 1 and pattern("pronoun").match(plain(pair[1].text)):
        lines = range(pair[1].start_line - 1, pair[1].end_line)
        yield Match(lines, lines, "it may be about the line above it; edit it by hand if so")


def _takes_along(entry: Entry, headed: list[Entry], query: Query) -> bool:
    """Whether what the entry heads is about the query. The list under a label is, as a bullet's children are."""
    if entry.kind is Kind.BULLET or all(query.in_line(other.text) for other in headed):
        return True
    if entry.kind is Kind.PARAGRAPH:
        return bool(label_alone(entry.text.rpartition("\n")[2])) or query.opens(entry.text.rpartition("\n")[2])
    return entry.kind is Kind.HEADING and query.is_subject_of(entry.headings[-1])


def name_of(note: Note) -> str:
    return re.sub("[-_]+", " ", PurePosixPath(note.path).stem)


def is_page_about(note: Note, text: str, query: Query) -> bool:
    """Whether a topic page has the query, and no more, as its name or as the title in its front matter."""
    lines = regular(text).split("\n")
    block = next(split_blocks(lines), None) if text.startswith("---") else None
    fields = read_front_matter("\n".join(lines[: block.end])) if block and block.kind is Kind.FRONT_MATTER else {}
    titles = [name_of(note), *(fields[key] for key in ("title", "name") if isinstance(fields.get(key), str))]
    return note.layer is Layer.OTHER and not note.is_chat and any(map(query.is_subject_of, titles))
