"""Where each entry of a note stands: what it is about, who speaks, and whether it still counts."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import PurePosixPath
from typing import NamedTuple

from ..workspace.files.text import printable, shortened, without_comments
from ..workspace.notes.blocks import Kind
from ..workspace.notes.entries import Entry, leads_a_list
from ..workspace.privacy.layers import Note, looks_like_a_copy
from ..workspace.secrets.masking import redact
from .chats import injected, is_generated, is_saved_group_chat, speakers, with_own_headings
from .lexicon import pattern
from .markup import label_alone, plain, split_label, undated
from .pastes import pasted_lines
from .records import Record, Standing, State, Voice, state_of
from .saved_chats import voice_in
from .subjects import names_in

_CLOCK = re.compile(r"(?<![\d:])\d\d?:\d\d(?!\d)")
_NUMBERING = re.compile(r"^\W*(?:\d+(?:\.\d+)*[.)、]\s*|[一二三四五六七八九十]+、)(?!\d)")
_LONGEST_TITLE = 200
_VOICES = {"person": Voice.OWNER, "machine": Voice.AGENT, "agent": Voice.AGENT, "tool": Voice.TOOL}
_SORTING_FOLDERS = {"memory", "private", "daily", "processed", "archive", "archives"}


class Setting(NamedTuple):
    """`around` is the record, still without text, that the entry is read in. `lead_in` is a line that heads it.

    `masked` is the entry's text without secrets, which a title, a label or a table's header may be all that gives away.
    `pasted` are the numbers of those of its lines that hold a mail, a page or the like.
    """

    entry: Entry
    around: Record
    lead_in: str
    in_chat: bool
    masked: str
    pasted: frozenset[int] = frozenset()


def under(record: Record, *titles: str) -> Record:
    """The setting below these further titles."""
    for title in titles:
        title = printable(redact(shortened(title, _LONGEST_TITLE)))
        time = _CLOCK.search(title)
        daytime = pattern("daytime").search(title)
        clock = time[0].zfill(5) if time else daytime[0].casefold() if daytime else record.clock
        said = _NUMBERING.sub("", undated(title.replace(" > ", " ")) or title * title.isdigit())
        record = replace(
            record,
            subject=(*record.subject, said) if names_in(said) else record.subject,
            state=state_of(title) if record.state is State.LIVE else record.state,
            clock=clock,
        )
    return record


def page_of(note: Note, names: tuple[str, ...] = ()) -> Record:
    """The setting that a note gives all its lines. `names` are those in its front matter."""
    if note.layer.curated:
        return Record()
    dated = Standing.RECORDED if note.date else Standing.KEPT
    standing = Standing.RAW if looks_like_a_copy(note.path) else dated
    # In a group's own note, a line is the owner's only if its stamp says so.
    page = Record(voice=Voice.OTHER if note.group else Voice.UNKNOWN, standing=standing)
    if note.plain:
        return page
    path = PurePosixPath(note.path)
    folders = [part for part in path.parts[:-1] if part.casefold() not in _SORTING_FOLDERS and undated(part)]
    return under(page, *folders, re.sub("[-_]+", " ", undated(path.stem)), *names)


def under_headings(note: Note, headings: tuple[str, ...], names: tuple[str, ...] = ()) -> Record:
    """The setting below these headings. The title of MEMORY.md or USER.md itself names no subject."""
    own_title = note.layer.curated and any(map(pattern("file_title").search, headings[:1]))
    return under(page_of(note, names), *headings[own_title:])


def _lead_in(entry: Entry, following: Entry | None) -> str:
    """The words of a paragraph's last line, if it heads a list, as `Anna:` and `**Decisions**` do."""
    last = without_comments(entry.text).strip().rpartition("\n")[2].strip()
    if entry.kind is not Kind.PARAGRAPH or following is None:
        return ""
    return label_alone(last) or (shortened(plain(last), _LONGEST_TITLE) if leads_a_list(entry, following) else "")


def _own_name(entry: Entry) -> tuple[str, str]:
    """The label and the name in a line such as `Name: Anna`."""
    label, rest = split_label(entry.text.partition("\n")[0])
    return (label, plain(without_comments(rest))) if label and pattern("name_label").fullmatch(label) else ("", "")


def _masked(entries: list[Entry]) -> list[str]:
    texts = [
        "\n" * (above is not None and entry.start_line > above.end_line + 1) + entry.text
        for above, entry in zip([None, *entries], entries, strict=False)
    ]
    lines = iter(redact("\n".join(texts)).split("\n"))
    pieces = ([next(lines) for _ in text.split("\n")] for text in texts)
    return ["\n".join(piece[-entry.text.count("\n") - 1 :]) for piece, entry in zip(pieces, entries, strict=True)]


def _pasted(entries: list[Entry]) -> set[int]:
    """The numbers of the lines that hold pasted text. A heading ends a paste."""
    found: set[int] = set()
    for headings, section in groupby(entries, key=lambda entry: entry.headings):
        numbers: list[int] = []
        lines: list[str] = []
        for entry in (entry for entry in section if entry.kind is not Kind.HEADING):
            said = [">"] if entry.kind is Kind.CODE else without_comments(entry.text).split("\n")
            gap = bool(numbers) and entry.start_line > numbers[-1] + 1
            numbers += [0] * gap + list(range(entry.start_line, entry.start_line + len(said)))
            lines += [""] * gap + said
        found.update(numbers[place] for place in pasted_lines(lines, " ".join(headings)[-_LONGEST_TITLE:]))
    return found


def _walk(note: Note, entries: list[Entry]) -> Iterator[Setting]:
    # In the files that people keep, "User" and "Assistant" are subjects, not speakers.
    talking = [None] * len(entries) if note.layer.curated else speakers(entries)
    if any(speaker is not None for speaker in talking):
        inside = injected(entries)
        entries = with_own_headings(entries, inside)
        talking = ["tool" if place in inside else speaker for place, speaker in enumerate(talking)]
    notes = [entry for entry, speaker in zip(entries, talking, strict=True) if speaker is None]
    pasted = _pasted(notes) if note.date else set()
    voices = _VOICES | {"person": Voice.OTHER} if is_saved_group_chat(entries) else _VOICES
    # A section that lists several people, each as `Name: ...` and further fields, has no heading for any of them.
    listings = Counter((entry.headings, _own_name(entry)[0]) for entry in entries)
    sections: dict[tuple[str, ...], Record] = {}
    lead_in = name = ""
    lead_end = 0
    facts = zip(entries, [*entries[1:], None], talking, _masked(entries), strict=False)
    for entry, following, speaker, masked in facts:
        if entry.headings not in sections:
            sections[entry.headings] = under_headings(note, entry.headings, entry.page)
        if entry.kind is Kind.HEADING:
            lead_in = name = ""
        elif entry.kind is Kind.PARAGRAPH and entry.start_line > lead_end + 2:
            lead_in = ""
        label, own_name = _own_name(entry)
        name = own_name if label and listings[entry.headings, label] > 1 else name
        around = replace(under(sections[entry.headings], *filter(None, (name, lead_in))), written=entry.date)
        if entry.kind is Kind.CODE or is_generated(entry):
            around = replace(around, voice=Voice.TOOL, standing=Standing.RAW)
        elif speaker is not None:
            around = replace(around, voice=voices.get(speaker, Voice.UNKNOWN), standing=Standing.RAW)
        elif entry.start_line in pasted:
            around = replace(around, voice=Voice.QUOTED)
        if entry.kind is not Kind.CODE and not without_comments(entry.text).strip():
            around = replace(around, state=State.COMMENTED_OUT)
        quoted = frozenset(pasted.intersection(range(entry.start_line, entry.end_line + 1)))
        yield Setting(entry, around, lead_in, speaker is not None, masked, quoted)
        if heads := _lead_in(replace(entry, text=masked), following):
            lead_in, lead_end = heads, entry.end_line


def _walk_chat(entries: list[Entry]) -> Iterator[Setting]:
    """In a chat that we have saved, each entry names its speaker, and nothing has to be guessed."""
    page = under(Record(standing=Standing.RAW), *(entries[0].page if entries else ()))
    for entry, masked in zip(entries, _masked(entries), strict=True):
        yield Setting(entry, replace(page, voice=voice_in(entry.text), written=entry.date), "", True, masked)


def settings_of(note: Note, entries: list[Entry]) -> list[Setting]:
    """The setting of each entry, in order. No private entry has a part in that of a shared one."""
    if note.is_chat:
        return list(_walk_chat(entries))
    shared = [entry for entry in entries if not entry.private]
    found = list(_walk(note, shared))
    if len(shared) < len(entries):
        found += [setting for setting in _walk(note, entries) if setting.entry.private]
    return sorted(found, key=lambda setting: setting.entry.start_line)
