"""forget, and taking it back."""

import pytest
from distilling_support import memory as opened
from distilling_support import text_of as text

from agent_memsearch.api import InputError, Op
from agent_memsearch.upkeep.distilling.proposals import Proposals
from agent_memsearch.workspace.writing.forgotten import Forgotten, fingerprint
from agent_memsearch.workspace.writing.review_queue import Proposal
from support import TODAY, run, write

NOTE, PRIVATE_NOTE = f"memory/{TODAY}.md", f"memory/private/{TODAY}.md"


@pytest.fixture
def memory(root):
    return opened(root)


def test_forget_takes_the_least_that_holds_the_words(root, memory):
    note = (
        "- Team\n  - Ann is away\n    - until May\n  - Bo is here\n- The annual report\n\nuser: hi\nuser: Ann called\n"
    )
    write(root, {NOTE: note, "MEMORY.md": "| who | role |\n|---|---|\n| **ann** | lead |\n| Bo | books |\n"})
    memory.forget("Ann", session="main")
    assert text(root, NOTE) == "- Team\n  - Bo is here\n- The annual report\n\nuser: hi\n"
    assert text(root) == "| who | role |\n|---|---|\n| Bo | books |\n"
    assert not Forgotten(memory.workspace).holds("- Team")
    assert Forgotten(memory.workspace).holds("user: Ann called")
    memory.undo(session="main")
    assert text(root, NOTE) == note
    assert not Forgotten(memory.workspace).holds("user: Ann called")


def test_forget_removes_only_the_chosen_matches_and_exposes_nothing(root, memory):
    write(root, {NOTE: "- 喜欢绿茶\n- 绿茶喝完了\n## 绿茶 <!-- private -->\n- 秘密\n"})
    listed = memory.forget("绿茶", session="main", dry_run=True)
    assert [change.sources[0].line for change in listed.changes] == [1, 2, 3]
    with pytest.raises(InputError, match="list the matches again"):
        memory.forget("绿茶", session="main", only=[f"{NOTE}:4"])
    memory.forget("绿茶", session="main", only=listed.changes[1].sources)
    assert text(root, NOTE) == "- 喜欢绿茶\n## 绿茶 <!-- private -->\n- 秘密\n"


def test_forget_asks_first(root):
    write(root, {"MEMORY.md": "- The old office was on Elm Street.\n- Tea at four.\n"})
    assert "MEMORY.md:1" in run(root, "forget", "Elm Street").stderr
    assert "Elm" in text(root)
    run(root, "forget", "Elm Street", stdin="y\n")
    assert text(root) == "- Tea at four.\n"


@pytest.mark.parametrize("forgotten_before", [False, True])
def test_purge_leaves_no_byte_of_the_text(root, memory, forgotten_before):
    memory.remember("Tea is at four.", session="main", to="daily")
    for place in ("daily", "memory"):
        memory.remember("The spare key is in the zanzibar room.\n- under the flowerpot", session="main", to=place)
    memory.index()
    if forgotten_before:
        memory.forget("zanzibar", session="main")
    write(root / "memory/.state", dict.fromkeys([".proposals.json.tmp", "proposals.json.kept-1"], '{"text": "zanzibar'))
    memory.forget("zanzibar", session="main", purge=True)
    for path in filter(lambda path: path.is_file(), root.rglob("*")):
        assert b"zanzibar" not in path.read_bytes() and b"flowerpot" not in path.read_bytes(), path
    assert "Tea is at four" in memory.search("tea", session="main").results[0].text
    with pytest.raises(InputError, match="purged"):
        memory.undo(session="main")
    assert memory.undo(1, session="main").changes


def test_forget_withdraws_what_waits_for_review(root, memory):
    write(root, {PRIVATE_NOTE: "- Back from Zanzibar. Prefers aisle seats.\n"})
    queue = Proposals()
    texts = ("Prefers aisle seats", "Likes tea")
    proposals = (Proposal(0, Op.ADD, "USER.md", text, None, "", None, (), True) for text in texts)
    queue.offer(proposals, memory.today())
    queue.save(memory.workspace)
    memory.forget("zanzibar", session="main")
    assert "aisle" not in text(root, "memory/.state/proposals.json")
    assert [proposal.text for proposal in Proposals.of(memory.workspace).waiting] == ["Likes tea"]


@pytest.mark.parametrize(
    ("note", "left"),
    [
        (
            "## Bram\n- Likes tea\n\n## Odile\n- Has asthma\n### Pills\n- Two a day\n\n## Wim\n- Rows\n",
            "## Bram\n- Likes tea\n\n\n## Wim\n- Rows\n",
        ),
        ("Bram:\n- Likes tea\n\n**Odile:**\n- Has asthma\n", "Bram:\n- Likes tea\n\n"),
        ("- Name: Bram\n- Likes tea\n- Name: Odile\n- Has asthma\n", "- Name: Bram\n- Likes tea\n"),
    ],
)
def test_no_fact_is_left_under_someone_else(root, memory, note, left):
    write(root, {"MEMORY.md": note})
    memory.forget("Odile", session="main")
    assert text(root).split() == left.split()
    memory.undo(session="main")
    assert text(root) == note


def test_a_heading_that_is_about_more_stays_and_is_named(root, memory):
    note = "## Bram\n- Likes tea\n\n## Trip with Odile to Ghent\n- The hotel is booked\n"
    report = opened(write(root, {"MEMORY.md": note})).forget("Odile", session="main")
    assert (text(root), [skipped.sources[0].line for skipped in report.skipped]) == (note, [4])


@pytest.mark.parametrize(
    ("name", "gone", "staying"),
    [
        ("Ann", "Ann's boat is red", "The annual fair"),
        ("कमल", "कमल घर गया", "कमला घर गई"),
        ("Иван", "Иван уехал", "Иванов приехал"),
        ("علي", "وصل علي", "السلام عليكم"),
        ("มานี", "ซื้อหนังสือให้มานีแล้ว", "ซื้อหนังสือแล้ว"),
        ("민수", "민수는 의사다", "김민수르"),
        ("华为", "华为的手机到了", "中华为此庆祝"),
        ("The door password is Qw7rT2zp9L", "The door password is Qw7rT2zp9L", "The door password is Mn4bV8xc1K"),
    ],
)
def test_whole_words_match_in_every_script(root, memory, name, gone, staying):
    write(root, {"MEMORY.md": f"- {gone}\n- {staying}\n"})
    memory.forget(name, session="main")
    assert text(root) == f"- {staying}\n"


def test_only_what_was_shown_goes_though_the_note_has_changed(root, memory):
    write(root, {"MEMORY.md": "- Odile owes 5\n"})
    shown = memory.forget("Odile", session="main", dry_run=True).changes
    write(root, {"MEMORY.md": "- Odile has the spare key\n- Odile owes 5\n"})
    memory.forget("Odile", session="main", only=shown)
    assert text(root) == "- Odile has the spare key\n"


def test_a_page_about_the_name_goes_and_other_places_are_named(root, memory):
    page = "memory/people/odile-marsh.md"
    write(root, {page: "- Sells boats\n", "memory/odile-marsh-and-bram.md": "- Met in May\n"})
    run(root, "project", "set", "Move", "--next", "Visit Odile Marsh")
    report = memory.forget("Odile Marsh", session="main")
    assert not (root / page).exists()
    assert all(name in str(report.skipped) for name in ("active_projects.json", "odile-marsh-and-bram.md"))
    memory.undo(session="main")
    assert text(root, page) == "- Sells boats\n"


def test_purge_finds_words_that_our_stamp_stands_between(root, memory):
    memory.remember("Bram lives on Tallow\nStreet", session="main")
    memory.undo(session="main")
    memory.forget("Tallow Street", session="main", purge=True)
    assert not any(b"Tallow" in file.read_bytes() for file in root.rglob("*") if file.is_file())


def test_undo_puts_a_line_back_under_its_heading_and_never_twice(root, memory):
    note = "## Bram\n- Rows\n- Likes tea\n\n## Odile\n- Rows\n- Owes 40 euros\n"
    write(root, {"MEMORY.md": note})
    memory.forget("40 euros", session="main")
    write(root, {"MEMORY.md": "## Odile\n- Sails\n\n## Bram\n- Rows\n"})
    memory.undo(session="main")
    assert "Owes 40" in text(root).partition("## Bram")[0]
    memory.forget("40 euros", session="main")
    write(root, {"MEMORY.md": note})
    assert [skipped.reason for skipped in memory.undo(session="main").skipped] == ["back already"]
    assert text(root) == note


def test_fingerprints_are_stored_data():
    texts = ["- 09:30 **Odile** owes 2,500 €. (2026-03-15) <!-- memsearch origin=owner -->", "小岚对核桃过敏。"]
    assert list(map(fingerprint, texts)) == ["594bf6f837cdef0b40eff115a6733e9e", "43253b553bb5854b3233729bad76fde1"]


@pytest.mark.parametrize(
    ("note", "left", "named"),
    [
        ("| | Zoe | Bram |\n|-|-|-|\n| City | Ghent | Porto |\n", None, [1]),
        ("- Zoë rows\n- Zoes Hund bellt\n", None, [1, 2]),
        ("Talked with Bram and Zoe about it.\n- The hall is booked\n", None, [1]),
        ("- Bram is my vet.\n- Zoe is my lawyer.\n- Her fee is 90.\n", "- Bram is my vet.\n- Her fee is 90.\n", [3]),
    ],
)
def test_what_may_belong_to_the_name_stays_and_is_named(root, note, left, named):
    report = opened(write(root, {"MEMORY.md": note})).forget("Zoe", session="main")
    assert (text(root), [skipped.sources[0].line for skipped in report.skipped]) == (left or note, named)
