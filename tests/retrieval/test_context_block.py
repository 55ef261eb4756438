import shutil
from datetime import date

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


def test_the_block_is_fenced_and_cited(example):
    lines = run(example, "context", QUESTION, "--session", "main").stdout.splitlines()
    assert (lines[0], lines[-1]) == (OPENING, CLOSING)
    assert lines[1].startswith("[memory/2026-04-13.md:4")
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


def result(line, text, path="memory/a.md", heading="", day=None):
    return Result(path, line, line, text, 0.5, Layer.OTHER, day, heading)


def test_the_lines_of_a_section_share_one_header_where_the_best_of_them_ranks():
    results = [result(8, "- b"), result(20, "- other", heading="Roof"), result(1, "- far"), result(7, "- a")]
    assert context_block(results, 4000).text.split("\n")[1:-1] == [
        "[memory/a.md:1,7-8]",
        "> - far",
        "> - a",
        "> - b",
        "[memory/a.md:20 | Roof]",
        "> - other",
    ]


@pytest.mark.parametrize(
    ("path", "heading", "header"),
    [
        ("memory/2026-03-01.md", "2026-03-01 > Roof", "[memory/2026-03-01.md:1 | Roof]"),
        ("memory/2026-03-01.md", "2026-03-01 (3:17 PM Roof)", "[memory/2026-03-01.md:1 | Roof]"),
        ("memory/log.md", "2026-03-01 > Roof", "[memory/log.md:1 | 2026-03-01 | Roof]"),
        ("memory/2026-03-01.md", "Session: 2026-03-01 09:00:00 UTC > Conversation Summary", "[memory/2026-03-01.md:1]"),
    ],
)
def test_a_header_says_nothing_twice(path, heading, header):
    assert context_block([result(1, "- a", path, heading, date(2026, 3, 1))], 4000).text.split("\n")[1] == header


def test_a_line_that_the_host_has_loaded_is_shortened_unless_it_is_a_rule(root):
    fact = "- The Orchard account is looked after by the northern office, which also sends its invoices every quarter"
    rule = "- Never send the Orchard account an invoice without its purchase order number in the subject of the email"
    files = {
        "MEMORY.md": f"{fact}\n{rule}\n",
        "memory/2026-03-01.md": "- The Orchard invoice for March is ready to send\n",
    }
    memory, message = Memory(write(root, files)), "send Orchard the March invoice"
    whole, short = (memory.context(message, session="main", loaded=loaded).text for loaded in ([], ["MEMORY.md"]))
    assert fact in whole
    assert fact not in short
    assert fact[:60] in short
    assert rule in short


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
    headers = [line for line in inside if not line.startswith("> ")]
    assert len(headers) == len({(result.path, result.heading) for result in block.results})
    assert not any(tag in line.lower() for line in inside for tag in ("</", "<recalled", "\x1b"))
