import random
import re

from agent_memsearch.workspace.writing.journal import Action, Step, diff
from agent_memsearch.workspace.writing.patches import Hunk


def test_a_diff_runs_down_the_note_whatever_the_order_of_the_edits():
    for seed in range(300):
        chance, before = random.Random(seed), [f"old {number}" for number in range(12)]
        after, hunks = before.copy(), []
        for edit in range(6):
            at, added = chance.randint(0, len(after)), tuple(f"new {edit}.{n}" for n in range(chance.randint(0, 3)))
            hunks.append(Hunk(at, tuple(after[at : at + chance.randint(0, 2)]), added))
            after[at : at + len(hunks[-1].removed)] = added
        text = diff([Step(Action.REPLACE, "MEMORY.md", tuple(hunks), before="a", after="b")])
        assert re.findall(r"^-(\w.*)", text, re.M) == [line for line in before if line not in after]
        assert re.findall(r"^\+(\w.*)", text, re.M) == [line for line in after if line not in before]
        assert all(after[int(at) - 1] == line for at, line in re.findall(r"\+(\d+),\d+ @@\n(?:-.*\n)*\+(.*)", text))
        assert all(before[int(at) - 1] == line for at, line in re.findall(r"-(\d+),\d+ \S+ @@\n-(.*)", text))
