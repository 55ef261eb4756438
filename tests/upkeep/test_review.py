"""Deciding on proposals and pairs: each decision can be taken back, and none claims what it didn't do."""

import pytest
from distilling_support import NOTE, PREFERENCE, PRIVATE_NOTE, bullets, memory, text_of

from agent_memsearch.api import ChangedError
from support import TODAY, run, write

RULE = "Always send the invoices on Monday."


def waiting(root):
    return [proposal.id for proposal in memory(root).review().proposals]


@pytest.fixture
def proposed(root):
    write(root, {PRIVATE_NOTE: bullets(PREFERENCE)})
    return memory(root).consolidate().proposals[0].id


@pytest.mark.parametrize("verb", ["--accept", "--reject"])
def test_undo_brings_a_proposal_back_and_its_undo_takes_it_away(root, proposed, verb):
    said = run(root, "review", verb, proposed, "--today", TODAY).stdout
    assert "To take it back: memsearch undo 2" in said and waiting(root) == []
    assert f"proposal {proposed} waits again" in run(root, "undo", "--today", TODAY).stdout
    assert waiting(root) == [proposed] and PREFERENCE not in text_of(root, "USER.md")
    memory(root).undo(3, session="main")
    assert waiting(root) == [] and (PREFERENCE in text_of(root, "USER.md")) == (verb == "--accept")


def test_undoing_a_forget_brings_back_the_proposal_that_went_with_it(root, proposed):
    memory(root).forget("short answers", session="main")
    assert waiting(root) == []
    memory(root).undo(session="main")
    assert waiting(root) == [proposed]


def test_a_purge_reaches_a_rejected_proposal(root, proposed):
    memory(root).review(reject=[proposed])
    memory(root).forget("short answers", session="main", purge=True)
    assert [file for file in root.rglob("*") if file.is_file() and b"short answers" in file.read_bytes()] == []


@pytest.mark.parametrize("forgotten_first", [False, True])
@pytest.mark.parametrize("decision", ["reject", "accept and undo", "reject, and undo once it is forgotten"])
def test_a_purge_reaches_a_proposal_in_other_words_and_spares_the_rest(root, decision, forgotten_first):
    other = "The user prefers an aisle seat on trains."
    write(root, {PRIVATE_NOTE: bullets("The user always prefers short answers, honestly.", other)})
    texts = ["The user prefers answers that are short.", other]
    plan = [
        {"op": "add", "path": "USER.md", "text": text, "sources": [{"path": PRIVATE_NOTE, "line": line}]}
        for line, text in enumerate(texts, 1)
    ]
    reworded, unrelated = (each.id for each in memory(root).consolidate(plan=plan).proposals)
    spared = memory(root).review(reject=[unrelated]).id
    decided = memory(root).review(**{decision[:6]: [reworded]}).id
    if decision == "accept and undo":
        memory(root).undo(decided, session="main")
        memory(root).review(reject=[reworded])
    if forgotten_first:
        memory(root).forget("honestly", session="main")
    if decision.endswith("forgotten"):
        memory(root).undo(decided, session="main")
    memory(root).forget("honestly", session="main", purge=True)
    assert [file for file in root.rglob("*") if file.is_file() and b"that are short" in file.read_bytes()] == []
    memory(root).undo(spared, session="main")
    assert waiting(root) == [unrelated]


@pytest.mark.parametrize(
    ("edited", "why"),
    [
        (bullets("Always send the invoices on Monday morning."), "has been edited or removed since"),
        (bullets(RULE) + "  - Copy the accountant.\n", "has other lines under it"),
        (f"## Anna\n- {RULE}\n## Ben\n- {RULE}\n", "stands under several headings"),
    ],
)
def test_a_stale_proposal_is_refused_by_name_and_left_waiting_by_all(root, edited, why):
    write(root, {"MEMORY.md": bullets(RULE), NOTE: bullets("Invoices are no longer sent on Monday.")})
    plan = [{"op": "remove", "path": "MEMORY.md", "old": RULE, "sources": [{"path": NOTE, "line": 1}]}]
    [proposal] = memory(root).consolidate(plan=plan).proposals
    write(root, {"MEMORY.md": edited})
    with pytest.raises(ChangedError, match=why):
        memory(root).review(accept=[proposal.id])
    done = memory(root).review(accept="all")
    assert done.accepted == () and why in done.notices[0]
    assert text_of(root) == edited and waiting(root) == [proposal.id]


def test_both_are_true_can_be_undone(root):
    write(root, {"MEMORY.md": "## Staging\n" + bullets("It listens on port 8080.", "It listens on port 8443.")})
    [pair] = memory(root).conflicts(session="main")
    assert "(under Staging)" in run(root, "conflicts").stdout
    assert memory(root).conflicts(session="main", keep_both=[pair.id]) == memory(root).conflicts(session="main") == []
    memory(root).undo(session="main")
    assert memory(root).conflicts(session="main") == [pair]


def test_a_proposal_whose_source_was_reworded_can_only_be_rejected(root, proposed):
    write(root, {PRIVATE_NOTE: bullets("The user prefers long answers.")})
    with pytest.raises(ChangedError, match="the line that it came from"):
        memory(root).review(accept=[proposed])
    assert memory(root).review(reject=[proposed]).rejected == (proposed,) and not text_of(root, "USER.md")
