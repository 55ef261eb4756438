"""The lines of a note that state something in its writer's voice, each as a sentence that can stand alone.

What is left out here can reach long-term memory by no distiller: code, other tools' transcripts, quotations, tasks,
text that someone pasted or a tool generated, what is off the record, and what is recorded as someone else's words.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from ...language.chats import OUTPUT, is_news
from ...language.items import NoteItem, items_of
from ...language.lexicon import pattern
from ...language.markup import is_unfilled, split_label
from ...language.pastes import is_rule
from ...language.records import Record, State, Voice
from ...language.saved_chats import lead_from, words_in
from ...language.sentences import is_question, join, leans_back, split
from ...language.subjects import with_subject
from ...language.surroundings import Setting, settings_of
from ...language.withholding import is_withheld
from ...language.words import word_count
from ...workspace.notes.blocks import Kind
from ...workspace.notes.conventions import title_key
from ...workspace.notes.entries import Entry
from ...workspace.notes.stamps import read_stamp
from ...workspace.privacy.layers import Note
from ...workspace.writing.plans import Origin, Source

LONGEST = 400

_TASK = re.compile(r"\[[ xX]\]|(?:TODO|FIXME)\b")
_TAG = re.compile(r"\[([\w -]{2,20})\] ")


@dataclass(frozen=True)
class Statement:
    """`lines` are where it stands in the note. `heading` is the nearest title or lead-in, `label` its own.

    `origin` and `passing` are from its stamp.
    """

    path: str
    lines: tuple[int, ...]
    text: str
    date: date
    private: bool
    record: Record
    heading: str = ""
    tabular: bool = False
    origin: Origin | None = None
    passing: bool = False

    @property
    def sources(self) -> tuple[Source, ...]:
        return tuple(Source(self.path, line) for line in self.lines)

    @property
    def label(self) -> str:
        tagged = _TAG.match(self.text)
        return tagged[1] if tagged else split_label(self.text)[0]

    @property
    def entry(self) -> str:
        """The text with its subject, as it can stand in another file."""
        return with_subject(self.record, self.text)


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
    skipped = OUTPUT.match(text) or is_question(text) or is_unfilled(text)
    return not skipped and word_count(text, numbers=False) >= 3 and len(text) <= 2 * LONGEST


def _is_own(setting: Setting, item: NoteItem) -> bool:
    """Whether the note's writer states it, and it isn't the summary by which `flush` repeats what it has filed."""
    handover = title_key("Context for Next Session") in map(title_key, setting.entry.headings)
    if setting.in_chat or item.record.second_hand or item.record.state is not State.LIVE:
        return False
    if is_withheld(" ".join(setting.entry.headings[-2:])) or is_withheld(setting.lead_in):
        return False
    if any(is_withheld(each.text) for each in (item, *item.parents)):
        return False
    if item.record.voice is Voice.AGENT and (is_rule(item.text) or not is_news(item.text)):
        return False
    tasks = (_TASK.match(each.text) for each in (item, *item.parents) if each is item or each.leads_in)
    return not any(tasks) and not (handover and pattern("summary").match(item.text))


def _whole_statements(note: Note, entries: list[Entry], today: date) -> list[Statement]:
    found: dict[bool, list[Statement]] = {False: [], True: []}  # Shared and private.
    for setting in settings_of(note, entries):
        entry = setting.entry
        # A heading may name a day to come, which is not when its lines were written.
        day = next((day for day in (entry.date, note.date) if day and day <= today), None)
        if day is None or entry.kind not in (Kind.BULLET, Kind.PARAGRAPH, Kind.ROW):
            continue
        title = f"{entry.headings[-1] if entry.headings else ''} {entry.table_header}".strip()
        title = (entry.kind is Kind.BULLET and setting.lead_in) or title
        for item in items_of(setting):
            if item.leads_in or not _is_own(setting, item):
                continue
            heading = next((parent.text for parent in reversed(item.parents) if parent.leads_in), title)
            place = (note.path, item.lines, item.text, day, entry.private, replace(item.record, written=day))
            stamp = read_stamp(entry.text)
            statement = Statement(*place, heading, entry.kind is Kind.ROW, stamp.origin, stamp.passing)
            alike = found[entry.private]
            if alike and pattern("opens_reason").match(item.text) and item.lines[0] - alike[-1].lines[-1] <= 2:
                alike[-1] = replace(last := alike[-1], lines=last.lines + item.lines, text=join(last.text, item.text))
            else:
                alike.append(statement)
    return sorted([*found[False], *found[True]], key=lambda statement: statement.lines)


def _owners_turns(note: Note, entries: list[Entry], today: date) -> Iterator[Statement]:
    """Those of a saved chat, each under the end of the reply before it."""
    lead = ""
    for entry, around, _, _, masked, _ in settings_of(note, entries):
        if around.voice is Voice.OWNER:
            place = (note.path, (entry.start_line,), words_in(masked), note.date or today, True, around)
            yield Statement(*place, lead, origin=Origin.OWNER)
        elif entry.kind is Kind.BULLET:
            lead = lead_from(masked) if around.voice is Voice.AGENT else ""


def statements_of(note: Note, entries: list[Entry], today: date) -> list[Statement]:
    """The statements of a dated note, in order, with secrets masked. Private entries lend nothing to shared ones."""
    return [
        replace(whole, text=sentence, record=whole.record.read(sentence))
        for whole in (_owners_turns if note.is_chat else _whole_statements)(note, entries, today)
        for sentence in _sentences(whole.text)
        if _states_something(sentence)
    ]
