import pytest
from distilling_support import memory as opened
from distilling_support import text_of as text

from support import TODAY, write

NOTE, PRIVATE_NOTE = f"memory/{TODAY}.md", f"memory/private/{TODAY}.md"


@pytest.fixture
def memory(root):
    return opened(root)


def test_dedup_twice_leaves_exactly_one_copy(root, memory):
    write(root, {"MEMORY.md": "- 用户喜欢喝绿茶\n- 用户喜欢喝绿茶。\n- 用户不喜欢喝绿茶\n- 用户喜欢喝绿茶\n"})
    assert len(memory.dedup(session="main").duplicates) == 2
    assert text(root).count("\n") == 4
    assert [len(memory.dedup(session="main", remove=True).changes) for _ in range(2)] == [2, 0]
    assert text(root) == "- 用户喜欢喝绿茶\n- 用户不喜欢喝绿茶\n"


def test_dedup_keeps_a_copy_for_groups_whatever_private_memory_holds(tmp_path):
    fact = "- The warehouse opens at seven on weekdays.\n"
    for name, private in (("with", fact), ("without", "- Something else entirely.\n")):
        shared = {"memory/2026-03-01.md": fact * 2}
        root = write(tmp_path / name, {**shared, "MEMORY.md": private, PRIVATE_NOTE: private})
        opened(root).dedup(session="main", remove=True)
        assert [text(root, path) for path in (*shared, "MEMORY.md", PRIVATE_NOTE)] == [fact, private, private]


def test_dedup_lists_a_repeat_across_audiences_and_keeps_both(root, memory):
    write(root, dict.fromkeys(["MEMORY.md", "memory/2026-03-01.md"], "- The warehouse opens at seven on weekdays.\n"))
    report = memory.dedup(session="main", remove=True)
    assert (report.changes, [d.kept for d in report.duplicates]) == ((), ["the only copy that a group can see"])


def test_dedup_keeps_the_same_words_about_different_things(root, memory):
    same = "- Status: done\n- Runs Debian behind the proxy\n"
    write(root, {"memory/servers.md": f"## Alpha\n{same}## Bravo\n{same}- Has 16 GB of RAM\n- Has 32 GB of RAM\n"})
    assert memory.dedup(session="main", remove=True).changes == ()


@pytest.mark.parametrize(
    "notes",
    [
        {"memory/people.md": "".join(f"## {who}\n### Notes\n- Is allergic to walnuts.\n" for who in ("Ola", "Bram"))},
        dict.fromkeys(["memory/people/Odile.md", "memory/people/Bram.md"], "- Takes insulin with every meal.\n"),
        dict.fromkeys(["memory/2026-03-01.md", "memory/2026-03-08.md"], "- Paid the gardener 40 euros.\n"),
        {NOTE: "- 07:00 Fed the goats their hay.\n- 19:00 Fed the goats their hay.\n"},
        {"memory/kiln.md": "1. Always close the vent.\n2. Wait an hour.\n3. Always close the vent.\n"},
        {"MEMORY.md": "- The door password is Qw7rT2zp9L\n- The door password is Mn4bV8xc1K\n"},
    ],
    ids=["heading", "page", "day", "time", "step", "secret"],
)
def test_a_repeat_in_another_setting_is_a_record(root, notes):
    assert opened(write(root, notes)).dedup(session="main", remove=True).changes == ()


def test_a_section_that_was_written_twice_is_left_once(root):
    section = "## Kiln\n- Fired the north kiln\n- Status: done\n"
    other = "## Kiln\n- Fired the south kiln\n- Status: done\n"
    opened(write(root, {NOTE: other + section * 2})).dedup(session="main", remove=True)
    assert text(root, NOTE) == other + "## Kiln\n" + section
