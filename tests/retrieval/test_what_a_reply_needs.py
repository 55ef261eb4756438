"""Cues in notes, messages that ask for a sort of line, a long entry's parts, and a session's start."""

import pytest
from distilling_support import NOTE, bullets, memory

from support import TODAY, write

FILLER = bullets(*(f"Pallet {number} went to bay {number * 3}." for number in range(30)))
RULE = "Grandmother's china stays in the attic."


def block(root, message, session="main"):
    return memory(root).context(message, session=session).text


@pytest.mark.parametrize(
    "note",
    [
        f"- {RULE} <!-- trigger: garage sale, decluttering -->\n",
        f"- {RULE}\n<!-- trigger: garage sale, decluttering -->\n<!-- importance: 8 -->\n- Another line.\n",
        f"---\nname: heirlooms\ndescription: what not to put in a garage sale\n---\n{RULE}\n",
    ],
)
def test_another_tools_cues_find_their_entry_and_are_never_shown(root, note):
    write(root, {"memory/page.md": note, NOTE: FILLER})
    first, *_ = memory(root).context("help me prepare the garage sale", session="main").results
    assert RULE in first.text and "garage" not in block(root, "help me prepare the garage sale")


def test_a_comment_in_a_shared_note_is_no_cue_for_groups(root):
    seen = []
    for trigger in ("garage sale", "tax return"):
        write(root, {NOTE: f"- {RULE} <!-- trigger: {trigger} -->\n{FILLER}"})
        seen.append(memory(root).search("garage sale", session="group", explain=True))
    assert seen[0] == seen[1]


@pytest.mark.parametrize("message", ["what's still open?", "anything left on my plate?"])
def test_open_items_are_those_that_nothing_has_settled(root, message):
    boxes = ["[ ] Send the tax return.", "[x] Book the van.", "[ ] Call the roofer.", "[ ] Order the new sign."]
    write(root, {"memory/2026-03-10.md": bullets(*boxes) + "\n## Next steps\n- Repaint the gate.\n"})
    write(root, {NOTE: bullets("The roofer came by.", "[x] Order the new sign.") + FILLER})
    memory(root).annotate([{"old": "memory/2026-03-10.md:3", "new": f"{NOTE}:1", "how": "settled"}])
    got = [result.text for result in memory(root).context(message, session="main").results]
    assert sorted(got) == ["- Repaint the gate.", "- [ ] Send the tax return."]


def test_what_has_changed_is_the_links_of_that_time(root):
    old = ["Rent is 900.", "Mara lives in Elm Road."]
    write(root, {"MEMORY.md": bullets(*old), "memory/2026-01-05.md": "- Paying 950 a month.\n"})
    write(root, {NOTE: "- We are in: Harbour Row.\n" + FILLER})
    memory(root).annotate(
        [{"old": "MEMORY.md:1", "new": "memory/2026-01-05.md:1"}, {"old": "MEMORY.md:2", "new": f"{NOTE}:1"}]
    )
    got = block(root, "what changed since February?")
    assert "Elm Road" in got and "Harbour Row" in got and "Rent" not in got


def test_a_long_entrys_parts_stay_in_order(root):
    steps = [
        f"Step {word} of the boiler restart is to {'check the valve and wait a while, then ' * 6}go on."
        for word in ("alpha", "bravo", "delta")
    ]
    got = block(
        write(root, {"MEMORY.md": bullets(" ".join(steps))}), "step delta, step bravo and alpha of the boiler restart?"
    )
    assert 0 < got.index("alpha") < got.index("bravo") < got.index("delta")


def test_a_start_that_does_not_fit_keeps_rules_and_the_newest_word_and_drops_what_is_outdated(root):
    old = [
        f"Supplier {number} is paid by transfer after the goods are checked. (2025-06-{number + 1:02})"
        for number in range(25)
    ]
    lines = ["The shop is in Elm Road.", "Never ship on Sundays.", *old, f"The shop is in Harbour Row. ({TODAY})"]
    write(
        root, {"MEMORY.md": f"# Memory\n\n## Shop\n{bullets(*lines)}\n## Suppliers\n**Blocked:**\n- Never use Acme.\n"}
    )
    memory(root).annotate([{"old": "MEMORY.md:4", "new": "MEMORY.md:31"}])
    text = memory(root).load(session="main", budget=600).text
    assert len(text) <= 600 and "Elm Road" not in text and "Supplier 0 " not in text
    assert "## Shop\n- Never ship on Sundays." in text and "Harbour Row" in text and "Supplier 24" in text
    assert "## Suppliers\n**Blocked:**\n- Never use Acme." in text
