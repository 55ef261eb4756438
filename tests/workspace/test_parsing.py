"""Markdown and dates: what is read, and that no input crashes the parsers, loses a line or stalls them."""

import subprocess
import sys
from datetime import date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_memsearch.indexer.chunks import MAX_BYTES, chunks_of
from agent_memsearch.workspace.errors import InputError
from agent_memsearch.workspace.notes.dates import find_dates, parse_date
from agent_memsearch.workspace.notes.entries import parse_entries, shared_lines
from agent_memsearch.workspace.notes.zones import zone_named
from agent_memsearch.workspace.privacy.layers import Layer, Note

DAY = date(2026, 3, 5)
NOTE = Note("memory/2026-03-05.md", Layer.DAILY, DAY, shared=True, plain=True)


def outline(text):
    return [(str(entry.kind), entry.start_line, entry.end_line) for entry in parse_entries(text)]


def test_the_unit_is_an_entry():
    text = "# Day\n- a\n  - child\nwrapped\n- b\n\none\ntwo\n\n| k | v |\n|---|---|\n| x | 1 |\n```\n# code\n\n```"
    assert outline(text) == [
        ("heading", 1, 1),
        ("bullet", 2, 4),
        ("bullet", 5, 5),
        ("paragraph", 7, 8),
        ("table header", 10, 11),
        ("row", 12, 12),
        ("code", 13, 16),
    ]
    assert parse_entries(text)[5].table_header == "| k | v |"


def test_a_hash_in_code_is_no_heading_and_an_open_fence_swallows_nothing():
    entries = parse_entries("## A\n```sh\n# comment\n```\n- one\n```python\n## B\n- two\n```sh\nls\n```")
    assert [(e.text, e.headings) for e in entries if e.text.startswith("-")] == [("- one", ("A",)), ("- two", ("B",))]


@pytest.mark.parametrize(
    "text",
    [
        "---\n- KEPT\n---",
        "---\nuser: KEPT\nassistant: noted\n---",
        "---\nstatus: open\n\n# Title\n- KEPT\n\n---",
        "---\ntitle: never closed\nKEPT",
        "~~~今天好开心KEPT~~~",
        "```KEPT，但是没有关上",
    ],
)
def test_what_only_looks_like_front_matter_or_a_fence_is_text(text):
    assert any("KEPT" in entry.text for entry in parse_entries(text))


@pytest.mark.parametrize(
    ("heading", "day"),
    [
        ("## 2026-02-01", "2026-02-01"),
        ("## Retro, Feb 1st, 2026", "2026-02-01"),
        ("## 1 February 2026", "2026-02-01"),
        ("## 2026年2月1日 周日", "2026-02-01"),
        ("## 2026.2.1", "2026-02-01"),
        ("## 日志 2026.02.01", "2026-02-01"),
        ("## Report 20260201", "2026-02-01"),
        ("## Plan for 2026-04-01", "2026-03-05"),
        ("## Upgraded the gateway to 2026.2.17", "2026-03-05"),
        ("## v2026.02.17 is out", "2026-03-05"),
        ("## Trying model-4-20250514", "2026-03-05"),
        ("## 01/02/2026", "2026-03-05"),
        ("## 2026-02-30", "2026-03-05"),
    ],
)
def test_an_entry_is_dated_by_its_section_then_by_its_file(heading, day):
    entries = parse_entries(f"{heading}\n### Sub\n- inside\n## Next\n- outside", DAY)
    assert (str(entries[2].date), entries[4].date) == (day, DAY)


def test_an_undated_note_takes_dates_from_front_matter_or_from_each_entry():
    assert parse_entries("---\ndate: 2026-01-09\n---\n- a")[0].date == date(2026, 1, 9)
    entries = parse_entries("- 2026-01-02: moved\n- moved (2026-01-03)\n- expires 2027-01-01")
    assert [str(entry.date) for entry in entries] == ["2026-01-02", "2026-01-03", "None"]


@pytest.mark.parametrize("text", ["", "soon", "2026-13-01", "2026-02-30", "01/02/2026", "2026-03-05 x", "2026-03"])
def test_a_bad_date_is_refused_with_the_form_to_use(text):
    with pytest.raises(InputError, match="YYYY-MM-DD"):
        parse_date(text)


@pytest.mark.parametrize(
    ("line", "hours"),
    [
        ("- **Timezone:** Asia/Shanghai", 8),
        ("时区是Asia/Tokyo", 9),
        ("Time zone: GMT+5:30", 5.5),
        ("- 时区：UTC-3", -3),
        ("Timezone: UTC", 0),
        ("Timezone: GMT+2 in summer (Europe/Paris)", 1),
        ("Timezone: Mars/Olympus", None),
        ("Meetings are at 9 UTC", None),
    ],
)
def test_time_zones_as_profiles_state_them(line, hours):
    zone = zone_named(line)
    assert (zone and zone.utcoffset(datetime(2026, 1, 1)) / timedelta(hours=1)) == hours


FORMS = ["{y}-{m:02}-{d:02}", "{y}-{m}-{d}", "{y}{m:02}{d:02}", "{y}/{m}/{d}", "{y}年{m}月{d}日", "{day:%B} {d}, {y}"]


@given(st.dates(date(1900, 1, 1), date(2099, 12, 31)), st.sampled_from(FORMS))
def test_every_date_is_read_back(day, form):
    assert parse_date(form.format(y=day.year, m=day.month, d=day.day, day=day)) == day


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"0129-/. ,年月日٣０²", "2026", "may", "ſept", "31", "th"]) | st.text(max_size=2)))
def test_any_date_that_is_found_can_be_parsed_alone(parts):
    text = "".join(parts)
    for found in find_dates(text):
        assert parse_date(text[found.start : found.end]) == found.day


OPENINGS = ["", "", "- ", "  - ", "\t", "1. ", "# ", "### ", "| ", "> ", "``` x ", "**", "：", "\u00a0", "\x1b[1m"]
FURNITURE = ["", "", "```", "````", "```sh", "~~~", "---", "===", "|---|", "-", "#", "<!-- private -->", "<!-- x -->"]
LINES = st.lists(
    st.tuples(st.sampled_from(OPENINGS), st.sampled_from(["", " |", ":", " <!-- private -->"]))
    | st.sampled_from(FURNITURE),
    max_size=25,
)


@settings(max_examples=500)
@given(LINES)
def test_every_line_with_words_is_in_exactly_one_entry(shapes):
    lines = [s if isinstance(s, str) else f"{s[0]}Word{n} 文字{s[1]}" for n, s in enumerate(shapes, 1)]
    entries = parse_entries("\n".join(lines))
    shared = {number for number, _ in shared_lines("\n".join(lines))}
    for number in (n for n, shape in enumerate(shapes, 1) if not isinstance(shape, str)):
        [entry] = [entry for entry in entries if entry.start_line <= number <= entry.end_line]
        assert f"Word{number} " in entry.text.split("\n")[number - entry.start_line]
        assert entry.private == (number not in shared)
        assert entry.private or "<!-- private -->" not in entry.text


@settings(max_examples=200)
@given(st.lists(st.text(max_size=700) | st.sampled_from(OPENINGS + FURNITURE), max_size=12))
def test_chunks_of_any_text_are_short_and_cite_lines_that_exist(lines):
    text = "\n".join(lines).replace("\r", "\n")
    for chunk in chunks_of(NOTE, parse_entries(text, private=True)):
        assert 1 <= chunk.start_line <= chunk.end_line <= text.count("\n") + 1
        assert len(chunk.text.encode()) <= MAX_BYTES


HOSTILE = r"""
from agent_memsearch.indexer.chunks import chunks_of
from agent_memsearch.workspace.notes.entries import parse_entries, shared_lines
from agent_memsearch.workspace.privacy.layers import Rules, classify

SIZE, MARK = 200_000, "<!-- private -->"
note = classify("memory/2026-03-05.md", Rules())
runs = ["`", " ", "- ", "|", "|-", "#", "*", "<!--", "<!--private", "<!-- a:", "[", "("]
runs += ["%%", "<-", "#private ", "# (", "\u200f", "\x1b]", "2026-", "a:", "\u0301\u0316"]
notes = [f"{lead}{run * (SIZE // len(run))}x{'y' * SIZE}`{MARK}" for run in runs for lead in ("", "# a")]
lines = [f"a: {MARK}\n- b\n", f"{MARK}\n", f"| a | {MARK}\n|-|\n", "```a\n", f"  - a {MARK}\n", f"- a: {MARK}\n  # b\n"]
lines += ["<!--\n\n", "<<<<<<< a\n- b #private\n>>>>>>> b\n"]
notes += ["x\n\n" + line * 5000 for line in lines]
labels = ["password ", "password: see ", "password:\n", "| password ", "- password:\n  - ", 'pw="', "密码是"]
labels += [" ", "<!--"]
notes += ["password: " + label * (24_000 // len(label)) for label in labels]
for text in notes:
    print(ascii(text[:40]), flush=True)
    shared_lines(text)
    chunks_of(note, parse_entries(text))
"""


def test_hostile_notes_do_not_stall_the_parser():
    """The limit is no measure of speed: a quadratic step would take many minutes on these."""
    done = subprocess.run([sys.executable, "-c", HOSTILE], capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
