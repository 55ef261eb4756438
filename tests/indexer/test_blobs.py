"""Encoded data is not embedded, and the words around it still are."""

import base64
import random

import pytest

from agent_memsearch.api import Memory
from support import write

DATA = random.Random(0).randbytes(30_000)
FLAT, WRAPPED = base64.b64encode(DATA).decode(), base64.encodebytes(DATA).decode()


@pytest.mark.parametrize(
    "blob",
    [
        f"![plan](data:image/png;base64,{FLAT})",
        f'<img src="data:image/jpeg;base64,{WRAPPED}">',
        f"\n```\n{WRAPPED}```\n",
        DATA.hex(),
        base64.urlsafe_b64encode(DATA).decode(),
    ],
    ids=["image", "wrapped image", "code", "hexadecimal", "for URLs"],
)
def test_a_blob_adds_no_chunks_and_moves_no_line(root, blob):
    text = f"The floor plan of the bakery is here {blob}\n\nThe oven stands by the north wall.\n"
    write(root, {"memory/bakery.md": text})
    memory = Memory(root)
    assert memory.index().chunks <= 3
    assert "floor plan" in memory.search("floor plan", session="main")[0].text
    assert memory.search("where is the oven", session="main")[0].start_line == text.count("\n")


def test_a_long_path_is_no_blob(root):
    path = "/".join(["workshop", "drawings", "spiral-staircase", "second_floor", "revisions"] * 5)
    write(root, {"memory/files.md": f"- Saved as {path}\n"})
    assert path in Memory(root).search("staircase", session="main")[0].text
