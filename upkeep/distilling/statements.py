"""The lines of a note that state something in its writer's voice, each as a sentence that can stand alone.

What is left out here can reach long-term memory by no distiller: code, transcripts, quotations, tasks, text that
a tool generated, and what is recorded as someone else's words.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from ...language.chats import OUTPUT, is_generated, speakers
from ...language.lexicon import pattern
from ...language.markup import is_unfilled, split_label, split_time, without_bullet, without_decoration
from ...language.sentences import is_question, join, leans_back, split, wraps
from ...language.words import has_cjk, word_count
from ...workspace.blocks import BULLET, FENCE, Kind
from ...workspace.conventions import title_key
from ...workspace.entries import Entry
from ...workspace.layers import Note
from ...workspace.plans import Origin, Source
from ...workspace.secrets import redact
from ...workspace.stamps import read_stamp
from ...workspace.text import without_comments

LONGEST = 400
_NOT_OURS = re.compile(r">|\[[ xX]\]|~~|(?:TODO|FIXME)\b")
_BOLD = re.compile(r"\*\*(?=\S)([^*`\n]+?)\*\*")
_OWN_DATE = re.compile(r" ?\(\d{4}-\d\d-\d\d\)$")
_LABEL = re.compile(r"\[([\w -]{2,20})\] |([^\W\d][\w /-]{1,24}?)(?:: |：)")


@dataclass(frozen=True)
class Statement:
    """`lines` are where it stands in the note. `heading` is the nearest title or lead-in, `label` its own."""

    path: str
    lines: tuple[int, ...]
    text: str
    date: date
    private: bool
    heading: str = ""
    tabular: bool = False
    origin: Origin | None = None

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(Source(self.path, line) for line in self.lines)

    @property
    def label(self) -> str:
        found = _LABEL.match(self.text)
        return found[1] or found[2] if found else ""


@dataclass
class Item:
    """A bullet without its children, or a line of a paragraph with those that it wraps onto."""

    lines: list[int]
    depth: int
    text: str


def _clean(line: str) -> str:
    text = _OWN_DATE.sub("", without_decoration(_BOLD.sub(r"\1", without_bullet(line)).strip()))
    return " ".join(split_time(text)[1].split())


def items_of(entry: Entry) -> list[Item]:
    """An entry's bullets and lines, without its code."""
    items: list[Item] = []
    fenced = False
    for number, line in enumerate(without_comments(entry.text).split("\n"), entry.start_line):
        if FENCE.match(line):
            fenced = not fenced
        elif not fenced and (text := _clean(line)):
            above = items[-1] if items and items[-1].lines[-1] == number - 1 else None
            if (
                above
                and not BULLET.match(line)
                and not OUTPUT.match(text)
                and wraps(above.text, text)
                and not split_label(text)[0]
            ):
                above.lines.append(number)
                above.text += ("" if has_cjk(above.text[-1] + text[0]) else " ") + text
            else:
                items.append(Item([number], len(line) - len(line.lstrip()), text))
    return items


def _row(entry: Entry) -> list[Item]:
    cells = [_clean(cell) for cell in without_comments(entry.text).strip(" |").split("|")]
    return [Item([entry.start_line], 0, " — ".join(cell for cell in cells if word_count(cell, numbers=False)))]


def _is_digest(entry: Entry) -> bool:
    """Whether it is the summary that `flush` leaves, which repeats what it has filed elsewhere."""
    handover = title_key("Context for Next Session") in map(title_key, entry.headings)
    return handover and pattern("summary").match(_clean(entry.text)) is not None


def _own_entries(entries: list[Entry]) -> Iterator[Entry]:
    for entry, chat in zip(entries, speakers(entries), strict=True):
        if not (
            chat is not None
            or is_generated(entry)
            or _is_digest(entry)
            or read_stamp(entry.text).origin is Origin.OTHER
        ):
            yield entry


def _sentences(text: str) -> Iterator[str]:
    """A short text whole; a long one by sentence, each with those that lean on it."""
    if len(text) <= LONGEST:
        yield text
        return
    held = ""
    for sentence in split(text):
        if held and leans_back(sentence) and len(held + sentence) < LONGEST:
            held = join(held, sentence)
        else:
            yield held
            held = sentence
    yield held


def _states_something(text: str) -> bool:
    skipped = OUTPUT.match(text) or _NOT_OURS.match(text) or is_question(text) or is_unfilled(text)
    return not skipped and word_count(text, numbers=False) >= 3 and len(text) <= 2 * LONGEST


def _whole_statements(note: Note, entries: list[Entry], today: date) -> list[Statement]:
    found: list[Statement] = []
    lead_in: Statement | None = None
    for entry in _own_entries(entries):
        # A heading may name a day to come, which is not when its lines were written.
        day = next((day for day in (entry.date, note.date) if day and day <= today), None)
        if day is None or entry.kind not in (Kind.BULLET, Kind.PARAGRAPH, Kind.ROW):
            lead_in = None
            continue
        tabular = entry.kind is Kind.ROW
        title = f"{entry.headings[-1] if entry.headings else ''} {entry.table_header}".strip()
        if entry.kind is not Kind.BULLET:
            lead_in = None
        elif lead_in:
            title = lead_in.text
        parents: list[Item] = []
        origin = read_stamp(entry.text).origin
        for item in _row(entry) if tabular else items_of(entry):
            parents = [parent for parent in parents if parent.depth < item.depth]
            statement = Statement(note.path, tuple(item.lines), item.text, day, entry.private, title, tabular, origin)
            if parents:
                statement = replace(statement, heading=parents[-1].text)
            last = found[-1] if found else None
            if item.text.endswith((":", "：")) or word_count(item.text, numbers=False) < 3:
                parents.append(item)
                lead_in = statement if entry.kind is Kind.PARAGRAPH else lead_in
            elif last and pattern("opens_reason").match(item.text) and _follows(last, statement):
                found[-1] = replace(last, lines=last.lines + statement.lines, text=join(last.text, item.text))
            elif not any(_NOT_OURS.match(parent.text) for parent in parents):
                found.append(statement)
    return found


def _follows(first: Statement, second: Statement) -> bool:
    return second.lines[0] - first.lines[-1] <= 2 and first.private == second.private


def statements_of(note: Note, entries: list[Entry], today: date) -> list[Statement]:
    """The statements of a dated note, in order, with secrets masked. Private entries lend nothing to shared ones."""
    shared = [entry for entry in entries if not entry.private]
    found = _whole_statements(note, shared, today)
    if len(shared) < len(entries):
        found += [statement for statement in _whole_statements(note, entries, today) if statement.private]
    return [
        replace(whole, text=sentence)
        for whole in sorted(found, key=lambda statement: statement.lines)
        if not _NOT_OURS.match(whole.text) and not OUTPUT.match(whole.text)
        for sentence in _sentences(redact(whole.text))
        if _states_something(sentence)
    ]
