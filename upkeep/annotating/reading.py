"""The entries that a model may be shown for one audience, and the order in which it reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from ...indexer.chunks import Chunk
from ...indexer.corpus import Corpus
from ...language.records import Standing, State, Voice
from ...language.saved_chats import lead_from, words_in
from ...language.withholding import is_withheld
from ...workspace.notes.blocks import Kind
from ...workspace.privacy.layers import Note
from .intake import is_someone_elses

_LONGEST = 2000  # characters of one entry


@dataclass(frozen=True)
class Readable:
    """One entry, on one line. `first` is its first chunk, and `keys` are those of all its chunks' vectors.

    In a saved chat, `lead` tells what the agent had said.
    """

    first: Chunk
    note: Note
    text: str
    keys: tuple[bytes, ...]
    lead: str = ""

    @property
    def id(self) -> str:
        return self.first.entry

    @property
    def place(self) -> str:
        return f"{self.first.path}:{self.first.start_line}"

    @property
    def day(self) -> date | None:
        return self.first.record.written or self.first.date


def _is_shown(chunk: Chunk, note: Note, of_a_group: bool) -> bool:
    """Logs, code, pasted text and what is off the record never are. Nor are others' words to the owner."""
    record = chunk.record
    if note.is_chat:
        return record.voice is Voice.OWNER
    if note.outside or record.standing is Standing.RAW or record.state is not State.LIVE or chunk.kind is Kind.CODE:
        return False
    if of_a_group:
        return note.group is not None and record.voice not in (Voice.QUOTED, Voice.TOOL)
    return not is_someone_elses(record, note)


def _urgency(entry: Readable) -> tuple[bool, int, str, int]:
    """MEMORY.md and the profile first, then the newest notes, then those with no date."""
    day = entry.note.date or (None if entry.note.layer.curated else entry.day) or date.min
    return not entry.note.layer.curated, -day.toordinal(), entry.first.path, entry.first.start_line


def readable_in(corpus: Corpus, *, of_a_group: bool) -> list[Readable]:
    """Most urgent first. Of entries that say the very same, only the most urgent: search treats them as one."""
    found: list[tuple[tuple[bytes, ...], Readable]] = []
    reply = ("", "")  # The agent's last one in a saved chat: its path and its text.
    for entry_id, grouped in groupby(corpus.rows(), key=lambda row: row.entry):
        rows = list(grouped)
        first, note = corpus.chunk(rows[0]), corpus.file(rows[0].id).note
        text = " ".join(" ".join(row.text for row in rows).removeprefix("- ").split())
        if entry_id and _is_shown(first, note, of_a_group):
            lead = lead_from(reply[1]) if reply[0] == note.path else ""
            keys, text = tuple(row.key for row in rows), words_in(text) if note.is_chat else text
            found.append((tuple(row.twin for row in rows), Readable(first, note, text[:_LONGEST], keys, lead)))
        reply = (note.path, text) if note.is_chat and first.record.voice is Voice.AGENT else ("", "")
    first_of: dict[tuple[bytes, ...], Readable] = {}
    for twins, entry in sorted(found, key=lambda pair: _urgency(pair[1])):
        first_of.setdefault(twins, entry)
    return list(first_of.values())


def on_the_record(entries: Sequence[Readable]) -> Iterator[Readable]:
    """This takes time, so it is asked only of those that are still to be read."""
    for entry in entries:
        around = " ".join(entry.first.heading.split(" > ")[-2:])
        if not any(map(is_withheld, (entry.text, around, entry.first.lead))):
            yield entry
