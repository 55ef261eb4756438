"""What is done to a line reaches its source, its copies and the proposals that wait."""

import shutil

import pytest
from distilling_support import DECISION, NOTE, PRIVATE_NOTE, SECRET_PREFERENCE, bullets, memory, text_of

from agent_memsearch.api import Source
from support import write

SAID, KEPT = "Ines reads money tables faster when totals come first.", "In money tables, totals come first for Ines."
OTHER = "The van is due for its service in May."


def promote(root, text=KEPT, path="MEMORY.md", line=1):
    """Returns the new entry's place."""
    memory(root).consolidate(
        plan=[{"op": "add", "path": path, "text": text, "sources": [{"path": NOTE, "line": line}]}]
    )
    return place_of(root, text, path)


def place_of(root, text, path="MEMORY.md"):
    return Source(path, next(n for n, line in enumerate(text_of(root, path).split("\n"), 1) if text in line))


def live(root, session="main"):
    found = memory(root).search("money tables totals", session=session)
    return " ".join(each.text for each in found if each.state == "live" and not each.superseded_by)


@pytest.mark.parametrize("start", ["source", "copy", "words"])
@pytest.mark.parametrize("recorded", [True, False])
def test_forgetting_takes_the_source_and_the_copy_after_an_edit_above(root, start, recorded):
    entry = promote(write(root, {NOTE: bullets(SAID)}))
    write(root, {NOTE: bullets(OTHER, SAID)})
    if not recorded:
        shutil.rmtree(root / "memory/.annotations")
    assert memory(root).note("MEMORY.md").passages[-1].sources == (Source(NOTE, 2),)

    def forget(**options):
        if start == "words":
            return memory(root).forget("reads faster", session="main", **options)
        return memory(root).forget_line(entry if start == "copy" else f"{NOTE}:2", **options)

    assert {change.path for change in forget(dry_run=True).changes} == {"MEMORY.md", NOTE}
    forget()
    assert text_of(root, NOTE) == bullets(OTHER) and "totals" not in text_of(root)
    memory(root).undo(session="main")
    assert SAID in text_of(root, NOTE) and KEPT in text_of(root)


def test_a_source_that_holds_other_facts_is_named_and_stays(root):
    report = memory(root).forget_line(promote(write(root, {NOTE: bullets(f"{SAID} {OTHER}")})))
    assert [each.sources for each in report.skipped] == [(Source(NOTE, 1),)] and OTHER in text_of(root, NOTE)


def test_forgetting_one_claim_of_a_line_spares_the_copy_of_another(root):
    promote(write(root, {NOTE: bullets(f"{SAID} {OTHER}")}))
    memory(root).forget("van service", session="main")
    assert KEPT in text_of(root)


def test_correcting_a_copy_marks_its_source_and_leaves_the_record(root):
    entry = promote(write(root, {NOTE: bullets(SAID)}))
    shown = memory(root).correct(entry, "Ines wants totals last in money tables.", dry_run=True)
    assert [each.sources for each in shown.reached] == [(Source(NOTE, 1),)]
    memory(root).correct(entry, "Ines wants totals last in money tables.")
    assert text_of(root, NOTE) == bullets(SAID) and "totals last" in live(root) and "first" not in live(root)


def test_correcting_a_source_corrects_its_copy(root):
    promote(write(root, {NOTE: bullets(SAID)}))
    memory(root).correct(f"{NOTE}:1", "Ines wants totals last in money tables.")
    assert "totals last" in text_of(root) and "first" not in live(root)


@pytest.mark.parametrize(("path", "start"), [("USER.md", "source"), ("USER.md", "copy"), ("MEMORY.md", "copy")])
def test_making_a_line_private_hides_its_source_and_its_copy(root, path, start):
    entry = promote(write(root, {NOTE: bullets(SAID, OTHER)}), SAID, path)
    memory(root).make_private(entry if start == "copy" else f"{NOTE}:1")
    assert "totals" not in memory(root).load(session="group").text + live(root, "group")
    assert OTHER in live(root, "group") and SAID in live(root)


@pytest.mark.parametrize("action", ["forget_line", "correct"])
def test_a_proposal_follows_its_source_and_is_withdrawn_with_it(root, action):
    [proposal] = memory(write(root, {PRIVATE_NOTE: bullets(SECRET_PREFERENCE)})).consolidate().proposals
    write(root, {PRIVATE_NOTE: bullets(OTHER, SECRET_PREFERENCE)})
    assert [each.sources for each in memory(root).review().proposals] == [(Source(PRIVATE_NOTE, 2),)]
    given = ["The user has no preference about appointments."] * (action == "correct")
    report = getattr(memory(root), action)(f"{PRIVATE_NOTE}:2", *given)
    assert memory(root).review().proposals == () and "fertility" not in text_of(root)
    assert action == "forget_line" or f"proposal {proposal.id} no longer waits" in [
        each.reason for each in report.reached
    ]


def test_a_deleted_entry_stays_away_in_a_clone_that_lacks_the_state_folder(root):
    memory(write(root, {NOTE: bullets(DECISION)})).consolidate()
    assert DECISION in text_of(root)
    write(root, {"MEMORY.md": "# Memory\n"})
    shutil.rmtree(root / "memory/.state")
    assert memory(root).consolidate().changes == ()


def test_purging_leaves_no_cue_of_the_line_or_about_it(root):
    write(root, {"MEMORY.md": bullets("Zoltan owes us rent.", OTHER)})
    memory(root).annotate([{"at": "MEMORY.md:1", "cues": ["who is behind with payments"]}])
    memory(root).annotate([{"at": "MEMORY.md:2", "cues": ["can Zoltan borrow the van", "book the garage"]}])
    memory(root).index()
    memory(root).forget("Zoltan", session="main", purge=True)
    held = b"".join(path.read_bytes() for path in root.rglob("*") if path.is_file()).lower()
    assert b"zoltan" not in held and b"behind with" not in held
    assert [entry.cues for entry in memory(root).annotations()] == [("book the garage",)]


@pytest.mark.parametrize("forgotten_first", ["no", "by line", "with another line"])
@pytest.mark.parametrize("words", ["reads faster", "first for Ines"])
def test_a_purge_takes_the_source_the_copy_and_their_cues_but_no_other_line(root, forgotten_first, words):
    entry = promote(write(root, {NOTE: bullets(SAID, OTHER, cycles := "Ines cycles to work.")}))
    memory(root).annotate([{"at": f"{entry.path}:{entry.line}", "cues": ["lay out the quarterly budget"]}])
    if forgotten_first == "by line":
        memory(root).forget_line(entry)
    elif forgotten_first == "with another line":
        change = memory(root).forget("Ines", session="main").id
    memory(root).forget(words, session="main", purge=True)
    held = b"".join(path.read_bytes() for path in root.rglob("*") if path.is_file())
    assert b"totals come first" not in held and b"quarterly budget" not in held
    if forgotten_first == "with another line":
        memory(root).undo(change, session="main")
    assert text_of(root, NOTE) == bullets(OTHER, cycles)
