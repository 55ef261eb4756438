"""The index follows the notes, and does no more work than a change needs."""

import os
import random

import pytest
from reading_support import ENTRIES, NOTES, append, best, opened, stored, texts, without_index

from support import write


def work(root, **options):
    report = opened(root).index(**options)
    return report.embedded, report.removed


def test_each_run_embeds_only_what_is_new(root):
    report = opened(write(root, NOTES)).index()
    assert (report.files, report.chunks, report.embedded) == (len(NOTES), ENTRIES, ENTRIES)
    assert work(root) == (0, 0)
    note = root / "memory/2026-03-01.md"
    append(note, "- Ordered mulch.\n")
    assert work(root) == (1, 0)
    note.write_text("Frost at night.\n\n" + note.read_text())
    assert work(root) == (1, 0)
    (root / "memory/archive").mkdir()
    note = note.rename(root / "memory/archive/2026-03-01.md")
    (root / "memory/boats.md").rename(root / "memory/sailing.md")
    assert work(root)[0] == 0
    assert best(root, "quince").citation == "memory/archive/2026-03-01.md:6"
    note.unlink()
    assert work(root) == (0, 3)
    assert work(root, rebuild=True)[0] == ENTRIES - 1


def test_the_very_next_query_matches_the_disk(root):
    opened(write(root, NOTES)).index()
    (root / "memory/2026-03-01.md").rename(root / "memory/2026-03-02.md")
    (root / "memory/boats.md").unlink()
    write(root, {"MEMORY.md": "", "memory/new.md": "- The canoe leaks.", "memory/draft.tmp": "- Deploy on Mondays."})
    (root / "memory/draft.tmp").replace(root / "memory/2026-03-14.md")
    results = opened(root).search("dinghy birthday deploy canoe quince", session="main", k=100)
    assert len(results) == ENTRIES - 2
    for result in results:
        assert result.text in (root / result.path).read_text().split("\n")[result.start_line - 1]


def test_an_edit_that_keeps_size_and_time_is_seen(root):
    note = write(root, {"memory/ports.md": "- The port is 8000."}) / "memory/ports.md"
    before = note.stat()
    for port in range(8001, 8015):
        note.write_text(f"- The port is {port}.")
        os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert texts(root, "port") == [f"- The port is {port}."]


def test_indexing_changes_no_note_and_hides_the_index(root):
    write(root, NOTES)
    before = {name: ((root / name).read_bytes(), (root / name).stat().st_mtime_ns) for name in NOTES}
    opened(root).index()
    assert before == {name: ((root / name).read_bytes(), (root / name).stat().st_mtime_ns) for name in NOTES}
    assert (root / "memory/embeddings").stat().st_mode & 0o777 == 0o700
    assert (root / "memory/embeddings/.gitignore").read_text() == "*\n"


def test_two_workspaces_never_mix(tmp_path):
    first = write(tmp_path / "first", {"memory/2026-03-01.md": "- The cat is called Miso."})
    second = write(tmp_path / "second", {"memory/2026-03-01.md": "- The cat is called Udon."})
    assert texts(second, "cat") == ["- The cat is called Udon."]
    opened(first).index(rebuild=True)
    assert work(second) == (0, 0)
    assert (texts(first, "cat"), texts(second, "cat")) == (["- The cat is called Miso."], ["- The cat is called Udon."])


def test_a_note_of_nine_thousand_entries_comes_and_goes(root):
    write(root, {"memory/big.md": "".join(f"- n{number}\n" for number in range(9000)), "USER.md": "- Likes tea."})
    assert opened(root).index().chunks == 9001
    (root / "memory/big.md").unlink()
    assert work(root) == (0, 9000)
    assert sum(map(len, stored(root)[2::4])) == 1


PATHS = [*NOTES, "memory/archive/2026-03-01.md", "memory/2026-03-14-chat.md"]
LINES = [
    "- Rain today.",
    "- Snow today.",
    "## Plans",
    "## Plans <!-- private -->",
    "- 周五开会",
    "```",
    "",
    "| a | b |",
]


def change(root, dice):
    note, other = (root / dice.choice(PATHS) for _ in range(2))
    for path in (note, other):
        path.parent.mkdir(exist_ok=True)
    lines = note.read_text().split("\n") if note.exists() else []
    place = dice.randrange(len(lines) + 1)
    match (
        dice.choice(["insert", "insert", "replace", "mark", "swap", "rename", "copy", "delete"]) if lines else "insert"
    ):
        case "insert":
            lines.insert(place, dice.choice(LINES))
        case "replace":
            lines[place : place + 1] = dice.choices(LINES, k=dice.randrange(2))
        case "mark":
            lines[place - 1] += " <!-- private -->"
        case "swap":
            lines = [line.replace("Rain", "Hail").replace("Snow", "Rain") for line in reversed(lines)]
        case "rename":
            note.replace(other)
            return
        case "copy":
            note = other
        case _:
            note.unlink()
            return
    note.write_text("\n".join(lines))


@pytest.mark.parametrize("seed", range(3))
def test_incremental_equals_fresh(root, tmp_path, seed):
    dice = random.Random(seed)
    write(root, NOTES)
    for _ in range(50):
        change(root, dice)
        roll = dice.random()
        if roll < 0.1:
            opened(root).index()
        elif roll < 0.7:
            texts(root, "weather", dice.choice(["main", "group"]), timeout=dice.choice([None, 0]))
    fresh = without_index(root, tmp_path / "fresh")
    for question in ("rain today", "开会", "birthday"):
        for session in ("main", "group"):
            assert opened(root).search(question, session=session) == opened(fresh).search(question, session=session)
    assert opened(root).index().chunks == opened(fresh).index().chunks
    assert stored(root) == stored(fresh)


def test_a_folder_that_is_away_for_a_while_keeps_its_vectors(root, tmp_path):
    write(root, {"MEMORY.md": "- The boiler is old.\n", "memory/trips/rome.md": "- The hotel is by the river.\n"})
    work(root)
    (root / "memory/trips").rename(tmp_path / "away")
    work(root)
    assert "hotel" not in " ".join(each.text for each in opened(root).search("hotel", session="main"))
    (tmp_path / "away").rename(root / "memory/trips")
    assert work(root)[0] == 0 and "hotel" in opened(root).search("hotel", session="main")[0].text
