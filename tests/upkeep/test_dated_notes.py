"""Notes that are named by their day are distilled in whatever folder they stand."""

import pytest

from agent_memsearch.api import Memory
from support import write

DECISION = "We decided to use Postgres for the billing service."


@pytest.mark.parametrize(
    "name", ["journal/2026-03-14.md", "2026/03/2026-03-14.md", "2026/03/14.md", "2026-03/14.md", "2026-03-14/notes.md"]
)
def test_a_filed_note_is_distilled_stays_put_and_stays_private(root, name):
    write(root, {f"memory/{name}": f"- {DECISION}\n- I prefer short answers with no emoji.\n", "USER.md": "# User\n"})
    Memory(root, today="2026-03-15").consolidate()
    assert f"{DECISION} (2026-03-14)" in (root / "MEMORY.md").read_text()
    later = Memory(root, today="2026-04-15")
    assert later.compress().counts["notes"] == 1 and later.compress().counts["notes"] == 0
    assert (root / "memory" / name).exists() and (root / "USER.md").read_text() == "# User\n"
    assert not later.search("Postgres billing", session="group")


@pytest.mark.parametrize("name", ["backups/2026-03-14.md", "dreaming/deep/2026-03-14.md", "topics/billing.md"])
def test_copies_and_topic_pages_are_not(root, name):
    write(root, {f"memory/{name}": f"- {DECISION}\n"})
    assert Memory(root, today="2026-03-15").consolidate().changes == ()
