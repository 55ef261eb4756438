"""`load` and `show`."""

import unicodedata

import pytest
from reading_support import NOTES, opened

from agent_memsearch.api import AccessError, InputError
from support import write

TODAYS, PRIVATE, YESTERDAYS = "memory/2026-03-15.md", "memory/private/2026-03-15.md", "memory/2026-03-14.md"


@pytest.mark.parametrize(
    ("session", "files"),
    [
        ("main", ("SOUL.md", "USER.md", TODAYS, PRIVATE, YESTERDAYS, "MEMORY.md")),
        ("group", ("SOUL.md", "USER.md", TODAYS, YESTERDAYS)),
        ("subagent", (TODAYS,)),
    ],
)
def test_each_session_loads_its_files_in_order(root, session, files):
    bundle = opened(write(root, NOTES)).load(session=session)
    assert bundle.files == files
    assert [line.strip("= ") for line in bundle.text.split("\n") if line.startswith("===")] == list(files)
    assert "kettle" in bundle.text
    assert [word in bundle.text for word in ("heron", "birthday", "salary")] == [session == "main"] * 3


def test_a_budget_is_kept_and_crowds_no_file_out(root):
    long = "".join(f"- Line {number}.\n" for number in range(500))
    memory = opened(write(root, {**NOTES, TODAYS: long, "MEMORY.md": long}))
    assert all(len(memory.load(session="main", budget=budget).text) <= budget for budget in range(1, 900, 13))
    bundle = memory.load(session="main", budget=1500)
    assert (len(bundle.files), bundle.cut) == (6, (TODAYS, "MEMORY.md"))
    assert bundle.text.index("Line 499.") < bundle.text.index("MEMORY.md") < bundle.text.rindex("Line 499.")


def test_an_unreadable_note_does_not_stop_the_rest_from_loading(root, caplog):
    bundle = opened(write(root, {**NOTES, TODAYS: b"caf\xe9"})).load(session="group")
    assert bundle.files == ("SOUL.md", "USER.md", YESTERDAYS)
    assert f"{TODAYS} is not UTF-8" in caplog.text


@pytest.mark.parametrize("place", ["MEMORY.md:4", "./memory.md:3-4", "MEMORY.md#L4", "{root}/MEMORY.md:4"])
def test_show_gives_the_section_around_a_line(root, place):
    excerpt = opened(write(root, NOTES)).show(place.format(root=root), session="main")
    assert (excerpt.path, excerpt.start_line, excerpt.end_line) == ("MEMORY.md", 3, 4)
    assert excerpt.text == "## Family\n- Ines has her birthday on 9 June."


def test_show_alone_is_long_term_memory(root):
    with pytest.raises(InputError, match=r"no MEMORY\.md"):
        opened(root).show(session="main")
    assert opened(write(root, NOTES)).show(session="main").text == NOTES["MEMORY.md"].rstrip()
    with pytest.raises(AccessError):
        opened(root).show(session="group")
    with pytest.raises(InputError, match="has 7 lines"):
        opened(root).show("MEMORY.md:8", session="main")


def test_show_finds_a_name_whose_accents_were_saved_decomposed(root):
    write(root, {unicodedata.normalize("NFD", "memory/café.md"): "- Open late."})
    assert opened(root).show("memory/café.md", session="main").text == "- Open late."


def test_show_masks_a_key_and_keeps_the_line_numbers(root):
    key = "\n".join(["-----BEGIN PRIVATE" + " KEY-----", "QUJD" * 16, "REVG" * 16, "-----END PRIVATE" + " KEY-----"])
    excerpt = opened(write(root, {TODAYS: f"## Keys\n{key}\n## Next\n- Lunch."})).show(f"{TODAYS}:7", session="group")
    assert (excerpt.start_line, excerpt.text) == (6, "## Next\n- Lunch.")
    assert "QUJD" not in opened(root).show(TODAYS, session="group").text


@pytest.mark.parametrize(
    "place",
    [
        "../outside.md",
        "memory/../../outside.md",
        "{root}/../outside.md",
        "notes.txt",
        "memory",
        "memory/\0.md",
        f"memory/{'x' * 300}.md",
    ],
    ids=lambda place: ascii(place[:25]),
)
def test_show_reads_nothing_but_notes(root, place):
    write(root, {"../outside.md": "x", "notes.txt": "x"})
    with pytest.raises(InputError, match="no note"):
        opened(root).show(place.format(root=root), session="main")
