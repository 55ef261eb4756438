"""What `context` gives for messages as people write them: orders, follow-ups, lists and questions about days."""

import pytest

from agent_memsearch.api import Memory
from support import TODAY, write

FILLER = {
    "memory/2026-01-10.md": "- Watered the ferns\n- Lunch with the printer's rep\n- Renewed the parking permit\n",
    "memory/2026-01-11.md": "- Sorted the receipts\n- The lift is out of order\n- Ordered more envelopes\n",
}
KILN = ["when is the kiln being repaired?", "The kiln is being repaired on the ninth."]
KILN_NOTES = {
    "memory/2026-03-01.md": "- The kiln repair is booked for the ninth\n- The kiln repair will cost 340 pounds\n",
    "memory/2026-03-02.md": "- The van's insurance costs 610 pounds\n- The studio's wifi network is called Slipware\n",
}


def recall(root, files, message, **options):
    return Memory(write(root, FILLER | files), today=TODAY).context(message, session="main", **options)


def texts(block):
    return [result.text.removeprefix("- ") for result in block.results]


def test_a_follow_up_is_read_with_the_turns_before_it(root):
    block = recall(root, KILN_NOTES, "and how much will that cost?", before=KILN)
    assert "kiln" in texts(block)[0]
    assert "340" in block.text


@pytest.mark.parametrize(
    "message", ["what is the studio's wifi network called?", "by the way, what's our wifi called?"]
)
def test_a_change_of_topic_is_not_dragged_back(root, message):
    assert "Slipware" in texts(recall(root, KILN_NOTES, message, before=KILN))[0]


@pytest.mark.parametrize("message", ["thanks!", "what is the capital of Mongolia?"])
def test_earlier_turns_do_not_break_a_silence(root, message):
    assert recall(root, KILN_NOTES, message, before=KILN).text == ""


def test_an_order_brings_up_a_rule_that_shares_no_word_with_it(root):
    files = {
        "MEMORY.md": "## Rules\n- Never contact customers without showing me a draft first\n",
        "memory/2026-03-01.md": "- The new quote for Orchard comes to 4,200 pounds\n",
    }
    block = recall(root, files, "email Orchard the new quote")
    assert "4,200" in block.text
    assert "draft" in block.text


def test_the_answer_goes_before_an_old_copy_of_the_question(root):
    files = {
        "memory/2026-02-01-chat.md": "user: which courier do we use for parcels?\nassistant: I don't know yet.\n",
        "MEMORY.md": "- Parcels go with the courier Pigeon\n",
    }
    assert "Pigeon" in texts(recall(root, files, "which courier do we use for parcels?"))[0]


def test_a_promoted_line_and_its_source_count_once(root):
    files = {
        "MEMORY.md": "- The boiler is serviced every October by Hartley and Sons (2026-02-01)\n",
        "memory/2026-02-01.md": "- 09:15 The boiler is serviced every October by Hartley and Sons\n",
    }
    assert recall(root, files, "who services the boiler?").text.count("Hartley") == 1


def test_a_list_is_given_whole(root):
    items = ["Tent", "Two mallets", "Card reader", "Bunting", "Flask", "Spare fuses", "Price tags", "Folding stool"]
    files = {"memory/2026-03-01.md": "## Packing list for the fair\n" + "".join(f"- {item}\n" for item in items)}
    assert set(items) <= set(texts(recall(root, files, "what's on the packing list for the fair?")))


DAYS = {
    "memory/2026-03-02.md": "".join(f"- Glazed batch {name}\n" for name in ("one", "two", "three", "four", "five")),
    "memory/2026-03-04.md": "- Signed the lease\n- The inspector comes on March 16\n",
    "memory/2026-03-06.md": "- Hired an apprentice\n",
    "memory/2026-03-13.md": "- The clay is delivered tomorrow\n",
    "memory/2026-03-14.md": "- Mended the wheel\n- Paid the gas bill\n",
}


@pytest.mark.parametrize("message", ["what did we do yesterday?", "昨天做了什么？", "was haben wir gestern gemacht?"])
def test_a_day_is_told_from_its_notes(root, message):
    assert texts(recall(root, DAYS, message)) == ["Mended the wheel", "Paid the gas bill"]


@pytest.mark.parametrize("message", ["sum up last week", "总结一下上周"])
def test_a_week_is_told_across_its_days(root, message):
    first = recall(root, DAYS, message).results[:3]
    assert sorted(str(result.date) for result in first) == ["2026-03-02", "2026-03-04", "2026-03-06"]


@pytest.mark.parametrize("message", ["what's on tomorrow?", "明天有什么安排？"])
def test_a_day_to_come_is_told_from_the_lines_that_speak_of_it(root, message):
    assert texts(recall(root, DAYS, message)) == ["The inspector comes on March 16"]


def test_a_day_with_no_notes_gets_no_block(root):
    assert recall(root, FILLER, "what did we do yesterday?").text == ""


@pytest.mark.parametrize(
    ("path", "front_matter"),
    [
        ("memory/people/ottoline.md", ""),
        ("memory/p1.md", "---\ntitle: Ottoline\n---\n"),
        ("memory/p1.md", "---\ntags: [ottoline]\n---\n"),
    ],
)
def test_a_page_is_found_by_its_name_title_or_tags(root, path, front_matter):
    block = recall(root, {path: f"{front_matter}- Prefers calls to email\n"}, "what do you know about Ottoline?")
    assert texts(block)[0] == "Prefers calls to email"


def test_text_that_a_plugin_injected_lends_no_heading(root):
    chat = (
        "# Session: 2026-03-01 09:00:00 UTC\n\nuser: <hints>\n## Tool advice\nBe brief.\n</hints>\n"
        "the shed key is under the blue pot\nassistant: Noted.\nuser: the gate code is on the fridge\n"
    )
    block = recall(root, {"memory/2026-03-01-keys.md": chat}, "where is the gate code?")
    assert "fridge" in texts(block)[0]
    assert "Tool advice" not in block.text
