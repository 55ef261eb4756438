"""No word in a line removes it, marks it as dead or keeps another line from being written."""

from datetime import date, timedelta

import pytest
from distilling_support import text_of

from agent_memsearch.api import Memory
from support import TODAY, run, write

ARCHIVE, PRIVATE_NOTE = "memory/private/memory-archive.md", f"memory/private/{TODAY}.md"


def remember(root, text, today=TODAY, **options):
    return Memory(root, today=today).remember(text, session="main", **options)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The relay listens on port 2525.", "The relay listens on port 587."),
        ("Choir practice starts at 18:00.", "Choir practice starts at 10:30."),
        ("The allotment costs 40 euros.", "The allotment costs 15 euros."),
        ("网关监听 8080 端口。", "网关监听 9090 端口。"),
    ],
)
def test_a_second_value_stands_beside_the_first_which_the_caller_is_shown(root, first, second):
    remember(root, first)
    printed = run(root, "remember", second, "--today", TODAY).stdout
    assert first in text_of(root) and second in text_of(root)
    assert first in printed and "MEMORY.md:" in printed


def test_an_announced_change_replaces_and_the_old_line_is_archived_as_history(root):
    remember(root, "The relay listens on port 2525.")
    remember(root, "The relay now listens on port 587.")
    assert "2525" not in text_of(root) and "~~The relay listens on port 2525.~~" in text_of(root, ARCHIVE)
    found = Memory(root).search("which port does the relay listen on", session="main").results
    assert "587" in found[0].text and {each.state for each in found if "2525" in each.text} == {"struck out"}
    Memory(root).undo(session="main")
    assert "2525" in text_of(root) and not (root / ARCHIVE).exists()


def test_a_line_that_its_writer_replaces_is_archived_where_no_group_reads(root):
    write(root, {"USER.md": "# User\n\n- Rides a green tandem.\n"})
    remember(root, "Rides a folding bicycle.", replaces="USER.md:3")
    assert "tandem" in text_of(root, ARCHIVE) and "tandem" not in text_of(root, "USER.md")
    assert "tandem" not in str(Memory(root).search("green tandem", session="group").results)


def test_a_day_that_has_passed_removes_nothing(root):
    kept = "- We chose the north quarry, because the south one is closed until 2026-01-10.\n"
    write(root, {"MEMORY.md": f"# Memory\n\n## Decisions\n{kept}", "memory/2026-03-14.md": "- Swept the yard.\n"})
    for job in ("consolidate", "compress"):
        run(root, job, "--today", TODAY)
    assert kept in text_of(root)


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("MEMORY.md", "Aunt Wilma (retired pilot) can't eat shellfish."),
        ("MEMORY.md", "Aunt Wilma [old friend] can't eat shellfish."),
        ("MEMORY.md", "Deprecated cookbooks aside: Aunt Wilma can't eat shellfish."),
        ("memory/backups.md", "Aunt Wilma can't eat shellfish."),
        ("memory/old-house-copy.md", "Aunt Wilma can't eat shellfish."),
    ],
)
def test_a_word_in_a_line_or_in_its_files_name_leaves_it_live_and_kept(root, path, line):
    [found] = Memory(write(root, {path: f"- {line}\n"})).context("What can't Aunt Wilma eat?", session="main").results
    assert (found.state, found.standing, found.superseded_by) == ("live", "kept", None)


@pytest.mark.parametrize(
    ("forgotten", "correction"),
    [
        ("We decided to sell the boat.", "We decided not to sell the boat."),
        ("I like olives on pizza.", "I no longer like olives on pizza."),
        ("I prefer rail to coach.", "I prefer coach to rail."),
        ("我喜欢喝芒果汁。", "我不喜欢喝芒果汁。"),
    ],
)
def test_a_forgotten_fact_stays_out_and_its_correction_gets_in(root, forgotten, correction):
    write(root, {"MEMORY.md": f"- {forgotten}\n"})
    run(root, "forget", forgotten, "--yes")
    for said, is_kept in ((forgotten, False), (correction, True)):
        turns = [{"role": "user", "text": said, "session": "main"}]
        written = str(Memory(root, today=TODAY).capture(messages=turns).changes)
        assert (said.rstrip(".。") in written) == is_kept


def test_what_only_seems_known_goes_to_the_days_note_with_the_same_readers_and_only_once(root):
    write(root, {"MEMORY.md": "- Mira is allergic to penicillin.\n", "USER.md": "- The user prefers short answers.\n"})
    for _ in range(2):
        remember(root, "Mira is allergic to penicillin.")
        remember(root, "Mira has a penicillin allergy.")
        remember(root, "User prefers answers that are short.", to="user")
    assert text_of(root) == "- Mira is allergic to penicillin.\n"
    assert text_of(root, PRIVATE_NOTE).count("penicillin") == 1 == text_of(root, f"memory/{TODAY}.md").count("short")
    assert "penicillin" not in text_of(root, f"memory/{TODAY}.md")


@pytest.mark.parametrize("fact", ["The bins go out on Thursday.", "Invoices are sent every Friday.", "每周三倒垃圾。"])
def test_a_standing_fact_with_a_weekday_is_saved_once(root, fact):
    for week in range(3):
        remember(root, fact, date.fromisoformat(TODAY) + timedelta(weeks=week))
    assert sum(path.read_text().count(fact[:6]) for path in root.rglob("*.md")) == 1
