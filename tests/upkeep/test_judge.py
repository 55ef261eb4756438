import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_memsearch.api import InputError, Memory
from agent_memsearch.embeddings.encoder import load_encoder
from agent_memsearch.language.markup import bare
from agent_memsearch.language.records import Record
from agent_memsearch.language.values import spell_values
from agent_memsearch.upkeep.judging.judge import Judge
from support import MODEL, run, run_json


def compared(old, new):
    return Judge(load_encoder(MODEL)).compare_many([(Record().read(old), Record().read(new))])[0]


def verdict(old, new):
    return compared(old, new).verdict


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("用户喜欢喝绿茶", "用户喜欢喝绿茶。"),
        ("- 09:30 The ferry leaves at 3pm <!-- memsearch origin=owner -->", "the ferry leaves at 15:00."),
        ("The deposit is $2,500 (2026-03-15)", "The deposit is 2.5k dollars"),
        ("The lease ends on 2027-03-05", "The lease ends on March 5th, 2027"),
        ("The choir rehearses on Mondays", "On Mondays the choir rehearses"),
        ("The kiln is maintained by Ola", "Ola maintains the kiln"),
        ("The kiln fires at 1200 degrees and cools overnight", "The kiln fires at 1200 degrees"),
        ("Zoë runs the café", unicodedata.normalize("NFD", "Zoë runs the café")),
        ("The user doesn’t like olives", "The user dislikes olives"),
        ("THE KILN IS HOT", "The kiln is hot"),
    ],
)
def test_a_rewording_is_a_duplicate(old, new):
    assert verdict(old, new) == "duplicate"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The choir rehearses on Mondays", "The choir now rehearses on Tuesdays"),
        ("The user likes olives", "The user no longer likes olives"),
        ("The kiln is maintained by Ola", "The kiln is now maintained by Piet"),
        ("The permit is pending", "The permit is now approved"),
        ("The firmware is version 2.1.0", "The firmware is now version 2.10.0"),
    ],
)
def test_a_changed_fact_is_an_update(old, new):
    assert verdict(old, new) == "update"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The ferry leaves at 3pm", "The ferry leaves at 3am"),
        ("The user likes olives", "The user doesn't like olives"),
        ("The kiln is maintained by Ola", "The kiln is maintained by Piet"),
        ("Mail is forwarded from Oslo to Bergen", "Mail is forwarded from Bergen to Oslo"),
        ("The permit was approved", "The permit was rejected"),
        ("My address is 3 Mill Lane", "My address changed to 80 Quay Road"),
        ("The boat is called Tern", "The boat was renamed to Petrel"),
        ("The kiln fires at 1200 degrees and cools overnight", "The kiln now fires at 1100 degrees"),
    ],
)
def test_a_line_that_may_disagree_is_distinct_and_says_so(old, new):
    assert (verdict(old, new), compared(old, new).may_disagree) == ("distinct", True)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The kiln fires at 1200 degrees", "The kiln fires at 1200 degrees and cools overnight"),
        ("The north gate closes at 8pm", "The harbour office closes at 5pm"),
        ("Ola is allergic to wasps", "Piet is allergic to wasps"),
        ("The choir rehearses on Mondays", "Invoices are paid by card"),
        (
            "The glazing process is the same as in spring, and the two oven settings still hold. Let a pot dry.",
            "Sanded it and ran the glazing.",
        ),
    ],
)
def test_another_fact_or_a_further_detail_is_distinct(old, new):
    assert verdict(old, new) == "distinct"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("用户喜欢喝绿茶", "用户不喜欢喝绿茶"),
        ("用户喜欢喝绿茶", "用户喜欢喝咖啡"),
        ("老赵欠小钱三百块", "小钱欠老赵三百块"),
        ("The freezer is at 18 degrees", "The freezer is at -18 degrees"),
        ("The plugin is written in C", "The plugin is written in C++"),
        ("We go with plan A", "We go with plan B"),
        ("- [ ] Order the glaze", "- [x] Order the glaze"),
        ("Backup ✅", "Backup ❌"),
        ("Will pay the deposit", "Paid the deposit"),
        ("Ola gets 3, Piet gets 5", "Piet gets 3, Ola gets 5"),
        ("Got a parcel from Ola", "Got a parcel to Ola"),
        ("Ola is Piet's boss", "Piet is Ola's boss"),
        ("Likes tea, but not coffee", "Likes coffee, but not tea"),
        ("09:00 is when the shop opens", "10:00 is when the shop opens"),
        ("The lease ends (2026-03-15)", "The lease ends on 2026-04-15"),
        ("Entry needs a badge and a code", "Entry needs a badge or a code"),
        ("The heating is off", "The heating is on"),
        ("The cat is in the car", "The cat is on the car"),
        ("Ola is the treasurer", "Ola was the treasurer"),
        ("Ola and Piet are invited; call him", "Ola and Piet are invited; call her"),
        ("I owe him money", "He owes me money"),
        ("The patch is waiting to be merged", "The patch is merged"),
        ("Ola might move to Bergen", "Ola moves to Bergen"),
        ("Stopped taking the ferry", "Takes the ferry"),
        ("Ola trains Piet", "Ola is trained by Piet"),
        ("Run it with --force", "Run it with --quiet"),
        ("The limit is > 5", "The limit is < 5"),
        ("Not all of the tests pass", "None of the tests pass"),
        ("Reads 2 books a month", "Reads 2 books a week"),
        ("Takes the pill once a day", "Takes the pill twice a day"),
        ("Order 2 chairs and 2 desks and 4 lamps", "Order 2 chairs and 4 desks and 4 lamps"),
    ],
)
def test_a_small_difference_is_never_dropped(old, new):
    assert verdict(old, new) != "duplicate"


@settings(max_examples=40)
@given(st.integers(0, 10**7), st.integers(0, 10**7), st.sampled_from(["The queue holds {} jobs", "队列里有{}个任务"]))
def test_only_an_equal_number_is_a_duplicate(first, second, line):
    assert (verdict(line.format(first), line.format(f"{second:,}")) == "duplicate") == (first == second)


_PIECES = [
    "not",
    "un",
    "十",
    "万",
    "两",
    "点",
    "月",
    "0",
    "13",
    ":",
    "-",
    "pm",
    "k",
    " ",
    "May",
    "(",
    ")",
    "<!--",
    "İ",
    "٣",
    ".",
]
_TEXTS = st.text(max_size=30) | st.lists(st.sampled_from(_PIECES), max_size=12).map("".join)


@settings(max_examples=150)
@given(_TEXTS, _TEXTS)
def test_any_text_repeats_itself_and_compares_within_the_scale(first, second):
    first, second = Record().read(first), Record().read(second)
    same, other = Judge(load_encoder(MODEL), 0).compare_many([(first, first), (first, second)])
    assert (same.verdict, same.similarity) == ("duplicate", 1)
    assert 0 <= other.similarity <= 1


@pytest.mark.parametrize(
    ("written", "spelled"),
    [
        ("下午三点半", "15:30"),
        ("12am", "0:00"),
        ("两万五", "25000"),
        ("一百零五", "105"),
        ("twenty-five", "25"),
        ("星期天", "@sunday"),
        ("Weds", "@wednesday"),
        ("十月三号", "@oct 3"),
        ("it may rain", "it may rain"),
    ],
)
def test_values_have_one_spelling(written, spelled):
    assert spell_values(written).strip() == spelled


def test_markup_and_sources_are_no_part_of_a_statement():
    line = "- 10:30 **Decision:** Use the ferry [score=0.81 source=memory/2026-09-01.md:3-4] <!-- importance: 7 -->"
    assert bare(line) == "Use the ferry"


def test_the_threshold_decides_what_is_compared(root):
    pair = ("The choir rehearses on Mondays", "On Mondays the choir rehearses")
    assert Memory(root).compare(*pair).verdict == "duplicate"
    assert (
        Memory(root, env={"MEMSEARCH_MODEL": MODEL, "MEMSEARCH_DEDUP_THRESHOLD": "1"}).compare(*pair).verdict
        == "distinct"
    )
    assert Memory(root).compare(pair[0], "Invoices are paid by card").similarity < 0.5
    with pytest.raises(InputError, match="empty"):
        Memory(root).compare("", "x")


def test_the_command_compares_one_pair_or_a_batch(root):
    assert run_json(root, "compare", "Port 80 is open", "port 80 is open.")["verdict"] == "duplicate"
    lines = json.dumps({"a": "The rent is 900", "b": "The rent is now 950"}) + '\n{"a": "only"}\n'
    done = run(root, "compare", "--batch", stdin=lines, check=False)
    assert json.loads(done.stdout)["verdict"] == "update"
    assert done.returncode == 1
    assert "line 2" in done.stderr
