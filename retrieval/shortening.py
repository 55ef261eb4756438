"""Choosing what stays of a note that is too long for a session's start: rules and the newest word, nothing outdated."""

from collections import Counter
from collections.abc import Collection, Iterator
from datetime import date, timedelta
from typing import NamedTuple

from ..language.changes import announces
from ..language.lexicon import pattern
from ..language.markup import label_alone
from ..language.records import Act, Record, State
from ..workspace.notes.blocks import Kind
from ..workspace.notes.entries import Entry, parse_entries
from ..workspace.privacy.layers import Layer, Note

_UNDATED_AGE = timedelta(30)
"""An entry with no date stays longer than older ones, and gives way to this month's."""


class _Piece(NamedTuple):
    """An entry, with the headings, label or table header that it can't be read without."""

    entry: Entry
    record: Record
    leads: tuple[Entry, ...]


def _pieces(entries: list[Entry]) -> Iterator[_Piece]:
    headings: list[Entry] = []
    label: list[Entry] = []
    for entry in entries:
        if entry.kind is Kind.HEADING:
            headings, label = [*(each for each in headings if len(each.headings) < len(entry.headings)), entry], []
        elif entry.kind is Kind.TABLE_HEADER or (entry.kind is Kind.PARAGRAPH and label_alone(entry.text)):
            label = [entry]
        else:
            label = label if entry.kind in (Kind.BULLET, Kind.ROW) else []
            yield _Piece(entry, Record().read(entry.text), (*headings, *label))


def _in_order_of_staying(pieces: list[_Piece], today: date) -> list[_Piece]:
    """Among equals, each section in turn gives its last entry, since that is where a correction is added."""
    in_section, place = Counter[tuple[str, ...]](), {}
    for piece in reversed(pieces):
        in_section[piece.entry.headings] += 1
        place[piece.entry] = in_section[piece.entry.headings]

    def urgency(piece: _Piece) -> tuple[bool, bool, int, int]:
        entry, record, _ = piece
        is_rule = record.act is Act.RULE or pattern("trait.rules").search(" ".join(entry.headings[-1:])) is not None
        day = record.written or entry.date or today - _UNDATED_AGE
        return not is_rule, not announces(record.text), -day.toordinal(), place[entry]

    return sorted(pieces, key=urgency)


def shortened_note(note: Note, lines: list[str], outdated: Collection[int], room: int, today: date) -> str:
    """The entries that fit, in their order. A daily note keeps its end. `outdated` are numbers of lines, from 1."""
    every = _pieces(parse_entries("\n".join(lines), note.date, private=True))
    pieces = [each for each in every if each.record.state is State.LIVE and each.entry.start_line not in outdated]
    kept: set[int] = set()
    for entry, _, leads in reversed(pieces) if note.layer is Layer.DAILY else _in_order_of_staying(pieces, today):
        numbers = {number for each in (*leads, entry) for number in range(each.start_line, each.end_line + 1)} - kept
        if (size := sum(len(lines[number - 1]) + 1 for number in numbers)) <= room:
            kept |= numbers
            room -= size
    return "\n".join(lines[number - 1] for number in sorted(kept))
