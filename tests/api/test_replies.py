"""The record of what `context` gave: for the owner alone, as ids, and out of git."""

import subprocess

import pytest
from distilling_support import DECISION, NOTE, bullets, memory

from agent_memsearch.api import AccessError, Memory
from support import write

QUESTION = "Which database did we choose for billing?"


def test_a_reply_is_kept_as_ids_and_follows_its_line(root):
    subprocess.run(["git", "init", "-q", write(root, {NOTE: bullets(DECISION)})], check=True)
    [given] = memory(root).context(QUESTION, session="group", chat="shop").results
    assert (given.id, given.explanation) == ("", None)
    [record] = (root / "memory/embeddings/replies").iterdir()
    assert "billing" not in record.read_text().lower()
    assert subprocess.run(["git", "check-ignore", "-q", record], cwd=root).returncode == 0
    write(root, {NOTE: bullets("Bought milk.", DECISION)})
    [reply] = memory(root).replies()
    [result] = reply.results
    assert (reply.session, result.citation, result.text) == ("group", f"{NOTE}:2", f"- {DECISION}")
    assert reply.group.startswith("shop") and "keywords" in result.explanation
    with pytest.raises(AccessError):
        Memory(root, env={"MEMSEARCH_SESSION": "group"}).replies()


def test_the_last_fifty_say_why_they_got_nothing(root):
    agent = memory(write(root, {NOTE: bullets(DECISION)}))
    for _ in range(50):
        agent.context("thanks", session="main")
    for _ in range(2):
        agent.context(QUESTION, session="main", conversation="one")
    agent.context(QUESTION, session="main", budget=10)
    agent.context(QUESTION, session="subagent")
    outcomes = [reply.outcome for reply in agent.replies()]
    assert outcomes == ["nothing relevant", "no room", "given before", "given", *["small talk"] * 46]
    assert len(list((root / "memory/embeddings/replies").iterdir())) == 50
