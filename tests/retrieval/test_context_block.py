import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_memsearch.api import Layer, Memory, Result
from agent_memsearch.retrieval.context import CLOSING, OPENING, context_block
from support import ROOT, run, run_json, write

QUESTION = "which day do Tidepool deploys go out?"


@pytest.fixture
def example(tmp_path):
    ignore = shutil.ignore_patterns("embeddings")
    return shutil.copytree(ROOT / "examples/workspace", tmp_path / "example", ignore=ignore)


def test_the_block_is_fenced_cited_and_dated(example):
    lines = run(example, "context", QUESTION, "--session", "main").stdout.splitlines()
    assert (lines[0], lines[-1]) == (OPENING, CLOSING)
    assert lines[1].startswith("[memory/2026-04-13.md:4")
    assert "| 2026-04-13 |" in lines[1]
    assert "Tuesday" in lines[2]


@pytest.mark.parametrize(
    "message", ["thanks!", "谢谢！", "👍", "", "what is the capital of Mongolia?", "write me a haiku about frost"]
)
def test_nothing_is_printed_when_memory_cannot_help(example, message):
    block = Memory(example).context(message, session="main")
    assert (block.text, block.results) == ("", ())


def test_silence_is_exit_zero_with_no_output(example):
    assert run(example, "context", "thanks!", "--session", "main").stdout == ""


def test_a_workspace_of_one_line_answers_only_what_it_knows(root):
    memory = Memory(write(root, {"MEMORY.md": "- We chose Postgres for the billing service\n"}))
    assert "Postgres" in memory.context("which database does billing use?", session="main").text
    assert memory.context("how tall is the Eiffel Tower?", session="main").text == ""


def test_both_halves_of_a_double_question_are_answered(root):
    files = {"MEMORY.md": "- Walnuts give me a rash.\n", "memory/hosts.md": "- The staging server is on port 7443.\n"}
    message = "What am I allergic to? And which port is the staging server on?"
    assert len(Memory(write(root, files)).context(message, session="main").results) == 2


@pytest.mark.parametrize("share_before", [0, 0.5, 1])
def test_a_10_kb_message_works_wherever_its_question_is(example, share_before):
    lines = [f"Paragraph {n} of a pasted essay on medieval glassmaking, sand and potash." for n in range(140)]
    lines.insert(int(share_before * len(lines)), QUESTION)
    assert "Tuesday" in Memory(example).context("\n".join(lines), session="main", budget=1000).text


def test_a_conversation_gets_a_passage_once_until_it_is_compacted(example):
    def recall(conversation, *flags):
        return run_json(example, "context", QUESTION, "--session", "main", "--conversation", conversation, *flags)

    first = recall("a")
    assert first["results"]
    assert recall("a")["results"] == []
    assert recall("b") == first
    assert recall("a", "--reset") == first


def result(line, text, path="memory/a.md", heading=""):
    return Result(path, line, line, text, 0.5, Layer.OTHER, None, heading)


def test_adjacent_lines_become_one_passage_where_the_best_of_them_ranks():
    block = context_block([result(8, "- b"), result(1, "- far"), result(7, "- a")], 4000)
    assert block.text.split("\n")[1:-1] == ["[memory/a.md:7-8]", "> - a", "> - b", "[memory/a.md:1]", "> - far"]


PIECES = st.sampled_from(
    [CLOSING, OPENING, "</ RECALLED-NOTES>", "\n", "\r", "\u2028", "\x1b[2J", "<", "[x.md:1]", "a"]
)
HOSTILE = st.lists(PIECES, min_size=1, max_size=8).map("".join)


@given(st.lists(st.tuples(HOSTILE, HOSTILE, HOSTILE), min_size=1, max_size=5), st.integers(1, 1500))
def test_no_note_breaks_the_fence_or_the_budget(notes, budget):
    block = context_block([result(3 * line + 1, *note) for line, note in enumerate(notes)], budget)
    assert len(block.text) <= budget
    assert bool(block.text) == bool(block.results)
    inside = block.text.splitlines()[1:-1]
    assert sum(not line.startswith("> ") for line in inside) == len(block.results)
    assert not any(tag in line.lower() for line in inside for tag in ("</", "<recalled", "\x1b"))


def test_about_gives_long_term_then_profile_then_a_timeline_each_line_cited(root):
    files = {
        "MEMORY.md": "- Orchard is our largest customer\n- Tea is kept in the left cupboard\n",
        "USER.md": "- Used to work at Orchard\n",
        "memory/2026-03-02.md": "- Orchard signed for another year\n",
        "memory/2026-02-01.md": "- Orchard asked for a discount\n- Fixed the door\n",
    }
    assert run(write(root, files), "about", "Orchard").stdout.splitlines() == [
        "Long-term memory",
        "- Orchard is our largest customer  [MEMORY.md:1]",
        "",
        "Profile",
        "- Used to work at Orchard  [USER.md:1]",
        "",
        "Timeline",
        "- 2026-02-01  Orchard asked for a discount  [memory/2026-02-01.md:1]",
        "- 2026-03-02  Orchard signed for another year  [memory/2026-03-02.md:1]",
    ]
    assert Memory(root).about("Orchard", session="group").long_term == ()
    assert run(root, "about", "volcanoes").stdout == "Memory holds nothing about volcanoes.\n"
