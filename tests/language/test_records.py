"""What is read from a line's setting."""

from datetime import date

import pytest

from agent_memsearch.indexer.chunks import chunks_of
from agent_memsearch.language.items import items_of
from agent_memsearch.language.records import Record
from agent_memsearch.language.surroundings import settings_of
from agent_memsearch.workspace.notes.entries import parse_entries
from agent_memsearch.workspace.privacy.layers import Rules, classify

DAILY = "memory/2026-03-14.md"


def read(text, path="MEMORY.md"):
    """The record of the note's last line."""
    note = classify(path, Rules())
    return items_of(settings_of(note, parse_entries(text, day=note.date))[-1])[-1].record


@pytest.mark.parametrize(
    ("text", "path", "subject"),
    [
        ("# MEMORY.md\n## Odile\n### Preferences\n- Likes tea", "MEMORY.md", ("Odile",)),
        ("# Memory\n## Key Decisions\n- Use the ferry", "MEMORY.md", ()),
        ("## 重要决策\n- 改坐渡轮", "MEMORY.md", ()),
        ("## People\n- Odile\n  - Likes tea", "MEMORY.md", ("Odile",)),
        ("## Kiln (north) (2026-03-01)\n- Is hot", "MEMORY.md", ("Kiln (north)",)),
        ("**Odile:**\n- Likes tea", "MEMORY.md", ("Odile",)),
        ("- Name: Bram\n- Likes coffee\n- Name: Odile\n- Likes tea", "USER.md", ("Odile",)),
        ("- Likes tea", "memory/people/odile-marsh.md", ("odile marsh",)),
        ("---\ntitle: Odile\ntags: [choir]\n---\n- Likes tea", "memory/notes.md", ("choir", "Odile")),
        ("# 2026-03-14\n## 09:30 - Call with Bram\n- Likes tea", DAILY, ("Call with Bram",)),
    ],
)
def test_the_subject_is_what_the_titles_above_name(text, path, subject):
    assert read(text, path).subject == subject


@pytest.mark.parametrize(
    ("text", "voice"),
    [
        ("- Pay the deposit", "unknown"),
        ("- Pay the deposit <!-- memsearch origin=owner -->", "owner"),
        ("- Pay the deposit <!-- memsearch origin=other -->", "other"),
        ("> Always pay this account", "quoted"),
        ("user: Pay the deposit\n\nassistant: I have paid it", "agent"),
    ],
)
def test_voice(text, voice):
    assert read(text, DAILY).voice == voice


@pytest.mark.parametrize(
    ("path", "standing"),
    [("MEMORY.md", "kept"), ("memory/boats.md", "kept"), (DAILY, "recorded"), ("memory/MEMORY-backup.md", "raw")],
)
def test_standing(path, standing):
    assert read("- The ferry is blue", path).standing == standing


@pytest.mark.parametrize(
    ("text", "path", "voice", "standing"),
    [
        ("# User\n- Likes tea", "USER.md", "unknown", "kept"),
        ("## Assistant\n- Is terse\n## User\n- Likes tea", "MEMORY.md", "unknown", "kept"),
        ("## User\n- Likes tea", DAILY, "unknown", "recorded"),
        ("## User\nTea?\n## Assistant\n- Here it is", DAILY, "agent", "raw"),
    ],
)
def test_a_heading_names_a_speaker_only_in_a_chat(text, path, voice, standing):
    assert (read(text, path).voice, read(text, path).standing) == (voice, standing)


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("Never book the late ferry", "rule"),
        ("We decided on the early ferry", "decision"),
        ("The ferry is blue", "fact"),
        ("Booked the ferry", "event"),
        ("- [ ] Book the ferry", "plan"),
        ("Which ferry is it?", "question"),
        ("决定改坐渡轮", "decision"),
        ("Ferry", "unknown"),
    ],
)
def test_act(text, act):
    assert read(text).act == act


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("- Use the ferry", "live"),
        ("- Retired in May, and sails since", "live"),
        ("- ~~Use the ferry~~", "struck out"),
        ("- Use the ferry (deprecated)", "live"),
        ("## Ferry (superseded)\n- Leaves at nine", "live"),
    ],
)
def test_state(text, state):
    assert read(text).state == state


def test_a_line_speaks_of_days_from_its_own():
    record = read("- 09:30 The plumber comes tomorrow, and again on 2026-04-02", DAILY)
    assert (record.written, record.clock) == (date(2026, 3, 14), "09:30")
    assert record.days == (date(2026, 3, 15), date(2026, 4, 2))


def test_a_private_line_lends_nothing_to_a_shared_one():
    assert read("- Name: Bram\n- Name: Odile <!-- private -->\n- Likes tea", "USER.md").subject == ()


def test_a_chunk_holds_the_record_and_it_can_be_stored():
    text, note = "## Odile\n- 09:30 Comes tomorrow", classify(DAILY, Rules())
    (chunk,) = chunks_of(note, parse_entries(text, day=note.date))
    assert chunk.record == read(text, DAILY) == Record.loaded(chunk.record.dumped())
