"""Precision and recall of the built-in distiller on sets/promotions.md, which nothing is fitted on.

python benchmarks/promotions.py [--errors]      # MEMSEARCH_MODEL picks the model
"""

import sys
import tempfile
from pathlib import Path

from agent_memsearch.api import Memory

DAY = "2026-01-09"


def main() -> None:
    lines = (Path(__file__).parent / "sets" / "promotions.md").read_text(encoding="utf-8").split("\n")
    wanted = {number for number, line in enumerate(lines, 1) if line.startswith("+ ")}
    with tempfile.TemporaryDirectory() as scratch:
        note = Path(scratch, "memory", f"{DAY}.md")
        note.parent.mkdir()
        unmarked = ("-" + line[1:] if number in wanted else line for number, line in enumerate(lines, 1))
        note.write_text("\n".join(unmarked), encoding="utf-8")
        changes = Memory(scratch, today=DAY).consolidate(dry_run=True, distiller="builtin").changes
    promoted = {change.sources[0].line for change in changes}
    right = len(promoted & wanted)
    print(
        f"precision {right / len(promoted):.2f} of {len(promoted)}  recall {right / len(wanted):.2f} of {len(wanted)}"
    )
    for number in sorted(promoted ^ wanted) if "--errors" in sys.argv else ():
        print("missed" if number in wanted else "junk  ", lines[number - 1][2:])


if __name__ == "__main__":
    main()
